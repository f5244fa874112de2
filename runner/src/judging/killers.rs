//! Finding every test that kills a mutant, for those who ask which tests kill nothing.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::coverage::Coverage;
use super::executor::Stop;
use super::own_tests::up_to;
use super::tester::{OnFailure, Patience, Tester, Trial};
use super::verdict::Verdict;
use crate::Status;

impl Tester<'_> {
    /// The own tests that fail with a caught mutant and pass without it, and the one that caught it.
    pub(super) fn all_killers(
        &mut self,
        coverage: &Arc<Coverage>,
        mutant: usize,
        verdict: &Verdict,
    ) -> Result<Vec<usize>, Stop> {
        let first = verdict.killed_by.as_ref().and_then(|test| coverage.number_of(test));
        let mut killers: BTreeSet<_> = first.into_iter().collect();
        // With a mutant that hangs, each further test would take until its time limit.
        if verdict.status == Status::Killed {
            let reach = coverage.reach(&self.session.subjects[mutant]);
            let runs = self.knowledge().runnable(coverage, &reach.tests);
            for tests in &runs {
                let trial = Trial {
                    mutants: &[mutant],
                    tests,
                    imports: reach.needs_import,
                    patience: Patience::First,
                    on_failure: OnFailure::GoOn,
                };
                let failing = self.failing(coverage, trial)?;
                let key = (tests.clone(), trial.imports);
                if !self.knowledge().failing_anyway.contains_key(&key) {
                    let anyway = self.failing(coverage, Trial { mutants: &[], ..trial })?;
                    self.knowledge().failing_anyway.insert(key.clone(), anyway);
                }
                killers.extend(failing.difference(&self.knowledge().failing_anyway[&key]));
            }
        }
        Ok(killers.into_iter().collect())
    }

    /// A test that ends the process fails, and one that hangs does not.
    fn failing(
        &mut self,
        coverage: &Arc<Coverage>,
        trial: Trial<'_>,
    ) -> Result<BTreeSet<usize>, Stop> {
        let (mut failing, mut waiting) = (BTreeSet::new(), vec![trial.tests]);
        while let Some(tests) = waiting.pop() {
            let outcome = self.trial(coverage, Trial { tests, ..trial })?;
            match outcome.test {
                Some(last) => {
                    failing.extend((!outcome.has_timed_out).then_some(last));
                    let count = up_to(tests, &outcome).len();
                    let parts = [&tests[..count - 1], &tests[count..]];
                    waiting.extend(parts.into_iter().filter(|part| !part.is_empty()));
                }
                None if outcome.has_passed => failing.extend(outcome.failed_tests),
                // The project could not be imported.
                None => failing.extend(tests.iter().filter(|_| !outcome.has_timed_out)),
            }
        }
        Ok(failing)
    }
}
