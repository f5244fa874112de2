//! The results of a run, placed in their files and put into words, as every format wants them.

use mbhmpi_runner::{Judged, JudgedFile, Results, Status};
use serde::Serialize;

/// The longest piece of code that a one-line message quotes, in characters.
const MAX_QUOTE: usize = 200;

pub(crate) struct PlacedFile<'r> {
    pub(crate) path: &'r str,
    /// With `\n` for every line end, and no byte order mark.
    pub(crate) source: String,
    pub(crate) mutants: Vec<Placed<'r>>,
}

pub(crate) struct Placed<'r> {
    pub(crate) judged: &'r Judged,
    pub(crate) start: Place,
    /// Just after the last character.
    pub(crate) end: Place,
    /// With `\n` for every line end.
    pub(crate) replacement: String,
    pub(crate) doc: Option<&'r str>,
}

/// Both count from 1. Columns are in UTF-16 units, as in JavaScript and SARIF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Place {
    pub(crate) line: usize,
    pub(crate) column: usize,
}

pub(crate) fn files(results: &Results) -> Vec<PlacedFile<'_>> {
    results.files.iter().map(|file| PlacedFile::new(file, results)).collect()
}

/// The mutants that the tests miss. Survivors come first, and of those the most like real bugs,
/// because some readers show only the first few.
pub(crate) fn missed(results: &Results) -> Vec<Placed<'_>> {
    let mutants = files(results).into_iter().flat_map(|file| file.mutants);
    let mut missed = Vec::from_iter(mutants.filter(|mutant| mutant.judged.status.is_missed()));
    missed.sort_by(|Placed { judged: a, .. }, Placed { judged: b, .. }| {
        a.status.cmp(&b.status).then(results.by_likeness(a, b))
    });
    missed
}

impl<'r> PlacedFile<'r> {
    fn new(file: &'r JudgedFile, results: &'r Results) -> Self {
        let text = file.source.text();
        let first = text.len() - text.trim_start_matches('\u{feff}').len();
        let breaks = text.match_indices(['\n', '\r']).map(|(at, _)| at);
        let ends = breaks.filter(|&at| !text[at..].starts_with("\r\n"));
        let line_starts: Vec<_> = [first].into_iter().chain(ends.map(|at| at + 1)).collect();
        let place = |offset: usize| {
            let offset = offset.max(first);
            let line = line_starts.partition_point(|&start| start <= offset);
            Place { line, column: text[line_starts[line - 1]..offset].encode_utf16().count() + 1 }
        };
        let mutants = file.mutants.iter().map(|judged @ Judged { mutant, .. }| Placed {
            judged,
            start: place(mutant.range.start),
            end: place(mutant.range.end),
            replacement: with_plain_line_ends(&mutant.replacement),
            doc: results.operators.get(&mutant.operator).and_then(|note| note.doc.as_deref()),
        });
        let source = with_plain_line_ends(&text[first..]);
        Self { path: &file.name, source, mutants: mutants.collect() }
    }
}

impl Placed<'_> {
    /// What a missed mutant says of the tests, in one line.
    pub(crate) fn complaint(&self) -> String {
        let Judged { mutant, status, .. } = self.judged;
        let tests = match status {
            Status::NoCoverage => "No test runs this code, so none would fail",
            _ => "The tests still pass",
        };
        let change = describe(&with_plain_line_ends(&mutant.original), &self.replacement);
        format!("{tests} if {change}. {}", self.doc.unwrap_or_default()).trim_end().to_owned()
    }
}

fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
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
    let lines: Vec<_> = code[..end].lines().map(str::trim).collect();
    format!("`{}{}`", lines.join(" "), if end < code.len() { "…" } else { "" })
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
pub(crate) mod tests {
    use std::collections::BTreeMap;

    use mbhmpi_python::Source;
    use mbhmpi_runner::Listed;

    use super::*;

    /// One surviving mutant, which replaces the last `original` in `text`.
    pub(crate) fn survivor(path: &str, text: &str, original: &str, replacement: &str) -> Results {
        let start = text.rfind(original).unwrap();
        let end = start + original.len();
        let mutant = Listed {
            id: "a1".to_owned(),
            file: path.to_owned(),
            line: 0,
            column: 0,
            start,
            end,
            original: original.to_owned(),
            replacement: replacement.to_owned(),
            operator: "any.swap".to_owned(),
            rule: "all".to_owned(),
            keyword: "module".to_owned(),
            weight: 1.0,
            range: start..end,
        };
        let mutants = vec![Judged { mutant, status: Status::Survived, killed_by: None }];
        let source = Source::from_text(text.to_owned()).unwrap();
        let files = vec![JudgedFile { name: path.to_owned(), source, mutants }];
        Results { files, operators: BTreeMap::new(), pending: 0 }
    }

    #[test]
    fn places_ignore_how_a_file_was_saved_and_count_utf_16() {
        for text in ["a\n\n'😀' + b\n", "\u{feff}a\r\n\r\n'😀' + b\r\n", "a\r\r'😀' + b\r"] {
            let results = survivor("a.py", text, "+", "-");
            let file = &files(&results)[0];
            assert_eq!(file.source, "a\n\n'😀' + b\n");
            assert_eq!(file.mutants[0].start, Place { line: 3, column: 6 });
            assert_eq!(file.mutants[0].end, Place { line: 3, column: 7 });
        }
    }

    #[test]
    fn a_change_is_told_in_one_short_line() {
        assert_eq!(describe("if a:\r\n    b\r\n", ""), "`if a: b` is removed");
        assert_eq!(describe("", &"é".repeat(300)), format!("`{}…` is added", "é".repeat(200)));
    }
}
