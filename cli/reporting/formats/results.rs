//! The page that shows the gaps in the tests, and the source with its mutants.

use std::borrow::Cow;
use std::collections::HashMap;
use std::hash::Hash;

use mbhmpi_runner::suggest::{CAVEAT, Suggestion};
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
    texts: Vec<Cow<'r, str>>,
    test_lists: Vec<Vec<Number>>,
    suggestions: Vec<Value>,
    caveat: &'static str,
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
    repeats: Option<String>,
    mutants: Vec<&'r str>,
}

/// An index into one of the [`Tables`].
type Number = u32;

/// A mutant, without the names of its fields, which would be most of a large page. It has its id,
/// operator, status, rank, lines and columns, replacement, killer, cause, reason for accepting,
/// whether it is out of date, its tests, their number, why it is missed and its suggested test.
#[derive(Serialize)]
struct Row<'r>(
    &'r str,
    Number,
    Status,
    usize,
    [usize; 4],
    String,
    Option<Number>,
    Option<Number>,
    Option<Number>,
    bool,
    Number,
    usize,
    Option<Number>,
    Option<Number>,
);

/// Values that many mutants share, each of which the page holds once.
struct Table<T> {
    numbers: HashMap<T, Number>,
    all: Vec<T>,
}

impl<T: Clone + Eq + Hash> Table<T> {
    fn new() -> Self {
        Self { numbers: HashMap::new(), all: Vec::new() }
    }

    fn number(&mut self, value: T) -> Number {
        *self.numbers.entry(value).or_insert_with_key(|value| {
            self.all.push(value.clone());
            self.all.len() as Number - 1
        })
    }
}

struct Tables<'r> {
    texts: Table<Cow<'r, str>>,
    test_lists: Table<Vec<Number>>,
    suggestions: Table<&'r Suggestion>,
}

impl<'r> Report<'r> {
    pub(crate) fn page(&self) -> String {
        let mut ranked: Vec<_> = self.results.mutants().collect();
        ranked.sort_by(|a, b| self.results.by_likeness(a, b));
        let ranks = ranked.iter().map(|judged| judged.mutant.id.as_str()).zip(0..).collect();
        let mut tables =
            Tables { texts: Table::new(), test_lists: Table::new(), suggestions: Table::new() };
        let files = self.results.files.iter();
        let files = files.map(|file| self.file(file, &ranks, &mut tables)).collect();
        let gaps = gaps(self.results).into_iter().map(|gap| {
            let places = gap.repeats.iter().map(|repeat| format!("`{}`", wording::place(repeat)));
            let places = places.collect::<Vec<_>>().join(", ");
            Gap {
                mutants: gap.all_mutants().map(|judged| judged.mutant.id.as_str()).collect(),
                repeats: (!places.is_empty())
                    .then(|| format!("{}: {places}.", wording::repeats(&gap))),
                summary: gap.summary,
            }
        });
        let suggestion =
            |test: &&Suggestion| json!({"file": test.file, "code": wording::with_imports(test)});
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
            files,
            gaps: gaps.collect(),
            operators: notes.collect(),
            texts: tables.texts.all,
            test_lists: tables.test_lists.all,
            suggestions: tables.suggestions.all.iter().map(suggestion).collect(),
            caveat: CAVEAT,
        })
    }

    fn notices(&self, on_score: &str) -> Vec<String> {
        let mut notices = Vec::new();
        if !on_score.is_empty() {
            notices.push(format!("{on_score} `mbhmpi run` brings the results up to date."));
        }
        if !self.stale_entries.is_empty() {
            notices.push(format!(
                "mbhmpi-accepted.toml lists {} whose entries no longer hold. \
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
        Tables { texts, test_lists, suggestions }: &mut Tables<'r>,
    ) -> File<'r> {
        let lines = Lines::new(file.source.text());
        let matrix = self.matrix;
        let row = |judged: &'r Judged| {
            let mutant = &judged.mutant;
            let (start, end) = (lines.place(mutant.range.start), lines.place(mutant.range.end));
            let known = matrix.mutants.get(&mutant.id).filter(|_| !judged.tests.is_empty());
            let others =
                known.iter().flat_map(|known| &known.covered_by).map(|&at| &matrix.tests[at]);
            let tests =
                judged.tests.iter().chain(others.filter(|test| !judged.tests.contains(test)));
            let tests: Vec<_> = tests.map(|test| texts.number(test.into())).collect();
            let test_count = judged.test_count.max(tests.len());
            let why = [wording::former_killer(judged), wording::why(judged)];
            let why = why.into_iter().flatten().reduce(|first, second| format!("{first} {second}"));
            Row(
                &mutant.id,
                texts.number(mutant.operator.as_str().into()),
                judged.status,
                ranks[mutant.id.as_str()],
                [start.line, start.column, end.line, end.column],
                with_plain_line_ends(&mutant.replacement),
                judged.killed_by.as_deref().map(|test| texts.number(test.into())),
                self.cause(judged).map(|cause| texts.number(cause.into())),
                judged.accepted.as_deref().map(|reason| texts.number(reason.into())),
                judged.is_out_of_date,
                test_lists.number(tests),
                test_count,
                why.map(|why| texts.number(why.into())),
                judged.suggestion().map(|test| suggestions.number(test)),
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
