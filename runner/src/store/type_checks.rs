//! What a type checker said of survivors.

use rusqlite::params;
use rustc_hash::FxHashSet;

use super::{Store, json};
use crate::RunError;

impl Store {
    /// Forgets what any checker but `command` said of these mutants.
    pub(crate) fn keep_type_checks_by(
        &self,
        command: Option<&str>,
        ids: &[&str],
    ) -> Result<(), RunError> {
        let delete = "DELETE FROM type_checks
                      WHERE command IS NOT ?1 AND id IN (SELECT value FROM json_each(?2))";
        self.execute(delete, params![command, json(ids)])
    }

    /// The ids of the mutants that pass the tests as they are, and need a type check.
    pub(crate) fn unchecked_survivors(&self) -> Result<FxHashSet<String>, RunError> {
        let query = "SELECT id FROM standing WHERE status = 'survived' AND id NOT IN
                     (SELECT id FROM type_checks JOIN grounds ON digest = fingerprint)";
        Ok(self.texts(query, [])?.into_iter().collect())
    }

    pub(crate) fn record_type_check(
        &self,
        id: &str,
        command: &str,
        fingerprint: &str,
        rejection: Option<&str>,
    ) -> Result<(), RunError> {
        let values = params![id, command, fingerprint, rejection];
        self.execute("INSERT OR REPLACE INTO type_checks VALUES (?, ?, ?, ?)", values)
    }
}
