//! Checking survivors: several at once, in a plain run of the suite.
//!
//! Each has passed its own tests by itself, in forks. The plain run has no probe and no fork, and
//! shows a mutant that leaks state to another test. It has two shortcuts: pytest's own work is
//! trimmed, and on a long suite a further check leaves out early tests. Survivors can also fail only
//! together, so a kill is never taken from a group: the member that causes a failure is tested
//! again alone.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use super::Report;
use super::coverage::Coverage;
use super::executor::Stop;
use super::own_tests::up_to;
use super::tester::{OnFailure, Patience, Plain, Tester, Trial};
use crate::RunError;
use crate::protocol::{Outcome, PlainRun};

/// A run goes on after a failure, so that the tests which pass need not run again.
const MOST_FAILURES: usize = 200;

impl Tester<'_> {
    /// Reports the members that are killed or pass, and gives groups that are still to check.
    /// A member that is in none of these must try other company.
    pub(super) fn check(
        &mut self,
        coverage: &Arc<Coverage>,
        mut members: Vec<usize>,
    ) -> Result<Vec<Vec<usize>>, RunError> {
        let count = members.len();
        let is_exact = self.session.suite.confirm || self.knowledge().wants_exact_checks;
        let left_out = if is_exact { Vec::new() } else { self.needless_tests(coverage, &members) };
        // The baseline was trimmed too, and so shows whether the tests can do without.
        let is_trimmed = !is_exact && coverage.recording.failed.is_empty();
        let has_shortcut = is_trimmed || !left_out.is_empty();
        // The exact suite on one mutant is a verdict by itself.
        if count > 1 || has_shortcut {
            let (started, limit) = (Instant::now(), Some(self.plain_limit(None)?));
            let plain =
                Plain { limit, max_failures: MOST_FAILURES, is_trimmed, ..Plain::default() };
            let run = self.plain(Plain { mutants: &members, left_out: &left_out, ..plain })?;
            self.session.profile.phase("checks", started);
            let started = Instant::now();
            if run.has_passed() && run.is_complete {
                self.session.report(Report::Checked(std::mem::take(&mut members)));
            } else if count > 1 {
                self.joins_threads = run.is_complete && run.code.is_none();
                self.explain(coverage, &mut members, plain, &run)?;
                self.joins_threads = false;
                self.session.profile.phase("failed checks", started);
            }
        }
        match members[..] {
            [] => Ok(Vec::new()),
            _ if members.len() < count => Ok(vec![members]),
            [mutant] => self.check_alone(coverage, mutant).map(|()| Vec::new()),
            _ if has_shortcut => {
                // A test or a floor on coverage may need what was left out.
                self.knowledge().wants_exact_checks = true;
                Ok(vec![members])
            }
            _ => {
                // The suite may fail in any plain run, or take longer there than was thought.
                self.plain_seconds(None)?;
                // Forks have not shown the cause, so plain runs must find it.
                let other_half = members.split_off(count / 2);
                Ok(vec![members, other_half])
            }
        }
    }

    /// Looks in forks for the members that made `run` fail, and takes them out. If the failed tests
    /// need no others, passing those is all that is left of any member's check. Those that do are
    /// reported, and taken out too.
    fn explain(
        &mut self,
        coverage: &Arc<Coverage>,
        members: &mut Vec<usize>,
        plain: Plain<'_>,
        run: &PlainRun,
    ) -> Result<(), RunError> {
        // Halving then needs a fork that imports only if the cause does.
        members.sort_by_key(|&mutant| coverage.reach(&self.session.subjects[mutant]).needs_import);
        let failed: BTreeSet<_> =
            run.failed_tests.iter().filter_map(|id| coverage.number_of(id)).collect();
        let again = Plain { only: Some(&run.failed_tests), ..plain };
        let stand_alone = run.is_complete
            && run.code == Some(1)
            && (1..MOST_FAILURES).contains(&failed.len())
            && self.plain(Plain { mutants: members, ..again })?.failed_tests == run.failed_tests;
        // A standing survivor's own tests are unchanged, and passed when it was first checked.
        let (standing, new): (Vec<_>, Vec<_>) =
            members.iter().partition(|mutant| self.knowledge().standing.contains(mutant));
        if stand_alone && failed.is_subset(&self.own_tests_of(coverage, &standing)) {
            *members = new;
            if self.report_if_passing(members, again)? {
                members.clear();
            }
            return Ok(());
        }
        let with_own = &self.own_tests_of(coverage, members) | &failed;
        let (count, mut spared) = (members.len(), Vec::new());
        for tests in [failed, with_own] {
            let tests: Vec<_> = tests.into_iter().collect();
            if let Err(Stop::Run(error)) =
                self.remove_causes(coverage, members, &tests, &mut spared)
            {
                return Err(error);
            }
            if stand_alone && members.len() < count && self.report_if_passing(members, again)? {
                members.clear();
                self.report_if_passing(&spared, again)?;
                break;
            }
        }
        Ok(())
    }

    fn report_if_passing(&mut self, mutants: &[usize], plain: Plain<'_>) -> Result<bool, RunError> {
        let has_passed = mutants.is_empty() || self.plain(Plain { mutants, ..plain })?.has_passed();
        if has_passed {
            self.session.report(Report::Checked(mutants.to_vec()));
        }
        Ok(has_passed)
    }

    fn check_alone(&mut self, coverage: &Arc<Coverage>, mutant: usize) -> Result<(), RunError> {
        let (started, finding) = (Instant::now(), self.put_to_suite(mutant)?);
        self.session.profile.phase("checks", started);
        self.settle(Some(coverage), mutant, finding).map(drop)
    }

    /// The tests that end before any member has run, and the files that have no others. A run's first
    /// check has them all the same.
    fn needless_tests(&self, coverage: &Coverage, members: &[usize]) -> Vec<String> {
        let mut knowledge = self.knowledge();
        let is_first = !std::mem::replace(&mut knowledge.has_begun_checks, true);
        // Where some tests are known to need earlier ones, so may a kill.
        if is_first || !knowledge.dependent.is_empty() {
            return Vec::new();
        }
        let before = |&mutant: &usize| coverage.tests_before(&self.session.subjects[mutant]);
        let count = members.iter().map(before).min().unwrap_or(0);
        let ids: Vec<_> = coverage.all().into_iter().map(|test| coverage.id(test)).collect();
        let [early, late] = [&ids[..count], &ids[count..]].map(|ids| {
            ids.iter().filter_map(|id| Some(id.split_once("::")?.0)).collect::<BTreeSet<_>>()
        });
        ids[..count].iter().chain(early.difference(&late)).map(|&id| id.to_owned()).collect()
    }

    fn own_tests_of(&self, coverage: &Coverage, members: &[usize]) -> BTreeSet<usize> {
        members
            .iter()
            .flat_map(|&mutant| coverage.reach(&self.session.subjects[mutant]).tests)
            .collect()
    }

    /// Takes members out until the rest pass these tests in a fork, and tests each of them alone.
    /// Those that fail only in company go to `spared`.
    fn remove_causes(
        &mut self,
        coverage: &Arc<Coverage>,
        members: &mut Vec<usize>,
        tests: &[usize],
        spared: &mut Vec<usize>,
    ) -> Result<(), Stop> {
        let runs = self.knowledge().runnable(coverage, tests);
        for tests in runs {
            loop {
                let outcome = self.try_together(coverage, members, &tests)?;
                if outcome.has_passed || members.is_empty() {
                    break;
                }
                let tests = self.shortest_failing(coverage, members, up_to(&tests, &outcome))?;
                // The first `passing` members pass together, and the first `failing` do not.
                let (mut passing, mut failing) = (0, members.len());
                while passing + 1 < failing {
                    let middle = passing.midpoint(failing);
                    match self.try_together(coverage, &members[..middle], tests)?.has_passed {
                        true => passing = middle,
                        false => failing = middle,
                    }
                }
                if passing == 0 && !self.try_together(coverage, &[], tests)?.has_passed {
                    return Ok(());
                }
                let cause = members.remove(passing);
                let imports = coverage.reach(&self.session.subjects[cause]).needs_import;
                match self.try_to_kill(coverage, cause, tests, imports)? {
                    Some(finding) => drop(self.settle(Some(coverage), cause, finding)?),
                    None => spared.push(cause),
                }
            }
        }
        Ok(())
    }

    /// The last test of `ran`, or else those of its file, if the members fail that too. Each step of
    /// halving runs them.
    fn shortest_failing<'t>(
        &mut self,
        coverage: &Arc<Coverage>,
        members: &[usize],
        ran: &'t [usize],
    ) -> Result<&'t [usize], Stop> {
        let file = |test: &usize| &coverage.recording.tests[*test].file;
        let in_file = ran.chunk_by(|a, b| file(a) == file(b)).next_back().map_or(0, <[_]>::len);
        for count in BTreeSet::from([1, in_file]).into_iter().filter(|count| *count < ran.len()) {
            let tests = &ran[ran.len() - count..];
            if !self.try_together(coverage, members, tests)?.has_passed {
                return Ok(tests);
            }
        }
        Ok(ran)
    }

    fn try_together(
        &mut self,
        coverage: &Arc<Coverage>,
        mutants: &[usize],
        tests: &[usize],
    ) -> Result<Outcome, Stop> {
        let imports = mutants
            .last()
            .is_some_and(|&last| coverage.reach(&self.session.subjects[last]).needs_import);
        self.trial(
            coverage,
            Trial {
                mutants,
                tests,
                imports,
                patience: Patience::Full,
                on_failure: OnFailure::Stop,
            },
        )
    }
}
