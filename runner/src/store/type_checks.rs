//! What a type checker said of survivors.

use rusqlite::params;
use rustc_hash::FxHashSet;

use super::{Store, json};
use crate::{Accepted, RunError};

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

    /// The ids of the mutants that pass the tests as they are, and lack a type check that stands.
    /// An accepted one needs to pass only once: a check after every edit would change no gate.
    pub(crate) fn survivors_to_type_check(
        &self,
        accepted: &Accepted,
    ) -> Result<FxHashSet<String>, RunError> {
        let query = "SELECT id, fingerprint IS NOT NULL AND rejection IS NULL
                     FROM standing LEFT JOIN type_checks USING (id) WHERE status = 'survived'
                     AND NOT EXISTS (SELECT 1 FROM grounds WHERE digest = fingerprint)";
        let survivors: Vec<(String, bool)> =
            self.rows(query, [], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let is_needed =
            |(id, has_passed): &(String, bool)| !has_passed || accepted.reason(id).is_none();
        Ok(survivors.into_iter().filter(is_needed).map(|(id, _)| id).collect())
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
