//! The lines of JSON between the command and a worker. The worker's protocol.py is the other end.

use std::borrow::Cow;
use std::collections::BTreeMap;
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
        home: &'a Path,
        copy: &'a Path,
        area: &'a Path,
        temporary: &'a Path,
        sources: &'a [&'a str],
        arguments: &'a [String],
        command: Option<&'a str>,
        own_commands: &'a [&'a str],
        ignore_failing: bool,
        recording: &'a Path,
        conflict: Option<&'a str>,
        memory_bytes: u64,
        timeout_factor: f64,
        timeout_seconds: f64,
    },
    /// The clean runs are over. The worker checks that the tests notice broken sources.
    CheckSources,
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
    Copy(CopyRequest),
}

/// What a worker wants done to its sandbox. It waits for a line in return.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CopyRequest {
    /// Each character of a content stands for one byte.
    Show(BTreeMap<PathBuf, String>),
    Restore,
    Keep,
    TakeRefusal,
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
    Profile(serde_json::Value),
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
pub(crate) struct HookAnswer {
    pub(crate) skip: bool,
    pub(crate) command: Option<String>,
}
