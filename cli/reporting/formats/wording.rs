//! Words that several formats share.

use mbhmpi_runtime::Mutation;

use crate::reporting::formats::lines::with_plain_line_ends;

/// The longest piece of code that a one-line message quotes, in characters.
const MAX_QUOTE: usize = 200;

pub(crate) const OUT_OF_DATE: &str =
    "Out of date: the code or its tests have changed since this mutant was tested.";

/// A mutation as a clause, such as "`a` becomes `b`".
pub(crate) fn change(mutant: &Mutation) -> String {
    describe(&mutant.original, &mutant.replacement)
}

fn describe(original: &str, replacement: &str) -> String {
    match (original.trim(), replacement.trim()) {
        (original, "") => format!("{} is removed", quote(original)),
        ("", replacement) => format!("{} is added", quote(replacement)),
        (original, replacement) => format!("{} becomes {}", quote(original), quote(replacement)),
    }
}

fn quote(code: &str) -> String {
    let end = code.char_indices().nth(MAX_QUOTE).map_or(code.len(), |(end, _)| end);
    let start = with_plain_line_ends(&code[..end]);
    let lines: Vec<_> = start.lines().map(str::trim).collect();
    format!("`{}{}`", lines.join(" "), if end < code.len() { "…" } else { "" })
}

/// `1 gap`, `2 gaps`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Text with its control characters spelled out, but for those in `kept`.
pub(crate) fn visible(text: &str, kept: &str) -> String {
    let is_hidden = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let mut visible = String::with_capacity(text.len());
    for c in text.chars() {
        if is_hidden(c) && !kept.contains(c) {
            visible.extend(c.escape_default());
        } else {
            visible.push(c);
        }
    }
    visible
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_told_in_one_short_line() {
        assert_eq!(describe("if a:\r\n    b\r\n", ""), "`if a: b` is removed");
        assert_eq!(describe("", &"é".repeat(300)), format!("`{}…` is added", "é".repeat(200)));
    }
}
