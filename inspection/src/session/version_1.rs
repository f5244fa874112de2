//! Finds and reads the sessions of format 1, each of which is of one file.

use std::path::Path;

use serde::de::DeserializeOwned;

use crate::CleanFile;
use crate::stored::{self, FormatError};

/// The files, the current one, and how many were opened. The JSON is that of one file of format 2.
pub(super) fn files_and_progress<File: DeserializeOwned>(
    json: &[u8],
) -> Result<(Vec<File>, usize, usize), FormatError> {
    Ok((vec![stored::parse(json)?], 0, 1))
}

/// The paths and scopes under which a change may have sessions: one for each of its files.
pub(super) fn scopes_of_change(files: &[CleanFile]) -> impl Iterator<Item = (&Path, &str)> {
    files.iter().map(|file| (Path::new(&file.name), "--diff"))
}

/// Moves the copy from the top of the round's folder to its place below. False if none is there.
pub(super) fn move_copy(round_folder: &Path, copy: &Path) -> bool {
    copy.file_name().is_some_and(|name| std::fs::rename(round_folder.join(name), copy).is_ok())
}
