//! The clone whose work tree holds a directory.

use std::path::{Path, PathBuf};

use crate::HistoryError;
use crate::git::Git;

#[derive(Clone, Debug)]
pub struct WorkTree {
    pub top: PathBuf,
    /// Whether the clone lacks the older part of its history.
    pub is_shallow: bool,
}

impl WorkTree {
    pub fn around(directory: &Path) -> Result<Self, HistoryError> {
        let questions = ["rev-parse", "--is-shallow-repository", "--show-toplevel"];
        let answers = Git::around(directory).run(&questions)?;
        let (is_shallow, top) = answers.split_once('\n').unwrap_or_default();
        Ok(Self { top: top.into(), is_shallow: is_shallow == "true" })
    }
}
