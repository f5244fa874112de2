//! Lets the author take, drop or settle each edit that the patch held back.

use std::path::Path;

use mbhmpi_inspection::{Choice, Conflict, Key, Patch};
use miette::Result;

use super::{console, report, store};
use crate::output::{self, inert};

#[derive(Clone, Copy)]
enum Answer {
    Drop,
    Take,
    Settle,
}

/// Asks about each held edit, until the answers break no file. False at the end of the input.
pub(super) fn review(patch: &mut Patch, keys: &[&Key], folder: &Path) -> Result<bool> {
    let answers =
        [("drop", Answer::Drop), ("take", Answer::Take), ("settle in the editor", Answer::Settle)];
    loop {
        let mut choices = patch.choices().to_vec();
        for (index, edit) in patch.held_back() {
            output::styled(report::held_edit(edit, keys[edit.file].file()))?;
            choices[index] = match console::choose("This edit?", &answers) {
                None => return Ok(false),
                Some(Answer::Drop) => Choice::Drop,
                Some(Answer::Take) => Choice::Take,
                Some(Answer::Settle) => {
                    settle(&patch.conflict(index), &folder.join(format!("held-back-{index}.py")))?
                }
            };
        }
        match patch.choose(choices) {
            Ok(()) => return Ok(true),
            Err(broken) => output::note(format_args!(
                "These answers do not fit {}: {}. Please choose again.",
                inert(keys[broken.file()].file()),
                inert(&broken.to_string()),
            )),
        }
    }
}

/// Opens both versions in the editor. The file stays, so a second try finds the first.
fn settle(conflict: &Conflict, path: &Path) -> Result<Choice> {
    if !path.exists() {
        output::write_file(path, conflict.marked())?;
    }
    console::edit(path)?;
    let choice = conflict.settled(&store::read_text(path, mbhmpi_python::MAX_SOURCE_BYTES)?);
    if choice.is_none() {
        output::note("The markers are still there, so the clean code stays.");
    }
    Ok(choice.unwrap_or(Choice::Drop))
}
