//! The results database. No other module knows of SQLite.

mod acceptances;
mod claiming;
mod formats;
mod killers;
mod listings;
mod merging;
mod outcomes;
mod runs;
mod studies;
mod type_checks;
mod verdicts;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, ErrorCode, OpenFlags, Params};

use crate::RunError;
pub use claiming::SetAside;
pub(crate) use verdicts::{Entry, Fingerprints, Known};

const FILE_NAME: &str = "results.sqlite";

pub struct Store {
    connection: Connection,
    path: PathBuf,
    /// Held by a store that is written. It comes last, so that the database is closed first.
    lock: Option<File>,
}

impl Store {
    /// The database in a state directory.
    pub fn path_in(state: &Path) -> PathBuf {
        state.join(FILE_NAME)
    }

    /// Opens the database at `path` in the newest format, and makes it if it is not there.
    fn create(path: &Path) -> Result<Self, RunError> {
        let store = Self::connect(path, path, OpenFlags::default())?;
        let version = store.version()?;
        store.check(version)?;
        // Each verdict is its own transaction, and this way none waits for the disk.
        store.batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")?;
        store.migrate(version)?;
        store.run_record()?;
        store.batch(include_str!("outcomes.sql"))?;
        Ok(store)
    }

    /// Opens a database that a run has made. One in an older format is left in it.
    pub(crate) fn open(path: &Path) -> Result<Self, RunError> {
        let attempt = |address: &Path, flags| {
            let store = Self::connect(path, address, flags)?;
            let version = store.version()?;
            Ok((store, version))
        };
        let (store, version) = match attempt(path, OpenFlags::SQLITE_OPEN_READ_WRITE) {
            // Even a reader makes files beside the database, unless it is told that nobody writes.
            Err(RunError::Io { .. }) if path.is_file() && !has_journal(path) => attempt(
                &immutable_address(path),
                OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI,
            )?,
            opened => opened?,
        };
        if version == 0 {
            return Err(store.damaged("it holds no results"));
        }
        store.add_temporary_tables(version)?;
        store.batch(include_str!("outcomes.sql"))?;
        Ok(store)
    }

    fn connect(path: &Path, address: &Path, flags: OpenFlags) -> Result<Self, RunError> {
        let connection =
            Connection::open_with_flags(address, flags).map_err(|error| explain(path, error))?;
        let store = Self { connection, path: path.to_owned(), lock: None };
        store.batch("PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY")?;
        Ok(store)
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, RunError> {
        work(&self.connection).map_err(|error| explain(&self.path, error))
    }

    fn batch(&self, statements: &str) -> Result<(), RunError> {
        self.with(|connection| connection.execute_batch(statements))
    }

    fn execute(&self, statement: &str, values: impl Params) -> Result<(), RunError> {
        self.with(|connection| connection.prepare_cached(statement)?.execute(values).map(drop))
    }

    /// Makes all that `work` writes one transaction.
    fn in_transaction(&self, work: impl FnOnce() -> Result<(), RunError>) -> Result<(), RunError> {
        let failed = |error| explain(&self.path, error);
        let transaction = self.connection.unchecked_transaction().map_err(failed)?;
        work()?;
        transaction.commit().map_err(failed)
    }

    fn rows<T>(
        &self,
        query: &str,
        values: impl Params,
        read: impl FnMut(&rusqlite::Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>, RunError> {
        self.with(|connection| connection.prepare_cached(query)?.query_map(values, read)?.collect())
    }

    /// The first column of each row.
    fn texts(&self, query: &str, values: impl Params) -> Result<Vec<String>, RunError> {
        self.rows(query, values, |row| row.get(0))
    }

    fn damaged(&self, cause: impl ToString) -> RunError {
        RunError::Store { path: self.path.clone(), cause: cause.to_string() }
    }
}

/// A list as one value of a query, which takes it apart with `json_each`.
fn json(items: &(impl serde::Serialize + ?Sized)) -> String {
    serde_json::to_string(items).expect("names and ids are plain text")
}

/// Tells a fault of the disk, after which the results are still sound, from damage to them.
fn explain(path: &Path, error: rusqlite::Error) -> RunError {
    let advice = match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => "check that the disk has room",
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
            "check that it is there, and that you may write to it and to its directory"
        }
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => "another program is using it",
        _ => return RunError::Store { path: path.to_owned(), cause: error.to_string() },
    };
    RunError::Io { path: path.to_owned(), cause: io::Error::other(format!("{error}; {advice}")) }
}

/// Whether a run has left verdicts in the journal that are not yet in the database itself.
fn has_journal(path: &Path) -> bool {
    with_suffix(path, "-wal").metadata().is_ok_and(|metadata| metadata.len() > 0)
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn immutable_address(path: &Path) -> PathBuf {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    let escaped: String = bytes.map(|byte| format!("%{byte:02x}")).collect();
    format!("file:{escaped}?immutable=1").into()
}
