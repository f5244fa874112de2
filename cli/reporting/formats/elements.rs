//! JSON in the mutation-testing-report-schema, which mutation-testing-elements displays.

use mbhmpi_runner::{Judged, JudgedFile, Results, Status};
use serde_json::{Value, json};

use crate::reporting::formats::lines::{Lines, with_plain_line_ends};
use crate::reporting::formats::list::json_items;
use crate::reporting::formats::report::Report;
use crate::reporting::formats::wording::OUT_OF_DATE;

pub(crate) fn elements_json(results: &Results) -> String {
    Report::of(results).elements()
}

impl Report<'_> {
    pub(crate) fn elements(&self) -> String {
        let framework = json!({"name": "mbhmpi", "version": env!("CARGO_PKG_VERSION")});
        // The schema requires the thresholds. They only choose the colours.
        let head = r#""schemaVersion":"2","thresholds":{"high":80,"low":60}"#;
        let mut text = format!(r#"{{{head},"framework":{framework},"files":{{"#);
        json_items(&mut text, self.results.files.iter().map(|file| self.file_entry(file)));
        text + "}}\n"
    }

    fn file_entry(&self, file: &JudgedFile) -> String {
        let lines = Lines::new(file.source.text());
        let (name, source) = (json!(file.name), json!(lines.plain_text()));
        let mut entry = format!(r#"{name}:{{"language":"python","source":{source},"mutants":["#);
        json_items(&mut entry, file.mutants.iter().map(|judged| self.mutant_entry(judged, &lines)));
        entry + "]}"
    }

    fn mutant_entry(&self, judged: &Judged, lines: &Lines<'_>) -> Value {
        let (mutant, accepted) = (&judged.mutant, self.notes.accepted(judged));
        let (start, end) = (lines.place(mutant.range.start), lines.place(mutant.range.end));
        let mut entry = json!({
            "id": mutant.id,
            "mutatorName": mutant.operator,
            "replacement": with_plain_line_ends(&mutant.replacement),
            "location": {"start": start, "end": end},
            "status": match judged.status {
                _ if accepted.is_some() => "Ignored",
                Status::Killed => "Killed",
                Status::Survived => "Survived",
                Status::Timeout => "Timeout",
                Status::NoCoverage => "NoCoverage",
                Status::Skipped => "Ignored",
            },
        });
        if let Some(doc) = self.doc(judged) {
            entry["description"] = doc.into();
        }
        let reasons = [
            accepted.map(|reason| format!("Accepted: {reason}")),
            judged.killed_by.as_ref().map(|test| format!("{test} fails")),
            self.cause(judged).map(str::to_owned),
            self.notes.is_out_of_date(judged).then(|| OUT_OF_DATE.to_owned()),
        ];
        let reasons = Vec::from_iter(reasons.into_iter().flatten());
        if !reasons.is_empty() {
            entry["statusReason"] = reasons.join("\n").into();
        }
        entry
    }
}
