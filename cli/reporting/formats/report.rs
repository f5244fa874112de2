//! What every format of a run's results starts from.

use std::collections::HashMap;

use mbhmpi_runner::{
    Gap, Judged, KillMatrix, Results, Shortfall, StaleEntry, Status, Totals, UntestedFile, gaps,
};

use crate::reporting::formats::lines::Lines;
use crate::reporting::formats::remark::{Remark, Subject};
use crate::reporting::formats::wording::{self, INCOMPLETE, OUT_OF_DATE};

/// The results of a run, with what is known beyond their verdicts. Each format is a method.
pub(crate) struct Report<'r> {
    pub(crate) results: &'r Results,
    /// The numbers of the whole project.
    pub(crate) totals: Totals,
    pub(crate) shortfalls: &'r [Shortfall],
    /// The mutants that the last run chose and did not test.
    pub(crate) untested: &'r [UntestedFile],
    pub(crate) stale_entries: &'r [StaleEntry],
    pub(crate) matrix: &'r KillMatrix,
}

impl<'r> Report<'r> {
    pub(crate) fn score(&self) -> String {
        wording::score(&self.totals)
    }

    /// What the last run lacks, if anything. Each format shows it as an error of its own kind.
    pub(crate) fn incompleteness(&self) -> Option<String> {
        let missing = || wording::shortfalls(self.shortfalls);
        (!self.shortfalls.is_empty()).then(|| format!("{INCOMPLETE} {}", missing()))
    }

    pub(crate) fn doc(&self, judged: &Judged) -> Option<&'r str> {
        self.results.operators.get(&judged.mutant.operator)?.doc.as_deref()
    }

    pub(crate) fn ask(&self, judged: &Judged) -> Option<&'r str> {
        self.results.operators.get(&judged.mutant.operator)?.ask.as_deref()
    }

    /// What killed a mutant for which no test is named.
    pub(crate) fn cause(&self, judged: &'r Judged) -> Option<&'r str> {
        let unnamed = "The tests failed before any one of them ran, as the code was imported or \
                       they were collected, or a test command failed.";
        let has_no_killer = judged.status == Status::Killed && judged.killed_by.is_none();
        judged.reason.as_deref().or(has_no_killer.then_some(unnamed))
    }

    /// What a missed mutant says of the tests, in one line.
    pub(crate) fn complaint(&self, judged: &Judged) -> String {
        let tests = match judged.status {
            Status::NoCoverage => "No test runs this code, so none would fail",
            _ => "The tests still pass",
        };
        let complaint = format!("{tests} if {}.", wording::change(&judged.mutant));
        let age = judged.is_out_of_date.then_some(OUT_OF_DATE);
        let (killer, why) = (wording::former_killer(judged), wording::why(judged));
        let sentences =
            [Some(&*complaint), self.doc(judged), killer.as_deref(), why.as_deref(), age];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    /// A remark for each missed mutant that is not accepted. Some readers show only the first few,
    /// so one mutant of each gap comes before a second of any.
    pub(crate) fn remarks(&self) -> impl Iterator<Item = Remark<'r>> {
        let mut missed = Vec::new();
        for gap in gaps(self.results) {
            let mutants = gap.places().flat_map(|&Gap { file, ref mutants, .. }| {
                mutants.iter().map(move |&judged| (file, judged))
            });
            missed.extend(mutants.zip(0..).map(|((file, judged), n)| (n > 0, file, judged)));
        }
        missed.sort_by_key(|&(is_repeat, _, judged)| (judged.status, is_repeat));
        let mut files = HashMap::new();
        missed.into_iter().map(move |(_, file, judged)| {
            let lines = files.entry(&file.name).or_insert_with(|| Lines::new(file.source.text()));
            let (mutant, is_out_of_date) = (&judged.mutant, judged.is_out_of_date);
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
        let mutants = vec![Judged::new(mutant, Status::Survived)];
        let source = Source::from_text(text.to_owned()).unwrap();
        let files = vec![JudgedFile::new(path.to_owned(), source, mutants)];
        Results { files, operators: BTreeMap::new() }
    }

    /// The report of a finished run that gave these verdicts.
    pub(crate) fn report_of(results: &Results) -> Report<'_> {
        let mut totals = Totals::default();
        results.mutants().for_each(|judged| totals.add(Some(judged.status), true, false));
        Report {
            results,
            totals,
            shortfalls: &[],
            untested: &[],
            stale_entries: &[],
            matrix: Box::leak(Box::default()),
        }
    }

    #[test]
    fn every_gap_is_remarked_on_before_any_is_twice() {
        let mut results = survivor("a.py", "x = a + b\ny = a * b\n", "+", "-");
        let mut lighter = survivor("a.py", "x = a + b\ny = a * b\n", "*", "/").files.remove(0);
        lighter.mutants[0].mutant.weight = 0.1;
        let mutants = &mut results.files[0].mutants;
        mutants.extend([mutants[0].clone(), lighter.mutants.remove(0)]);
        let lines: Vec<_> = report_of(&results).remarks().map(|remark| remark.start.line).collect();
        assert_eq!(lines, [1, 2, 1]);
    }
}
