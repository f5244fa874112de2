//! `--diff`: asks git for a change, and reads its files.

use std::path::{Path, PathBuf};

use mbhmpi_history::{file_at, is_product, range_end};
use mbhmpi_inspection::{Change, CleanFile, Lines};
use miette::{Result, bail};

use super::paths::shown;
use crate::changes::{changed_lines, explain};
use crate::files::Found;
use crate::output::inert;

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
        let change = Change { root, paths: self.paths, is_product: &is_product };
        let (here, mut files) = (Path::new("."), Vec::new());
        for (path, lines) in changed_lines(here, self.since)? {
            if !change.includes(&path) {
                continue;
            }
            let file = Found { path: root.join(&path), is_named: false };
            let Some(source) = file.load()? else { continue };
            files.push(match range_end(self.since) {
                Some(end) => {
                    let at_end = file_at(here, end, &path).map_err(explain)?;
                    CleanFile::of_range(&path, source, &Lines(lines), at_end)
                }
                None => CleanFile::of_change(&path, source, Lines(lines)),
            });
        }
        Ok(files)
    }

    pub(super) fn nothing_to_plant(&self) -> String {
        format!("nothing to plant in what changed since {}, tests aside", inert(self.since))
    }
}
