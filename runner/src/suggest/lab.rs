//! An executor as the study uses it: versions of the code meet the tests of one recording.

use std::sync::Arc;

use mbhmpi_python::Source;
use mbhmpi_runtime::Mutation;

use super::job::{Attempt, Findings, Job, StandIn};
use crate::RunError;
use crate::judging::executor::{Executor, Stop};
use crate::judging::{Coverage, Subject};
use crate::protocol::{Limits, Outcome, TrialOrder};

/// A job ends its own endless loops, so these only end what it cannot.
const LIMITS: Limits = Limits { factor: 20.0, slack: 5.0, start_up: 3.0, whole: 1e6 };
/// An attempt may take this many times its test's usual time, and the slack.
const ATTEMPT_FACTOR: f64 = 10.0;
const ATTEMPT_SLACK_SECONDS: f64 = 0.25;

/// The project with some edits. The default is the clean code.
#[derive(Default)]
pub(super) struct Version<'a> {
    edits: Vec<Mutation>,
    /// The file of each edit.
    sources: Vec<&'a Source>,
}

impl<'a> Version<'a> {
    pub(super) fn add(&mut self, edit: Mutation, source: &'a Source) {
        self.edits.push(edit);
        self.sources.push(source);
    }

    fn subject(&self) -> Option<Subject<'_>> {
        let source_of = |file: &str| {
            let position = self.edits.iter().position(|edit| edit.file == file);
            self.sources[position.expect("the file is that of an edit")]
        };
        (!self.edits.is_empty()).then(|| Subject::of_edits(&self.edits, source_of))
    }
}

pub(super) struct Lab<'a> {
    pub(super) executor: Executor<'a>,
    /// Tests are known by their numbers in it.
    pub(super) coverage: Arc<Coverage>,
}

impl Lab<'_> {
    pub(super) fn attempt(&self, test: usize, stand_in: Option<StandIn>) -> Attempt {
        let usual = self.coverage.recording.seconds(&[test]);
        Attempt { test, seconds: ATTEMPT_FACTOR * usual + ATTEMPT_SLACK_SECONDS, stand_in }
    }

    /// Runs tests in one fork until one fails. With `imports`, the fork imports the project.
    pub(super) fn trial(
        &mut self,
        version: &Version<'_>,
        tests: &[usize],
        imports: bool,
    ) -> Result<Outcome, RunError> {
        self.fork(version, order(tests, imports))
    }

    /// `None` if the fork crashed or hung.
    pub(super) fn carry_out(
        &mut self,
        version: &Version<'_>,
        job: &Job,
        imports: bool,
    ) -> Result<Option<Findings>, RunError> {
        let tests: Vec<_> = job.attempts.iter().map(|attempt| attempt.test).collect();
        let mut study = serde_json::to_value(job).expect("a job is plain data");
        study["area"] = self.executor.sandbox.area().to_string_lossy().into();
        let order = TrialOrder { study: Some(&study), ..order(&tests, imports) };
        let Outcome { findings, is_imported, .. } = self.fork(version, order)?;
        let findings: Option<Findings> = serde_json::from_value(findings)
            .map_err(|error| RunError::WorkerDied(error.to_string()))?;
        Ok(findings.map(|findings| Findings { is_imported, ..findings }))
    }

    fn fork(&mut self, version: &Version<'_>, order: TrialOrder<'_>) -> Result<Outcome, RunError> {
        let subject = version.subject();
        match self.executor.trial(&self.coverage, subject.as_ref().as_slice(), order) {
            Ok(outcome) => Ok(outcome),
            // The next trial starts the servers again.
            Err(Stop::Forks(_)) => Ok(Outcome::default()),
            Err(Stop::Run(error)) => Err(error),
        }
    }
}

fn order(tests: &[usize], imports: bool) -> TrialOrder<'_> {
    TrialOrder {
        tests,
        imports,
        proof: None,
        goes_on: false,
        joins_threads: false,
        limits: LIMITS,
        study: None,
    }
}
