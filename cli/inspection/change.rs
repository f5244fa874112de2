//! `--diff`: the files of a change in which to plant.

use std::path::{Path, PathBuf};

use mbhmpi_history::{file_at, is_product, range_end};
use mbhmpi_inspection::{Focus, Lines, Subject, real_path};
use mbhmpi_python::Source;
use miette::{Result, bail};

use super::store::shown;
use crate::changes::{changed_lines, explain};
use crate::files::{Found, name_of};
use crate::output::inert;

pub(super) struct Change<'a> {
    /// A git reference, or a range.
    pub(super) since: &'a str,
    /// Only the files at or below these count, unless there is none.
    pub(super) paths: &'a [PathBuf],
}

impl Change<'_> {
    /// The changed files as they are below `root`, which for a range may be another version.
    pub(super) fn subjects(&self, root: &Path) -> Result<Vec<Subject>> {
        if let Some(missing) = self.paths.iter().find(|path| !root.join(path).exists()) {
            bail!("there is no {}", shown(missing));
        }
        let (here, mut subjects) = (Path::new("."), Vec::new());
        for (path, lines) in changed_lines(here, self.since)? {
            let file = Found { path: root.join(&path), is_named: false };
            if !self.includes(&path) || !file.path.is_file() {
                continue;
            }
            let (Some(source), mut lines) = (file.load()?, Lines(lines)) else { continue };
            if let Some(end) = range_end(self.since) {
                let at_end = Source::decode(file_at(here, end, &path).map_err(explain)?);
                lines = at_end.map_or(Lines(Vec::new()), |at_end| lines.moved(&at_end, &source));
            }
            let focus = Focus::touching(source.tree(), &lines.0);
            subjects.push(Subject { name: name_of(&path), source, focus, changed: Some(lines) });
        }
        Ok(subjects)
    }

    /// Tests and the like are left out, unless a path names them.
    fn includes(&self, file: &Path) -> bool {
        let is_chosen_by = |path: &PathBuf| match real_path(file).strip_prefix(real_path(path)) {
            Ok(rest) => rest.as_os_str().is_empty() || is_product(&name_of(rest)),
            Err(_) => false,
        };
        self.paths.iter().any(is_chosen_by) || self.paths.is_empty() && is_product(&name_of(file))
    }

    pub(super) fn nothing_to_plant(&self) -> String {
        format!("nothing to plant in what changed since {}, tests aside", inert(self.since))
    }
}
