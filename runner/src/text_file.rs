//! Reading a file of settings that a project need not have.

use std::io::ErrorKind;
use std::path::Path;

use crate::RunError;

/// The text of the file `name`, without a byte order mark. It is empty if there is no such file.
pub(crate) fn read(root: &Path, name: &str) -> Result<String, RunError> {
    match std::fs::read_to_string(root.join(name)) {
        Ok(text) => Ok(text.trim_start_matches('\u{feff}').to_owned()),
        Err(error) => match error.kind() {
            ErrorKind::NotFound => Ok(String::new()),
            ErrorKind::InvalidData => Err(RunError::bad(name, "it must be saved as UTF-8")),
            _ => Err(RunError::bad(name, error)),
        },
    }
}
