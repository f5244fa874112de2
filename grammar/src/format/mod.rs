//! The formatter. It changes only the space between tokens and the margins of fragments, so it can
//! lose neither meaning nor a comment.

mod layout;
mod printer;

use crate::SyntaxError;
use crate::concrete::{self, BOM};
use crate::parser::Rule;
use printer::Printer;

/// The file in the standard layout. It keeps its byte order mark and its kind of line end.
pub fn format(text: &str) -> Result<String, Vec<SyntaxError>> {
    let mut printer = Printer::new(text);
    let (mut errors, mut previous) = (Vec::new(), None::<Rule>);
    for item in concrete::items(text) {
        match item {
            Ok(item) => printer.print(&layout::pieces(&item, previous.replace(item.rule))),
            Err(failure) => errors.push(failure.error),
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    let mut formatted = printer.finish();
    if text.split_once('\n').is_some_and(|(first_line, _)| first_line.ends_with('\r')) {
        formatted = formatted.replace('\n', "\r\n");
    }
    Ok(if text.starts_with(BOM) { format!("{BOM}{formatted}") } else { formatted })
}
