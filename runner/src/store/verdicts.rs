//! Recording verdicts, and finding which of them still stand.

use std::collections::BTreeSet;

use rusqlite::params;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rustc_hash::FxHashMap;

use super::{Store, json};
use crate::inputs::Project;
use crate::judging::{Check, Verdict};
use crate::listing::Candidate;
use crate::{RunError, Status};

/// The fingerprints of the two lists of inputs that a verdict rests on.
#[derive(Clone, Default)]
pub(crate) struct Fingerprints {
    pub(crate) environment: String,
    pub(crate) code: String,
}

/// What is stored beside a verdict.
#[derive(Default)]
pub(crate) struct Entry {
    pub(crate) rests_on: Fingerprints,
    /// For a missed mutant, the fingerprint of its own tests. For a caught one, a digest of the
    /// functions that its killer enters. A new baseline must give the same.
    pub(crate) evidence: Option<String>,
    /// Some of the tests that run a survivor's line, and how many there are.
    pub(crate) covering: Vec<String>,
    pub(crate) covering_count: usize,
}

/// Stands in place of the code's fingerprint while a survivor waits for its check.
const UNCHECKED: &str = "unchecked";

/// What earlier runs found of a mutant.
pub(crate) struct Known {
    pub(crate) status: Status,
    /// Whether all that the verdict rests on is as it was.
    pub(crate) is_current: bool,
    pub(crate) killed_by: Option<String>,
    pub(crate) command: Option<String>,
    pub(crate) is_confirmed: bool,
    pub(crate) is_checked: bool,
    /// The fingerprint of the tests that an out-of-date survivor passed, if its own code is unchanged.
    pub(crate) survived_on: Option<String>,
}

impl Known {
    /// Leaves nothing of the verdict but the test to try first.
    pub(crate) fn expire(&mut self) {
        (self.is_current, self.survived_on) = (false, None);
    }
}

impl FromSql for Status {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().map_err(|_| FromSqlError::InvalidType)
    }
}

impl Store {
    /// Puts every verdict out of date whose inputs have changed.
    pub(crate) fn review(&self, project: &mut Project) -> Result<(), RunError> {
        self.in_transaction(|| self.drop_changed_grounds(project))
    }

    fn drop_changed_grounds(&self, project: &mut Project) -> Result<(), RunError> {
        let mut changed = Vec::new();
        // A list of passed tests outlives their edits, so it goes with the last verdict that has it.
        self.batch(
            "INSERT OR IGNORE INTO grounds SELECT * FROM unreviewed_grounds;
             DELETE FROM unreviewed_grounds;
             DELETE FROM grounds WHERE inputs GLOB '*[[,]\"test:*'
                 AND digest NOT IN (SELECT witnesses FROM verdicts WHERE witnesses IS NOT NULL)",
        )?;
        self.rows("SELECT digest, inputs FROM grounds", [], |row| {
            let (fingerprint, inputs) = (row.get_ref(0)?.as_str()?, row.get_ref(1)?.as_bytes()?);
            let inputs: Vec<String> = serde_json::from_slice(inputs).unwrap_or_default();
            if project.fingerprint(&inputs) != fingerprint {
                changed.push(fingerprint.to_owned());
            }
            Ok(())
        })?;
        let delete = "DELETE FROM grounds WHERE digest IN (SELECT value FROM json_each(?1))";
        self.execute(delete, [json(&changed)])
    }

    /// Whether any run has left a verdict here, current or not.
    pub fn has_verdicts(&self) -> Result<bool, RunError> {
        Ok(!self.texts("SELECT id FROM verdicts LIMIT 1", [])?.is_empty())
    }

    /// What is known of the mutants with these ids.
    pub(crate) fn known(&self, ids: &[&str]) -> Result<FxHashMap<String, Known>, RunError> {
        let query = "
            SELECT id, status, killed_by, command, is_confirmed, is_current, iif(
                status IN ('survived', 'no_coverage') AND EXISTS (SELECT 1 FROM grounds WHERE digest = environment),
                (SELECT digest FROM grounds WHERE digest = witnesses),
                NULL
            ), code FROM (
                SELECT *, EXISTS (SELECT 1 FROM standing WHERE standing.id = last.id) AS is_current
                FROM verdicts last WHERE id IN (SELECT value FROM json_each(?1))
            )";
        let known = self.rows(query, [json(ids)], |row| {
            let known = Known {
                status: row.get(1)?,
                killed_by: row.get(2)?,
                command: row.get(3)?,
                is_confirmed: row.get(4)?,
                is_current: row.get(5)?,
                survived_on: row.get(6)?,
                is_checked: row.get_ref(7)?.as_str()? != UNCHECKED,
            };
            Ok((row.get(0)?, known))
        })?;
        Ok(known.into_iter().collect())
    }

    /// Whether the tests are known to pass on the project as it is.
    pub(crate) fn has_baseline(&self) -> Result<bool, RunError> {
        let query = "SELECT code FROM baseline JOIN grounds first ON first.digest = environment
                     JOIN grounds second ON second.digest = code";
        Ok(!self.texts(query, [])?.is_empty())
    }

    pub(crate) fn record_baseline(&self, suite: &Fingerprints) -> Result<(), RunError> {
        self.in_transaction(|| {
            self.execute("DELETE FROM baseline", [])?;
            self.execute("INSERT INTO baseline VALUES (?, ?)", [&suite.environment, &suite.code])
        })
    }

    /// Saves a list of inputs, and gives its fingerprint.
    pub(crate) fn save_inputs(
        &self,
        project: &mut Project,
        inputs: &[String],
    ) -> Result<String, RunError> {
        let fingerprint = project.fingerprint(inputs);
        self.execute("INSERT OR IGNORE INTO grounds VALUES (?, ?)", [&fingerprint, &json(inputs)])?;
        Ok(fingerprint)
    }

    /// The list of inputs that was saved under this fingerprint.
    pub(crate) fn inputs_of(&self, fingerprint: &str) -> Result<BTreeSet<String>, RunError> {
        let query = "SELECT value FROM grounds, json_each(inputs) WHERE digest = ?1";
        Ok(self.texts(query, [fingerprint])?.into_iter().collect())
    }

    pub(crate) fn record(
        &self,
        candidate: &Candidate,
        verdict: &Verdict,
        entry: &Entry,
    ) -> Result<(), RunError> {
        let id = &candidate.mutant.id;
        self.in_transaction(|| {
            // A mutant that is no longer caught remembers the test that used to catch it.
            let former = "SELECT iif(status = 'killed', coalesce(killed_by, ''), killed_by)
                          FROM verdicts WHERE id = ?1";
            let killer = match verdict.status.is_missed() {
                true => self.rows(former, [id], |row| row.get(0))?.pop().flatten(),
                false => verdict.killed_by.clone(),
            };
            let values = params![
                id,
                <&str>::from(verdict.status),
                killer,
                candidate.command,
                verdict.check == Check::Alone,
                entry.rests_on.environment,
                if verdict.check == Check::Pending { UNCHECKED } else { &entry.rests_on.code },
                entry.evidence,
            ];
            self.execute(
                "INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                values,
            )?;
            match &verdict.skipped[..] {
                [] => self.execute("DELETE FROM skips WHERE id = ?1", [id])?,
                tests => self.execute("REPLACE INTO skips VALUES (?, ?)", [id, &json(tests)])?,
            }
            if verdict.reason.is_none() && entry.covering.is_empty() {
                return self.execute("DELETE FROM details WHERE id = ?1", [id]);
            }
            let (tests, count) = (json(&entry.covering), entry.covering_count as u32);
            let values = params![id, verdict.reason, tests, count];
            self.execute("INSERT OR REPLACE INTO details VALUES (?, ?, ?, ?)", values)
        })
    }

    /// The tests that skip only with this survivor.
    pub(crate) fn skipped_with(&self, id: &str) -> Result<Vec<String>, RunError> {
        self.texts("SELECT value FROM skips, json_each(tests) WHERE skips.id = ?1", [id])
    }

    /// Forgets a verdict that cannot be trusted.
    pub(crate) fn forget(&self, id: &str) -> Result<(), RunError> {
        self.execute("DELETE FROM verdicts WHERE id = ?1", [id])
    }

    /// Forgets every kill by a test that has turned out to be flaky.
    pub(crate) fn forget_kills_by(&self, test: &str) -> Result<(), RunError> {
        self.execute("DELETE FROM verdicts WHERE status = 'killed' AND killed_by = ?1", [test])
    }

    /// The id, the killer and the killer's path of each kill that has one.
    pub(crate) fn paths_of_kills(&self) -> Result<Vec<[String; 3]>, RunError> {
        let query = "SELECT id, killed_by, witnesses FROM standing
                     WHERE status IN ('killed', 'timeout') AND killed_by IS NOT NULL AND witnesses IS NOT NULL";
        self.rows(query, [], |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]))
    }

    /// Puts these verdicts out of date.
    pub(crate) fn expire(&self, ids: &[&str]) -> Result<(), RunError> {
        let expire = "UPDATE verdicts SET code = iif(code = ?2, code, ''), witnesses = NULL
                      WHERE id IN (SELECT value FROM json_each(?1))";
        self.execute(expire, [&json(ids), UNCHECKED])
    }

    /// Puts these verdicts out of date, and notes that the work on `files` is unfinished.
    pub(crate) fn begin_again(&self, ids: &[&str], files: &[String]) -> Result<(), RunError> {
        self.in_transaction(|| {
            self.expire(ids)?;
            self.execute(
                "DELETE FROM type_checks WHERE id IN (SELECT value FROM json_each(?1))",
                [json(ids)],
            )?;
            let note = "INSERT OR IGNORE INTO unfinished SELECT value FROM json_each(?1)";
            self.execute(note, [json(files)])
        })
    }

    pub(crate) fn unfinished_files(&self) -> Result<Vec<String>, RunError> {
        self.texts("SELECT name FROM unfinished", [])
    }

    pub(crate) fn finish(&self, files: &[String]) -> Result<(), RunError> {
        let delete = "DELETE FROM unfinished WHERE name IN (SELECT value FROM json_each(?1))";
        self.execute(delete, [json(files)])
    }
}
