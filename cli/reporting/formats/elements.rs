//! JSON in the mutation-testing-report-schema, which mutation-testing-elements displays.

use std::collections::BTreeMap;

use mbhmpi_python::Source;
use mbhmpi_runner::{Judged, Status};
use mbhmpi_runtime::Mutation;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::escaping::for_json;
use crate::reporting::formats::lines::{Lines, with_plain_line_ends};
use crate::reporting::formats::report::Report;
use crate::reporting::formats::wording::{self, OUT_OF_DATE};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Document<'r> {
    schema_version: &'static str,
    /// The schema requires them. They only choose the colours.
    thresholds: Value,
    framework: Value,
    /// The schema's one place for what it does not define.
    #[serde(skip_serializing_if = "Option::is_none")]
    config: Option<Value>,
    files: BTreeMap<&'r str, File<'r>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    test_files: BTreeMap<&'r str, TestFile>,
}

#[derive(Default, Serialize)]
struct TestFile {
    tests: Vec<Value>,
}

#[derive(Serialize)]
struct File<'r> {
    language: &'static str,
    source: String,
    mutants: Mutants<'r>,
}

/// Each mutant becomes text as it is made. A tree of JSON values for them all would take twenty
/// times the memory of the text.
struct Mutants<'r> {
    report: &'r Report<'r>,
    lines: Lines<'r>,
    judged: &'r [Judged],
    untested: &'r [Mutation],
}

impl Report<'_> {
    /// A test's id is its position in the matrix. Without killers, a viewer would call every test idle.
    pub(crate) fn elements(&self) -> String {
        let mut test_files = BTreeMap::<_, TestFile>::new();
        let has_killers = self.matrix.has_killers;
        for (number, test) in self.matrix.tests.iter().enumerate().filter(|_| has_killers) {
            let file = test.split_once("::").map_or("", |(file, _)| file);
            test_files
                .entry(file)
                .or_default()
                .tests
                .push(json!({"id": number.to_string(), "name": test}));
        }
        let mut files = BTreeMap::new();
        for file in &self.results.files {
            let entry = files.entry(&*file.name).or_insert_with(|| File::new(self, &file.source));
            entry.mutants.judged = &file.mutants;
        }
        for file in self.untested {
            let entry = files.entry(&*file.name).or_insert_with(|| File::new(self, &file.source));
            entry.mutants.untested = &file.mutants;
        }
        let document = Document {
            schema_version: "2",
            thresholds: json!({"high": 80, "low": 60}),
            framework: json!({"name": "mbhmpi", "version": env!("CARGO_PKG_VERSION")}),
            config: self.incompleteness().map(|text| json!({"incomplete": text})),
            files,
            test_files,
        };
        let json = serde_json::to_string(&document).expect("a report has only strings as keys");
        format!("{}\n", for_json(&json))
    }
}

impl<'r> File<'r> {
    fn new(report: &'r Report<'r>, source: &'r Source) -> Self {
        let lines = Lines::new(source.text());
        let source = lines.plain_text();
        let mutants = Mutants { report, lines, judged: &[], untested: &[] };
        Self { language: "python", source, mutants }
    }
}

impl Serialize for Mutants<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let judged = self.judged.iter().map(|judged| self.judged_entry(judged));
        let untested = self.untested.iter().map(|mutant| self.entry(mutant, "Pending"));
        serializer.collect_seq(judged.chain(untested))
    }
}

impl<'r> Mutants<'r> {
    fn entry(&self, mutant: &Mutation, status: &str) -> Value {
        let [start, end] = [mutant.range.start, mutant.range.end].map(|at| self.lines.place(at));
        json!({
            "id": mutant.id,
            "mutatorName": mutant.operator,
            "replacement": with_plain_line_ends(&mutant.replacement),
            "location": {"start": start, "end": end},
            "status": status,
        })
    }

    fn judged_entry(&self, judged: &'r Judged) -> Value {
        let status = match judged.status {
            _ if judged.accepted.is_some() => "Ignored",
            Status::Killed => "Killed",
            Status::Survived => "Survived",
            Status::Timeout => "Timeout",
            Status::NoCoverage => "NoCoverage",
            Status::Skipped => "Ignored",
        };
        let mut entry = self.entry(&judged.mutant, status);
        if let Some(doc) = self.report.doc(judged) {
            entry["description"] = doc.into();
        }
        if let Some(tests) = self
            .report
            .matrix
            .mutants
            .get(&judged.mutant.id)
            .filter(|_| self.report.matrix.has_killers)
        {
            let ids = |tests: &[usize]| tests.iter().map(usize::to_string).collect();
            (entry["coveredBy"], entry["killedBy"]) =
                (ids(&tests.covered_by), ids(&tests.killed_by));
        }
        let reasons = [
            wording::former_killer(judged),
            wording::why(judged),
            judged.accepted.as_ref().map(|reason| format!("Accepted: {reason}")),
            judged.killed_by.as_ref().map(|test| format!("{test} fails")),
            self.report.cause(judged).map(str::to_owned),
            judged.is_out_of_date.then(|| OUT_OF_DATE.to_owned()),
        ];
        let reasons: Vec<_> = reasons.into_iter().flatten().collect();
        if !reasons.is_empty() {
            entry["statusReason"] = reasons.join("\n").into();
        }
        entry
    }
}
