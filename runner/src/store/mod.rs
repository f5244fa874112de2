//! The results database. No other module knows of SQLite.

mod listings;
mod verdicts;

use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags};

use crate::RunError;
pub(crate) use verdicts::{Grounds, Known};

const VERSION: i64 = 1;
const FILE_NAME: &str = "results.sqlite";

pub struct Store {
    connection: Connection,
    path: PathBuf,
}

impl Store {
    /// The database in a state directory.
    pub fn path_in(state: &Path) -> PathBuf {
        state.join(FILE_NAME)
    }

    /// Opens the database at `path`, and makes it if it is not there.
    pub fn create(path: &Path) -> Result<Self, RunError> {
        let store = Self::connect(path, OpenFlags::default())?;
        store.with(|connection| {
            // Each verdict is its own transaction, and this way none waits for the disk.
            connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        })?;
        if store.version()? == 0 {
            let schema = include_str!("schema.sql");
            let batch = format!("BEGIN; {schema} PRAGMA user_version = {VERSION}; COMMIT");
            store.with(|connection| connection.execute_batch(&batch))?;
        }
        Ok(store)
    }

    /// Opens a database that a run has made.
    pub fn open(path: &Path) -> Result<Self, RunError> {
        let store = Self::connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        match store.version()? {
            0 => Err(store.damaged("it holds no results")),
            _ => Ok(store),
        }
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self, RunError> {
        let connection = Connection::open_with_flags(path, flags)
            .map_err(|error| RunError::Store { path: path.into(), cause: error.to_string() })?;
        let store = Self { connection, path: path.to_owned() };
        store.with(|connection| connection.execute_batch("PRAGMA foreign_keys = ON"))?;
        match store.version()? {
            version if version > VERSION => Err(RunError::NewerStore { path: store.path, version }),
            _ => Ok(store),
        }
    }

    fn version(&self) -> Result<i64, RunError> {
        self.with(|connection| connection.query_row("PRAGMA user_version", [], |row| row.get(0)))
    }

    /// Takes in the results of another shard of the same run.
    pub fn merge(&self, path: &Path) -> Result<(), RunError> {
        drop(Self::open(path)?);
        self.with(|connection| connection.execute("ATTACH ?1 AS other", [path.to_string_lossy()]))?;
        let merged = self.merge_attached(path);
        self.with(|connection| connection.execute_batch("DETACH other"))?;
        merged
    }

    fn merge_attached(&self, path: &Path) -> Result<(), RunError> {
        let differing = self.rows(
            "SELECT name FROM main.files own JOIN other.files theirs USING (name)
             WHERE own.digest != theirs.digest",
            |row| row.get::<_, String>(0),
        )?;
        if let Some(name) = differing.first() {
            let cause = format!("it was made from another version of {name}, or with other rules");
            return Err(RunError::bad(path.display(), cause));
        }
        self.in_transaction(|connection| {
            connection.execute_batch(
                "INSERT OR IGNORE INTO main.files SELECT * FROM other.files;
                 INSERT OR IGNORE INTO main.mutants SELECT * FROM other.mutants;
                 INSERT OR IGNORE INTO main.operators SELECT * FROM other.operators;
                 INSERT OR IGNORE INTO main.grounds SELECT * FROM other.grounds;
                 INSERT OR IGNORE INTO main.baseline SELECT * FROM other.baseline;
                 INSERT OR REPLACE INTO main.verdicts SELECT * FROM other.standing;",
            )
        })
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, RunError> {
        work(&self.connection).map_err(|error| self.damaged(error))
    }

    fn in_transaction(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<()>,
    ) -> Result<(), RunError> {
        self.with(|connection| {
            let transaction = connection.unchecked_transaction()?;
            work(&transaction)?;
            transaction.commit()
        })
    }

    fn rows<T>(
        &self,
        query: &str,
        read: impl FnMut(&rusqlite::Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, RunError> {
        self.with(|connection| connection.prepare(query)?.query_map([], read)?.collect())
    }

    fn damaged(&self, cause: impl ToString) -> RunError {
        RunError::Store { path: self.path.clone(), cause: cause.to_string() }
    }
}
