//! Recording verdicts, and finding which of them still stand.

use rusqlite::params;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rustc_hash::FxHashMap;

use super::Store;
use crate::inputs::Project;
use crate::listing::Candidate;
use crate::protocol::Verdict;
use crate::{RunError, Status};

/// The digests of the two lists of inputs that a verdict rests on.
pub(crate) struct Grounds {
    pub(crate) environment: String,
    pub(crate) code: String,
}

/// What earlier runs found of a mutant.
pub(crate) struct Known {
    /// `None` once something that it rested on has changed.
    pub(crate) status: Option<Status>,
    pub(crate) killed_by: Option<String>,
    pub(crate) command: Option<String>,
    pub(crate) is_confirmed: bool,
    /// The inputs of the tests that a fallen survivor passed, if none of those has changed.
    pub(crate) survived_on: Option<Vec<String>>,
}

impl FromSql for Status {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().map_err(|_| FromSqlError::InvalidType)
    }
}

impl Store {
    /// Lets every verdict fall whose inputs have changed, and gives what is known by mutant id.
    pub(crate) fn review(
        &self,
        project: &mut Project<'_>,
    ) -> Result<FxHashMap<String, Known>, RunError> {
        let grounds = self.rows("SELECT digest, inputs FROM grounds", |row| {
            Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?))
        })?;
        self.in_transaction(|connection| {
            for (digest, inputs) in grounds {
                let inputs: Vec<String> = serde_json::from_str(&inputs).unwrap_or_default();
                if project.digest(&inputs) != digest {
                    connection.execute("DELETE FROM grounds WHERE digest = ?1", [digest])?;
                }
            }
            Ok(())
        })?;
        let known = self.rows(
            "SELECT id, standing.status, last.killed_by, last.command, last.is_confirmed,
                    iif(standing.id IS NULL, grounds.inputs, NULL)
             FROM verdicts last LEFT JOIN standing USING (id) LEFT JOIN grounds
             ON digest = last.witnesses AND last.environment IN (SELECT digest FROM grounds)",
            |row| {
                let witnesses: Option<String> = row.get(5)?;
                let known = Known {
                    status: row.get(1)?,
                    killed_by: row.get(2)?,
                    command: row.get(3)?,
                    is_confirmed: row.get(4)?,
                    survived_on: witnesses.and_then(|json| serde_json::from_str(&json).ok()),
                };
                Ok((row.get(0)?, known))
            },
        )?;
        Ok(known.into_iter().collect())
    }

    /// Whether the tests are known to pass on the project as it is.
    pub(crate) fn has_baseline(&self) -> Result<bool, RunError> {
        let query = "SELECT 1 FROM baseline JOIN grounds first ON first.digest = environment
                     JOIN grounds second ON second.digest = code";
        Ok(!self.rows(query, |_| Ok(()))?.is_empty())
    }

    pub(crate) fn record_baseline(&self, grounds: &Grounds) -> Result<(), RunError> {
        self.in_transaction(|connection| {
            connection.execute("DELETE FROM baseline", [])?;
            let values = [&grounds.environment, &grounds.code];
            connection.execute("INSERT INTO baseline VALUES (?, ?)", values).map(drop)
        })
    }

    /// Saves a list of inputs, and gives its digest.
    pub(crate) fn ground(
        &self,
        project: &mut Project<'_>,
        inputs: &[String],
    ) -> Result<String, RunError> {
        let (digest, inputs) = (project.digest(inputs), serde_json::json!(inputs).to_string());
        self.with(|connection| {
            let mut insert =
                connection.prepare_cached("INSERT OR IGNORE INTO grounds VALUES (?, ?)")?;
            insert.execute([&digest, &inputs])
        })?;
        Ok(digest)
    }

    pub(crate) fn record(
        &self,
        candidate: &Candidate,
        verdict: &Verdict,
        is_confirmed: bool,
        grounds: &Grounds,
        witnesses: Option<&str>,
    ) -> Result<(), RunError> {
        self.with(|connection| {
            let sql = "INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
            let values = params![
                candidate.mutant.id,
                <&str>::from(verdict.status),
                verdict.killed_by,
                candidate.command,
                is_confirmed,
                grounds.environment,
                grounds.code,
                witnesses,
            ];
            connection.prepare_cached(sql)?.execute(values).map(drop)
        })
    }

    /// Forgets a verdict that was given with another test command.
    pub(crate) fn forget(&self, id: &str) -> Result<(), RunError> {
        self.with(|connection| {
            connection.execute("DELETE FROM verdicts WHERE id = ?1", [id]).map(drop)
        })
    }
}
