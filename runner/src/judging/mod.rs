//! Gives mutants plain pytest's verdicts, in far less time. docs/verdicts.md has the method.
//!
//! The `scheduler` runs on the caller's thread, and hands tasks to testers. Each `tester` is a thread
//! with an `executor`. The first takes the `baseline`, whose `coverage` names each mutant's
//! `own_tests`. `controls` holds kills back until they are sure, and `checks` puts `groups` of
//! survivors to a plain run.

mod baseline;
mod checks;
mod controls;
mod coverage;
pub(crate) mod executor;
mod groups;
mod killers;
mod knowledge;
mod memory;
mod outlook;
mod own_tests;
mod profile;
mod scheduler;
mod subject;
mod tasks;
mod tester;
mod verdict;

use std::cell::Cell;
use std::collections::VecDeque;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, RwLock};
use std::time::Instant;

use mbhmpi_project::sandbox::{self, Learned};

pub(crate) use self::baseline::Baseline;
pub(crate) use self::coverage::{Coverage, Reach};
use self::knowledge::Knowledge;
use self::profile::Profile;
pub(crate) use self::scheduler::{Need, Passed, judge};
pub(crate) use self::subject::{Site, Subject};
pub(crate) use self::verdict::{Check, Verdict};
use crate::recording::Recording;
use crate::{RunError, Settings};

/// Work that takes less than this is done with no shortcut: each mutant meets the whole suite in
/// order, and each survivor is checked by itself and against every test.
const AFFORDABLE_SECONDS: f64 = 3.0;

/// The tests to run, and how.
pub(crate) struct Suite<'a> {
    pub(crate) root: &'a Path,
    pub(crate) python: &'a Path,
    pub(crate) settings: &'a Settings,
    pub(crate) sandbox: &'a sandbox::Options,
    /// The names of all the project's source files.
    pub(crate) sources: &'a [String],
    pub(crate) jobs: usize,
    /// Whether each survivor is checked by itself.
    pub(crate) confirm: bool,
    /// After this, no further mutant or check is started.
    pub(crate) deadline: Option<Instant>,
}

/// What the scheduler and the testers share.
struct Session<'a> {
    suite: &'a Suite<'a>,
    subjects: &'a [Subject<'a>],
    reports: Sender<Report>,
    knowledge: Mutex<Knowledge>,
    profile: Profile,
    /// How long the whole suite took in the baseline.
    recorded_seconds: OnceLock<f64>,
    testers: AtomicUsize,
    /// Each run of tests holds this, and one that must be alone holds it for writing.
    machine: RwLock<()>,
    /// Whether testers beside the first look for kills, as they do until the baseline has ended.
    has_early_work: AtomicBool,
    has_stopped: AtomicBool,
}

/// The mutants that a tester has yet to start. The scheduler may take some back for an idle one.
#[derive(Clone, Default)]
struct Queue(Arc<Mutex<VecDeque<usize>>>);

impl Queue {
    fn lock(&self) -> MutexGuard<'_, VecDeque<usize>> {
        self.0.lock().expect("no tester panics")
    }
}

/// Neighbouring mutants for one tester.
struct Batch {
    mutants: Queue,
    /// Without it, each mutant gets a new process.
    coverage: Option<Arc<Coverage>>,
    /// Whether each mutant meets all the tests in the suite's order, in place of its own.
    runs_whole_suite: bool,
    deadline: Option<Instant>,
}

impl Batch {
    /// Whether it is judged by the near tests, beside the baseline.
    fn is_early(&self) -> bool {
        self.coverage.as_ref().is_some_and(|coverage| coverage.is_partial)
    }
}

/// What a tester tells the scheduler.
enum Report {
    /// This many of that many tests of the baseline have run.
    Progress(usize, usize),
    PlainBaseline,
    /// What the tests near the mutants do.
    NearTests(Box<Recording>),
    Baseline(Box<Baseline>, Learned),
    Verdict(usize, Verdict),
    /// These survivors have passed the whole suite.
    Checked(Vec<usize>),
    /// The kills of this test may be another tester's doing.
    Doubted(String),
    Flaky(String),
    NoForks(String),
    /// The clean tests failed while another tester ran them too.
    Conflict,
    /// The tester of this number is idle. It leaves these groups to check.
    Done(usize, Vec<Vec<usize>>),
    Failed(RunError),
}

thread_local! {
    static HAS_TURN: Cell<bool> = const { Cell::new(false) };
}

impl Session<'_> {
    fn report(&self, report: Report) {
        // The scheduler has gone only if the run has failed.
        let _ = self.reports.send(report);
    }

    /// Calls `run` beside the other testers' runs, or else while they wait.
    fn in_turn<T>(&self, is_exclusive: bool, run: impl FnOnce() -> T) -> T {
        if HAS_TURN.replace(true) {
            return run();
        }
        let alone =
            is_exclusive.then(|| self.machine.write().unwrap_or_else(PoisonError::into_inner));
        let beside =
            (!is_exclusive).then(|| self.machine.read().unwrap_or_else(PoisonError::into_inner));
        let result = run();
        drop((alone, beside));
        HAS_TURN.set(false);
        result
    }

    /// Waits until the other testers run no test. Gives whether they may have.
    fn stop_early_work(&self) -> bool {
        let had_company = self.has_early_work.swap(false, Relaxed);
        self.in_turn(true, || had_company)
    }

    fn has_several_testers(&self) -> bool {
        self.testers.load(Relaxed) > 1
    }

    fn is_over(&self, batch: &Batch) -> bool {
        self.has_stopped.load(Relaxed)
            || batch.is_early() && !self.has_early_work.load(Relaxed)
            || batch.deadline.is_some_and(|deadline| deadline <= Instant::now())
    }

    fn suite_seconds(&self, recording: &Recording) -> f64 {
        self.recorded_seconds
            .get()
            .copied()
            .unwrap_or_else(|| tester::with_launch(recording.suite_seconds()))
    }

    /// The time that a mutant has for tests which usually take `seconds`.
    fn time_limit(&self, seconds: f64) -> f64 {
        seconds * self.suite.settings.timeout_factor + self.suite.settings.timeout_seconds
    }
}
