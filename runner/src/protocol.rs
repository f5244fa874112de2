//! The lines of JSON between the command and a worker. The worker's protocol.py is the other end.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Refusal, Status};
use mbhmpi_runtime::Mutation;

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request<'a> {
    /// The worker's `Setup` describes each field.
    Setup {
        number: usize,
        workers: usize,
        root: &'a Path,
        top: &'a Path,
        home: PathBuf,
        copy: PathBuf,
        temporary: &'a Path,
        sources: &'a [&'a str],
        ignored: &'a [String],
        arguments: &'a [String],
        command: Option<&'a str>,
        ignore_failing: bool,
        recording: &'a Path,
        conflict: Option<&'a str>,
        memory_bytes: u64,
        timeout_factor: f64,
        timeout_seconds: f64,
    },
    Batch {
        /// Each with the index by which its verdict names it.
        mutants: Vec<(usize, &'a MutantRequest<'a>)>,
        flaky: Vec<String>,
        seconds_left: Option<f64>,
    },
    Hook {
        path: &'a Path,
        command: &'a str,
        mutants: Vec<HookContext<'a>>,
    },
}

#[derive(Serialize)]
pub(crate) struct MutantRequest<'a> {
    pub(crate) file: &'a str,
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) replacement: Cow<'a, [u8]>,
    pub(crate) first_line: usize,
    pub(crate) last_line: usize,
    pub(crate) last_killer: Option<&'a str>,
    pub(crate) survived_on: Option<&'a [String]>,
    pub(crate) command: Option<&'a str>,
    pub(crate) confirm: bool,
}

/// What the hook is told: a mutant's own fields, and three by mutmut's names.
#[derive(Serialize)]
pub(crate) struct HookContext<'a> {
    #[serde(flatten)]
    pub(crate) mutant: &'a Mutation,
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
    pub(crate) conflict: Option<String>,
    pub(crate) slow_because: Option<String>,
    pub(crate) left_out: Vec<String>,
    pub(crate) flaky: Vec<String>,
}

/// [`Request::Batch`] is answered with a stream of these, of which the last is `Done`.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Report {
    Verdict(usize, Box<Verdict>),
    Flaky(String),
    Done,
}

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
