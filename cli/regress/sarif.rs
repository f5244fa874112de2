//! The missed pieces as SARIF, each an alert at the code that its fix changed.

use similar::ChangeTag;

use super::diff::{hunks, signed_lines};
use super::reports::Shown;
use super::row::{Piece, Row};
use super::wording::{self, ADVICE};
use crate::reporting::formats::{Finding, findings_sarif};
use crate::reporting::path_in_repository;

const MAX_DIFF_LINES: usize = 12;

pub(super) fn sarif(shown: &Shown<'_>) -> String {
    let pieces = |row| shown.open_pieces(row).into_iter().map(move |piece| (row, piece));
    let open = shown.rows.iter().flat_map(pieces).filter(|(_, piece)| piece.is_missed());
    let findings: Vec<_> = open.map(|(row, piece)| finding(row, piece, shown)).collect();
    findings_sarif(&findings, &path_in_repository(), "regress")
}

pub(super) fn is_log(text: &str) -> bool {
    text.starts_with(r#"{"$schema":"#) && text.contains(r#""driver":{"name":"mbhmpi","#)
}

fn finding<'a>(row: &Row, piece: &'a Piece, shown: &Shown<'a>) -> Finding<'a> {
    let (edit, about) = (piece.main_edit(), &row.about);
    let (file, source) = &shown.files[edit.file];
    let (operator, doc) = match wording::status(row) {
        "unguarded" => {
            ("regress.unguarded", "A fixed bug could come back with every test passing.")
        }
        _ => ("regress.partly", "A part of a fix could be lost with every test passing."),
    };
    let mut lines =
        vec![format!("{}: {}", about.reference, about.shared_title), wording::miss(row, piece)];
    lines.extend(wording::remarks(row).into_iter().chain(about.link.clone()));
    let diff = signed_lines(&hunks(piece, shown.files, shown.known), MAX_DIFF_LINES).into_iter();
    lines.extend(diff.filter(|(tag, _)| *tag != ChangeTag::Equal).map(|(_, line)| line));
    Finding {
        id: &piece.id,
        file,
        source,
        range: edit.range.clone(),
        operator,
        doc: Some(doc),
        ask: Some(ADVICE),
        message: lines.join("\n"),
        fix: None,
        weight: 1.0,
        severity: Default::default(),
        link: None,
    }
}
