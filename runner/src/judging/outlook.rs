//! Saying what makes a run long, before it is, and how much of it is left.

use std::collections::BTreeMap;
use std::time::Duration;

use super::coverage::{Coverage, Reach};

/// A shorter run needs no explanation.
const LONG_SECONDS: f64 = 120.0;
/// About this share of mutants survives in a well-tested project, and so runs all its own tests.
const SURVIVING_SHARE: f64 = 0.2;
/// A cause is named if it has this share of the time.
const LARGE_SHARE: f64 = 0.25;
/// What a mutant costs beside its tests.
const FORK_SECONDS: f64 = 0.02;
/// Until much more work than this is done, the forecast trusts the baseline's times over the clock.
const PRIOR_SECONDS: f64 = 20.0;
/// A tester runs the suite about this often to check survivors.
const CHECKS_FOR_EACH_TESTER: f64 = 2.0;

/// Counts work in the seconds that each mutant is expected to take, since the costly ones come last.
pub(super) struct Forecast {
    waiting: BTreeMap<usize, f64>,
    left: f64,
    done: f64,
    check_seconds: f64,
}

impl Forecast {
    /// `waiting` has each mutant with the tests that it has yet to meet.
    pub(super) fn new(coverage: &Coverage, waiting: impl Iterator<Item = (usize, Reach)>) -> Self {
        let recording = &coverage.recording;
        let cost = |(mutant, reach): (usize, Reach)| {
            let import = if reach.needs_import { recording.start_up.seconds } else { 0.0 };
            (mutant, FORK_SECONDS + SURVIVING_SHARE * (import + recording.seconds(&reach.tests)))
        };
        Self::of(waiting.map(cost).collect(), recording.suite_seconds())
    }

    fn of(waiting: BTreeMap<usize, f64>, suite_seconds: f64) -> Self {
        let (left, check_seconds) =
            (waiting.values().sum(), CHECKS_FOR_EACH_TESTER * suite_seconds);
        Self { waiting, left, done: 0.0, check_seconds }
    }

    /// Takes a judged mutant's work as done, `elapsed` after the baseline. Gives the time left.
    pub(super) fn after(&mut self, mutant: usize, elapsed: Duration, testers: usize) -> Duration {
        let cost = self.waiting.remove(&mutant).unwrap_or(0.0);
        (self.left, self.done) = ((self.left - cost).max(0.0), self.done + cost);
        let pace =
            (elapsed.as_secs_f64() + PRIOR_SECONDS / testers as f64) / (self.done + PRIOR_SECONDS);
        Duration::from_secs_f64(pace * self.left + self.check_seconds)
    }
}

/// A sentence on where the time will go, if it will be long.
pub(super) fn of(
    coverage: &Coverage,
    waiting: impl ExactSizeIterator<Item = (usize, Reach)>,
    testers: usize,
) -> Option<String> {
    let (recording, mutants) = (&coverage.recording, waiting.len());
    let (mut by_test, mut imports, mut imported) = (vec![0.0; recording.tests.len()], 0.0, 0);
    for (_, reach) in waiting {
        for test in reach.tests {
            by_test[test] += SURVIVING_SHARE * recording.tests[test].activity.seconds;
        }
        if reach.needs_import {
            (imports, imported) =
                (imports + SURVIVING_SHARE * recording.start_up.seconds, imported + 1);
        }
    }
    let total = imports + by_test.iter().sum::<f64>();
    if total / (testers as f64) < LONG_SECONDS {
        return None;
    }
    let is_opaque = |test: &usize| recording.tests[*test].activity.is_opaque;
    let opaque: Vec<_> = coverage.all().into_iter().filter(is_opaque).collect();
    let slowest = coverage.all().into_iter().max_by(|&a, &b| by_test[a].total_cmp(&by_test[b]))?;
    Some(if imports > LARGE_SHARE * total {
        let seconds = recording.start_up.seconds;
        format!(
            "{imported} mutants run at import, and importing and collecting take up to {seconds:.1} s"
        )
    } else if opaque.iter().map(|&test| by_test[test]).sum::<f64>() > LARGE_SHARE * total {
        let (count, seconds) = (opaque.len(), recording.seconds(&opaque));
        format!(
            "{count} tests start processes, so each survivor needs their {seconds:.1} s; {} is one",
            coverage.id(opaque[0])
        )
    } else {
        let seconds = (total - imports) / SURVIVING_SHARE / mutants as f64;
        format!(
            "a survivor needs the tests that run its line, {seconds:.1} s on average; {} costs most",
            coverage.id(slowest)
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cheap_mutants_do_not_hide_a_costly_one() {
        let costs = (0..100).map(|mutant| (mutant, if mutant == 99 { 60.0 } else { 0.25 }));
        let mut forecast = Forecast::of(costs.collect(), 5.0);
        let elapsed = |mutant: usize| Duration::from_millis(125) * (mutant as u32 + 1);
        let left = (0..99).map(|mutant| forecast.after(mutant, elapsed(mutant), 2)).last();
        assert_eq!(left, Some(Duration::from_secs(40)));
    }
}
