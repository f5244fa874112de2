//! Why a run stopped.

use std::io;
use std::path::{Path, PathBuf};

use mbhmpi_project::sandbox::{Sandbox, SandboxError};
use serde::Deserialize;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error("found no Python to run the tests with")]
    NoPython,
    #[error("another run or merge is using this project")]
    Busy,
    #[error("a worker stopped unexpectedly\n{0}")]
    WorkerDied(String),
    #[error("{place}: {cause}")]
    BadInput { place: String, cause: String },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{}: {cause}", path.display())]
    Store { path: PathBuf, cause: String },
    #[error("{} has format {version}, from a newer release", path.display())]
    NewerStore { path: PathBuf, version: i64 },
}

/// Why no verdict on this project could be trusted. Workers find these.
#[derive(Debug, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Refusal {
    #[error("the tests fail without any mutant\n\n{0}")]
    RedBaseline(String),
    #[error("no tests were found\n\n{0}")]
    NoTests(String),
    #[error("{0} has no pytest")]
    NoPytest(String),
    #[error("the tests import another copy of the code: {0}")]
    AnotherCopy(String),
    #[error("the tests pass with every source file broken: they use another copy of it, or none")]
    CodeUnused(String),
    #[error("the hook failed\n\n{0}")]
    HookFailed(String),
    #[error("the tests have begun to fail without any mutant\n\n{0}")]
    BrokenMidRun(String),
    #[error("a worker cannot use its files: {0}")]
    WorkerFiles(String),
}

impl RunError {
    /// What the user can do about it.
    pub fn advice(&self) -> Option<&'static str> {
        Some(match self {
            Self::NoPython | Self::Refused(Refusal::NoPytest(_)) => {
                "activate the project's virtualenv, or give --python or --test-command"
            }
            Self::Refused(Refusal::RedBaseline(_)) => {
                "if that is the wrong Python, give --python; else make them pass, or give --ignore-failing. They run in a copy of the project"
            }
            Self::Refused(Refusal::BrokenMidRun(_) | Refusal::WorkerFiles(_)) => {
                "mend the cause and run again; the verdicts so far were checked, and are kept"
            }
            Self::Refused(Refusal::NoTests(_)) => {
                "run this where you run pytest, or give --test-command"
            }
            Self::Refused(Refusal::AnotherCopy(_) | Refusal::CodeUnused(_)) => {
                "install the project with `pip install -e .`, or set `paths` to the code under test"
            }
            Self::Store { .. } => "`mbhmpi run` sets a damaged file aside, or you can delete it",
            Self::NewerStore { .. } => "upgrade mbhmpi, or delete the file and run again",
            _ => return None,
        })
    }

    /// Adds the write that the sandbox refused, if the clean tests fail and it may be the cause.
    pub(crate) fn explained_by(self, sandbox: &Sandbox) -> Self {
        self.with_note_on_failure(|| sandbox.explain_failure())
    }

    /// Adds a sentence to the message that the tests fail, or are not found, with no mutant.
    pub(crate) fn with_note_on_failure(mut self, note: impl FnOnce() -> Option<String>) -> Self {
        if let Self::Refused(
            Refusal::RedBaseline(text) | Refusal::BrokenMidRun(text) | Refusal::NoTests(text),
        ) = &mut self
            && let Some(note) = note()
        {
            *text = format!("{}\n\n{note}", text.trim_end());
        }
        self
    }

    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    pub(crate) fn bad(place: impl ToString, cause: impl ToString) -> Self {
        Self::BadInput { place: place.to_string(), cause: cause.to_string() }
    }
}
