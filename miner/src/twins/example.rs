//! The fix that is learned from.

use std::path::PathBuf;

use mbhmpi_history::{FilePair, Patch, is_product};
use mbhmpi_python::{ModuleName, Source};

/// A commit's Python files, before and after it.
pub struct Example {
    pub(super) id: String,
    pub(super) title: String,
    pub(super) files: Vec<Versions>,
    /// The paths of the files that do not parse.
    pub unreadable: Vec<String>,
}

pub(super) struct Versions {
    /// Where the file is in the work tree.
    pub(super) path: PathBuf,
    pub(super) is_product: bool,
    pub(super) buggy: Source,
    pub(super) fixed: Source,
}

impl Example {
    /// A fix usually comes with tests, whose changes are no part of it. So those count only in a
    /// commit that changes nothing else.
    pub fn of(Patch { id, title, top, mut files }: Patch) -> Self {
        if files.iter().any(|file| is_product(&file.path)) {
            files.retain(|file| is_product(&file.path));
        }
        let mut example = Self { id, title, files: Vec::new(), unreadable: Vec::new() };
        for FilePair { path: name, buggy, fixed } in files {
            let [Ok(buggy), Ok(fixed)] = [buggy, fixed].map(Source::decode_unchecked) else {
                example.unreadable.push(name);
                continue;
            };
            let path = top.join(&name);
            let fixed = fixed.in_module(ModuleName::on_disk(&path));
            let path = path.canonicalize().unwrap_or(path);
            example.files.push(Versions { path, is_product: is_product(&name), buggy, fixed });
        }
        example
    }
}
