//! Reading, writing and locking the versioned JSON of keys, sessions and histories.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use mbhmpi_project::WriteError;
use mbhmpi_python::MAX_SOURCE_BYTES;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::paths::name_of;

/// A session holds two sources of each file, and JSON's escapes lengthen them.
const MAX_STORED_BYTES: usize = 8 * MAX_SOURCE_BYTES;

/// Why the content of a stored file cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    #[error("it has format version {found}, and this release reads up to {known}; upgrade mbhmpi")]
    Newer { found: u32, known: u32 },
    #[error("it is larger than {} MiB", MAX_STORED_BYTES >> 20)]
    TooLarge,
    #[error("{0}")]
    Malformed(#[from] serde_json::Error),
    #[error("it is damaged: {0}")]
    Damaged(String),
}

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("cannot {action} {}: {cause}", name_of(path))]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error("cannot use {} as a {what}: {cause}", name_of(path))]
    Unusable { path: PathBuf, what: &'static str, cause: FormatError },
    #[error("{} is the key of a whole project, which only `score` takes", name_of(.0))]
    KeyOfProject(PathBuf),
    #[error("another `mbhmpi inspect` has this session open; go on there, or quit it first")]
    SessionInUse,
}

impl FileError {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.into(), cause }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Versioned<T> {
    pub(crate) version: u32,
    #[serde(flatten)]
    pub(crate) content: T,
}

/// The version of a file, unless it is newer than `known`.
pub(crate) fn version(json: &[u8], known: u32) -> Result<u32, FormatError> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    match parse::<Header>(json)?.version {
        found if found > known => Err(FormatError::Newer { found, known }),
        found => Ok(found),
    }
}

pub(crate) fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T, FormatError> {
    Ok(serde_json::from_slice(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json))?)
}

pub(crate) fn to_json(content: &impl Serialize, version: u32) -> String {
    let json = serde_json::to_string_pretty(&Versioned { version, content });
    json.expect("the stored types have only text keys") + "\n"
}

/// `what` names the format for an error, as in "key".
pub(crate) fn load<T>(
    path: &Path,
    what: &'static str,
    from_json: fn(&[u8]) -> Result<T, FormatError>,
) -> Result<T, FileError> {
    let mut json = Vec::new();
    let read = |file: File| file.take(MAX_STORED_BYTES as u64 + 1).read_to_end(&mut json);
    let size = File::open(path).and_then(read).map_err(FileError::io("read", path))?;
    let content =
        if size > MAX_STORED_BYTES { Err(FormatError::TooLarge) } else { from_json(&json) };
    content.map_err(|cause| FileError::Unusable { path: path.into(), what, cause })
}

pub(crate) fn make_directory(path: &Path) -> Result<(), FileError> {
    std::fs::create_dir_all(path).map_err(FileError::io("make", path))
}

/// Waits for other processes that hold this lock, and holds it until the file is dropped.
pub(crate) fn lock(path: &Path) -> Result<File, FileError> {
    let locked = |file: File| file.lock().map(|()| file);
    File::create(path).and_then(locked).map_err(FileError::io("lock", path))
}

/// Makes the first of `numbered(1)`, `numbered(2)` and so on that is not there yet. `create` must
/// fail on a path that exists, so that two processes never get the same one.
pub(crate) fn first_free(
    numbered: impl Fn(u32) -> PathBuf,
    create: impl Fn(&Path) -> io::Result<()>,
) -> Result<PathBuf, FileError> {
    let mut number = 1;
    loop {
        let path = numbered(number);
        match create(&path) {
            Ok(()) => return Ok(path),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            Err(error) => return Err(FileError::io("make", &path)(error)),
        }
    }
}

/// Copies a file that is about to be replaced to `NAME.1`, or the next free number.
pub fn set_aside(path: &Path) -> Result<PathBuf, FileError> {
    let numbered = |number: u32| path.with_added_extension(number.to_string());
    let copy = first_free(numbered, |copy| File::create_new(copy).map(drop))?;
    std::fs::copy(path, &copy).map_err(FileError::io("write", &copy))?;
    Ok(copy)
}
