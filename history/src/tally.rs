//! The account of what was read and what was left out.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What became of a source's changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// Commits, pull requests or pairs that were looked at.
    pub changes: usize,
    /// Those that were handed over as fixes.
    pub fixes: usize,
    /// The rest, by reason.
    pub skipped: BTreeMap<Skip, usize>,
    /// Files that were left out of changes taken for fixes, by reason.
    pub skipped_files: BTreeMap<Skip, usize>,
}

/// Why a change or a file was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Skip {
    OutsideDates,
    NotAFix,
    Revert,
    Reverted,
    Backport,
    NoProductCode,
    Repeated,
    Generated,
    TooLarge,
    MissingObject,
    PartOfFeature,
    Uncertain,
    Unwanted,
    NotNamed,
}

impl Skip {
    /// Words that can follow a count.
    pub fn describe(self) -> &'static str {
        match self {
            Self::OutsideDates => "outside the dates",
            Self::NotAFix => "not described as a fix",
            Self::Revert => "reverting another change",
            Self::Reverted => "reverted later",
            Self::Backport => "backported from another fix",
            Self::NoProductCode => "modifying no Python outside tests and docs",
            Self::Repeated => "already seen",
            Self::Generated => "generated",
            Self::TooLarge => "too large",
            Self::MissingObject => "missing from the clone (shallow, partial or damaged)",
            Self::PartOfFeature => "repairing a feature before it was merged",
            Self::Uncertain => "less certain than --certainty asks",
            Self::Unwanted => "named by --skip",
            Self::NotNamed => "not named by --commit or --pull",
        }
    }
}

impl Tally {
    pub(crate) fn keep(&mut self) {
        self.changes += 1;
        self.fixes += 1;
    }

    pub(crate) fn skip(&mut self, reason: Skip) {
        self.changes += 1;
        *self.skipped.entry(reason).or_default() += 1;
    }

    /// Leaves out a change that was counted as a fix.
    pub fn skip_after_all(&mut self, reason: Skip) {
        self.fixes = self.fixes.saturating_sub(1);
        *self.skipped.entry(reason).or_default() += 1;
    }

    pub(crate) fn skip_file(&mut self, reason: Skip) {
        *self.skipped_files.entry(reason).or_default() += 1;
    }
}

/// All that is known of a source once its fixes have been handed over.
#[derive(Debug, Default)]
pub struct Reading {
    pub tally: Tally,
    /// GitHub has no list of pull requests for the repository, so only its commits were read.
    pub lacks_pull_requests: bool,
    /// Only if it was asked for, and the source is a history.
    pub snapshot: Option<Snapshot>,
    /// For each fix of a history, in order: a name for the contents of its files, unless one of
    /// them was left out.
    pub blobs: Vec<Option<String>>,
}

/// The product's Python files at the end of the history that was read.
#[derive(Debug)]
pub struct Snapshot {
    /// As in [`crate::Fix::repository`].
    pub repository: String,
    /// Each path with its bytes, sorted by path.
    pub files: Vec<(String, Vec<u8>)>,
}
