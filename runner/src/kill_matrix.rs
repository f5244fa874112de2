//! Which tests run each mutant and which kill it.

use rustc_hash::FxHashMap;
use serde::Serialize;

#[derive(Default)]
pub struct KillMatrix {
    /// The ids of all the suite's tests.
    pub tests: Vec<String>,
    /// By the mutant's id.
    pub mutants: FxHashMap<String, Killers>,
    /// Whether a run was asked for all killers. Any run notes the tests of its survivors.
    pub has_killers: bool,
}

/// Positions in [`KillMatrix::tests`].
pub struct Killers {
    pub covered_by: Vec<usize>,
    pub killed_by: Vec<usize>,
}

/// How many mutants a test runs and kills. It serialises to a line of `results --tests --json`.
#[derive(Serialize)]
pub struct TestRecord<'m> {
    pub test: &'m str,
    pub runs: usize,
    pub kills: usize,
    /// The kills that no other test makes.
    pub kills_alone: usize,
}

impl KillMatrix {
    /// The tests that kill the mutant with this id, if that is known.
    pub fn killers_of(&self, id: &str) -> Option<Vec<&str>> {
        Some(
            self.mutants
                .get(id)
                .filter(|_| self.has_killers)?
                .killed_by
                .iter()
                .map(|&test| &*self.tests[test])
                .collect(),
        )
    }

    /// A record for each test, in the suite's order.
    pub fn by_test(&self) -> Vec<TestRecord<'_>> {
        let blank = |test| TestRecord { test, runs: 0, kills: 0, kills_alone: 0 };
        let mut records: Vec<_> = self.tests.iter().map(String::as_str).map(blank).collect();
        for Killers { covered_by, killed_by } in self.mutants.values() {
            covered_by.iter().for_each(|&test| records[test].runs += 1);
            for &test in killed_by {
                records[test].kills += 1;
                records[test].kills_alone += usize::from(killed_by.len() == 1);
            }
        }
        records
    }
}
