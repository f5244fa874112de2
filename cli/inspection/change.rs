//! `--diff`: asks git for a change, and reads its files.

use std::path::{Path, PathBuf};

use mbhmpi_history::{file_at, range_end};
use mbhmpi_inspection::{CleanFile, Lines, real_path};
use mbhmpi_project::{Reason, Sources};
use miette::{Result, bail};

use super::paths::shown;
use crate::changes::{changed_lines, explain};
use crate::files::{self, Found, name_of};
use crate::output::{self, inert};
use crate::settings;

pub(super) struct Diff<'a> {
    /// A git reference, or a range.
    pub(super) since: &'a str,
    pub(super) paths: &'a [PathBuf],
}

impl Diff<'_> {
    /// The changed files as they are below `root`, which for a range may be another version.
    pub(super) fn clean_files(&self, root: &Path) -> Result<Vec<CleanFile>> {
        if let Some(missing) = self.paths.iter().find(|path| !root.join(path).exists()) {
            bail!("there is no {}", shown(missing));
        }
        let (here, mut files) = (Path::new("."), Vec::new());
        let inside =
            |path: &PathBuf| real_path(path).strip_prefix(real_path(here)).ok().map(name_of);
        let asked: Vec<_> = self.paths.iter().filter_map(inside).collect();
        let mut sources = Sources::find(root, &settings::section(here)?).map_err(output::report)?;
        // A link's lines are those of another file, which may be in the change already.
        asked.iter().for_each(|path| sources.bring_in(path, Reason::Test));
        let mut changes = changed_lines(here, self.since)?;
        changes.retain(|file, _| {
            self.paths.is_empty() || asked.iter().any(|path| file.starts_with(path))
        });
        let left_out = sources.summary(|name| changes.contains_key(Path::new(name)));
        left_out.iter().for_each(files::note_left_out);
        for (path, lines) in changes.into_iter().filter(|(path, _)| sources.has(&name_of(path))) {
            let file = Found { path: root.join(&path), is_named: false };
            let Some(source) = file.load()? else { continue };
            let file = match range_end(self.since) {
                Some(end) => {
                    let at_end = file_at(here, end, &path).map_err(explain)?;
                    CleanFile::of_range(&path, source, &Lines(lines), at_end)
                }
                None => CleanFile::of_change(&path, source, Lines(lines)),
            };
            files.push(CleanFile { name_in_project: files::name_in_project(&path), ..file });
        }
        Ok(files)
    }

    pub(super) fn nothing_to_plant(&self) -> String {
        format!("nothing to plant in what changed since {}, tests aside", inert(self.since))
    }
}
