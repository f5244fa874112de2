//! What the store knows for mbhmpi-accepted.toml.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::{Store, json};
use crate::RunError;

impl Store {
    /// Whether the results in this state directory list a mutant with this id.
    pub fn lists(state: &Path, id: &str) -> Result<bool, RunError> {
        Ok(Self::open(&Self::path_in(state))?.file_of(id)?.is_some())
    }

    /// The project's source files as the last run found them, listed or not.
    pub(crate) fn source_names(&self) -> Result<Vec<String>, RunError> {
        self.texts("SELECT name FROM files UNION SELECT name FROM unlisted", [])
    }

    /// The stamps of the entries whose mutant a run has seen killed.
    pub(crate) fn outlived_entries(&self) -> Result<FxHashSet<String>, RunError> {
        Ok(self.texts("SELECT stamp FROM outlived", [])?.into_iter().collect())
    }

    pub(crate) fn record_outlived_entries(&self, stamps: &[String]) -> Result<(), RunError> {
        self.in_transaction(|| {
            self.execute("DELETE FROM outlived", [])?;
            self.execute("INSERT INTO outlived SELECT value FROM json_each(?1)", [json(stamps)])
        })
    }
}
