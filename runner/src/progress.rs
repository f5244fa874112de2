//! What a run tells its caller as it goes.

use std::time::Duration;

use crate::Status;
use mbhmpi_runtime::Mutation;

#[derive(Debug)]
pub enum Event<'a> {
    /// This many mutants need a verdict. The tests now run with no mutant.
    Baseline(usize),
    /// This many of that many tests have run with no mutant.
    BaselineProgress(usize, usize),
    /// Some have failed in a fork, so all now run in a new process, which shows no progress.
    PlainBaseline,
    /// The tests pass, and show that this many mutants need a verdict in all.
    BaselineDone(usize),
    /// The run will be long, for this reason.
    Outlook(&'a str),
    /// The run will take about this much longer. A run with no forks does not say.
    TimeLeft(Duration),
    /// There is one worker, because the tests do this.
    OneWorker(&'a str),
    /// Every mutant gets a new process, for this reason.
    NoForks(&'a str),
    Judged(&'a Mutation, Status),
    /// The store now has the chosen mutants, and knows which of their verdicts stand.
    Reviewed,
    /// These tests fail with no mutant, and are left out.
    LeftOut(&'a [String]),
    /// This test passes only sometimes, so its kills do not count.
    Flaky(&'a str),
    /// A mutant that was judged must be judged again.
    Withdrawn,
    /// The type checker starts on this many survivors.
    TypeChecking(usize),
    TypeChecked {
        is_rejected: bool,
    },
    /// The time ran out before the type checker had seen this many survivors.
    NotTypeChecked(usize),
    /// The type checker passes even when this file is broken.
    TypeCheckerIgnores(&'a str),
}
