//! The page that shows the source with its mutants.

use std::collections::HashMap;

use mbhmpi_runner::{Judged, Results, Status};
use serde_json::{Map, Value, json};

use crate::page::{Page, page};
use crate::placed::{self, Placed, PlacedFile};

/// The results of a run, to read in a browser.
pub fn results_page(results: &Results) -> String {
    let mut all = Vec::from_iter(results.files.iter().flat_map(|file| &file.mutants));
    all.sort_by(|a, b| results.by_likeness(a, b));
    let ranks: HashMap<_, _> = all.iter().map(|judged| &judged.mutant.id).zip(0..).collect();
    let mutant = |Placed { judged, start, end, replacement, .. }: &Placed| {
        let Judged { mutant, status, killed_by } = judged;
        json!({
            "id": mutant.id, "operator": mutant.operator, "rank": ranks[&mutant.id],
            "start": start, "end": end, "replacement": replacement,
            "status": status, "killedBy": killed_by,
        })
    };
    let file = |PlacedFile { path, source, mutants }: &PlacedFile| {
        let score = score(mutants.iter().map(|placed| placed.judged));
        let mutants = Value::from_iter(mutants.iter().map(mutant));
        json!({"path": path, "source": source, "mutants": mutants, "score": score})
    };
    let notes = results.operators.iter();
    let notes = notes.map(|(name, note)| (name.clone(), json!({"doc": note.doc, "ask": note.ask})));
    page!("results", "Mutation testing").with(&json!({
        "files": Value::from_iter(placed::files(results).iter().map(file)),
        "operators": Map::from_iter(notes),
        "pending": results.pending,
        "score": score(all.iter().copied()),
    }))
}

/// Rounded down, so that 100% means all.
fn score<'r>(mutants: impl Iterator<Item = &'r Judged>) -> Option<String> {
    let score = Status::score(mutants.map(|judged| judged.status))?;
    Some(format!("{:.1}%", (10.0 * score).floor() / 10.0))
}
