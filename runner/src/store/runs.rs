//! What is stored of the last run itself.

use super::{Store, json};
use crate::RunError;
use crate::record::RunRecord;

impl Store {
    /// Results that hold no record count as a finished run of the whole project.
    pub(crate) fn run_record(&self) -> Result<RunRecord, RunError> {
        match self.texts("SELECT record FROM run_record", [])?.pop() {
            Some(text) => serde_json::from_str(&text).map_err(|error| self.damaged(error)),
            None => Ok(RunRecord::default()),
        }
    }

    pub(crate) fn record_run(&self, record: &RunRecord) -> Result<(), RunError> {
        self.execute("REPLACE INTO run_record (rowid, record) VALUES (1, ?1)", [json(record)])
    }

    pub(crate) fn record_unfinished(&self, is_unfinished: bool) -> Result<(), RunError> {
        self.record_run(&RunRecord { is_unfinished, ..self.run_record()? })
    }

    /// The digest of the project's Python files when the last run began. Merged results have none.
    pub(crate) fn python_files(&self) -> Result<Option<String>, RunError> {
        Ok(self.texts("SELECT python_files FROM last_run", [])?.pop())
    }

    pub(crate) fn record_python_files(&self, digest: &str) -> Result<(), RunError> {
        self.execute("REPLACE INTO last_run (rowid, python_files) VALUES (1, ?1)", [digest])
    }
}
