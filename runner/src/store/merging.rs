//! Joining the results of several shards.

use std::path::{Path, PathBuf};

use super::{Store, VERSION};
use crate::RunError;

impl Store {
    /// Replaces the results in the state directory with those of the shards, or else leaves them.
    /// A shard is a database, or the directory that holds one.
    pub fn replace_with_merged(state: &Path, shards: &[PathBuf]) -> Result<(), RunError> {
        let scratch = tempfile::tempdir_in(state).map_err(RunError::at(state))?;
        let (draft, replaced) = (Self::path_in(scratch.path()), Self::path_in(state));
        let store = Self::create(&draft)?;
        for shard in shards {
            store.merge(&if shard.is_dir() { Self::path_in(shard) } else { shard.clone() })?;
        }
        drop(store);
        // Closing it takes away any journal that a killed run left, which would not fit the draft.
        drop(Self::open(&replaced));
        std::fs::rename(draft, &replaced).map_err(RunError::at(&replaced))
    }

    /// Takes in the results of another shard of the same run.
    pub fn merge(&self, path: &Path) -> Result<(), RunError> {
        let other = Self::open(path)?;
        let (has_details, unlisted) = (other.version()? >= 2, other.unlisted_files()?);
        drop(other);
        if has_details && self.version()? < VERSION {
            return Self::create(&self.path)?.merge(path).and_then(|()| self.drop_stand_ins());
        }
        self.execute("ATTACH ?1 AS other", [path.to_string_lossy()])?;
        let merged = self.in_transaction(|| self.merge_attached(path, has_details, &unlisted));
        self.batch("DETACH other")?;
        merged
    }

    /// Drops the temporary tables that stood in for those of the newest format.
    fn drop_stand_ins(&self) -> Result<(), RunError> {
        let names = self.texts("SELECT name FROM temp.sqlite_master WHERE type = 'table'", [])?;
        names.iter().try_for_each(|name| self.batch(&format!("DROP TABLE temp.{name}")))
    }

    fn merge_attached(
        &self,
        path: &Path,
        has_details: bool,
        unlisted: &[String],
    ) -> Result<(), RunError> {
        // A shard may hold an old listing of a file that it was not asked about. That is left out.
        let unlisted = [super::json(unlisted)];
        let listed =
            "SELECT * FROM other.files WHERE name NOT IN (SELECT value FROM json_each(?1))";
        let differing = format!(
            "SELECT name FROM main.files own JOIN ({listed}) theirs USING (name)
             WHERE own.digest != theirs.digest"
        );
        if let Some(name) = self.texts(&differing, unlisted.clone())?.first() {
            let cause = format!("it was made from another version of {name}, or with other rules");
            return Err(RunError::bad(path.display(), cause));
        }
        self.execute(&format!("INSERT OR IGNORE INTO main.files {listed}"), unlisted.clone())?;
        self.execute(
            "INSERT OR IGNORE INTO main.mutants SELECT * FROM other.mutants
             WHERE file NOT IN (SELECT value FROM json_each(?1)) ORDER BY rowid",
            unlisted.clone(),
        )?;
        self.execute("INSERT OR IGNORE INTO unlisted SELECT value FROM json_each(?1)", unlisted)?;
        self.batch(
            "DELETE FROM unlisted WHERE name IN (SELECT name FROM main.files);
             INSERT OR IGNORE INTO main.operators SELECT * FROM other.operators;
             INSERT OR IGNORE INTO main.grounds SELECT * FROM other.grounds;
             INSERT OR IGNORE INTO main.baseline SELECT * FROM other.baseline;
             INSERT OR REPLACE INTO main.verdicts SELECT * FROM other.standing;",
        )?;
        if has_details {
            self.batch(
                "INSERT OR REPLACE INTO main.details SELECT * FROM other.details
                 WHERE id IN (SELECT id FROM other.standing);
                 INSERT OR REPLACE INTO main.type_checks SELECT * FROM other.type_checks
                 WHERE fingerprint IN (SELECT digest FROM other.grounds);",
            )?;
        }
        Ok(())
    }
}
