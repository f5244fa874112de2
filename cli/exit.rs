//! The exit codes, which scripts rely on.

use std::process::ExitCode;

use crate::output;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    Done = 0,
    /// The answer is no: a failed check, a verdict other than continue, too low a score.
    No = 1,
    BadInput = 2,
}

impl Exit {
    /// The code for a command's outcome. An error is shown on the way.
    pub(crate) fn of(outcome: miette::Result<Self>) -> Self {
        outcome.unwrap_or_else(|error| {
            if error.is::<output::ClosedPipe>() {
                return Self::Done;
            }
            output::show(&error);
            Self::BadInput
        })
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}
