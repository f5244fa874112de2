//! What every format of a run's results starts from.

use std::collections::HashMap;
use std::sync::LazyLock;

use mbhmpi_runner::{Findings, Gap, Judged, Notes, Results, StaleEntry, Status, Totals, gaps};

use crate::reporting::formats::lines::Lines;
use crate::reporting::formats::remark::{Remark, Subject};
use crate::reporting::formats::wording::{self, OUT_OF_DATE};

/// The results of a run, with what is known beyond their verdicts. Each format is a method.
pub(crate) struct Report<'r> {
    pub(crate) results: &'r Results,
    pub(crate) notes: &'r Notes,
    /// The score in words, or why there is none.
    pub(crate) score: String,
    /// Whether every mutant has a current verdict.
    pub(crate) is_whole: bool,
    pub(crate) stale_entries: &'r [StaleEntry],
}

impl<'r> Report<'r> {
    pub(crate) fn new(
        findings: &'r Findings,
        totals: &Totals,
        stale_entries: &'r [StaleEntry],
    ) -> Self {
        let Findings { results, notes } = findings;
        Self {
            results,
            notes,
            score: totals.sentence(),
            is_whole: totals.is_whole(),
            stale_entries,
        }
    }

    /// A report of verdicts alone, none of which is accepted or out of date.
    pub(crate) fn of(results: &'r Results) -> Self {
        static NO_NOTES: LazyLock<Notes> = LazyLock::new(Notes::default);
        let mutants = results.files.iter().flat_map(|file| &file.mutants);
        let mut totals = Totals::default();
        mutants.for_each(|judged| totals.add(Some(judged.status), true, false));
        totals.untested = results.pending;
        let (score, is_whole) = (totals.sentence(), totals.is_whole());
        Self { results, notes: &NO_NOTES, score, is_whole, stale_entries: &[] }
    }

    pub(crate) fn mutants(&self) -> impl Iterator<Item = &'r Judged> + use<'r> {
        self.results.files.iter().flat_map(|file| &file.mutants)
    }

    /// The gaps that the missed mutants show, the accepted ones aside.
    pub(crate) fn gaps(&self) -> Vec<Gap<'r>> {
        gaps(self.results, |judged| self.notes.is_new(judged))
    }

    pub(crate) fn doc(&self, judged: &Judged) -> Option<&'r str> {
        self.results.operators.get(&judged.mutant.operator)?.doc.as_deref()
    }

    pub(crate) fn ask(&self, judged: &Judged) -> Option<&'r str> {
        self.results.operators.get(&judged.mutant.operator)?.ask.as_deref()
    }

    /// What killed a mutant for which no test is named.
    pub(crate) fn cause(&self, judged: &Judged) -> Option<&'r str> {
        let unnamed = "The tests failed before any one of them ran, as the code was imported or \
                       they were collected, or a test command failed.";
        let has_no_killer = judged.status == Status::Killed && judged.killed_by.is_none();
        self.notes.reason(judged).or(has_no_killer.then_some(unnamed))
    }

    /// What a missed mutant says of the tests, in one line.
    pub(crate) fn complaint(&self, judged: &Judged) -> String {
        let tests = match judged.status {
            Status::NoCoverage => "No test runs this code, so none would fail",
            _ => "The tests still pass",
        };
        let complaint = format!("{tests} if {}.", wording::change(&judged.mutant));
        let age = self.notes.is_out_of_date(judged).then_some(OUT_OF_DATE);
        let sentences = [Some(complaint.as_str()), self.doc(judged), age];
        Vec::from_iter(sentences.into_iter().flatten()).join(" ")
    }

    /// A remark for each missed mutant that is not accepted. Some readers show only the first few,
    /// so one mutant of each gap comes before a second of any.
    pub(crate) fn remarks(&self) -> impl Iterator<Item = Remark<'r>> {
        let mut missed = Vec::new();
        for Gap { file, mutants, .. } in self.gaps() {
            missed.extend(mutants.into_iter().zip(0..).map(|(judged, n)| (n > 0, file, judged)));
        }
        missed.sort_by_key(|&(is_repeat, _, judged)| (judged.status, is_repeat));
        let mut files = HashMap::new();
        missed.into_iter().map(move |(_, file, judged)| {
            let lines = files.entry(&file.name).or_insert_with(|| Lines::new(file.source.text()));
            let (mutant, is_out_of_date) = (&judged.mutant, self.notes.is_out_of_date(judged));
            Remark {
                id: &mutant.id,
                file: &file.name,
                start: lines.place(mutant.range.start),
                end: lines.place(mutant.range.end),
                operator: &mutant.operator,
                doc: self.doc(judged),
                ask: self.ask(judged),
                weight: mutant.weight,
                message: self.complaint(judged),
                subject: Subject::Mutant { status: judged.status, is_out_of_date },
            }
        })
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use std::collections::BTreeMap;

    use mbhmpi_python::Source;
    use mbhmpi_runner::JudgedFile;
    use mbhmpi_runtime::Mutation;

    use super::*;

    /// One surviving mutant, which replaces the last `original` in `text`.
    pub(crate) fn survivor(path: &str, text: &str, original: &str, replacement: &str) -> Results {
        let start = text.rfind(original).unwrap();
        let end = start + original.len();
        let mutant = Mutation {
            id: "a1".to_owned(),
            file: path.to_owned(),
            line: text[..start].matches('\n').count() + 1,
            column: 0,
            start,
            end,
            original: original.to_owned(),
            replacement: replacement.to_owned(),
            operator: "any.swap".to_owned(),
            rule: "all".to_owned(),
            keyword: "module".to_owned(),
            weight: 1.0,
            range: start..end,
        };
        let mutants = vec![Judged { mutant, status: Status::Survived, killed_by: None }];
        let source = Source::from_text(text.to_owned()).unwrap();
        let files = vec![JudgedFile { name: path.to_owned(), source, mutants }];
        Results { files, operators: BTreeMap::new(), pending: 0 }
    }

    #[test]
    fn every_gap_is_remarked_on_before_any_is_twice() {
        let mut results = survivor("a.py", "x = a + b\ny = a * b\n", "+", "-");
        let mut lighter = survivor("a.py", "x = a + b\ny = a * b\n", "*", "/").files.remove(0);
        lighter.mutants[0].mutant.weight = 0.1;
        let mutants = &mut results.files[0].mutants;
        mutants.extend([mutants[0].clone(), lighter.mutants.remove(0)]);
        let lines = Vec::from_iter(Report::of(&results).remarks().map(|one| one.start.line));
        assert_eq!(lines, [1, 2, 1]);
    }
}
