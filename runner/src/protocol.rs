//! The lines of JSON between the command and a worker. The worker's protocol.py is the other end.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Listed, Refusal, Status};

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request<'a> {
    Setup {
        root: &'a Path,
        top: &'a Path,
        copy: PathBuf,
        temporary: &'a Path,
        sources: Vec<&'a str>,
        pytest_arguments: &'a [String],
        command: Option<&'a str>,
        memory_bytes: u64,
        timeout_factor: f64,
        timeout_seconds: f64,
    },
    Mutant {
        file: &'a str,
        start: usize,
        end: usize,
        replacement: Cow<'a, [u8]>,
        first_line: usize,
        last_line: usize,
        last_killer: Option<&'a str>,
        survived_on: Option<&'a [String]>,
        command: Option<&'a str>,
        confirm: bool,
    },
    Hook {
        path: &'a Path,
        command: &'a str,
        mutants: Vec<HookContext<'a>>,
    },
}

/// What the hook is told: a mutant's own fields, and three by mutmut's names.
#[derive(Serialize)]
pub(crate) struct HookContext<'a> {
    #[serde(flatten)]
    pub(crate) mutant: &'a Listed,
    pub(crate) filename: &'a str,
    pub(crate) current_line_index: usize,
    pub(crate) current_source_line: &'a str,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reply<T> {
    Answer(T),
    Refused(Refusal),
}

/// The answer to [`Request::Setup`].
#[derive(Clone, Deserialize)]
pub(crate) struct Ready {
    pub(crate) inputs: Vec<String>,
    pub(crate) shared: Option<String>,
    pub(crate) slow_because: Option<String>,
    #[serde(default)]
    pub(crate) left_out: Vec<String>,
}

/// The answer to [`Request::Mutant`].
#[derive(Deserialize)]
pub(crate) struct Verdict {
    pub(crate) status: Status,
    pub(crate) killed_by: Option<String>,
    pub(crate) inputs: Option<Vec<String>>,
    pub(crate) survives_on: Option<Vec<String>>,
    pub(crate) reason: Option<String>,
    #[serde(default)]
    pub(crate) covering: Vec<String>,
    #[serde(default)]
    pub(crate) covering_count: usize,
}

/// [`Request::Hook`] is answered with one for each mutant.
#[derive(Deserialize)]
pub(crate) struct Choice {
    pub(crate) skip: bool,
    pub(crate) command: Option<String>,
}
