//! The lines that differ from a git reference, for `--diff`, and git's errors for a person.

use std::path::Path;

pub(crate) use mbhmpi_history::Changes;
use mbhmpi_history::HistoryError;
use miette::{MietteDiagnostic, Report, Result};

use crate::output::inert;

pub(crate) fn changed_lines(root: &Path, reference_or_range: &str) -> Result<Changes> {
    mbhmpi_history::changed_lines(root, reference_or_range).map_err(explain)
}

pub(crate) fn explain(error: HistoryError) -> Report {
    let mut diagnostic = MietteDiagnostic::new(inert(&error.to_string()));
    diagnostic.help = error.advice().map(|advice| inert(&advice).into_owned());
    diagnostic.into()
}
