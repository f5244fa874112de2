//! Lets the author take, drop or settle each edit that the patch held back.

use mbhmpi_inspection::{Conflict, OpenSession, Patch, Resolution};
use miette::Result;

use super::{console, paths, report};
use crate::output::{self, inert};

#[derive(Clone, Copy)]
enum Answer {
    Drop,
    Take,
    Settle,
}

/// Asks about each held edit, until the answers break no file. False at the end of the input.
pub(super) fn review(open: &OpenSession, patch: &mut Patch) -> Result<bool> {
    let name = |file: usize| open.session().files()[file].key().file();
    let answers =
        [("drop", Answer::Drop), ("take", Answer::Take), ("settle in the editor", Answer::Settle)];
    loop {
        let mut resolutions = patch.resolutions().to_vec();
        for (index, edit) in patch.held_back() {
            output::styled(report::held_edit(edit, name(edit.file)))?;
            resolutions[index] = match console::choose("This edit?", &answers) {
                None => return Ok(false),
                Some(Answer::Drop) => Resolution::Drop,
                Some(Answer::Take) => Resolution::Take,
                Some(Answer::Settle) => settle(open, &patch.conflict(index))?,
            };
        }
        match patch.resolve(resolutions) {
            Ok(()) => return Ok(true),
            Err(broken) => output::note(format_args!(
                "These answers do not fit {}: {}. Please choose again.",
                inert(name(broken.file())),
                inert(&broken.to_string()),
            )),
        }
    }
}

/// Opens both versions in the editor.
fn settle(open: &OpenSession, conflict: &Conflict) -> Result<Resolution> {
    let path = open.conflict_file(conflict).map_err(output::report)?;
    console::edit(&path, None)?;
    let resolution = conflict.settled(&paths::read_text(&path, mbhmpi_python::MAX_SOURCE_BYTES)?);
    if resolution.is_none() {
        output::note("The markers are still there, so the clean code stays.");
    }
    Ok(resolution.unwrap_or(Resolution::Drop))
}
