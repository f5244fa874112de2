//! Prints a diff so that it can be read safely, and applied wherever that is possible.

use std::io::IsTerminal;

use anstyle::Style;
use mbhmpi_python::Source;
use miette::Result;

use super::summary::{BAD, GOOD};
use crate::escaping;
use crate::output::{self, inert};

/// A file gets the diff of `old` exactly. Anyone else gets one that is safe to show.
pub(crate) fn print_diff(exact: &[u8], old: &Source) -> Result<()> {
    if output::is_redirected_to_file() {
        return output::data(exact);
    }
    let diff = String::from_utf8_lossy(exact);
    if !std::io::stdout().is_terminal() {
        // A byte order mark is part of the first line to `patch`, and hides nothing.
        let marks = if old.text().starts_with('\u{feff}') { 2 } else { 0 };
        if is_safe(&diff.replacen('\u{feff}', "", marks)) {
            return output::data(exact);
        }
        output::note("This diff has escaped characters. For `patch`, redirect it to a file.");
    }
    let coloured = |line: &str| {
        let style = match line.as_bytes().first() {
            Some(b'-') => BAD,
            Some(b'+') => GOOD,
            _ => Style::new(),
        };
        format!("{style}{line}{style:#}\n")
    };
    output::styled(inert(&diff).lines().map(coloured).collect::<String>())
}

pub(super) fn is_safe(text: &str) -> bool {
    !text.contains('\x1b') && escaping::for_person(text) == text
}
