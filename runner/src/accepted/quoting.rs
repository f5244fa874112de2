//! How an entry describes its mutant to a reviewer.

use mbhmpi_python::Source;
use mbhmpi_runtime::Mutation;

use crate::places::{line_of, qualified_name};

/// An entry quotes this many characters of code at most.
const LONGEST_QUOTE: usize = 160;
/// How many bytes of its line come before the change, so that the change is always in the quote.
const LONGEST_LEAD: usize = 80;
pub(super) const ELLIPSIS: &str = "…";

/// The names of the classes and functions around the mutant, with dots between them.
pub(super) fn function_of(mutant: &Mutation, source: &Source) -> String {
    qualified_name(line_of(source.tree(), mutant))
}

/// The lines that the mutant changes, before and after, each on one line.
pub(super) fn quotes(mutant: &Mutation, text: &str) -> [String; 2] {
    let before = text[..mutant.range.start].rsplit(['\n', '\r', '\u{feff}']).next().unwrap_or("");
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(LONGEST_LEAD))..];
    let after = text[mutant.range.end..].split(['\n', '\r']).next();
    let after = after.filter(|_| !mutant.original.ends_with(['\n', '\r'])).unwrap_or("");
    [&mutant.original, &mutant.replacement].map(|code| {
        let lines = [before, code, after].concat();
        let mut line = lines.split_whitespace().collect::<Vec<_>>().join(" ");
        if let Some((end, _)) = line.char_indices().nth(LONGEST_QUOTE) {
            line.replace_range(end.., ELLIPSIS);
        }
        line
    })
}
