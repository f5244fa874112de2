//! The steps of a round: when it is passed, and what the user may do until then.

use super::Session;
use crate::{Score, Thresholds, Verdict};

/// What the user asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Edit,
    NextFile,
    Score,
    Hint,
    Confirm,
    Test,
    Remutate,
    Finish,
    Quit,
}

/// What follows a step.
#[derive(Debug, PartialEq, Eq)]
pub enum Next {
    /// The round goes on with one of these steps, of which the likeliest comes first.
    Ask(Vec<Step>),
    /// The answers are shown, and the author's edits go into a new round.
    NewRound,
    /// The answers are shown, and the author's fixes are offered.
    End,
}

impl Step {
    pub const AT_START: [Self; 4] = [Self::Edit, Self::Score, Self::Hint, Self::Quit];
    pub const IN_NEW_ROUND: [Self; 3] = [Self::Edit, Self::Finish, Self::Quit];
    pub const AFTER_SYNTAX_ERROR: [Self; 3] = [Self::Edit, Self::Score, Self::Quit];

    /// Whether the step shows a score. Only such a step can pass a round.
    pub fn is_scored(self) -> bool {
        !matches!(self, Self::Hint | Self::Remutate | Self::Finish | Self::Quit)
    }
}

impl Session {
    /// `score` is that of all files after `step`.
    pub fn after(
        &self,
        step: Step,
        score: &Score,
        thresholds: Thresholds,
        has_tests: bool,
    ) -> Next {
        let (verdict, has_unopened) = (score.verdict(thresholds), self.opened < self.files.len());
        // A file that was not opened may hold the rest of the faults.
        let is_through = !has_unopened || score.mdr() >= 1.0;
        let is_passed = step.is_scored() && is_through && verdict == Verdict::Continue;
        if step == Step::Remutate {
            return Next::NewRound;
        } else if is_passed || step == Step::Finish {
            return Next::End;
        }
        let steps = [
            (Step::NextFile, has_unopened),
            (Step::Confirm, score.unconfirmed().next().is_some()),
            (Step::Remutate, verdict == Verdict::Remutate),
            (Step::Edit, true),
            (Step::NextFile, !has_unopened && self.files.len() > 1),
            (Step::Score, true),
            (Step::Test, has_tests),
            (Step::Hint, true),
            (Step::Finish, true),
            (Step::Quit, true),
        ];
        let offered = steps.into_iter().filter_map(|(step, is_offered)| is_offered.then_some(step));
        Next::Ask(offered.collect())
    }

    /// Notes that the editor opens the current file, or for [`Step::NextFile`] the one after it.
    pub(super) fn open_file(&mut self, step: Step) {
        self.current = (self.current + usize::from(step == Step::NextFile)) % self.files.len();
        self.opened = self.opened.max(self.current + 1);
    }
}
