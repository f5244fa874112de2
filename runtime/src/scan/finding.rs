//! A place that has a mistake, with its fix.

use std::ops::Range;
use std::sync::Arc;

use crate::Mutation;
use crate::comments::Comments;
use crate::program::Severity;
use crate::scan::comments::with_comments;
use mbhmpi_python::{Edit, Source};
use similar::{ChangeTag, TextDiff};

/// A longer line of a diff is cut short.
const MAX_SHOWN_CHARACTERS: usize = 300;
/// How much of a place that has no fix is shown.
const MAX_SHOWN_LINES: usize = 5;

/// A Python file that is searched.
#[derive(Debug)]
pub struct File {
    /// The file's name in its project, on which ids and `paths` depend.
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
    /// The code that the pattern matched.
    pub matched: Range<usize>,
    /// The edit at the match, if the fix also adds an import or edits other places.
    pub own_edit: Option<Edit>,
    pub remedy: Remedy,
    pub severity: Severity,
    /// What is wrong at this very place, where that says more than `doc`.
    pub message: Option<String>,
    /// Where to read more.
    pub link: Option<String>,
    /// What the mistake is.
    pub doc: Option<String>,
    /// What a reviewer should ask.
    pub ask: Option<String>,
}

/// What a finding's `fix` is good for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// The rule only reports, and the fix changes nothing.
    None,
    /// The fix deletes code that has a comment, so a person must make it.
    Shown,
    Safe,
}

impl Finding {
    pub fn new(file: &Arc<File>, mut fix: Mutation, place: Range<usize>) -> Self {
        let position = file.source.tree().position(place.start);
        (fix.line, fix.column) = (position.line, position.column);
        let (matched, remedy, severity) = (place.clone(), Remedy::Safe, Severity::default());
        let (own_edit, message, link, doc, ask) = Default::default();
        Self {
            file: file.clone(),
            fix,
            place,
            matched,
            own_edit,
            remedy,
            severity,
            message,
            link,
            doc,
            ask,
        }
    }

    /// The same finding, with the comments that its fix had lost or displaced put back at their code.
    #[must_use]
    pub fn with_comments(mut self) -> Self {
        let (source, fix) = (&self.file.source, &mut self.fix);
        let edit = Edit { range: fix.range.clone(), text: fix.replacement.clone(), result: 0 };
        let (Edit { range, text, .. }, loses_one) =
            with_comments(source.tree(), &Comments::of(source.tree()), edit);
        (fix.start, fix.end) = (source.byte_offset(range.start), source.byte_offset(range.end));
        (fix.original, fix.replacement, fix.range) =
            (source.text()[range.clone()].into(), text, range);
        if loses_one {
            self.remedy = Remedy::Shown;
        }
        self
    }

    /// What is wrong, in the most telling words that there are.
    pub fn words(&self) -> Option<&str> {
        self.message.as_deref().or(self.doc.as_deref())
    }

    /// The lines of the fix's diff, each with its sign. A `…` stands between two hunks. With no fix, they
    /// are the first lines of the place, each with a `>`.
    pub fn diff(&self, context: usize) -> Vec<(char, String)> {
        let Self { file, fix, .. } = self;
        let text = file.source.text();
        // Only the lines around the fix are compared, as a file may have thousands of findings.
        let lines_before = text[..fix.range.start].rmatch_indices('\n');
        let lines_after = text[fix.range.end..].match_indices('\n');
        let margin = if self.remedy == Remedy::None { 0 } else { context + 1 };
        let start = lines_before.into_iter().nth(margin).map_or(0, |(at, _)| at + 1);
        let end = lines_after
            .into_iter()
            .nth(margin)
            .map_or(text.len(), |(at, _)| fix.range.end + at + 1);
        let old = &text[start..end];
        if self.remedy == Remedy::None {
            return old.lines().take(MAX_SHOWN_LINES).map(|line| ('>', shortened(line))).collect();
        }
        let new =
            [&text[start..fix.range.start], &fix.replacement, &text[fix.range.end..end]].concat();
        let (diff, mut lines) = (TextDiff::from_lines(old, &new), Vec::new());
        for hunk in diff.grouped_ops(context) {
            lines.extend((!lines.is_empty()).then_some(('…', String::new())));
            lines.extend(hunk.iter().flat_map(|step| diff.iter_changes(step)).map(|change| {
                let sign = match change.tag() {
                    ChangeTag::Equal => ' ',
                    ChangeTag::Delete => '-',
                    ChangeTag::Insert => '+',
                };
                (sign, shortened(change.value()))
            }));
        }
        lines
    }
}

fn shortened(line: &str) -> String {
    let line = line.trim_start_matches('\u{feff}').trim_end_matches(['\n', '\r']);
    line.chars().take(MAX_SHOWN_CHARACTERS).collect()
}

/// The most severe first, then the heaviest, then by place.
pub fn likeliest_first(findings: &mut [Finding]) {
    findings.sort_by(|one, other| {
        let (a, b) = (&one.fix, &other.fix);
        let place = || (&a.file, a.line, a.column).cmp(&(&b.file, b.line, b.column));
        other.severity.cmp(&one.severity).then(b.weight.total_cmp(&a.weight)).then_with(place)
    });
}
