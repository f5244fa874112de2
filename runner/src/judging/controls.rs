//! Lets no kill rest on tests that would have failed anyway.
//!
//! A kill is held until its control has passed, after the failure. Neighbouring mutants mostly share
//! one. If a control fails, its kills are dropped, the cause is looked for, and those mutants are
//! tested again.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::coverage::Coverage;
use super::executor::Stop;
use super::tester::{Plain, Tester, Trial};
use super::verdict::{Check, Finding, Verdict};
use super::{Batch, Report};
use crate::protocol::Outcome;
use crate::{Refusal, RunError, Status};

/// Held kills wait at least this long, and ten times as long as their controls last took.
const LEAST_WAIT: Duration = Duration::from_secs(1);
/// A mutant whose kill has been dropped this often gets a new process, and a few tries more there.
const TRIES_IN_FORKS: usize = 6;
const MOST_TRIES: usize = 9;
const RETRIES_OF_CONTROL: usize = 2;

/// Tests that must pass with no mutant.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Control {
    Forks { tests: Vec<usize>, imports: bool },
    Plain { command: Option<String>, only: Option<Vec<String>> },
}

type Held = BTreeMap<Control, Vec<(usize, Verdict)>>;

impl Tester<'_> {
    /// Reports a verdict for each mutant that it can start in time.
    pub(super) fn judge_batch(&mut self, batch: &Batch) -> Result<(), RunError> {
        // The mutants whose kill was dropped stay with this tester, which counts their tries.
        let mut dropped = VecDeque::new();
        let (mut held, mut tries) = (Held::new(), BTreeMap::<usize, usize>::new());
        let mut controls_due = Instant::now() + LEAST_WAIT;
        loop {
            let is_over = self.session.is_over(batch);
            let next = batch.mutants.lock().pop_front().or_else(|| dropped.pop_front());
            if let Some(mutant) = next.filter(|_| !is_over) {
                let tries = tries.entry(mutant).or_default();
                *tries += 1;
                match self.judge_one(batch, mutant, *tries)? {
                    Some(Finding { verdict, control: Some(control) }) => {
                        held.entry(control).or_default().push((mutant, verdict))
                    }
                    Some(Finding { verdict, .. }) => {
                        self.give(batch.coverage.as_ref(), mutant, verdict)?
                    }
                    None => {}
                }
            } else if held.is_empty() {
                return Ok(());
            }
            let is_last = batch.mutants.lock().is_empty() && dropped.is_empty();
            if is_over || is_last || Instant::now() > controls_due {
                let started = Instant::now();
                dropped.extend(self.release(batch.coverage.as_ref(), std::mem::take(&mut held))?);
                controls_due = Instant::now() + LEAST_WAIT.max(10 * started.elapsed());
            }
        }
    }

    fn judge_one(
        &mut self,
        batch: &Batch,
        mutant: usize,
        tries: usize,
    ) -> Result<Option<Finding>, RunError> {
        let (subject, started) = (&self.session.subjects[mutant], Instant::now());
        let can_fork = tries <= TRIES_IN_FORKS
            && subject.command.is_none()
            && !self.knowledge().has_lost_forks;
        self.executor.sandbox.take_refusal();
        let mut finding = match &batch.coverage {
            Some(coverage) if can_fork => {
                match self.put_to_own_tests(coverage, mutant, batch.runs_whole_suite) {
                    Ok(finding) => finding,
                    Err(Stop::Run(error)) => return Err(error),
                    Err(Stop::Forks(_)) if coverage.is_partial => None,
                    // The next trial starts the servers afresh.
                    Err(Stop::Forks(_)) if tries == 1 => return self.judge_one(batch, mutant, 2),
                    Err(Stop::Forks(reason)) => {
                        self.give_up_forks(reason)?;
                        Some(self.put_to_suite(mutant)?)
                    }
                }
            }
            Some(coverage) if coverage.is_partial => None,
            _ if tries <= MOST_TRIES => Some(self.put_to_suite(mutant)?),
            _ => {
                return Err(Refusal::BrokenMidRun(
                    "They fail at times, and no one test is the cause.".into(),
                )
                .into());
            }
        };
        if let (Some(Finding { verdict, .. }), Some(path)) =
            (&mut finding, self.executor.sandbox.take_refusal())
        {
            let refusal = format!("a write to {} was refused", path.display());
            verdict.reason = Some(
                verdict
                    .reason
                    .take()
                    .map_or(refusal.clone(), |reason| format!("{reason}; {refusal}")),
            );
        }
        self.session.profile.mutant(
            subject,
            finding.as_ref().map(|finding| &finding.verdict),
            started,
        );
        Ok(finding)
    }

    /// Runs the whole suite on one mutant, in a new process.
    pub(super) fn put_to_suite(&mut self, mutant: usize) -> Result<Finding, RunError> {
        let command = self.session.subjects[mutant].command;
        let limit = Some(self.plain_limit(command)?);
        let plain =
            Plain { mutants: &[mutant], command, max_failures: 1, limit, ..Plain::default() };
        let first = self.plain(plain)?;
        // The one test is enough to see the failure again, unless it needs the others.
        let only = first.failed_tests.get(..1);
        if only.is_some() {
            let alone = self.plain(Plain { only, ..plain })?;
            if alone.failed_tests == first.failed_tests
                && self.plain(Plain { mutants: &[], only, ..plain })?.has_passed()
            {
                let killed_by = alone.failed_tests.into_iter().next();
                return Ok(Verdict { killed_by, ..Verdict::new(Status::Killed) }.into());
            }
        }
        let mut run = None;
        if !first.has_passed() {
            if first.code.is_none() {
                // The limit may have been a guess.
                self.plain_seconds(command)?;
            }
            let limit = Some(self.plain_limit(command)?);
            run = Some(self.plain(Plain { limit, ..plain })?).filter(|again| !again.has_passed());
            let is_repeated = |test: &&String| {
                run.as_ref().is_some_and(|again| again.failed_tests.contains(test))
            };
            if let Some(test) = first.failed_tests.first().filter(|test| !is_repeated(test)) {
                self.note_unsteady(test);
            }
        }
        let Some(run) = run else {
            return Ok(Verdict { check: Check::Alone, ..Verdict::new(Status::Survived) }.into());
        };
        let mut verdict =
            Verdict::new(if run.code.is_some() { Status::Killed } else { Status::Timeout });
        verdict.killed_by = run.failed_tests.into_iter().next();
        Ok(Finding {
            verdict,
            control: Some(Control::Plain { command: command.map(str::to_owned), only: None }),
        })
    }

    /// The time that a plain run may take.
    pub(super) fn plain_limit(&mut self, command: Option<&str>) -> Result<f64, RunError> {
        let is_measured = self.knowledge().plain_seconds.contains_key(&command.map(str::to_owned));
        let seconds =
            match self.session.recorded_seconds.get().filter(|_| command.is_none() && !is_measured)
            {
                // pytest's first plain run also rewrites the assertions.
                Some(recorded) => 2.0 * recorded,
                None => self.plain_seconds(command)?,
            };
        Ok(self.session.time_limit(seconds))
    }

    /// Reports a finding once its control has passed. Gives whether it has.
    pub(super) fn settle(
        &mut self,
        coverage: Option<&Arc<Coverage>>,
        mutant: usize,
        finding: Finding,
    ) -> Result<bool, RunError> {
        let Some(control) = finding.control else {
            self.give(coverage, mutant, finding.verdict)?;
            return Ok(true);
        };
        Ok(self.release(coverage, [(control, vec![(mutant, finding.verdict)])].into())?.is_empty())
    }

    /// Reports a verdict that needs no further control.
    fn give(
        &mut self,
        coverage: Option<&Arc<Coverage>>,
        mutant: usize,
        mut verdict: Verdict,
    ) -> Result<(), RunError> {
        let wants_killers = self.session.suite.settings.all_killers && verdict.status.is_caught();
        if let Some(coverage) = coverage.filter(|_| wants_killers) {
            match self.all_killers(coverage, mutant, &verdict) {
                Ok(killers) => verdict.killers = Some(killers),
                Err(Stop::Forks(_)) => {}
                Err(Stop::Run(error)) => return Err(error),
            }
        }
        self.session.report(Report::Verdict(mutant, verdict));
        Ok(())
    }

    /// Reports the verdicts whose control passes, and gives the other mutants.
    fn release(
        &mut self,
        coverage: Option<&Arc<Coverage>>,
        held: Held,
    ) -> Result<Vec<usize>, RunError> {
        let (mut dropped, mut has_failed, started) = (Vec::new(), false, Instant::now());
        // The numbers of the near tests are not those of the baseline's.
        let whole = coverage.filter(|coverage| !coverage.is_partial);
        let passed = whole.map_or(Ok(BTreeSet::new()), |whole| self.pass_together(whole, &held))?;
        for (control, kills) in held {
            // After a failure, the servers or the machine may no longer be those of the kills.
            has_failed =
                has_failed || !passed.contains(&control) && !self.passes(coverage, &control)?;
            self.knowledge().passed_controls.extend(whole.filter(|_| !has_failed).map(|_| control));
            for (mutant, verdict) in kills {
                match has_failed {
                    true => dropped.push(mutant),
                    false => self.give(coverage, mutant, verdict)?,
                }
            }
        }
        self.session.profile.phase("controls", started);
        Ok(dropped)
    }

    /// A control that has passed before only has to show that its test still passes, so all of those
    /// that import share one fork. Gives them, if they pass there.
    fn pass_together(
        &mut self,
        coverage: &Arc<Coverage>,
        held: &Held,
    ) -> Result<BTreeSet<Control>, RunError> {
        let (mut controls, mut all) = (BTreeSet::new(), BTreeSet::new());
        for (control, kills) in held {
            if let Control::Forks { tests, imports: true } = control
                && kills.iter().all(|(_, verdict)| verdict.status == Status::Killed)
                && self.knowledge().passed_controls.contains(control)
            {
                controls.insert(control.clone());
                all.extend(tests);
            }
        }
        if controls.len() < 2 {
            return Ok(BTreeSet::new());
        }
        let tests: Vec<_> = all.into_iter().collect();
        match self.trial(coverage, Trial::control(&tests, true)) {
            Ok(outcome) if outcome.has_passed => Ok(controls),
            Ok(_) | Err(Stop::Forks(_)) => Ok(BTreeSet::new()),
            Err(Stop::Run(error)) => Err(error),
        }
    }

    /// If not, it also does what it can about the cause.
    fn passes(
        &mut self,
        coverage: Option<&Arc<Coverage>>,
        control: &Control,
    ) -> Result<bool, RunError> {
        let (coverage, tests, imports) = match (control, coverage) {
            (Control::Forks { tests, imports }, Some(coverage)) => (coverage, tests, *imports),
            (Control::Forks { .. }, None) => return Ok(false),
            (Control::Plain { command, only }, _) => {
                let (command, only) = (command.as_deref(), only.as_deref());
                let limit = Some(self.plain_limit(command)?);
                let run = self.plain(Plain {
                    command,
                    only,
                    limit,
                    max_failures: 1,
                    ..Plain::default()
                })?;
                if !run.has_passed() {
                    self.insist_on_passing_suite(command)?;
                    for test in &run.failed_tests {
                        self.note_unsteady(test);
                    }
                }
                return Ok(run.has_passed());
            }
        };
        let trial = Trial::control(tests, imports);
        let attempt = self.trial(coverage, trial).and_then(|outcome| {
            // The whole baseline will show what is wrong with these tests.
            if !outcome.has_passed && !coverage.is_partial {
                self.find_cause(coverage, trial, &outcome)?;
            }
            Ok(outcome.has_passed)
        });
        match attempt {
            Ok(has_passed) => Ok(has_passed),
            Err(Stop::Forks(_)) => Ok(false),
            Err(Stop::Run(error)) => Err(error),
        }
    }

    /// Tries the harmless causes of a failure with no mutant, the cheapest first.
    fn find_cause(
        &mut self,
        coverage: &Arc<Coverage>,
        trial: Trial<'_>,
        outcome: &Outcome,
    ) -> Result<(), Stop> {
        let id = outcome.test_id.clone().unwrap_or_default();
        let session = self.session;
        for _ in (0..RETRIES_OF_CONTROL).filter(|_| !outcome.has_timed_out) {
            if session.in_turn(true, || self.trial(coverage, trial))?.has_passed {
                if let Some(test) = &outcome.test_id {
                    self.note_unsteady(test);
                }
                return Ok(());
            }
        }
        let passes_after_earlier = |tester: &mut Self, in_its_file: bool| {
            let Some(test) = outcome.test else { return Ok(false) };
            let earlier =
                tester.knowledge().runnable(coverage, &coverage.up_to(test, in_its_file)).concat();
            let tests: Vec<_> = earlier.into_iter().collect::<BTreeSet<_>>().into_iter().collect();
            let passes = tests != trial.tests
                && tester.trial(coverage, Trial { tests: &tests, ..trial })?.has_passed;
            let is_news = passes
                && tester.knowledge().dependent.insert(id.clone(), in_its_file)
                    != Some(in_its_file);
            Ok::<_, Stop>(is_news)
        };
        if passes_after_earlier(self, true)? {
            return Ok(());
        }
        self.executor.stop_servers()?;
        if self.trial(coverage, trial)?.has_passed || passes_after_earlier(self, false)? {
            return Ok(());
        }
        match outcome.test {
            Some(_) => {
                self.insist_on_passing_suite(None)?;
                self.knowledge().unforkable.insert(id);
            }
            None => self.give_up_forks(
                outcome.reason.clone().unwrap_or("the tests fail in a fork".into()),
            )?,
        }
        Ok(())
    }

    /// Notes that a test has both failed and passed. Another tester may be the cause, so it first
    /// gets the machine to itself. Gives whether it is now taken for flaky.
    pub(super) fn note_unsteady(&self, test: &str) -> bool {
        if self.session.has_several_testers() && self.knowledge().exclusive.insert(test.to_owned())
        {
            self.session.report(Report::Doubted(test.to_owned()));
            return false;
        }
        self.note_flaky(test);
        true
    }

    pub(super) fn note_flaky(&self, test: &str) {
        if self.knowledge().flaky.insert(test.to_owned()) {
            self.session.report(Report::Flaky(test.to_owned()));
        }
    }

    fn give_up_forks(&mut self, reason: String) -> Result<(), RunError> {
        self.executor.stop_servers()?;
        self.insist_on_passing_suite(None)?;
        if !std::mem::replace(&mut self.knowledge().has_lost_forks, true) {
            self.session.report(Report::NoForks(reason));
        }
        Ok(())
    }

    /// Runs all the tests with no mutant in mid-run, when they may have come to hang.
    fn insist_on_passing_suite(&mut self, command: Option<&str>) -> Result<(), RunError> {
        let (session, limit) = (self.session, Some(10.0 * self.plain_limit(command)?));
        let run =
            session.in_turn(true, || self.plain(Plain { command, limit, ..Plain::default() }))?;
        if run.has_passed() {
            Ok(())
        } else {
            Err(Refusal::BrokenMidRun(run.describe_failure()).into())
        }
    }
}
