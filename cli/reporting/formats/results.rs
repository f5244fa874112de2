//! The page that shows the gaps in the tests, and the source with its mutants.

use std::collections::HashMap;

use mbhmpi_runner::{Judged, JudgedFile, Status, gaps};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::output::count;
use crate::reporting::formats::lines::{Lines, with_plain_line_ends};
use crate::reporting::formats::page::{Page, page};
use crate::reporting::formats::report::Report;
use crate::reporting::formats::wording::{self, OUT_OF_DATE};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Data<'r> {
    headline: &'r str,
    notices: Vec<String>,
    out_of_date: &'static str,
    files: Vec<File<'r>>,
    gaps: Vec<Gap<'r>>,
    operators: Map<String, Value>,
    texts: Vec<&'r str>,
}

#[derive(Serialize)]
struct File<'r> {
    path: &'r str,
    source: String,
    score: String,
    mutants: Vec<Row<'r>>,
}

#[derive(Serialize)]
struct Gap<'r> {
    summary: String,
    mutants: Vec<&'r str>,
}

/// An index into `Data::texts`.
type Text = u32;

/// A mutant, without the names of its fields, which would be most of a large page. It has its id,
/// operator, status, rank, lines and columns, replacement, killer, cause, reason for accepting,
/// whether it is out of date, its tests and their number.
#[derive(Serialize)]
struct Row<'r>(
    &'r str,
    Text,
    Status,
    usize,
    [usize; 4],
    String,
    Option<Text>,
    Option<Text>,
    Option<Text>,
    bool,
    Vec<Text>,
    usize,
);

/// The texts that many mutants share, each of which the page holds once.
#[derive(Default)]
struct Texts<'r> {
    numbers: HashMap<&'r str, Text>,
    all: Vec<&'r str>,
}

impl<'r> Texts<'r> {
    fn number(&mut self, text: &'r str) -> Text {
        *self.numbers.entry(text).or_insert_with(|| {
            self.all.push(text);
            self.all.len() as Text - 1
        })
    }
}

impl<'r> Report<'r> {
    pub(crate) fn page(&self) -> String {
        let mut ranked: Vec<_> = self.results.mutants().collect();
        ranked.sort_by(|a, b| self.results.by_likeness(a, b));
        let ranks = ranked.iter().map(|judged| judged.mutant.id.as_str()).zip(0..).collect();
        let mut texts = Texts::default();
        let files = self.results.files.iter().map(|file| self.file(file, &ranks, &mut texts));
        let gaps = gaps(self.results).into_iter().map(|gap| Gap {
            mutants: gap.mutants.iter().map(|judged| judged.mutant.id.as_str()).collect(),
            summary: gap.summary,
        });
        let notes = self.results.operators.iter();
        let notes =
            notes.map(|(name, note)| (name.clone(), json!({"doc": note.doc, "ask": note.ask})));
        let score = self
            .incompleteness()
            .map_or_else(|| self.score(), |text| format!("{text} {}", self.score()));
        let (headline, remainder) = score.split_once(". ").unwrap_or((&score, ""));
        page!("results", "Mutation testing", ["mutants"]).with(&Data {
            headline: headline.trim_end_matches('.'),
            notices: self.notices(remainder),
            out_of_date: OUT_OF_DATE,
            files: files.collect(),
            gaps: gaps.collect(),
            operators: notes.collect(),
            texts: texts.all,
        })
    }

    fn notices(&self, on_score: &str) -> Vec<String> {
        let mut notices = Vec::new();
        if !on_score.is_empty() {
            notices.push(format!("{on_score} `mbhmpi run` brings the results up to date."));
        }
        if !self.stale_entries.is_empty() {
            notices.push(format!(
                "mbhmpi-accepted.toml lists {} that the tests no longer miss. \
                 `mbhmpi accept --prune` removes them.",
                count(self.stale_entries.len(), "mutant")
            ));
        }
        notices
    }

    fn file(
        &self,
        file: &'r JudgedFile,
        ranks: &HashMap<&str, usize>,
        texts: &mut Texts<'r>,
    ) -> File<'r> {
        let lines = Lines::new(file.source.text());
        let row = |judged: &'r Judged| {
            let mutant = &judged.mutant;
            let (start, end) = (lines.place(mutant.range.start), lines.place(mutant.range.end));
            Row(
                &mutant.id,
                texts.number(&mutant.operator),
                judged.status,
                ranks[mutant.id.as_str()],
                [start.line, start.column, end.line, end.column],
                with_plain_line_ends(&mutant.replacement),
                judged.killed_by.as_deref().map(|test| texts.number(test)),
                self.cause(judged).map(|cause| texts.number(cause)),
                judged.accepted.as_deref().map(|reason| texts.number(reason)),
                judged.is_out_of_date,
                judged.tests.iter().map(|test| texts.number(test)).collect(),
                judged.test_count,
            )
        };
        let mutants = file.mutants.iter().map(row).collect();
        File { path: &file.name, source: lines.plain_text(), score: self.file_score(file), mutants }
    }

    /// While some mutants lack a current verdict, a percentage would be that of a fraction.
    fn file_score(&self, file: &JudgedFile) -> String {
        let statuses = || file.mutants.iter().map(|judged| judged.status);
        match Status::score(statuses()).filter(|_| self.totals.is_whole()) {
            Some(score) => wording::percentage(score),
            None => format!("{} missed", statuses().filter(|status| status.is_missed()).count()),
        }
    }
}
