//! An error that quotes one line of a file and points into it.

use mbhmpi_python::Position;
use miette::{Diagnostic, Severity};

use crate::output::inert;

/// How many characters to show on each side of the place.
const CONTEXT: usize = 60;

#[derive(Debug, thiserror::Error)]
#[error("{text}")]
pub(crate) struct Snippet {
    text: String,
    severity: Severity,
}

impl Snippet {
    pub(crate) fn new(message: String, line: &str, position: Position, severity: Severity) -> Self {
        let mut text = inert(&message).into_owned();
        if !line.trim().is_empty() {
            let shown = |skip: usize, take: usize| {
                inert(&line.chars().skip(skip).take(take).collect::<String>()).replace('\t', "    ")
            };
            let at = position.column - 1;
            let (before, after) =
                (shown(at.saturating_sub(CONTEXT), at.min(CONTEXT)), shown(at, CONTEXT));
            let number = position.line.to_string();
            let (gutter, lead) = (" ".repeat(number.len()), " ".repeat(before.chars().count()));
            text += &format!("\n{number} | {before}{after}\n{gutter} | {lead}^");
        }
        Self { text, severity }
    }
}

impl Diagnostic for Snippet {
    fn severity(&self) -> Option<Severity> {
        Some(self.severity)
    }
}
