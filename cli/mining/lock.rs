//! Lets commands that write the same file take turns.

use std::fs::File;
use std::path::Path;

use miette::Result;

use crate::output;

/// Does `work`, which checks what is at `path` and replaces it, while no other command does.
///
/// The lock is on the directory, since a replaced file is a new one and a lock file would stay.
pub(super) fn exclusively<T>(path: &Path, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let lock = || {
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let directory = File::open(path.parent().unwrap_or(&path))?;
        directory.lock().map(|()| directory)
    };
    // A device or a pipe holds nothing to lose.
    let is_replaced = path.is_file() || !path.exists();
    let _lock = is_replaced.then(lock).transpose().map_err(|error| {
        output::report(format_args!("cannot lock the directory of {}: {error}", path.display()))
    })?;
    work()
}
