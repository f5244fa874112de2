//! Asks the user's Python hook about every mutant.

use std::path::Path;

use crate::protocol::{HookAnswer, HookContext, Request};
use crate::worker::Worker;
use crate::{Listing, RunError, Settings};

/// What the hook sees as the test command when there is no other.
const PYTEST: &str = "python -m pytest -x";

pub(crate) fn consult(
    root: &Path,
    python: &Path,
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
    let home = tempfile::tempdir().map_err(RunError::at(&std::env::temp_dir()))?;
    let mut worker = Worker::in_project(root, python, home.path())?;
    let answers: Vec<HookAnswer> = worker.ask(&Request::Hook { path, command, mutants })?;
    let candidates = listings.iter_mut().flat_map(|listing| &mut listing.candidates);
    for (candidate, answer) in candidates.zip(answers) {
        candidate.is_skipped |= answer.skip;
        candidate.command = answer.command;
    }
    Ok(())
}
