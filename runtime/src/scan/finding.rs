//! A place that has a mistake, with its fix.

use std::ops::Range;
use std::sync::Arc;

use crate::Mutation;
use mbhmpi_python::Source;
use similar::{ChangeTag, TextDiff};

/// A longer line of a diff is cut short.
const MAX_SHOWN_CHARACTERS: usize = 300;

/// A Python file that is searched.
#[derive(Debug)]
pub struct File {
    /// The file's path from the current directory.
    pub name: String,
    pub source: Source,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub file: Arc<File>,
    /// The fix. Its line and column are those of `place`.
    pub fix: Mutation,
    /// Where the mistake is in the text. The fix reaches further if it also edits other places.
    pub place: Range<usize>,
    /// What the mistake is.
    pub doc: Option<String>,
    /// What a reviewer should ask.
    pub ask: Option<String>,
}

impl Finding {
    pub fn new(file: &Arc<File>, mut fix: Mutation, place: Range<usize>) -> Self {
        let position = file.source.tree().position(place.start);
        (fix.line, fix.column) = (position.line, position.column);
        Self { file: file.clone(), fix, place, doc: None, ask: None }
    }

    /// The lines of the fix's diff, each with its sign. A `…` stands between two hunks.
    pub fn diff(&self, context: usize) -> Vec<(char, String)> {
        let Self { file, fix, .. } = self;
        let old = file.source.text();
        let new = [&old[..fix.range.start], &fix.replacement, &old[fix.range.end..]].concat();
        let (diff, mut lines) = (TextDiff::from_lines(old, &new), Vec::new());
        for hunk in diff.grouped_ops(context) {
            lines.extend((!lines.is_empty()).then_some(('…', String::new())));
            lines.extend(hunk.iter().flat_map(|step| diff.iter_changes(step)).map(|change| {
                let sign = match change.tag() {
                    ChangeTag::Equal => ' ',
                    ChangeTag::Delete => '-',
                    ChangeTag::Insert => '+',
                };
                let line =
                    change.value().trim_start_matches('\u{feff}').trim_end_matches(['\n', '\r']);
                (sign, line.chars().take(MAX_SHOWN_CHARACTERS).collect())
            }));
        }
        lines
    }
}

pub fn likeliest_first(findings: &mut [Finding]) {
    findings.sort_by(|Finding { fix: a, .. }, Finding { fix: b, .. }| {
        let place = || (&a.file, a.line, a.column).cmp(&(&b.file, b.line, b.column));
        b.weight.total_cmp(&a.weight).then_with(place)
    });
}
