//! An undoing as the lines that it changes.

use mbhmpi_miner::KnownLiterals;
use mbhmpi_miner::undo::FileEdit;
use mbhmpi_python::Tree;
use similar::{ChangeTag, TextDiff};

use super::Files;
use super::row::Piece;

/// Some changed lines of one file, with a line of context.
pub(super) struct Hunk<'f> {
    pub(super) file: &'f str,
    /// The number of its first changed line.
    pub(super) line: usize,
    pub(super) lines: Vec<(ChangeTag, String)>,
}

/// One file after its `edits`. With `known`, what today's code lacks is masked.
pub(super) fn undone(
    edits: &[FileEdit],
    files: &Files,
    known: Option<&KnownLiterals<'_>>,
) -> String {
    let (_, source) = &files[edits[0].file];
    let text = FileEdit::applied(edits, source);
    match known {
        Some(known) => {
            known.masked(&Tree::parse(&text).expect("an undoing compiles"), source.tree())
        }
        None => text,
    }
}

pub(super) fn hunks<'f>(
    piece: &Piece,
    files: &'f Files,
    known: Option<&KnownLiterals<'_>>,
) -> Vec<Hunk<'f>> {
    let mut hunks = Vec::new();
    for edits in piece.edits_by_file() {
        let ((file, source), undone) = (&files[edits[0].file], undone(edits, files, known));
        let diff = TextDiff::from_lines(source.text(), &undone);
        for group in diff.grouped_ops(1) {
            let changes = group.iter().flat_map(|operation| diff.iter_changes(operation));
            let lines: Vec<_> = changes
                .map(|change| (change.tag(), change.value().trim_end().to_owned()))
                .collect();
            let context = lines.iter().take_while(|(tag, _)| *tag == ChangeTag::Equal).count();
            hunks.push(Hunk { file, line: group[0].old_range().start + context + 1, lines });
        }
    }
    hunks
}

/// The lines of `hunks` under their places, each with its sign. A long diff is cut at `limit` lines.
pub(super) fn signed_lines(hunks: &[Hunk<'_>], limit: usize) -> Vec<(ChangeTag, String)> {
    let mut all = Vec::new();
    for Hunk { file, line, lines } in hunks {
        all.push((ChangeTag::Equal, format!("@@ {file}:{line}")));
        let filled = lines.iter().map(|(_, text)| text).filter(|text| !text.is_empty());
        let margin =
            filled.map(|text| text.len() - text.trim_start_matches([' ', '\t']).len()).min();
        let shifted = |text: &str| text.get(margin.unwrap_or(0)..).unwrap_or_default().to_owned();
        let shown = lines.iter().filter(|(tag, text)| *tag != ChangeTag::Equal || !text.is_empty());
        all.extend(
            shown.map(|(tag, text)| {
                (*tag, format!("{tag} {}", shifted(text)).trim_end().to_owned())
            }),
        );
    }
    if all.len() > limit + 1 {
        let more = all.len() - limit;
        all.truncate(limit);
        all.push((ChangeTag::Equal, format!("  … and {more} more lines")));
    }
    all
}
