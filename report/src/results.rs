//! The results of a run, placed in their files as every format wants them.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Serialize;

/// The longest piece of code that a one-line message quotes, in characters.
const MAX_QUOTE: usize = 200;

#[derive(Default)]
pub struct Results {
    pub files: Vec<MutatedFile>,
    /// By name. An operator may be absent.
    pub operators: BTreeMap<String, OperatorNote>,
}

/// An operator's `doc` and `ask`.
#[derive(Serialize)]
pub struct OperatorNote {
    pub doc: Option<String>,
    pub ask: Option<String>,
}

/// A mutant and what the tests made of it.
#[derive(Serialize)]
pub struct Judged {
    pub id: String,
    pub operator: String,
    pub weight: f64,
    pub status: Status,
    /// What it replaces, in bytes of its file's text.
    #[serde(skip)]
    pub range: Range<usize>,
    pub replacement: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Survived,
    NoCoverage,
    Killed,
    Timeout,
    Skipped,
}

impl Status {
    /// What it says of the tests, if it shows a gap in them.
    pub(crate) fn complaint(self) -> Option<&'static str> {
        match self {
            Self::Survived => Some("The tests still pass"),
            Self::NoCoverage => Some("No test runs this code, so none would fail"),
            Self::Killed | Self::Timeout | Self::Skipped => None,
        }
    }
}

#[derive(Serialize)]
pub struct MutatedFile {
    pub(crate) path: String,
    /// With `\n` for every line end, and no byte order mark.
    pub(crate) source: String,
    pub(crate) mutants: Vec<Placed>,
    /// The percentage of its mutants that the tests catch.
    score: Option<f64>,
}

#[derive(Serialize)]
pub(crate) struct Placed {
    #[serde(flatten)]
    pub(crate) judged: Judged,
    pub(crate) start: Place,
    /// Just after the last character.
    pub(crate) end: Place,
    /// The change in one line of words, which follows a status's complaint.
    #[serde(skip)]
    pub(crate) change: String,
}

/// Both count from 1. Columns are in UTF-16 units, as in JavaScript and SARIF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Place {
    pub(crate) line: usize,
    pub(crate) column: usize,
}

impl MutatedFile {
    /// Each mutant's range must lie in `text`, between characters.
    pub fn new(path: String, text: &str, mutants: Vec<Judged>) -> Self {
        let first = text.len() - text.trim_start_matches('\u{feff}').len();
        let breaks = text.match_indices(['\n', '\r']).map(|(at, _)| at);
        let ends = breaks.filter(|&at| !text[at..].starts_with("\r\n"));
        let line_starts: Vec<_> = [first].into_iter().chain(ends.map(|at| at + 1)).collect();
        let place = |offset: usize| {
            let offset = offset.max(first);
            let line = line_starts.partition_point(|&start| start <= offset);
            Place { line, column: text[line_starts[line - 1]..offset].encode_utf16().count() + 1 }
        };
        let placed = mutants.into_iter().map(|mut judged| {
            judged.replacement = with_plain_line_ends(&judged.replacement);
            Placed {
                start: place(judged.range.start),
                end: place(judged.range.end),
                change: describe(&text[judged.range.clone()], &judged.replacement),
                judged,
            }
        });
        let mutants: Vec<_> = placed.collect();
        Self { path, source: with_plain_line_ends(&text[first..]), score: score(&mutants), mutants }
    }
}

impl Results {
    pub(crate) fn score(&self) -> Option<f64> {
        score(self.files.iter().flat_map(|file| &file.mutants))
    }

    /// The mutants that show a gap in the tests, each with a sentence. Survivors come first, and of
    /// those the most like real bugs, because some readers show only the first few.
    pub(crate) fn gaps(&self) -> Vec<(&MutatedFile, &Placed, String)> {
        let all = self.files.iter().flat_map(|file| file.mutants.iter().map(move |m| (file, m)));
        let mut gaps: Vec<_> = all.filter_map(|(file, m)| Some((file, m, self.gap(m)?))).collect();
        gaps.sort_by(|(_, a, _), (_, b, _)| {
            let (a, b) = (&a.judged, &b.judged);
            a.status.cmp(&b.status).then(b.weight.total_cmp(&a.weight))
        });
        gaps
    }

    pub(crate) fn gap(&self, mutant: &Placed) -> Option<String> {
        let sentence = format!("{} if {}.", mutant.judged.status.complaint()?, mutant.change);
        Some(match self.doc(&mutant.judged.operator) {
            Some(doc) => format!("{sentence} {doc}"),
            None => sentence,
        })
    }

    pub(crate) fn doc(&self, operator: &str) -> Option<&str> {
        self.operators.get(operator)?.doc.as_deref()
    }
}

fn score<'a>(mutants: impl IntoIterator<Item = &'a Placed>) -> Option<f64> {
    let statuses = mutants.into_iter().map(|mutant| mutant.judged.status);
    let judged: Vec<_> = statuses.filter(|&status| status != Status::Skipped).collect();
    let caught = judged.iter().filter(|status| status.complaint().is_none()).count();
    (!judged.is_empty()).then(|| 100.0 * caught as f64 / judged.len() as f64)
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
    use super::*;

    /// One surviving mutant, which replaces the last `original` in `text`.
    pub(crate) fn survivor(path: &str, text: &str, original: &str, replacement: &str) -> Results {
        let start = text.rfind(original).unwrap();
        let mutant = Judged {
            id: "a1".to_owned(),
            operator: "any.swap".to_owned(),
            weight: 1.0,
            status: Status::Survived,
            range: start..start + original.len(),
            replacement: replacement.to_owned(),
        };
        let files = vec![MutatedFile::new(path.to_owned(), text, vec![mutant])];
        Results { files, ..Results::default() }
    }

    #[test]
    fn places_ignore_how_a_file_was_saved_and_count_utf_16() {
        for text in ["a\n\n'😀' + b\n", "\u{feff}a\r\n\r\n'😀' + b\r\n", "a\r\r'😀' + b\r"] {
            let file = &survivor("a.py", text, "+", "-").files[0];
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
