//! Joining the results of several shards.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rusqlite::params_from_iter;
use rusqlite::types::Value;

use super::{SetAside, Store, claiming};
use crate::RunError;
use crate::record::RunRecord;

/// A shard may hold an old listing of a file that it was not asked about.
const LISTED_FILES: &str = "files WHERE name NOT IN unlisted";

impl Store {
    /// Makes the shards' results those of the state directory, or else leaves it as it is. A shard
    /// is a database, or the directory that holds one. The store keeps other writers away, as
    /// [`Store::claim`]'s does.
    pub fn merge(state: &Path, shards: &[PathBuf]) -> Result<(Self, Option<SetAside>), RunError> {
        let (lock, path) = (claiming::lock(state)?, Self::path_in(state));
        let scratch = tempfile::tempdir_in(state).map_err(RunError::at(state))?;
        let draft = Self::create(&Self::path_in(scratch.path()))?;
        draft.in_transaction(|| draft.take_shards(shards))?;
        // Closing the earlier results takes away any journal, which would not fit the draft.
        let keep_earlier = || draft.take_earlier(&Self::open_checked(&path)?);
        let set_aside = match path.exists().then(|| draft.in_transaction(keep_earlier)) {
            Some(Err(RunError::Store { cause, .. })) => Some(claiming::set_aside(&path, cause)?),
            outcome => outcome.transpose().map(|_| None)?,
        };
        drop(draft);
        std::fs::rename(Self::path_in(scratch.path()), &path).map_err(RunError::at(&path))?;
        Ok((Self { lock: Some(lock), ..Self::open(&path)? }, set_aside))
    }

    fn open_checked(path: &Path) -> Result<Self, RunError> {
        let store = Self::open(path)?;
        store.check(store.version()?)?;
        Ok(store)
    }

    fn take_shards(&self, paths: &[PathBuf]) -> Result<(), RunError> {
        let (mut records, mut python_files) = (Vec::new(), BTreeSet::new());
        for path in paths {
            let path = if path.is_dir() { Self::path_in(path) } else { path.clone() };
            let shard = Self::open_checked(&path).map_err(|error| match error {
                RunError::Store { path, cause } => RunError::bad(path.display(), cause),
                error => error,
            })?;
            self.take_shard(&shard)?;
            let mut record = shard.run_record()?;
            python_files.extend(shard.python_files()?);
            python_files
                .extend(record.merge.take().into_iter().flat_map(|merge| merge.python_files));
            records.push(record);
        }
        self.batch("DELETE FROM unlisted WHERE name IN (SELECT name FROM files)")?;
        self.record_run(&RunRecord::merged(records, python_files))
    }

    fn take_shard(&self, shard: &Self) -> Result<(), RunError> {
        let query = format!("SELECT name, digest FROM {LISTED_FILES}");
        let listed: Vec<[String; 2]> =
            shard.rows(&query, [], |row| Ok([row.get(0)?, row.get(1)?]))?;
        for [name, digest] in &listed {
            let differing = "SELECT name FROM files WHERE name = ?1 AND digest != ?2";
            if !self.texts(differing, [name, digest])?.is_empty() {
                let cause =
                    format!("it was made from another version of {name}, or with other rules");
                return Err(RunError::bad(shard.path.display(), cause));
            }
        }
        let current_checks = "type_checks WHERE fingerprint IN (SELECT digest FROM grounds)";
        let copies = [
            (LISTED_FILES, "INSERT OR IGNORE INTO files"),
            ("mutants WHERE file NOT IN unlisted ORDER BY rowid", "INSERT OR IGNORE INTO mutants"),
            ("higher_order", "INSERT OR IGNORE INTO higher_order"),
            ("unlisted", "INSERT OR IGNORE INTO unlisted"),
            ("operators", "INSERT OR IGNORE INTO operators"),
            ("grounds", "INSERT OR IGNORE INTO grounds"),
            ("standing", "REPLACE INTO verdicts"),
            ("details WHERE id IN (SELECT id FROM standing)", "REPLACE INTO details"),
            ("skips WHERE id IN (SELECT id FROM standing)", "REPLACE INTO skips"),
            ("killers WHERE id IN (SELECT id FROM standing)", "REPLACE INTO killers"),
            ("suites", "INSERT OR IGNORE INTO suites"),
            ("studies", "INSERT OR IGNORE INTO studies"),
            ("outlived", "INSERT OR IGNORE INTO outlived"),
            (current_checks, "REPLACE INTO type_checks"),
            // An accepted survivor that has passed a check once needs no other.
            ("type_checks WHERE rejection IS NULL", "INSERT OR IGNORE INTO type_checks"),
        ];
        copies.into_iter().try_for_each(|(rows, insert)| self.copy(shard, rows, insert, "true"))
    }

    /// Keeps the earlier verdicts of the mutants that no shard has one for. Without Python nothing
    /// can tell whether they still stand, so the next run decides.
    fn take_earlier(&self, earlier: &Self) -> Result<(), RunError> {
        for table in ["grounds", "unreviewed_grounds"] {
            self.copy(earlier, table, "INSERT OR IGNORE INTO unreviewed_grounds", "true")?;
        }
        for table in ["suites", "studies", "outlived"] {
            self.copy(earlier, table, &format!("INSERT OR IGNORE INTO {table}"), "true")?;
        }
        let is_new = "NOT EXISTS (SELECT 1 FROM verdicts WHERE id = ?1)";
        ["details", "skips", "killers", "type_checks", "verdicts"].into_iter().try_for_each(
            |table| self.copy(earlier, table, &format!("INSERT OR IGNORE INTO {table}"), is_new),
        )
    }

    /// Inserts those of the other store's `rows` that meet `condition` here.
    fn copy(
        &self,
        other: &Self,
        rows: &str,
        insert: &str,
        condition: &str,
    ) -> Result<(), RunError> {
        let values = other.rows(&format!("SELECT * FROM {rows}"), [], |row| {
            (0..row.as_ref().column_count()).map(|column| row.get(column)).collect()
        })?;
        let values: Vec<Vec<Value>> = values;
        let places = vec!["?"; values.first().map_or(0, Vec::len)].join(", ");
        let statement = format!("{insert} SELECT {places} WHERE {condition}");
        values.into_iter().try_for_each(|row| self.execute(&statement, params_from_iter(row)))
    }
}
