//! The rows as GitHub's Markdown, short enough for a pull request's comment.

use std::fmt::Write;

use super::diff::{hunks, signed_lines};
use super::reports::Shown;
use super::row::{Piece, Row};
use super::wording::{self, ADVICE};
use crate::escaping::without_commands;
use crate::reporting::formats::markdown::{code, escaped, fenced, prose, shortened};

pub(super) const OPENING: &str = "## Fixes undone by mbhmpi\n\n";
const MAX_DIFF_LINES: usize = 30;
/// With more fixes than this, those that need no attention are folded away.
const MAX_UNFOLDED: usize = 10;
/// What the rows with diffs may take, and what all may, in bytes. GitHub allows a comment 65,536
/// characters.
const ROOM_FOR_DIFFS: usize = 40_000;
const ROOM: usize = 60_000;

pub(super) fn markdown(shown: &Shown<'_>) -> String {
    let mut text = format!("{OPENING}{}\n", wording::tally(shown.rows));
    let mut rows = shown.rows.iter().peekable();
    let mut has_advice = false;
    while let Some(row) = rows.peek() {
        let open = shown.open_pieces(row);
        let section = (!open.is_empty()).then(|| section(row, &open, shown));
        let Some(section) = section.filter(|section| text.len() + section.len() <= ROOM_FOR_DIFFS)
        else {
            break;
        };
        (text, has_advice) = (text + &section, !shown.is_listing);
        rows.next();
    }
    if has_advice {
        _ = writeln!(text, "\n{ADVICE}");
    }
    let (mut list, mut left) = (String::new(), rows.len());
    for row in rows {
        let remark = row
            .accepted()
            .map(escaped)
            .or_else(|| wording::remarks(row).first().map(|text| prose(text)));
        let item = format!(
            "- **{}** {}. {}\n",
            wording::status(row),
            title(row),
            remark.unwrap_or_default()
        );
        if text.len() + list.len() + item.len() > ROOM {
            _ = writeln!(list, "- and {left} more");
            break;
        }
        (list, left) = (list + &item, left - 1);
    }
    if shown.rows.len() <= MAX_UNFOLDED {
        _ = write!(text, "\n{list}");
    } else if !list.is_empty() {
        _ = write!(text, "\n<details><summary>All other fixes</summary>\n\n{list}\n</details>\n");
    }
    without_commands(&text)
}

fn title(row: &Row) -> String {
    let (title, reference) =
        (escaped(row.about.shared_title.trim_end_matches('.')), code(&row.about.reference));
    match &row.about.link {
        _ if row.about.commit.is_none() => title,
        Some(link) if !link.contains(['<', '>', '\\', '\n', '\r']) => {
            format!("{title} ([{reference}](<{link}>))")
        }
        _ => format!("{title} ({reference})"),
    }
}

fn section(row: &Row, pieces: &[&Piece], shown: &Shown<'_>) -> String {
    let remarks: Vec<_> = wording::remarks(row).iter().map(|remark| prose(remark)).collect();
    let mut text =
        format!("\n### {}: {}\n\n{}\n", wording::status(row), title(row), remarks.join(" "));
    for piece in pieces {
        let lines = signed_lines(&hunks(piece, shown.files, shown.known), MAX_DIFF_LINES);
        let lines: String = lines.iter().map(|(_, line)| shortened(line) + "\n").collect();
        _ = writeln!(
            text,
            "\n{}\n{} {}",
            fenced("diff", &lines),
            code(&piece.id),
            prose(&wording::miss(row, piece))
        );
    }
    text
}
