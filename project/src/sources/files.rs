//! A project's Python files, to ask about by name.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::ops::Bound;
use std::path::PathBuf;

use mbhmpi_python::{MAX_SOURCE_BYTES, Source};

use crate::names::join;

pub(super) struct Files {
    pub(super) root: PathBuf,
    pub(super) names: BTreeSet<String>,
}

impl Files {
    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.names.get(name).map(String::as_str)
    }

    /// The files in `folder`, at any depth.
    pub(super) fn below(&self, folder: &str) -> impl Iterator<Item = &str> + use<'_> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let from = self.names.range((Bound::Included(prefix.clone()), Bound::Unbounded));
        from.map(String::as_str).take_while(move |name| name.starts_with(&prefix))
    }

    /// The file at `path`, with or without its `.py`, or else the files in the folder there.
    pub(super) fn at(&self, path: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.get(path).or(self.get(&format!("{path}.py"))).into_iter().chain(self.below(path))
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.at(path).next().is_some()
    }

    pub(super) fn is_package(&self, folder: &str) -> bool {
        self.names.contains(&join(folder, "__init__.py"))
    }

    /// A file that cannot be read is empty here. The command that needs it reports the fault.
    pub(super) fn read(&self, name: &str) -> Vec<u8> {
        let mut code = Vec::new();
        if let Ok(file) = File::open(self.root.join(name)) {
            let _ = file.take(MAX_SOURCE_BYTES as u64).read_to_end(&mut code);
        }
        code
    }

    pub(super) fn parse(&self, name: &str) -> Option<Source> {
        Source::decode_unchecked(self.read(name)).ok()
    }
}
