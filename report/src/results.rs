//! The page that shows the source with its mutants.

use mbhmpi_runner::{Judged, Results};
use serde_json::{Map, Value, json};

use crate::page::{Page, page};
use crate::placed::{self, Placed, PlacedFile};

/// The results of a run, to read in a browser.
pub fn results_page(results: &Results) -> String {
    let operators = results.operators.iter().map(|(name, note)| {
        (name.clone(), json!({"doc": note.doc, "ask": note.ask, "isMined": note.is_mined}))
    });
    page!("results", "Mutation testing").with(&json!({
        "files": Value::from_iter(placed::files(results).iter().map(file)),
        "operators": Map::from_iter(operators),
        "pending": results.pending,
    }))
}

fn file(PlacedFile { path, source, mutants }: &PlacedFile) -> Value {
    json!({"path": path, "source": source, "mutants": Value::from_iter(mutants.iter().map(mutant))})
}

fn mutant(Placed { judged, start, end, replacement, .. }: &Placed) -> Value {
    let Judged { mutant, status, killed_by } = judged;
    json!({
        "id": mutant.id, "operator": mutant.operator, "weight": mutant.weight,
        "start": start, "end": end, "replacement": replacement,
        "status": status, "killedBy": killed_by,
    })
}
