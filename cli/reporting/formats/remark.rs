//! A remark on a place in a file. SARIF and annotations are lists of them, whether they tell of
//! missed mutants or of the findings of `scan`.

use std::collections::HashMap;
use std::ops::Range;

use mbhmpi_python::Source;
use mbhmpi_runner::Status;
use mbhmpi_runtime::program::Severity;

use crate::reporting::formats::lines::{Lines, Place};

pub(crate) struct Remark<'a> {
    pub(crate) id: &'a str,
    pub(crate) file: &'a str,
    pub(crate) start: Place,
    /// Just after the last character.
    pub(crate) end: Place,
    pub(crate) operator: &'a str,
    pub(crate) doc: Option<&'a str>,
    pub(crate) ask: Option<&'a str>,
    pub(crate) weight: f64,
    pub(crate) message: String,
    pub(crate) subject: Subject<'a>,
}

pub(crate) enum Subject<'a> {
    Mutant { status: Status, is_out_of_date: bool },
    Finding { fix: Option<&'a str>, severity: Severity, link: Option<&'a str> },
}

impl Remark<'_> {
    /// Code that no test runs is only worth a note, as a coverage report tells of it too.
    pub(crate) fn severity(&self) -> Severity {
        match self.subject {
            Subject::Mutant { status: Status::NoCoverage, .. } => Severity::Note,
            Subject::Mutant { .. } => Severity::Warning,
            Subject::Finding { severity, .. } => severity,
        }
    }

    pub(crate) fn link(&self) -> Option<&str> {
        if let Subject::Finding { link, .. } = self.subject { link } else { None }
    }
}

/// Code that has the buggy form of a known mistake.
pub(crate) struct Finding<'a> {
    pub(crate) id: &'a str,
    /// From where the report's prefix ends.
    pub(crate) file: &'a str,
    pub(crate) source: &'a Source,
    /// In [`Source::text`].
    pub(crate) range: Range<usize>,
    pub(crate) operator: &'a str,
    pub(crate) doc: Option<&'a str>,
    pub(crate) ask: Option<&'a str>,
    pub(crate) message: String,
    /// What to put in place of the range.
    pub(crate) fix: Option<&'a str>,
    pub(crate) weight: f64,
    pub(crate) severity: Severity,
    pub(crate) link: Option<&'a str>,
}

pub(crate) fn of_findings<'a>(findings: &'a [Finding<'a>]) -> impl Iterator<Item = Remark<'a>> {
    let mut files = HashMap::new();
    findings.iter().map(move |finding| {
        let Finding { id, file, operator, doc, ask, fix, weight, severity, link, .. } = *finding;
        let lines = files.entry(file).or_insert_with(|| Lines::new(finding.source.text()));
        let (start, end) = (lines.place(finding.range.start), lines.place(finding.range.end));
        let (message, subject) =
            (finding.message.clone(), Subject::Finding { fix, severity, link });
        Remark { id, file, start, end, operator, doc, ask, weight, message, subject }
    })
}
