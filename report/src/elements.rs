//! JSON in the mutation-testing-report-schema, which mutation-testing-elements displays.

use serde_json::{Map, Value, json};

use crate::results::{Placed, Results, Status};

pub fn elements_json(results: &Results) -> String {
    let files = results.files.iter().map(|file| {
        let mutants: Vec<_> = file.mutants.iter().map(|placed| mutant(results, placed)).collect();
        (
            file.path.clone(),
            json!({"language": "python", "source": file.source, "mutants": mutants}),
        )
    });
    let report = json!({
        "schemaVersion": "2",
        // The schema requires them. They only choose the colours.
        "thresholds": {"high": 80, "low": 60},
        "framework": {"name": "mbhmpi", "version": env!("CARGO_PKG_VERSION")},
        "files": Map::from_iter(files),
    });
    format!("{report}\n")
}

fn mutant(results: &Results, Placed { judged, start, end, .. }: &Placed) -> Value {
    let mut mutant = json!({
        "id": judged.id,
        "mutatorName": judged.operator,
        "replacement": judged.replacement,
        "location": {"start": start, "end": end},
        "status": match judged.status {
            Status::Killed => "Killed",
            Status::Survived => "Survived",
            Status::Timeout => "Timeout",
            Status::NoCoverage => "NoCoverage",
            Status::Skipped => "Ignored",
        },
    });
    if let Some(doc) = results.doc(&judged.operator) {
        mutant["description"] = doc.into();
    }
    mutant
}
