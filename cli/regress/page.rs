//! The rows as one offline page.

use rayon::prelude::*;
use serde_json::{Value, json};
use similar::ChangeTag;

use super::diff::{Hunk, hunks};
use super::reports::Shown;
use super::row::{Piece, Row};
use super::wording::{self, ADVICE};
use crate::reporting::formats::page::Page;

const TITLE: &str = "Past fixes";

pub(super) fn page(shown: &Shown<'_>) -> String {
    let page = Page {
        title: TITLE,
        body: include_str!("page.html"),
        style: include_str!("page.css"),
        script: include_str!("page.js"),
    };
    let fixes: Vec<_> = shown.rows.par_iter().map(|row| fix(row, shown)).collect();
    page.with(&json!({"tally": wording::tally(shown.rows), "advice": ADVICE, "fixes": fixes}))
}

pub(super) fn is_page(text: &str) -> bool {
    text.starts_with("<!doctype html>")
        && text.contains(&format!("<title>{TITLE} · mbhmpi</title>"))
}

fn fix(row: &Row, shown: &Shown<'_>) -> Value {
    let piece = |piece: &Piece| {
        let hunks: Value = hunks(piece, shown.files, shown.known).iter().map(hunk).collect();
        json!({"id": piece.id, "miss": piece.is_missed().then(|| wording::miss(row, piece)), "hunks": hunks})
    };
    let missed = row.missed();
    let pieces = if missed.is_empty() { row.whole.iter().collect() } else { missed };
    json!({
        "status": wording::status(row), "title": row.about.shared_title, "reference": row.about.reference,
        "link": row.about.link, "day": wording::day(row), "remarks": wording::remarks(row),
        "pieces": pieces.into_iter().map(piece).collect::<Value>(),
    })
}

fn hunk(Hunk { file, line, lines }: &Hunk<'_>) -> Value {
    let run = |run: &[(ChangeTag, String)]| {
        let kind = match run[0].0 {
            ChangeTag::Equal => "same",
            ChangeTag::Delete => "removed",
            ChangeTag::Insert => "added",
        };
        json!([kind, run.iter().map(|(_, text)| &**text).collect::<Value>()])
    };
    json!({"place": format!("{file}:{line}"), "runs": lines.chunk_by(|a, b| a.0 == b.0).map(run).collect::<Value>()})
}
