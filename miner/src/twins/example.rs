//! The fix that is learned from.

use std::path::PathBuf;

use mbhmpi_history::{FilePair, Patch, is_product};
use mbhmpi_python::{ModuleName, Source};
use rustc_hash::FxHashSet;

use crate::mask::{Strings, hidden_texts, masked_title};

/// A commit's Python files, before and after it.
pub struct Example {
    pub(super) id: String,
    pub(super) title: String,
    pub(super) files: Vec<Versions>,
    pub(super) strings: Strings,
    /// What masking hides of those files as they are in the work tree.
    pub(super) current_texts: FxHashSet<String>,
    /// The paths of the files that do not parse.
    pub unreadable: Vec<String>,
}

pub(super) struct Versions {
    /// Where the file is in the work tree.
    pub(super) path: PathBuf,
    pub(super) buggy: Source,
    pub(super) fixed: Source,
}

impl Example {
    /// A fix usually comes with tests, whose changes are no part of it. So those count only in a
    /// commit that changes nothing else.
    pub fn of(Patch { id, title, top, mut files }: Patch, strings: Strings) -> Self {
        if files.iter().any(|file| is_product(&file.path)) {
            files.retain(|file| is_product(&file.path));
        }
        let paths: Vec<_> = files.iter().map(|file| file.path.clone()).collect();
        let (current_texts, unreadable) = Default::default();
        let mut example = Self { id, title, files: Vec::new(), strings, current_texts, unreadable };
        for FilePair { path: name, buggy, fixed, .. } in files {
            let [Ok(buggy), Ok(fixed)] = [buggy, fixed].map(Source::decode_unchecked) else {
                example.unreadable.push(name);
                continue;
            };
            let path = top.join(&name);
            let fixed = fixed.in_module(ModuleName::on_disk(&path));
            let path = path.canonicalize().unwrap_or(path);
            example.files.push(Versions { path, buggy, fixed });
        }
        if strings == Strings::Masked {
            let files = example.files.iter();
            let trees: Vec<_> = files.map(|file| [file.buggy.tree(), file.fixed.tree()]).collect();
            example.title = masked_title(&example.title, paths.iter().map(String::as_str), &trees);
            let current = example.files.iter().filter_map(|file| std::fs::read(&file.path).ok());
            for source in current.flat_map(Source::decode_unchecked) {
                example.current_texts.extend(hidden_texts(source.tree()));
            }
        }
        example
    }
}
