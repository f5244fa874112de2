//! The account of what was read and what was left out.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// What became of a source's changes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Tally {
    /// Commits, pull requests or pairs that were looked at.
    pub changes: usize,
    /// The changes that were handed over as fixes.
    pub fixes: usize,
    /// The other changes, by reason.
    pub skipped: BTreeMap<Skip, usize>,
    /// Files that were left out of changes taken for fixes, by reason.
    pub skipped_files: BTreeMap<Skip, usize>,
    /// The changes that `skipped` counts, if [`crate::Options::lists_left_out`].
    #[serde(skip)]
    pub left_out: Vec<LeftOut>,
}

/// A change that was not taken for a fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeftOut {
    pub citation: String,
    pub title: String,
    pub link: Option<String>,
    pub date: Option<Timestamp>,
    pub reason: Skip,
}

/// Why a change or a file was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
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
    NoBehaviour,
    Cosmetic,
    AnnouncedOtherwise,
    MoreThanAFix,
    FollowUp,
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
            Self::NoBehaviour => "changing only layout, comments, docstrings or the version",
            Self::Cosmetic => "doubtful: changing only types, messages, imports or local names",
            Self::AnnouncedOtherwise => "doubtful: listed in the changelog as something else",
            Self::MoreThanAFix => "doubtful: adding or rewriting too much for what the title says",
            Self::FollowUp => "doubtful: following up on an earlier commit of the pull request",
            Self::Uncertain => "worded less certainly than --certainty asks",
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
