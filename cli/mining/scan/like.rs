//! `--like`: the twins of one fix.

use std::path::Path;

use mbhmpi_history::{Patch, is_product};
use mbhmpi_miner::Strings;
use mbhmpi_miner::twins::{Example, Search, Twin};
use mbhmpi_project::Listed;
use mbhmpi_python::MAX_SOURCE_BYTES;
use mbhmpi_runtime::scan::is_on_old_line;
use miette::{Result, Severity, miette};

use super::project::{Project, shown};
use crate::changes::explain;
use crate::files;
use crate::output::{self, inert};

pub(super) struct Like {
    revision: String,
    example: Example,
    wants_all: bool,
    /// The twins of a fix to tests alone are in tests.
    pub(super) is_for_tests: bool,
}

impl Like {
    pub(super) fn read(revision: &str, strings: Strings, wants_all: bool) -> Result<Self> {
        let patch = Patch::read(Path::new("."), revision).map_err(explain)?;
        let is_for_tests = !patch.files.iter().any(|file| is_product(&file.path));
        let (example, revision) = (Example::of(patch, strings), inert(revision).into_owned());
        for path in &example.unreadable {
            let path = inert(path);
            output::show(&miette!(
                severity = Severity::Warning,
                "skipped {path}: it does not parse before or after {revision}"
            ));
        }
        Ok(Self { revision, example, wants_all, is_for_tests })
    }

    /// How many of the fix's own files could not be read.
    pub(super) fn unreadable(&self) -> usize {
        self.example.unreadable.len()
    }

    pub(super) fn findings(&self, project: &mut Project) -> Result<Vec<Twin>> {
        // A file that cannot be read is reported when it is loaded.
        let read = |file: &Listed| files::read(&file.path, MAX_SOURCE_BYTES).unwrap_or_default();
        let search = Search::new(&self.example, &project.files, read, self.wants_all);
        if search.is_empty() {
            output::note(format_args!(
                "{} makes no small edit to existing Python code, so there is nothing to look for.",
                self.revision
            ));
            return Ok(Vec::new());
        }
        let is_wanted = |index, file: &Listed| file.is_named || search.is_worth_parsing(index);
        let candidates =
            project.search(is_wanted, |listed, file| search.twins_in(&listed.path, file))?;
        let mut twins = search.findings(&candidates);
        twins.retain_mut(|Twin { finding, shown: masked, .. }| {
            let Some(path) = finding.file.source.path().map(Path::to_owned) else { return true };
            (finding.fix.file, masked.fix.file) = (shown(&path), shown(&path));
            let is_new = |old: &Option<Vec<u8>>| {
                !old.as_ref().is_some_and(|old| is_on_old_line(finding, old))
            };
            project.changes.is_none()
                || project.change_of(&path).is_some_and(|change| is_new(&change.old))
        });
        Ok(twins)
    }
}
