//! What the testers find out about tests as they go, and share. Tests are known here by their ids.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::controls::Control;
use super::coverage::Coverage;
use super::subject::Subject;

const KNOWN_KILLERS: usize = 4;

#[derive(Default)]
pub(super) struct Knowledge {
    /// For each file, the lines at which each test has killed.
    kills: FxHashMap<String, FxHashMap<String, BTreeSet<usize>>>,
    /// The tests that fail at times. They are left out of every run.
    pub(super) flaky: BTreeSet<String>,
    /// The tests that fail in forks, and so run only in new processes.
    pub(super) unforkable: FxHashSet<String>,
    /// The tests that have failed beside another tester's, and so run while no other does.
    pub(super) exclusive: FxHashSet<String>,
    /// The tests that pass only after earlier ones: those of their file if true, or else all.
    pub(super) dependent: FxHashMap<String, bool>,
    /// How long a test has been seen to take in a fork, where caches may be cold.
    pub(super) slow: FxHashMap<String, f64>,
    /// The lines of the mutants for which each test has failed once and never again.
    pub(super) lone_failures: FxHashMap<String, BTreeSet<usize>>,
    /// The tests that each mutant has passed while the baseline ran or in an earlier run, and those
    /// that it made skip.
    pub(super) passed_early: FxHashMap<usize, FxHashSet<String>>,
    pub(super) skipped: FxHashMap<usize, BTreeSet<String>>,
    /// Which of some tests fail with no mutant, in a fork that imports the project or does not.
    pub(super) failing_anyway: FxHashMap<(Vec<usize>, bool), BTreeSet<usize>>,
    /// The controls that have passed once, and so need no other test before them.
    pub(super) passed_controls: BTreeSet<Control>,
    /// How long a plain run of each command takes. `None` stands for the project's own tests.
    pub(super) plain_seconds: FxHashMap<Option<String>, f64>,
    /// The survivors of an earlier run whose own tests are unchanged, and that only join a check.
    pub(super) standing: FxHashSet<usize>,
    /// Whether a check has begun. Only later ones may leave early tests out.
    pub(super) has_begun_checks: bool,
    /// Whether checks must take no shortcut, or can afford to take none.
    pub(super) wants_exact_checks: bool,
    /// Whether forks have stopped working.
    pub(super) has_lost_forks: bool,
}

impl Knowledge {
    pub(super) fn note_kill(&mut self, subject: &Subject<'_>, test: &str) {
        let in_file = self.kills.entry(subject.first_edit().file.to_owned()).or_default();
        in_file.entry(test.to_owned()).or_default().insert(subject.first_edit().first_line);
    }

    /// The test that killed it last time, and those of its `own` that have killed nearest to it.
    pub(super) fn killers(
        &self,
        coverage: &Coverage,
        subject: &Subject<'_>,
        own: &[usize],
    ) -> Vec<usize> {
        let line = subject.first_edit().first_line;
        let near = |(id, lines): (&String, &BTreeSet<usize>)| {
            let around =
                lines.range(..line).next_back().into_iter().chain(lines.range(line..).next());
            let distance = around.map(|other| other.abs_diff(line)).min()?;
            let test = coverage
                .number_of(id)
                .filter(|test| distance == 0 || own.binary_search(test).is_ok())?;
            Some((distance, coverage.recording.seconds(&[test]).to_bits(), test))
        };
        let nearest: BTreeSet<_> = self
            .kills
            .get(subject.first_edit().file)
            .into_iter()
            .flatten()
            .filter_map(near)
            .collect();
        let last = subject.last_killer.as_ref().and_then(|id| coverage.number_of(id));
        let others = nearest.into_iter().map(|(.., test)| test).filter(|test| Some(*test) != last);
        last.into_iter().chain(others).take(KNOWN_KILLERS).collect()
    }

    /// `tests` as runs that can pass in a fork: first those that need no other test, and then the
    /// rest in the suite's order, after what they need.
    pub(super) fn runnable(&self, coverage: &Coverage, tests: &[usize]) -> Vec<Vec<usize>> {
        let is_usable = |test: &usize| {
            let id = coverage.id(*test);
            !self.flaky.contains(id) && !self.unforkable.contains(id)
        };
        let (mut independent, mut ordered) = (Vec::new(), BTreeSet::new());
        for test in tests.iter().copied().filter(is_usable) {
            match self.dependent.get(coverage.id(test)) {
                Some(&in_its_file) => {
                    ordered.extend(coverage.up_to(test, in_its_file).into_iter().filter(is_usable))
                }
                None => independent.push(test),
            }
        }
        if independent.is_sorted()
            && !ordered.is_empty()
            && independent.iter().all(|test| ordered.contains(test))
        {
            independent.clear();
        }
        [independent, ordered.into_iter().collect()]
            .into_iter()
            .filter(|run| !run.is_empty())
            .collect()
    }
}
