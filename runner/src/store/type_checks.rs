//! What a type checker said of survivors.

use rusqlite::params;
use rustc_hash::FxHashMap;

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

    /// The mutants that pass the tests as they are and need a type check, by id, each with whether
    /// it passed an earlier one.
    pub(crate) fn unchecked_survivors(&self) -> Result<FxHashMap<String, bool>, RunError> {
        let query = "SELECT id, fingerprint IS NOT NULL AND rejection IS NULL
                     FROM standing LEFT JOIN type_checks USING (id) WHERE status = 'survived'
                     AND NOT EXISTS (SELECT 1 FROM grounds WHERE digest = fingerprint)";
        Ok(self.rows(query, [], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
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
