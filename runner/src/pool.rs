//! Several workers, each with its baseline taken, sharing out a list of mutants.

use std::fs;
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Instant;

use tempfile::TempDir;

use crate::protocol::{MutantRequest, Ready, Report, Request};
pub(crate) use crate::queue::Change;
use crate::queue::Queue;
use crate::worker::{WorkDirectory, Worker};
use crate::{Event, RunError, Settings, ignored};

/// The tests to run, and how.
#[derive(Clone, Copy)]
pub(crate) struct Suite<'a> {
    /// The names of all the project's source files.
    pub(crate) sources: &'a [&'a str],
    pub(crate) jobs: usize,
    pub(crate) ignore_failing: bool,
    /// Whether all that the last baseline rested on is as it was.
    pub(crate) reuse_baseline: bool,
}

pub(crate) struct Pool {
    /// Each with its own directory for temporary files.
    workers: Vec<(Worker, TempDir)>,
    pub(crate) baseline: Ready,
}

impl Pool {
    /// Starts `jobs` workers, or one if the tests cannot run side by side.
    pub(crate) fn start(
        directory: &WorkDirectory,
        settings: &Settings,
        suite: &Suite<'_>,
        report: &mut dyn FnMut(Event<'_>),
    ) -> Result<Self, RunError> {
        let ignored = &ignored::entries(&directory.root);
        let launch = Launch { directory, settings, suite: *suite, ignored, conflict: None };
        let mut started = launch.start_all();
        if let Some(conflict) = conflict_among(&started) {
            if started.iter().all(has_only_passed) {
                started.truncate(1);
            } else {
                drop(started);
                let suite = Suite { jobs: 1, ..*suite };
                started = Launch { suite, conflict: Some(&conflict), ..launch }.start_all();
            }
            if started.iter().all(Result::is_ok) {
                report(Event::OneWorker(&conflict));
            }
        }
        let (workers, mut baselines): (Vec<_>, Vec<_>) =
            started.into_iter().collect::<Result<_, _>>()?;
        let mut baseline = baselines.swap_remove(0);
        baseline.flaky.extend(baselines.into_iter().flat_map(|other| other.flaky));
        if let Some(why) = &baseline.slow_because {
            report(Event::NoForks(why));
        }
        Ok(Self { workers, baseline })
    }

    /// Passes what happens to `on_event`, on this thread. After `deadline`, no mutant is started.
    pub(crate) fn judge(
        self,
        mutants: &[MutantRequest<'_>],
        deadline: Option<Instant>,
        mut on_event: impl FnMut(Change) -> Result<(), RunError>,
    ) -> Result<(), RunError> {
        let mut queue = Queue::new(mutants.len(), self.workers.len());
        for test in self.baseline.flaky {
            queue.note_flaky(test).into_iter().try_for_each(&mut on_event)?;
        }
        thread::scope(|scope| {
            let (sender, reports) = mpsc::channel();
            let mut orders = Vec::new();
            for (number, (mut worker, temporary)) in self.workers.into_iter().enumerate() {
                let (sender, (order, batches)) = (sender.clone(), mpsc::channel());
                orders.push(order);
                scope.spawn(move || {
                    batches.iter().all(|batch| serve(&mut worker, number, &batch, &sender));
                    drop((worker, temporary));
                });
            }
            let mut idle = Vec::from_iter(0..orders.len());
            loop {
                let now = Instant::now();
                let seconds_left = deadline.map(|end| (end - now).as_secs_f64());
                while !idle.is_empty() && !queue.is_empty() && seconds_left != Some(0.0) {
                    let mutants = queue.take().into_iter().map(|at| (at, &mutants[at])).collect();
                    let batch = Request::Batch { mutants, flaky: queue.flaky(), seconds_left };
                    orders[idle.remove(0)].send(batch).expect("an idle worker waits for a batch");
                }
                if idle.len() == orders.len() {
                    return Ok(());
                }
                let (number, report) = reports.recv().expect("a busy worker reports");
                let events = match report? {
                    Report::Verdict(index, verdict) => queue.note_verdict(index, *verdict),
                    Report::Flaky(test) => queue.note_flaky(test),
                    Report::Done => {
                        idle.push(number);
                        continue;
                    }
                };
                events.into_iter().try_for_each(&mut on_event)?;
            }
        })
    }
}

/// Has a worker judge a batch, and passes its reports on. Gives whether it can take another.
fn serve(
    worker: &mut Worker,
    number: usize,
    batch: &Request<'_>,
    reports: &Sender<(usize, Result<Report, RunError>)>,
) -> bool {
    let mut report = worker.ask(batch);
    loop {
        let (is_done, has_failed) = (matches!(report, Ok(Report::Done)), report.is_err());
        if reports.send((number, report)).is_err() || has_failed {
            return false;
        }
        if is_done {
            return true;
        }
        report = worker.next_reply();
    }
}

type Started = Result<((Worker, TempDir), Ready), RunError>;

/// Whether a worker's baseline shows no harm from the others that ran beside it.
fn has_only_passed(started: &Started) -> bool {
    started.as_ref().is_ok_and(|(_, ready)| {
        ready.left_out.is_empty() && ready.flaky.is_empty() && ready.slow_because.is_none()
    })
}

/// What the tests do, if anything, that may keep several workers from running them at once.
fn conflict_among(started: &[Started]) -> Option<String> {
    let [first, _, ..] = started else { return None };
    started.iter().find_map(|one| match (one, first) {
        (Ok((_, ready)), Ok((_, first))) if ready.left_out == first.left_out => {
            ready.conflict.clone()
        }
        _ => Some("fail when run side by side".to_owned()),
    })
}

struct Launch<'a> {
    directory: &'a WorkDirectory,
    settings: &'a Settings,
    suite: Suite<'a>,
    ignored: &'a [String],
    conflict: Option<&'a str>,
}

impl Launch<'_> {
    fn start_all(&self) -> Vec<Started> {
        let recording = &self.directory.recording();
        if !self.suite.reuse_baseline {
            let _ = fs::remove_file(recording);
        }
        thread::scope(|scope| {
            let start = |number| scope.spawn(move || self.start_one(number, recording));
            let threads: Vec<_> = (0..self.suite.jobs).map(start).collect();
            threads.into_iter().map(|thread| thread.join().expect("no panic")).collect()
        })
    }

    fn start_one(&self, number: usize, recording: &Path) -> Started {
        // Not in the project, where a socket's path could grow past its limit.
        let system = std::env::temp_dir();
        let temporary = system.canonicalize().and_then(|real| TempDir::with_prefix_in("mb", real));
        let temporary = temporary.map_err(RunError::at(&system))?;
        let mut worker = self.directory.start()?;
        let (root, settings) = (self.directory.root.as_path(), self.settings);
        let top = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
        let ready = worker.ask(&Request::Setup {
            number,
            workers: self.suite.jobs,
            root,
            top,
            home: worker.home().to_owned(),
            copy: worker.copy_of(root, top),
            temporary: temporary.path(),
            sources: self.suite.sources,
            ignored: self.ignored,
            arguments: &settings.pytest_args,
            command: settings.test_command.as_deref(),
            ignore_failing: self.suite.ignore_failing,
            recording,
            conflict: self.conflict,
            memory_bytes: u64::from(settings.memory_limit_mib) << 20,
            timeout_factor: settings.timeout_factor,
            timeout_seconds: settings.timeout_seconds,
        })?;
        Ok(((worker, temporary), ready))
    }
}
