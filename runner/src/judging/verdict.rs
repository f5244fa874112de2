//! A verdict as a tester gives it.

use std::sync::Arc;

use super::controls::Control;
use super::coverage::Coverage;
use crate::Status;

#[derive(Clone)]
pub(crate) struct Verdict {
    pub(crate) status: Status,
    /// The test that failed or took too long.
    pub(crate) killed_by: Option<String>,
    /// What went wrong, for a kill that no test made, and any write that was refused.
    pub(crate) reason: Option<String>,
    /// The tests whose runs in forks it rests on. Without them, it rests on the whole suite.
    pub(crate) tests: Option<(Arc<Coverage>, Vec<usize>)>,
    /// For a missed mutant: what it has passed so far.
    pub(crate) check: Check,
    /// For a survivor: the tests that skip only with it.
    pub(crate) skipped: Vec<String>,
    /// Every test that kills it, by the baseline's numbers, if those were looked for.
    pub(crate) killers: Option<Vec<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Check {
    /// Only its own tests, in forks. The verdict does not count yet.
    Pending,
    /// All that it needs to: for a survivor, the whole suite in a new process, beside others.
    Done,
    /// The whole suite in a new process, by itself.
    Alone,
}

impl Verdict {
    pub(crate) fn new(status: Status) -> Self {
        Self {
            status,
            killed_by: None,
            reason: None,
            tests: None,
            check: Check::Done,
            skipped: Vec::new(),
            killers: None,
        }
    }

    pub(crate) fn unchecked(status: Status) -> Self {
        Self { check: Check::Pending, ..Self::new(status) }
    }

    pub(crate) fn after(self, coverage: &Arc<Coverage>, tests: Vec<usize>) -> Self {
        Self { tests: Some((Arc::clone(coverage), tests)), ..self }
    }
}

/// A verdict, and the run with no mutant that must pass before it counts.
pub(super) struct Finding {
    pub(super) verdict: Verdict,
    pub(super) control: Option<Control>,
}

impl From<Verdict> for Finding {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, control: None }
    }
}
