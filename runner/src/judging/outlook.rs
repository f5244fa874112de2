//! Saying what makes a run long, before it is.

use super::coverage::Coverage;
use super::subject::Subject;

/// A shorter run needs no explanation.
const LONG_SECONDS: f64 = 120.0;
/// About this share of mutants survives in a well-tested project, and so runs all its own tests.
const SURVIVING_SHARE: f64 = 0.2;
/// A cause is named if it has this share of the time.
const LARGE_SHARE: f64 = 0.25;

/// A sentence on where the time will go, if it will be long.
pub(super) fn of(coverage: &Coverage, subjects: &[&Subject<'_>], testers: usize) -> Option<String> {
    let recording = &coverage.recording;
    let (mut by_test, mut imports, mut imported) = (vec![0.0; recording.tests.len()], 0.0, 0);
    for reach in subjects.iter().map(|subject| coverage.reach(subject)) {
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
        let seconds = (total - imports) / SURVIVING_SHARE / subjects.len() as f64;
        format!(
            "a survivor needs the tests that run its line, {seconds:.1} s on average; {} costs most",
            coverage.id(slowest)
        )
    })
}
