//! Every test that kills each mutant. Any test may be one, so a row stands while its whole suite does.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::DeserializeOwned;

use super::{Store, json};
use crate::{KillMatrix, Killers, RunError};

const STANDING_SUITES: &str = "suites WHERE grounds IN (SELECT digest FROM grounds)";

impl Store {
    /// Saves a suite's tests with the fingerprint of all that it rests on, and gives its digest.
    pub(crate) fn record_suite(&self, grounds: &str, tests: &[&str]) -> Result<String, RunError> {
        let tests = json(tests);
        let digest = blake3::hash([grounds, &tests].concat().as_bytes()).to_hex()[..32].to_owned();
        self.execute("DELETE FROM suites WHERE digest NOT IN (SELECT suite FROM killers)", [])?;
        self.execute("INSERT OR IGNORE INTO suites VALUES (?, ?, ?)", [&digest, grounds, &tests])?;
        Ok(digest)
    }

    /// The tests are positions in the `suite`. One that kills a mutant counts as running it.
    pub(crate) fn record_killers(
        &self,
        id: &str,
        suite: &str,
        covered_by: &[usize],
        killed_by: &[usize],
    ) -> Result<(), RunError> {
        let mut covered_by = [covered_by, killed_by].concat();
        covered_by.sort_unstable();
        covered_by.dedup();
        let values = [id, suite, &json(&covered_by), &json(killed_by)];
        self.execute("REPLACE INTO killers VALUES (?, ?, ?, ?)", values)
    }

    /// The mutants of which all the killers are known.
    pub(crate) fn ids_with_killers(&self) -> Result<FxHashSet<String>, RunError> {
        let query =
            format!("SELECT id FROM killers WHERE suite IN (SELECT digest FROM {STANDING_SUITES})");
        Ok(self.texts(&query, [])?.into_iter().collect())
    }

    /// The matrix of the mutants that have a current verdict, and whose ids are to `keep`. Shards may
    /// have had the tests in different orders.
    pub(crate) fn kill_matrix(&self, keep: impl Fn(&str) -> bool) -> Result<KillMatrix, RunError> {
        let (mut matrix, mut numbers) = (KillMatrix::default(), FxHashMap::default());
        let query = format!("SELECT digest, tests FROM {STANDING_SUITES} ORDER BY digest");
        let suites: Vec<[String; 2]> =
            self.rows(&query, [], |row| Ok([row.get(0)?, row.get(1)?]))?;
        for [suite, tests] in suites {
            let mut number = |test: String| {
                *numbers.entry(test).or_insert_with_key(|test| {
                    matrix.tests.push(test.clone());
                    matrix.tests.len() - 1
                })
            };
            let own: Vec<_> = self.list(&tests)?.into_iter().map(&mut number).collect();
            let renumbered = |positions: &str| -> Result<Vec<usize>, RunError> {
                let all = self.list(positions)?.into_iter().map(|at: usize| own.get(at).copied());
                all.collect::<Option<_>>().ok_or_else(|| self.damaged("a killer is in no suite"))
            };
            let query =
                "SELECT id, covered_by, killers.killed_by FROM killers JOIN outcomes USING (id)
                         WHERE suite = ?1 AND is_current AND status != 'skipped'";
            let rows: Vec<[String; 3]> =
                self.rows(query, [&suite], |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]))?;
            for [id, covered_by, killed_by] in rows.into_iter().filter(|[id, ..]| keep(id)) {
                let (covered_by, killed_by) = (renumbered(&covered_by)?, renumbered(&killed_by)?);
                matrix.mutants.insert(id, Killers { covered_by, killed_by });
            }
        }
        let query = format!(
            "SELECT id FROM killers JOIN verdicts USING (id)
             WHERE status = 'killed' AND suite IN (SELECT digest FROM {STANDING_SUITES}) LIMIT 1"
        );
        matrix.has_killers = !self.texts(&query, [])?.is_empty();
        Ok(matrix)
    }

    fn list<T: DeserializeOwned>(&self, json: &str) -> Result<Vec<T>, RunError> {
        serde_json::from_str(json).map_err(|error| self.damaged(error))
    }
}
