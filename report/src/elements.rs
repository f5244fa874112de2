//! JSON in the mutation-testing-report-schema, which mutation-testing-elements displays.

use mbhmpi_runner::{Results, Status};
use serde_json::{Map, Value, json};

use crate::placed::{self, Placed};

pub fn elements_json(results: &Results) -> String {
    let files = placed::files(results).into_iter().map(|file| {
        let mutants: Vec<_> = file.mutants.iter().map(mutant).collect();
        (
            file.path.to_owned(),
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

fn mutant(Placed { judged, start, end, replacement, doc }: &Placed) -> Value {
    let mut mutant = json!({
        "id": judged.mutant.id,
        "mutatorName": judged.mutant.operator,
        "replacement": replacement,
        "location": {"start": start, "end": end},
        "status": match judged.status {
            Status::Killed => "Killed",
            Status::Survived => "Survived",
            Status::Timeout => "Timeout",
            Status::NoCoverage => "NoCoverage",
            Status::Skipped => "Ignored",
        },
    });
    if let Some(doc) = *doc {
        mutant["description"] = doc.into();
    }
    if let Some(test) = &judged.killed_by {
        mutant["statusReason"] = format!("{test} fails").into();
    }
    mutant
}
