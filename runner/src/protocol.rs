//! The lines of JSON between the command and a worker. The worker's protocol.py is the other end.

use std::path::{Path, PathBuf};

use mbhmpi_runtime::Mutation;
use serde::{Deserialize, Serialize};

use crate::Refusal;

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request<'a> {
    /// Answered with [`Facts`]. The worker's `Setup` describes each field.
    Setup {
        number: usize,
        root: &'a Path,
        home: &'a Path,
        copy: &'a Path,
        area: &'a Path,
        temporary: &'a Path,
        sources: &'a [String],
        arguments: &'a [String],
        has_command: bool,
    },
    /// Caps the memory of each process of the tests, in bytes.
    Cap { limit: u64 },
    /// Runs tests in a new process, and is answered with a [`PlainRun`].
    Plain {
        framework: &'a str,
        left_out: Vec<&'a str>,
        #[serde(flatten)]
        order: PlainOrder<'a>,
    },
    /// Ends the fork servers.
    Stop {},

    // These need forks. Each is answered with a `Result`, whose error says why forks fail.
    /// Runs tests with probes, and gives a [`Recording`](crate::recording::Recording).
    Record {
        framework: &'a str,
        left_out: &'a [String],
        #[serde(flatten)]
        part: Part<'a>,
        /// A test that waits longer hangs.
        test_seconds: f64,
    },
    /// Starts the fork servers. If `mutated` names files, no trial may edit another.
    Serve {
        framework: &'a str,
        left_out: &'a [String],
        forks_late: bool,
        mutated: &'a [String],
        test_seconds: f64,
    },
    /// Numbers the tests from now on, and says how long each usually takes.
    Adopt { ids: Vec<&'a str>, seconds: Vec<f64>, preload: Preload<'a> },
    /// Gives a file's own content, before the first edit to it. A character stands for a byte.
    Source { file: &'a str, content: String },
    /// Asks whether edits can matter although their statements never run.
    Study { edits: Vec<&'a Edit<'a>> },
    /// Runs tests in one fork until one fails, and gives an [`Outcome`].
    Trial {
        edits: Vec<&'a Edit<'a>>,
        #[serde(flatten)]
        order: TrialOrder<'a>,
    },

    /// Answered with a [`HookAnswer`] for each mutant.
    Hook { path: &'a Path, command: &'a str, mutants: Vec<HookContext<'a>> },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reply<T> {
    Answer(T),
    Refused(Refusal),
    /// This many of that many tests have been recorded. The answer is still to come.
    Progress(usize, usize),
}

#[derive(Deserialize)]
pub(crate) struct Facts {
    /// The frameworks to try, in order. The first that finds tests is the one.
    pub(crate) frameworks: Vec<String>,
    /// Why this Python cannot use forks.
    pub(crate) obstacle: Option<String>,
    pub(crate) standard_library: PathBuf,
}

#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct PlainOrder<'a> {
    /// A shell command to run in place of the framework.
    pub(crate) command: Option<&'a str>,
    /// Tests to leave out beside those that fail from the start.
    #[serde(skip)]
    pub(crate) also_left_out: &'a [String],
    pub(crate) only: Option<&'a [String]>,
    /// The run stops after this many failures, unless that is zero.
    pub(crate) max_failures: usize,
    pub(crate) limit: Option<f64>,
    /// Whether the framework leaves out work that only costs time, such as rewriting assertions.
    pub(crate) is_trimmed: bool,
}

#[derive(Clone, Copy, Serialize)]
pub(crate) struct TrialOrder<'a> {
    pub(crate) tests: &'a [usize],
    /// Whether the fork must import the project, even if the edits could be swapped in.
    pub(crate) imports: bool,
    /// Whether the other tests still run after one has failed.
    pub(crate) goes_on: bool,
    /// Whether the fork waits for its threads once the tests have passed, as Python does at its exit.
    pub(crate) joins_threads: bool,
    pub(crate) proof: Option<Proof>,
    pub(crate) limits: Limits,
    /// The fields of a job of the worker's `study`, which then runs the tests in its own way.
    pub(crate) study: Option<&'a serde_json::Value>,
}

#[derive(Deserialize)]
pub(crate) struct PlainRun {
    /// `None` if it took too long.
    pub(crate) code: Option<i32>,
    pub(crate) seconds: f64,
    pub(crate) output: String,
    pub(crate) failed_tests: Vec<String>,
    /// Whether it came to its last test. A mutant may end the process early, with any code.
    pub(crate) is_complete: bool,
    /// The most memory that any run of this worker has taken so far.
    pub(crate) peak_bytes: u64,
}

impl PlainRun {
    pub(crate) fn has_passed(&self) -> bool {
        self.code == Some(0)
    }

    pub(crate) fn describe_failure(&self) -> String {
        let output = match (self.code, self.output.trim_end()) {
            (None, _) => "They hang.".to_owned(),
            (Some(code), "") => format!("exit code {code}"),
            (_, output) => output.to_owned(),
        };
        match self.failed_tests.is_empty() {
            true => output,
            false => format!("{output}\n\nThese fail:\n  {}", self.failed_tests.join("\n  ")),
        }
    }
}

/// The part of the suite to record. The default is all of it.
#[derive(Clone, Copy, Default, Serialize)]
pub(crate) struct Part<'a> {
    pub(crate) files: Option<&'a [String]>,
    pub(crate) tests: Option<&'a [String]>,
    /// After this long, no further test is started.
    pub(crate) seconds: Option<f64>,
    /// If there are any, only these files get probes, on disk, where child processes find them too.
    pub(crate) on_disk: &'a [&'a str],
}

/// What every fork would load again, unless its server has.
#[derive(Serialize)]
pub(crate) struct Preload<'a> {
    pub(crate) libraries: Vec<&'a str>,
    pub(crate) patterns: &'a [(String, u32)],
    pub(crate) project_modules: Vec<&'a str>,
}

#[derive(Serialize)]
pub(crate) struct Edit<'a> {
    pub(crate) file: &'a str,
    pub(crate) start: usize,
    pub(crate) end: usize,
    /// A character stands for a byte.
    pub(crate) replacement: String,
    /// The lines of the changed statement.
    pub(crate) first_line: usize,
    pub(crate) last_line: usize,
}

/// Has the first test run again if it fails. So does any that takes less than `quick_seconds`, which
/// then runs a third time, with the mutant taken out.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Proof {
    pub(crate) quick_seconds: f64,
}

/// A test may take `factor` times its usual time, and `slack` seconds more.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Limits {
    pub(crate) factor: f64,
    pub(crate) slack: f64,
    /// The usual time of imports and collection.
    pub(crate) start_up: f64,
    /// The limit for the whole trial.
    pub(crate) whole: f64,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct Outcome {
    pub(crate) has_passed: bool,
    pub(crate) has_timed_out: bool,
    /// The test that failed, crashed or took too long. One that only the mutant has is not numbered.
    pub(crate) test: Option<usize>,
    pub(crate) test_id: Option<String>,
    /// The tests that failed in a trial that goes on, which still counts as passed.
    pub(crate) failed_tests: Vec<usize>,
    /// The ids of the tests, or of whole files, that were skipped.
    pub(crate) skipped: Vec<String>,
    /// What went wrong outside any test.
    pub(crate) reason: Option<String>,
    /// Whether the test failed again, if it was run again. True too if the mutant is plainly wrong.
    pub(crate) is_repeated: Option<bool>,
    /// After that, the test passed with the mutant taken out.
    pub(crate) passes_clean: bool,
    pub(crate) is_imported: bool,
    /// What a job of `study` has found.
    pub(crate) findings: serde_json::Value,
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
pub(crate) struct HookAnswer {
    pub(crate) skip: bool,
    pub(crate) command: Option<String>,
}

/// Bytes as text in which each character stands for one.
pub(crate) fn as_text(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}
