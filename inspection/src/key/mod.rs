//! The key: the clean sources, and the mutations that make the mutant of them.

mod file;
mod format;

use std::path::Path;

pub(crate) use file::splice;
pub use file::{FileKey, Planted};
pub(crate) use format::StoredFile;

use crate::paths::last_name;
use crate::stored::{self, FileError};

/// The answers to one mutant, which is a file or the copy of a project.
pub struct Key {
    /// The files in which faults could be planted.
    pub files: Vec<FileKey>,
    /// The project's other files that have the same last name as one of `files`. `None` if the
    /// mutant is a lone file, which can have any name.
    pub(crate) same_named: Option<Vec<String>>,
}

impl Key {
    pub fn of_file(file: FileKey) -> Self {
        Self { files: vec![file], same_named: None }
    }

    /// `paths` are those of all files in the copy.
    pub(crate) fn of_project(files: Vec<FileKey>, paths: impl Iterator<Item = String>) -> Self {
        let is_same_named = |path: &String| {
            files.iter().all(|key| key.file() != path)
                && files.iter().any(|key| last_name(key.file()) == last_name(path))
        };
        Self { same_named: Some(paths.filter(is_same_named).collect()), files }
    }

    pub fn load(path: &Path) -> Result<Self, FileError> {
        stored::load(path, "key", Self::from_json)
    }

    /// Loads a key that must be that of a lone file.
    pub fn load_file(path: &Path) -> Result<FileKey, FileError> {
        match Self::load(path)? {
            key if key.is_of_project() => Err(FileError::KeyOfProject(path.into())),
            mut key => Ok(key.files.remove(0)),
        }
    }

    /// Whether the mutant is a directory, and not one file.
    pub fn is_of_project(&self) -> bool {
        self.same_named.is_some()
    }

    /// Whether these bytes are the lone mutant as it was planted.
    pub fn is_mutant(&self, bytes: &[u8]) -> bool {
        !self.is_of_project() && self.files[0].mutant().bytes() == bytes
    }

    pub fn planted(&self) -> usize {
        self.files.iter().map(|file| file.faults().len()).sum()
    }
}
