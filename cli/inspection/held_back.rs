//! Lets the author take, drop or settle each edit that the patch held back.

use std::path::Path;

use mbhmpi_inspection::{Choice, Key, Patch};
use miette::Result;

use super::{console, report, store};
use crate::output::{self, inert};

const MARKERS: [&str; 3] = ["<<<<<<< clean", "=======", ">>>>>>> yours"];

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
                    settle(&patch.versions(index), &folder.join(format!("held-back-{index}.py")))?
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

/// Opens both versions as git shows a conflict. The file stays, so a second try finds the first.
fn settle([clean, yours]: &[String; 2], path: &Path) -> Result<Choice> {
    // The blank lines above the code are put back afterwards, as an editor would hide or drop them.
    let code = |text: &str| text.trim_start_matches(['\r', '\n']).trim_end().to_owned();
    let model = if clean.is_empty() { yours } else { clean };
    let spacing = &model[..model.len() - model.trim_start_matches(['\r', '\n']).len()];
    if !path.exists() {
        let rows = [MARKERS[0], &code(clean), MARKERS[1], &code(yours), MARKERS[2], ""];
        output::write_file(path, rows.join("\n"))?;
    }
    console::edit(path)?;
    let text = store::read_text(path, mbhmpi_python::MAX_SOURCE_BYTES)?;
    if text.lines().any(|line| line == MARKERS[0] || line == MARKERS[2]) {
        output::note("The markers are still there, so the clean code stays.");
        return Ok(Choice::Drop);
    }
    Ok(Choice::Settle(if text.trim().is_empty() {
        String::new()
    } else {
        format!("{spacing}{text}")
    }))
}
