//! Physical lines, which Python ends with `\n`, `\r\n` or `\r`, and edits of text.

use std::cmp::Reverse;
use std::ops::Range;

use mbhmpi_python::Tree;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

const BREAKS: [char; 2] = ['\n', '\r'];

pub(crate) fn line_start(text: &str, offset: usize) -> usize {
    let first = if text.starts_with('\u{feff}') { offset.min(3) } else { 0 };
    text[..offset].rfind(BREAKS).map_or(first, |at| at + 1)
}

/// The offset before the line break.
pub(crate) fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find(BREAKS).map_or(text.len(), |at| offset + at)
}

/// The offset after the line break.
pub(crate) fn next_line(text: &str, offset: usize) -> usize {
    let end = line_end(text, offset);
    (end + 1 + usize::from(text[end..].starts_with("\r\n"))).min(text.len())
}

/// Each line with its line break.
pub(crate) fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (line, rest) = text.split_at(next_line(text, 0));
        text = rest;
        (!line.is_empty()).then_some(line)
    })
}

pub(crate) fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    let next = move |&start: &usize| (start < text.len()).then(|| next_line(text, start));
    std::iter::successors(Some(line_start(text, 0)), next)
}

pub(crate) fn without_break(line: &str) -> &str {
    line.trim_end_matches(BREAKS)
}

/// The start of the line before the one that starts at `start`.
pub(crate) fn previous_line(text: &str, start: usize) -> Option<usize> {
    let before = &text[..start];
    let end = before.strip_suffix("\r\n").or_else(|| before.strip_suffix(BREAKS))?.len();
    Some(line_start(text, end))
}

/// New text for a range of some text.
pub(crate) struct Replacement {
    pub(crate) range: Range<usize>,
    pub(crate) text: String,
}

/// The replacements in order, without those that begin inside an earlier or a wider one.
pub(crate) fn apart(mut replacements: Vec<Replacement>) -> Vec<Replacement> {
    replacements
        .sort_by_key(|edit| (edit.range.start, !edit.range.is_empty(), Reverse(edit.range.end)));
    replacements.dedup_by(|later, earlier| later.range.start < earlier.range.end);
    replacements
}

/// The text with replacements that are in order and apart.
pub(crate) fn replaced(text: &str, replacements: &[Replacement]) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for replacement in replacements {
        result += &text[copied..replacement.range.start];
        result += &replacement.text;
        copied = replacement.range.end;
    }
    result + &text[copied..]
}

/// Moves the later lines of `range` as its first one would move if it had this indentation.
pub(crate) fn reindented(tree: &Tree, range: &Range<usize>, indentation: &str) -> Vec<Replacement> {
    let (text, old) = (tree.text(), tree.indentation_at(range.start));
    let starts = std::iter::successors(Some(range.start), |&at| Some(next_line(text, at)));
    let is_code = |&at: &usize| !tree.is_inside_string(at) && text[at..].starts_with(old);
    let starts = starts.skip(1).take_while(|&at| at < range.end).filter(is_code);
    let moved = |at| Replacement { range: at..at + old.len(), text: indentation.into() };
    starts.filter(|&at| line_end(text, at) > at).map(moved).collect()
}

/// The lines without the indentation that they share, and without blank lines at either end.
pub fn dedented(text: &str) -> String {
    let rows: Vec<_> = lines(text).map(str::trim_end).skip_while(|row| row.is_empty()).collect();
    let indentation = |row: &&str| row.len() - row.trim_start_matches([' ', '\t']).len();
    let shared = rows.iter().filter(|row| !row.is_empty()).map(indentation).min().unwrap_or(0);
    let rows: Vec<_> = rows.iter().map(|row| row.get(shared..).unwrap_or_default()).collect();
    rows.join("\n").trim_end().into()
}

/// Where the lines of one text are in another. Lines count from 1.
pub(crate) struct LineMap(Vec<DiffOp>);

impl LineMap {
    pub(crate) fn between(old: &str, new: &str) -> Self {
        let [old, new] = [old, new].map(|text| lines(text).map(without_break).collect::<Vec<_>>());
        Self(capture_diff_slices(Algorithm::Myers, &old, &new))
    }

    /// The lines that stand where this one stood. For a deleted line there are none.
    pub(crate) fn images(&self, line: usize) -> Range<usize> {
        let index = line.saturating_sub(1);
        let run = self.0.get(self.0.partition_point(|run| run.old_range().end <= index));
        match run.map(DiffOp::as_tag_tuple) {
            Some((DiffTag::Equal, old, new)) => {
                let image = new.start + line - old.start;
                image..image + 1
            }
            Some((_, _, new)) => new.start + 1..new.end + 1,
            None => line..line + 1,
        }
    }

    pub(crate) fn nearest(&self, line: usize) -> usize {
        self.images(line).start
    }

    /// The runs of lines that only the new text has.
    pub(crate) fn added(&self) -> impl Iterator<Item = Range<usize>> {
        let changed = self.0.iter().filter(|run| run.tag() != DiffTag::Equal);
        changed.map(|run| run.new_range().start + 1..run.new_range().end + 1)
    }
}
