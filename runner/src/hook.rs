//! Asks the user's Python hook about every mutant.

use crate::protocol::{Choice, HookContext, Request};
use crate::worker::WorkDirectory;
use crate::{Listing, RunError, Settings};

/// What the hook sees as the test command when there is no other.
const PYTEST: &str = "python -m pytest -x";

pub(crate) fn consult(
    directory: &WorkDirectory,
    settings: &Settings,
    listings: &mut [Listing],
) -> Result<(), RunError> {
    let Some(path) = &settings.hook else { return Ok(()) };
    let mut mutants = Vec::new();
    for listing in &*listings {
        let lines: Vec<_> = listing.source.text().trim_start_matches('\u{feff}').lines().collect();
        mutants.extend(listing.mutants().map(|mutant| HookContext {
            mutant,
            filename: &mutant.file,
            current_line_index: mutant.line - 1,
            current_source_line: lines.get(mutant.line - 1).unwrap_or(&""),
        }));
    }
    let command = settings.test_command.as_deref().unwrap_or(PYTEST);
    let choices: Vec<Choice> = directory.start()?.ask(&Request::Hook { path, command, mutants })?;
    let candidates = listings.iter_mut().flat_map(|listing| &mut listing.candidates);
    for (candidate, choice) in candidates.zip(choices) {
        candidate.is_skipped |= choice.skip;
        candidate.command = choice.command;
    }
    Ok(())
}
