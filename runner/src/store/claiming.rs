//! Opening the results to write them: one command at a time, and never a damaged file.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{Store, with_suffix};
use crate::{RunError, Status};

/// Results that could not be used, and that were moved out of the way.
pub struct SetAside {
    pub cause: String,
    pub moved_to: PathBuf,
}

impl Store {
    /// Opens or makes the results in the state directory for a run, which counts as unfinished from
    /// now on. No other run or merge starts until the store is dropped.
    pub fn claim(state: &Path) -> Result<(Self, Option<SetAside>), RunError> {
        let (lock, path) = (lock(state)?, Self::path_in(state));
        let (mut store, set_aside) = match Self::create(&path) {
            Err(RunError::Store { cause, .. }) => {
                let set_aside = set_aside(&path, cause)?;
                (Self::create(&path)?, Some(set_aside))
            }
            opened => (opened?, None),
        };
        store.lock = Some(lock);
        store.record_unfinished(true)?;
        // If the run is killed, a copy of the database without its journal must not look finished.
        store.batch("PRAGMA wal_checkpoint")?;
        Ok((store, set_aside))
    }

    /// Finds damage now, which a run would otherwise meet halfway.
    pub(super) fn check(&self, version: usize) -> Result<(), RunError> {
        let faults = self.texts("PRAGMA quick_check(1)", [])?;
        if let Some(fault) = faults.iter().find(|fault| *fault != "ok") {
            return Err(self.damaged(fault.lines().next_back().unwrap_or_default()));
        }
        self.check_tables(version)?;
        if version > 0 {
            self.rows("SELECT DISTINCT status FROM verdicts", [], |row| row.get::<_, Status>(0))?;
        }
        Ok(())
    }
}

/// Keeps other writers of the results away until the file is dropped.
pub(super) fn lock(state: &Path) -> Result<File, RunError> {
    let path = state.join("results.lock");
    let file = File::create(&path).map_err(RunError::at(&path))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(RunError::Busy),
        // Some network file systems have no locks, and a lone command must still work on them.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(file),
    }
}

/// Moves the database away with its journals. Only the latest is kept, so that a cache stays small.
pub(super) fn set_aside(path: &Path, cause: String) -> Result<SetAside, RunError> {
    let moved_to = path.with_extension("damaged.sqlite");
    for suffix in ["-wal", "-shm", "-journal", ""] {
        let from = with_suffix(path, suffix);
        match fs::rename(&from, with_suffix(&moved_to, suffix)) {
            Err(error) if error.kind() != ErrorKind::NotFound => {
                return Err(RunError::at(&from)(error));
            }
            _ => {}
        }
    }
    Ok(SetAside { cause, moved_to })
}
