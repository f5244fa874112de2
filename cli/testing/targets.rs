//! What the user names on the command line: paths, parts of files and ids.

use std::path::PathBuf;

use mbhmpi_runner::{LastRun, Part, Scope};
use miette::{Result, ensure};

use super::sources::relative;
use super::{last_run, report};
use crate::files::name_of;
use crate::output::inert;

pub(crate) fn scope_of(targets: &[PathBuf]) -> Result<Scope> {
    let mut scope = Scope::default();
    for target in targets {
        let text = target.to_string_lossy();
        if target.exists() {
            scope.paths.push(relative(target)?);
        } else if let Some(mut part) = Part::parse(&text).map_err(report)? {
            ensure!(part.file.is_file(), "there is no file {}", inert(&name_of(&part.file)));
            part.file = relative(&part.file)?;
            scope.parts.push(part);
        } else {
            scope.ids.insert(text.into());
        }
    }
    Ok(scope)
}

/// What the runs in this directory have found of the `targets`, or of the project if there are none.
pub(crate) fn chosen_results(targets: &[PathBuf]) -> Result<LastRun> {
    let last = last_run()?;
    if targets.is_empty() { Ok(last) } else { last.narrowed(&scope_of(targets)?).map_err(report) }
}
