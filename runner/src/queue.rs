//! The mutants that wait for a worker. Those that a flaky test has killed come back to it.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use crate::protocol::Verdict;

/// A worker learns which tests kill at a place, and checks their kills together, so it is given
/// neighbours. Batches shrink toward the end, so that no worker is left with all the rest.
const LARGEST_BATCH: usize = 64;
const BATCHES_FOR_EACH_WORKER: usize = 3;

/// A change to the verdicts that stand.
pub(crate) enum Change {
    /// The index of a mutant, and its verdict. A kill's tests have passed without it since.
    Verdict(usize, Verdict),
    /// The verdict on this mutant no longer counts, and another will come.
    Withdrawn(usize),
    Flaky(String),
}

pub(crate) struct Queue {
    waiting: VecDeque<usize>,
    workers: usize,
    flaky: BTreeSet<String>,
    kills: FxHashMap<String, Vec<usize>>,
}

impl Queue {
    pub(crate) fn new(mutants: usize, workers: usize) -> Self {
        let waiting = (0..mutants).collect();
        Self { waiting, workers, flaky: BTreeSet::new(), kills: FxHashMap::default() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub(crate) fn take(&mut self) -> Vec<usize> {
        let share = self.waiting.len().div_ceil(BATCHES_FOR_EACH_WORKER * self.workers);
        self.waiting.drain(..share.min(LARGEST_BATCH)).collect()
    }

    pub(crate) fn flaky(&self) -> Vec<String> {
        self.flaky.iter().cloned().collect()
    }

    pub(crate) fn note_verdict(&mut self, mutant: usize, verdict: Verdict) -> Vec<Change> {
        if let Some(killer) = &verdict.killed_by {
            // Another worker may have found that out since this one was given its batch.
            if self.flaky.contains(killer) {
                self.waiting.push_front(mutant);
                return Vec::new();
            }
            self.kills.entry(killer.clone()).or_default().push(mutant);
        }
        vec![Change::Verdict(mutant, verdict)]
    }

    pub(crate) fn note_flaky(&mut self, test: String) -> Vec<Change> {
        if !self.flaky.insert(test.clone()) {
            return Vec::new();
        }
        let withdrawn = self.kills.remove(&test).unwrap_or_default();
        self.waiting.extend(&withdrawn);
        withdrawn.into_iter().map(Change::Withdrawn).chain([Change::Flaky(test)]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kill_by(test: &str) -> Verdict {
        serde_json::from_value(serde_json::json!({"status": "killed", "killed_by": test})).unwrap()
    }

    #[test]
    fn a_flaky_tests_kills_are_withdrawn_once_and_judged_again() {
        let mut queue = Queue::new(3, 3);
        assert_eq!([queue.take(), queue.take(), queue.take()], [[0], [1], [2]]);
        queue.note_verdict(0, kill_by("moody"));
        queue.note_verdict(1, kill_by("calm"));

        let events = queue.note_flaky("moody".to_owned());
        assert!(matches!(events[..], [Change::Withdrawn(0), Change::Flaky(_)]));
        assert!(queue.note_flaky("moody".to_owned()).is_empty());
        assert!(queue.note_verdict(2, kill_by("moody")).is_empty());
        assert_eq!([queue.take(), queue.take()], [[2], [0]]);
        assert!(queue.is_empty());
    }
}
