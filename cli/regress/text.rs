//! The rows for a terminal.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use rayon::prelude::*;
use similar::ChangeTag;

use super::diff::{hunks, signed_lines};
use super::reports::Shown;
use super::row::{Piece, Row};
use super::wording::{self, ADVICE};
use crate::output::inert;

const BOLD: Style = Style::new().bold();
const QUIET: Style = Style::new().dimmed();
const GOOD: Style = AnsiColor::Green.on_default();
const BAD: Style = AnsiColor::Red.on_default();
const DOUBTFUL: Style = AnsiColor::Yellow.on_default();
const INDENT: &str = "    ";
/// `show` has the rest of a longer diff.
const MAX_DIFF_LINES: usize = 24;

pub(super) fn text(shown: &Shown<'_>) -> String {
    let text_of = |row| match &shown.open_pieces(row)[..] {
        [] => short_row(row),
        open => long_row(row, open, shown),
    };
    let mut text: String = shown.rows.par_iter().map(text_of).collect();
    if shown.rows.iter().any(|row| matches!(wording::status(row), "unguarded" | "partly")) {
        _ = writeln!(text, "\n{ADVICE}");
    }
    text
}

fn one_line(text: &str) -> String {
    inert(text).replace('\n', " ")
}

fn heading(row: &Row, title_style: Style) -> String {
    let status = wording::status(row);
    let style = match status {
        "unguarded" => BAD.bold(),
        "partly" => DOUBTFUL.bold(),
        "guarded" => GOOD,
        _ => QUIET,
    };
    let title = format!("{title_style}{}{title_style:#}", one_line(&row.about.title));
    match row.about.commit {
        Some(_) => format!(
            "{style}{status:9}{style:#}  {}  {}  {title}",
            wording::day(row),
            one_line(&row.about.reference)
        ),
        None => format!("{style}{status:9}{style:#}  {title}"),
    }
}

fn short_row(row: &Row) -> String {
    let remark = row.accepted().map(String::from).or(wording::remarks(row).into_iter().next());
    format!(
        "{}  {QUIET}{}{QUIET:#}\n",
        heading(row, Style::new()),
        one_line(&remark.unwrap_or_default())
    )
}

fn long_row(row: &Row, pieces: &[&Piece], shown: &Shown<'_>) -> String {
    let mut text = heading(row, BOLD) + "\n";
    for remark in row.about.link.iter().chain(&wording::remarks(row)) {
        _ = writeln!(text, "{INDENT}{}", one_line(remark));
    }
    for piece in pieces {
        for (tag, line) in signed_lines(&hunks(piece, shown.files, None), MAX_DIFF_LINES) {
            let style = match tag {
                ChangeTag::Delete => BAD,
                ChangeTag::Insert => GOOD,
                ChangeTag::Equal => QUIET,
            };
            _ = writeln!(text, "{INDENT}{style}{}{style:#}", one_line(&line));
        }
        if piece.is_missed() {
            _ = writeln!(
                text,
                "{INDENT}{BOLD}{}{BOLD:#}  {}",
                piece.id,
                one_line(&wording::miss(row, piece))
            );
        }
    }
    text + "\n"
}
