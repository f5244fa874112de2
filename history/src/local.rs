//! A source on this machine, and what to call it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// A clone or a file of pairs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Local {
    pub(crate) path: PathBuf,
    pub(crate) given_name: Option<String>,
    /// The end of the path, for when neither the user nor a remote gives a name.
    pub(crate) own_name: String,
}

impl Local {
    pub(crate) fn new(path: &Path, given_name: Option<&str>) -> Self {
        let (given_name, own_name) = (given_name.map(str::to_owned), last_names(path, 1));
        Self { path: path.to_owned(), given_name, own_name }
    }

    /// Adds the parent directory to its name, to tell it from another of that name.
    pub(crate) fn qualify(&mut self) {
        self.own_name = last_names(&self.path, 2);
    }

    pub(crate) fn is_qualified(&self) -> bool {
        self.own_name.contains('/')
    }
}

fn last_names(path: &Path, count: usize) -> String {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let names: Vec<_> =
        path.iter().map(OsStr::to_string_lossy).filter(|name| name != ".git").collect();
    names[names.len().saturating_sub(count)..].join("/").trim_end_matches(".git").to_owned()
}
