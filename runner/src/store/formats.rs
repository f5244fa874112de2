//! The formats of results.sqlite. Each only adds tables to the one before, and no other module
//! knows that there are several.

use std::collections::BTreeSet;

use rusqlite::Connection;

use super::Store;
use crate::RunError;

/// The tables that each format adds.
const SCHEMAS: [&str; 3] =
    [include_str!("schema-1.sql"), include_str!("schema-2.sql"), include_str!("schema-3.sql")];
const VERSION: usize = SCHEMAS.len();

impl Store {
    /// The format, which is 0 for an empty database. A newer one is refused.
    pub(super) fn version(&self) -> Result<usize, RunError> {
        let version: i64 = self
            .with(|connection| connection.query_row("PRAGMA user_version", [], |row| row.get(0)))?;
        match usize::try_from(version) {
            Ok(known @ ..=VERSION) => Ok(known),
            Ok(_) => Err(RunError::NewerStore { path: self.path.clone(), version }),
            Err(_) => Err(self.damaged("it has no valid format number")),
        }
    }

    /// Brings the database from `version` to the newest format.
    pub(super) fn migrate(&self, version: usize) -> Result<(), RunError> {
        if version == VERSION {
            return Ok(());
        }
        let added = SCHEMAS[version..].concat();
        self.batch(&format!("BEGIN; {added} PRAGMA user_version = {VERSION}; COMMIT"))
    }

    /// Lets a database of `version` be read as the newest format, and leaves its file as it is.
    pub(super) fn add_temporary_tables(&self, version: usize) -> Result<(), RunError> {
        self.batch(&SCHEMAS[version..].concat().replace("CREATE TABLE", "CREATE TEMP TABLE"))
    }

    /// Refuses a database that lacks a table or a column of its format.
    pub(super) fn check_tables(&self, version: usize) -> Result<(), RunError> {
        let missing = self.with(|connection| {
            let model = Connection::open_in_memory()?;
            model.execute_batch(&SCHEMAS[..version].concat())?;
            Ok(columns(&model)?.difference(&columns(connection)?).next().cloned())
        })?;
        missing.map_or(Ok(()), |column| Err(self.damaged(format!("it lacks {column}"))))
    }
}

fn columns(connection: &Connection) -> rusqlite::Result<BTreeSet<String>> {
    let query = "SELECT tables.name || '.' || columns.name
                 FROM sqlite_master tables, pragma_table_info(tables.name) columns";
    connection.prepare(query)?.query_map([], |row| row.get(0))?.collect()
}
