//! Why each missed mutant survived. A study stands while its verdict rests on the same tests.

use rustc_hash::FxHashMap;

use super::{Store, json};
use crate::RunError;
use crate::suggest::Study;

/// The fingerprints of a verdict's environment, and of the tests that run its mutant.
const RESTS_ON: &str = "environment || ' ' || coalesce(witnesses, code)";

impl Store {
    /// Stores the study of a mutant with the verdict that it has now.
    pub fn record_study(&self, id: &str, study: &Study) -> Result<(), RunError> {
        let insert =
            format!("REPLACE INTO studies SELECT id, {RESTS_ON}, ?2 FROM verdicts WHERE id = ?1");
        self.execute(&insert, [id, &json(study)])
    }

    /// The studies that stand, by their mutants' ids.
    pub fn studies(&self) -> Result<FxHashMap<String, Study>, RunError> {
        let query = format!(
            "SELECT id, study FROM studies JOIN verdicts USING (id)
             WHERE rests_on = {RESTS_ON} AND status IN ('survived', 'no_coverage')"
        );
        let rows: Vec<(String, String)> =
            self.rows(&query, [], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let read = |(id, study): (String, String)| {
            Ok((id, serde_json::from_str(&study).map_err(|error| self.damaged(error))?))
        };
        rows.into_iter().map(read).collect()
    }
}
