//! What a history yields.

use std::sync::OnceLock;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Excerpts, Unparsable};

/// One change that repaired something.
#[derive(Clone, Debug)]
pub struct Fix {
    /// `owner/name` where that is known, else the name of the directory or file.
    pub repository: String,
    pub reference: Reference,
    pub title: String,
    /// An `http` or `https` address at which a person can read the change.
    pub link: Option<String>,
    /// When the change landed.
    pub date: Option<Timestamp>,
    pub certainty: Certainty,
    /// The full ids of the commits before and after the fix. A pair has none.
    pub base: Option<String>,
    pub commit: Option<String>,
    /// The Python files with a test's name that the fix added or modified.
    pub tests: Vec<String>,
    /// The commits before and after the fix and the paths of its files, which together identify
    /// those files' contents. `None` for a pair, and for a fix of which a file was left out.
    pub span: Option<String>,
    /// The product's Python files that the fix modified. Empty only if its `span` was known.
    pub files: Vec<FilePair>,
}

/// A file before and after a fix, undecoded.
#[derive(Clone, Debug)]
pub struct FilePair {
    /// The path after the fix, which may have renamed the file.
    pub path: String,
    pub buggy: Vec<u8>,
    pub fixed: Vec<u8>,
    excerpts: OnceLock<Result<Excerpts, Unparsable>>,
}

impl FilePair {
    pub fn new(path: String, buggy: Vec<u8>, fixed: Vec<u8>) -> Self {
        Self { path, buggy, fixed, excerpts: OnceLock::new() }
    }

    /// The parts that the fix touched. They are parsed once, for all who ask.
    pub fn excerpts(&self) -> Result<&Excerpts, &Unparsable> {
        self.excerpts.get_or_init(|| Excerpts::of(&self.fixed, &self.buggy)).as_ref()
    }
}

/// Where in its source a fix is. A pull request and the fix commits inside it share its number.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reference {
    PullRequest(u64),
    /// A commit id, in hexadecimal.
    Commit(String),
    /// The nth pair of a file, from 1. Blank lines do not count, so that they change no pack.
    Pair(usize),
}

/// How sure it is that a change is a fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Certainty {
    /// It may as well be a chore or a feature: "fix warning", or a diff that only rewords.
    Doubtful,
    /// It reads like a fix: "handle an empty header", or "fixes #12" in the body.
    Likely,
    /// A label, the changelog or the title says so, and the diff agrees.
    Sure,
}

impl Reference {
    /// `owner/name#12`, `owner/name@0a1b2c3` or `pairs.jsonl:7`.
    pub fn citation(&self, repository: &str) -> String {
        match self {
            Self::PullRequest(number) => format!("{repository}#{number}"),
            Self::Commit(id) => format!("{repository}@{id:.7}"),
            Self::Pair(number) => format!("{repository}:{number}"),
        }
    }
}
