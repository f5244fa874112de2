//! Putting one mutant to its own tests, in forks.
//!
//! A kill needs three runs of one test: it fails with the mutant, it fails again, and it passes
//! without the mutant in the same setting. The third is the kill's control. A quick test has it on
//! the spot; any other kill is held until `controls` has run it.

use std::sync::Arc;
use std::time::Instant;

use super::controls::Control;
use super::coverage::Coverage;
use super::executor::Stop;
use super::tester::{OnFailure, Patience, Tester, Trial};
use super::verdict::{Finding, Verdict};
use crate::Status;
use crate::protocol::Outcome;

/// How often to run a test again that has failed and then passed.
const ROUNDS: usize = 6;
/// A test that has failed only once for this many mutants fails by itself.
const LONE_FAILURES: usize = 3;
/// After a test has hung, this many more runs look for one that fails, which is far quicker to prove.
const RUNS_AFTER_HANG: usize = 2;
const SECONDS_FOR_LAST_KILLER: f64 = 0.5;

impl Tester<'_> {
    /// `None` if the tests that a partial coverage knows do not kill it.
    pub(super) fn put_to_own_tests(
        &mut self,
        coverage: &Arc<Coverage>,
        mutant: usize,
        runs_whole_suite: bool,
    ) -> Result<Option<Finding>, Stop> {
        let subject = &self.session.subjects[mutant];
        let mut reach = coverage.reach(subject);
        if !reach.is_run && !coverage.is_partial {
            if !self.executor.matters_unrun(subject)? {
                return Ok(Some(
                    Verdict::new(Status::NoCoverage).after(coverage, Vec::new()).into(),
                ));
            }
            reach.tests = coverage.users(subject);
        }
        let passed = self.knowledge().passed_early.remove(&mutant);
        // Beside the baseline, every mutant meets its likely killers before any meets its other tests.
        let is_first_round = coverage.is_partial && passed.is_none();
        let mut passed = passed.unwrap_or_default();
        let mut own = reach.tests.clone();
        own.retain(|&test| !passed.contains(coverage.id(test)));
        let known = self.knowledge().killers(coverage, subject, &own);
        let mut first = coverage.likely_killers(subject, &own, known);
        if reach.needs_import {
            first = coverage.in_few_files(&first);
        }
        own.retain(|test| !is_first_round || first.contains(test));
        let rest: Vec<_> = own.iter().copied().filter(|test| !first.contains(test)).collect();
        let runs = match () {
            () if runs_whole_suite => vec![coverage.all()],
            // Without a test, a fork still shows whether the project can be imported.
            () if reach.needs_import && reach.tests.is_empty() => {
                vec![coverage.importer_of(subject.first_edit().file)]
            }
            () if reach.needs_import => vec![first, rest],
            () => vec![[first, rest].concat()],
        };
        for tests in &runs {
            if let Some(finding) = self.kill_by_any(coverage, mutant, tests, reach.needs_import)? {
                return Ok(Some(finding));
            }
        }
        if coverage.is_partial {
            passed.extend(own.iter().map(|&test| coverage.id(test).to_owned()));
            self.knowledge().passed_early.entry(mutant).or_default().extend(passed);
            return Ok(None);
        }
        // In a check, another survivor could hide it from these.
        if reach.is_run && !reach.needs_import && !runs_whole_suite {
            let users = coverage.cache_users(subject, &reach.tests);
            if let Some(finding) = self.kill_by_any(coverage, mutant, &users, false)? {
                return Ok(Some(finding));
            }
        }
        // Its last killer may have needed the tests before it, which a check would be slow to find.
        let last = subject.last_killer.as_ref().and_then(|id| coverage.number_of(id));
        let earlier = last.map(|test| coverage.up_to(test, false)).filter(|tests| {
            !runs_whole_suite && coverage.recording.seconds(tests) < SECONDS_FOR_LAST_KILLER
        });
        if let Some(tests) = earlier
            && let Some(finding) = self.kill_by_any(coverage, mutant, &tests, reach.needs_import)?
        {
            return Ok(Some(finding));
        }
        let status = if reach.is_run { Status::Survived } else { Status::NoCoverage };
        let skipped = self.knowledge().skipped.remove(&mutant).into_iter().flatten().collect();
        Ok(Some(
            Verdict { skipped, ..Verdict::unchecked(status) }.after(coverage, reach.tests).into(),
        ))
    }

    /// Tries `tests` in as many runs as they need to pass with no mutant.
    fn kill_by_any(
        &mut self,
        coverage: &Arc<Coverage>,
        mutant: usize,
        tests: &[usize],
        imports: bool,
    ) -> Result<Option<Finding>, Stop> {
        let runs = self.knowledge().runnable(coverage, tests);
        let mut findings = runs.iter().map(|run| self.try_to_kill(coverage, mutant, run, imports));
        findings.find_map(Result::transpose).transpose()
    }

    /// `None` if the tests pass, or fail through no fault of the mutant's.
    pub(super) fn try_to_kill(
        &mut self,
        coverage: &Arc<Coverage>,
        mutant: usize,
        tests: &[usize],
        imports: bool,
    ) -> Result<Option<Finding>, Stop> {
        let trial = Trial {
            mutants: &[mutant],
            tests,
            imports,
            patience: Patience::First,
            on_failure: OnFailure::Prove,
        };
        let mut outcome = self.trial(coverage, trial)?;
        let trial = Trial { imports: outcome.is_imported, patience: Patience::Full, ..trial };
        if outcome.has_timed_out {
            if let Some(finding) = self.kill_by_other_test(coverage, trial, &outcome)? {
                return Ok(Some(finding));
            }
            let (started, slow) = (Instant::now(), outcome.test_id.clone());
            // If the tests before it have passed, they need not run again.
            let rest = &tests[up_to(tests, &outcome).len().saturating_sub(1)..];
            let rest = if outcome.test.is_some() && !tests.is_sorted() { rest } else { tests };
            outcome = self.trial(coverage, Trial { tests: rest, ..trial })?;
            if !outcome.has_timed_out {
                self.knowledge()
                    .slow
                    .extend(slow.map(|test| (test, started.elapsed().as_secs_f64())));
            } else {
                return Ok(Some(self.caught(coverage, mutant, up_to(rest, &outcome), &outcome)));
            }
            return self.examine(coverage, Trial { tests: rest, ..trial }, outcome);
        }
        self.examine(coverage, trial, outcome)
    }

    /// Tries the tests after one that has hung, but for those that are likely to hang too.
    fn kill_by_other_test(
        &mut self,
        coverage: &Arc<Coverage>,
        trial: Trial<'_>,
        hang: &Outcome,
    ) -> Result<Option<Finding>, Stop> {
        let subject = &self.session.subjects[trial.mutants[0]];
        let (mut tests, mut outcome) = (trial.tests.to_vec(), hang.clone());
        for _ in 0..RUNS_AFTER_HANG {
            let Some(hanging) = outcome.test else { break };
            tests =
                coverage.on_other_paths(subject, hanging, &tests[up_to(&tests, &outcome).len()..]);
            if tests.is_empty() {
                break;
            }
            let hasty = Trial { tests: &tests, patience: Patience::First, ..trial };
            outcome = self.trial(coverage, hasty)?;
            if !outcome.has_timed_out {
                return self.examine(coverage, Trial { tests: &tests, ..trial }, outcome);
            }
        }
        Ok(None)
    }

    /// Decides whether a failure in `trial` is the mutant's doing.
    fn examine(
        &mut self,
        coverage: &Arc<Coverage>,
        trial: Trial<'_>,
        outcome: Outcome,
    ) -> Result<Option<Finding>, Stop> {
        if outcome.has_passed {
            return Ok(None);
        }
        let (mutant, ran) = (trial.mutants[0], up_to(trial.tests, &outcome));
        let (earlier, killer) = ran.split_at(ran.len().saturating_sub(1));
        let is_dependent =
            outcome.test_id.as_ref().is_some_and(|id| self.knowledge().dependent.contains_key(id));
        let stands = outcome.passes_clean || earlier.is_empty() || is_dependent;
        if outcome.test.is_some() && !(ran.is_sorted() && stands) {
            // A failure alone is the second, unless the test has passed in between. A quick test
            // also gets its control on the spot.
            let needs_proof = outcome.is_repeated == Some(false) || outcome.passes_clean;
            let on_failure = if needs_proof { OnFailure::Prove } else { OnFailure::Stop };
            let alone = self.trial(coverage, Trial { tests: killer, on_failure, ..trial })?;
            if !alone.has_passed && alone.is_repeated != Some(false) {
                return Ok(Some(self.caught(coverage, mutant, killer, &alone)));
            }
            // A test that the suite runs later may have left the state in which this one fails.
            if !ran.is_sorted() {
                let mut in_order = trial.tests.to_vec();
                in_order.sort_unstable();
                return self.try_to_kill(coverage, mutant, &in_order, trial.imports);
            }
        }
        let trial = Trial { tests: ran, on_failure: OnFailure::Stop, ..trial };
        let is_repeated = match outcome.is_repeated {
            Some(is_repeated) => is_repeated,
            None => !self.trial(coverage, trial)?.has_passed,
        };
        // If not, perhaps only the first run in a process fails.
        let is_caught = is_repeated || self.fails_only_with_mutant(coverage, trial, &outcome)?;
        Ok(is_caught.then(|| self.caught(coverage, mutant, ran, &outcome)))
    }

    /// A test has failed and then passed. Either it is flaky, or the mutant makes it so.
    fn fails_only_with_mutant(
        &mut self,
        coverage: &Arc<Coverage>,
        trial: Trial<'_>,
        first: &Outcome,
    ) -> Result<bool, Stop> {
        let mut failures = 0;
        for round in 0..ROUNDS {
            failures += usize::from(!self.trial(coverage, trial)?.has_passed);
            // Two runs to one, so that a test which fails every other time cannot frame the mutant.
            for _ in 0..2 {
                let control = self.trial(coverage, Trial { mutants: &[], ..trial })?;
                if !control.has_passed {
                    // The kill's own control will look for the cause.
                    let is_same = control.test_id == first.test_id;
                    return Ok(!(is_same
                        && first.test_id.as_ref().is_some_and(|test| self.note_unsteady(test))));
                }
            }
            if failures > usize::from(round > 0) {
                return Ok(true);
            }
        }
        let Some(test) = &first.test_id else { return Ok(false) };
        let line = self.session.subjects[trial.mutants[0]].first_edit().first_line;
        let mut knowledge = self.knowledge();
        let lines = knowledge.lone_failures.entry(test.clone()).or_default();
        lines.insert(line);
        let is_flaky = lines.len() >= LONE_FAILURES;
        drop(knowledge);
        if is_flaky {
            self.note_flaky(test);
        }
        Ok(false)
    }

    fn caught(
        &self,
        coverage: &Arc<Coverage>,
        mutant: usize,
        ran: &[usize],
        outcome: &Outcome,
    ) -> Finding {
        let status = if outcome.has_timed_out { Status::Timeout } else { Status::Killed };
        let mut verdict = Verdict::new(status);
        verdict.killed_by.clone_from(&outcome.test_id);
        match &outcome.test_id {
            Some(test) if !outcome.has_timed_out => {
                self.knowledge().note_kill(&self.session.subjects[mutant], test)
            }
            None if !outcome.has_timed_out => {
                verdict.reason = outcome.reason.clone().or(Some("the session failed".into()))
            }
            _ => {}
        }
        let fails_at_import = outcome.is_repeated == Some(true) && outcome.test_id.is_none();
        let tests = if fails_at_import { coverage.first_of_each_file(ran) } else { ran.to_vec() };
        let control = Control::Forks { tests, imports: outcome.is_imported };
        Finding {
            verdict: verdict.after(coverage, ran.to_vec()),
            control: (!outcome.passes_clean).then_some(control),
        }
    }
}

/// The tests that ran, with the one that failed.
pub(super) fn up_to<'t>(tests: &'t [usize], outcome: &Outcome) -> &'t [usize] {
    let failed = tests.iter().position(|test| Some(*test) == outcome.test);
    &tests[..failed.map_or(tests.len(), |position| position + 1)]
}
