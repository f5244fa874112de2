//! The files that a scan searches, and their earlier versions for `--diff`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mbhmpi_history::{ChangedFile, changed_files};
use mbhmpi_inspection::real_path;
use mbhmpi_project::{Listed, Reason, Search, repository_top};
use mbhmpi_python::Overlay;
use mbhmpi_runtime::scan::File;
use miette::{Result, bail};

use crate::changes::explain;
use crate::files::{self, Found};
use crate::{output, parallel};

pub(super) struct Project {
    /// A file with a `reason` is no source, and is there only for the operators whose `paths` ask for it.
    pub(super) files: Vec<Listed>,
    /// How many files and folders could not be read. Each may hide a finding.
    pub(super) unread: usize,
    /// With `--diff`, each file that differs, by its real path. One that was deleted is here too.
    pub(super) changes: Option<HashMap<PathBuf, ChangedFile>>,
}

impl Project {
    /// The product's files at `paths` and its others that are `asked_for`, or else all Python files.
    pub(super) fn at(
        paths: &[PathBuf],
        wants_all: bool,
        asked_for: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        let search =
            if wants_all { Search::for_all_files(paths) } else { Search::for_sources(paths) };
        let mut search = search.map_err(output::report)?;
        let is_extra = |file: &mut Listed| {
            matches!(
                file.reason,
                Some(
                    Reason::Test
                        | Reason::TestName
                        | Reason::Script
                        | Reason::Docs
                        | Reason::Migration
                        | Reason::Settings
                )
            ) && asked_for(&file.name)
        };
        let extras: Vec<_> = search.files.extract_if(.., is_extra).collect();
        let unread = search.unreadable.len();
        let files: Vec<_> = files::taken(search).into_iter().chain(extras).collect();
        if files.is_empty() && unread == 0 {
            bail!(
                help = "name the files, or pass --all-files",
                "there is no source file to search"
            );
        }
        Ok(Self { files, unread, changes: None })
    }

    /// Notes how the work tree differs from where it parted from `reference`.
    pub(super) fn compare_with(&mut self, reference: &str) -> Result<()> {
        let first = real_path(self.files.first().map_or(Path::new("."), |file| &file.path));
        let top = repository_top(&first).unwrap_or(Path::new("."));
        let changed = changed_files(top, reference).map_err(explain)?;
        self.changes = Some(changed.into_iter().map(|file| (top.join(&file.path), file)).collect());
        Ok(())
    }

    /// How a file has changed, if there is a `--diff` and it has.
    pub(super) fn change_of(&self, path: &Path) -> Option<&ChangedFile> {
        self.changes.as_ref()?.get(&real_path(path))
    }

    /// The Python files that differ, as they were.
    pub(super) fn earlier_files(&self) -> Overlay {
        let (mut added, mut old) = (Vec::new(), Vec::new());
        for (path, change) in self.changes.iter().flatten() {
            let top = path.ancestors().nth(change.path.components().count()).unwrap_or(path);
            added.push((path.clone(), None));
            old.extend(change.old.as_ref().map(|code| (top.join(&change.old_path), Some(code))));
        }
        let is_python = |path: &Path| path.extension().is_some_and(|ending| ending == "py");
        let files = added.into_iter().chain(old).filter(|(path, _)| is_python(path));
        Arc::new(files.map(|(path, code)| (path, code.cloned())).collect())
    }

    /// Runs `work` on each file that is `wanted`, which is told its index too. A file that cannot be
    /// read is reported, and is no longer one of the project's.
    pub(super) fn search<R: IntoIterator<Item: Send> + Send>(
        &mut self,
        wanted: impl Fn(usize, &Listed) -> bool,
        work: impl Fn(&Listed, File) -> R + Sync,
    ) -> Result<Vec<R::Item>> {
        let chosen: Vec<_> =
            self.files.iter().enumerate().filter(|&(index, file)| wanted(index, file)).collect();
        let search = |&(index, file): &(usize, &Listed), _: &dyn Fn(_)| {
            let found = |source| work(file, File { name: file.name.clone(), source });
            (index, Found::from(file).load().map(|source| source.map(found)))
        };
        let (mut results, mut unread) = (Vec::new(), Vec::new());
        parallel::in_order(&chosen, search, |(index, result): (usize, Result<Option<R>>)| {
            match result.unwrap_or_else(|error| {
                output::show(&error);
                None
            }) {
                Some(found) => results.extend(found),
                None => unread.push(index),
            }
            Ok(())
        })?;
        self.unread += unread.len();
        unread.into_iter().rev().for_each(|index| drop(self.files.remove(index)));
        Ok(results)
    }
}

/// A path as findings give it: from the current directory, if the file is below that.
pub(super) fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    files::name_of(path.strip_prefix(here).unwrap_or(path))
}
