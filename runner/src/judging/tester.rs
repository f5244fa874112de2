//! An executor in a session: it knows mutants by their numbers, and shares the machine with others.

use std::sync::{Arc, MutexGuard};

use super::coverage::Coverage;
use super::executor::{Executor, FIRST_TEST_SECONDS, Files, Stop};
use super::knowledge::Knowledge;
use super::subject::Subject;
use super::{Report, Session};
use crate::RunError;
use crate::protocol::{Limits, Outcome, Part, PlainOrder, PlainRun, Proof, TrialOrder};
use crate::recording::Recording;

/// A test that takes this many times as long as in the baseline is stuck, however long the suite is.
const STUCK_FACTOR: f64 = 10.0;
const LEAST_SLACK_SECONDS: f64 = 1.0;
/// A first trial gives up much sooner, since another test may fail where this one hangs.
const FIRST_SLACK_SECONDS: f64 = 0.2;
const FIRST_FACTOR: f64 = 3.0;
/// What Python and the framework take to start, which the recording does not show.
const LAUNCH_SECONDS: f64 = 0.3;
/// A quicker test is run with the mutant taken out in the same fork. A slower one's control is
/// shared with other kills.
const QUICK_SECONDS: f64 = 0.02;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Patience {
    First,
    Full,
    /// Less than full, so that no timeout rests on tests that are near the limit anyway.
    Control,
}

#[derive(Clone, Copy)]
pub(super) struct Trial<'a> {
    pub(super) mutants: &'a [usize],
    pub(super) tests: &'a [usize],
    pub(super) imports: bool,
    pub(super) patience: Patience,
    pub(super) on_failure: OnFailure,
}

impl<'a> Trial<'a> {
    pub(super) fn control(tests: &'a [usize], imports: bool) -> Self {
        let (patience, on_failure) = (Patience::Control, OnFailure::Stop);
        Self { mutants: &[], tests, imports, patience, on_failure }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum OnFailure {
    Stop,
    /// The failure is repeated, and controlled, in the same fork.
    Prove,
    GoOn,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Plain<'a> {
    pub(super) mutants: &'a [usize],
    pub(super) command: Option<&'a str>,
    pub(super) only: Option<&'a [String]>,
    pub(super) left_out: &'a [String],
    pub(super) max_failures: usize,
    pub(super) limit: Option<f64>,
    pub(super) is_trimmed: bool,
}

pub(super) struct Tester<'a> {
    pub(super) session: &'a Session<'a>,
    pub(super) executor: Executor<'a>,
    /// This is set while it looks for the mutant that has kept a plain run from exiting.
    pub(super) joins_threads: bool,
}

impl<'a> Tester<'a> {
    pub(super) fn knowledge(&self) -> MutexGuard<'a, Knowledge> {
        self.session.knowledge.lock().expect("no tester panics")
    }

    /// `plain_seconds` is the time of a plain run, if one has passed.
    pub(super) fn record(
        &mut self,
        part: Part<'_>,
        plain_seconds: Option<f64>,
    ) -> Result<Recording, Stop> {
        let test_seconds =
            plain_seconds.map_or(FIRST_TEST_SECONDS, |plain| STUCK_FACTOR * (plain + 1.0));
        // The near tests have a time limit, and run beside the baseline.
        let (session, is_baseline) = (self.session, part.seconds.is_none());
        let show = |done, count| {
            if is_baseline {
                session.report(Report::Progress(done, count))
            }
        };
        self.executor.record(part, test_seconds, show)
    }

    pub(super) fn trial(
        &mut self,
        coverage: &Arc<Coverage>,
        trial: Trial<'_>,
    ) -> Result<Outcome, Stop> {
        let (session, ids) = (self.session, trial.tests.iter().map(|&test| coverage.id(test)));
        let knowledge = self.knowledge();
        let is_exclusive = !knowledge.exclusive.is_empty()
            && ids.clone().any(|id| knowledge.exclusive.contains(id));
        let cold_seconds = ids.filter_map(|id| knowledge.slow.get(id)).fold(0.0, |a, b| b.max(a));
        drop(knowledge);
        let order = TrialOrder {
            study: None,
            tests: trial.tests,
            imports: trial.imports,
            goes_on: trial.on_failure == OnFailure::GoOn,
            joins_threads: self.joins_threads,
            proof: (trial.on_failure == OnFailure::Prove)
                .then_some(Proof { quick_seconds: QUICK_SECONDS }),
            limits: self.limits(&coverage.recording, trial.patience, cold_seconds),
        };
        let mutants = self.subjects(trial.mutants);
        let outcome =
            session.in_turn(is_exclusive, || self.executor.trial(coverage, &mutants, order))?;
        let skipped = outcome.skipped.iter().filter(|test| coverage.usually_runs(test));
        if let [mutant] = *trial.mutants {
            self.knowledge().skipped.entry(mutant).or_default().extend(skipped.cloned());
        }
        Ok(outcome)
    }

    fn limits(&self, recording: &Recording, patience: Patience, cold_seconds: f64) -> Limits {
        let settings = self.session.suite.settings;
        let slack = settings.timeout_seconds.max(LEAST_SLACK_SECONDS);
        let factor = settings.timeout_factor.max(STUCK_FACTOR);
        let (share, factor, own_slack) = match patience {
            Patience::First => {
                (1.0, FIRST_FACTOR, slack.min(FIRST_SLACK_SECONDS + 2.0 * cold_seconds))
            }
            Patience::Full => (1.0, factor, slack),
            Patience::Control => (0.75, factor, slack),
        };
        // A fork imports less than the baseline did, and with no probes.
        let start_up = match patience {
            Patience::First => with_launch(recording.start_up.seconds) / FIRST_FACTOR,
            Patience::Full | Patience::Control => recording.start_up.seconds,
        };
        Limits {
            factor: share * factor,
            slack: share * own_slack,
            start_up,
            whole: share
                * (self.session.suite_seconds(recording) * settings.timeout_factor + slack),
        }
    }

    pub(super) fn plain(&mut self, plain: Plain<'_>) -> Result<PlainRun, RunError> {
        self.plain_on(Subject::apply_all(self.subjects(plain.mutants)), plain)
    }

    /// Runs the tests on `files`, whatever mutants `plain` names.
    pub(super) fn plain_on(
        &mut self,
        files: Files,
        plain: Plain<'_>,
    ) -> Result<PlainRun, RunError> {
        let (session, knowledge) = (self.session, self.knowledge());
        let left_out: Vec<_> = knowledge.flaky.iter().chain(plain.left_out).cloned().collect();
        let is_exclusive = !knowledge.exclusive.is_empty();
        drop(knowledge);
        let order = PlainOrder {
            command: plain.command.or(session.suite.settings.test_command.as_deref()),
            also_left_out: &left_out,
            only: plain.only,
            max_failures: plain.max_failures,
            limit: plain.limit,
            is_trimmed: plain.is_trimmed,
        };
        session.in_turn(is_exclusive, || self.executor.plain(files, order))
    }

    fn subjects(&self, mutants: &[usize]) -> Vec<&'a Subject<'a>> {
        mutants.iter().map(|&mutant| &self.session.subjects[mutant]).collect()
    }
}

pub(super) fn with_launch(seconds: f64) -> f64 {
    seconds + LAUNCH_SECONDS
}
