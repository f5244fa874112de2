//! Several workers, each with its baseline taken, sharing out a list of requests.

use std::sync::Mutex;
use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use tempfile::TempDir;

use crate::protocol::{Ready, Request, Verdict};
use crate::worker::{WorkDirectory, Worker};
use crate::{Progress, RunError, Settings};

/// A worker learns which tests kill at a place, so it is given neighbours.
const NEIGHBOURS: usize = 8;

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

pub(crate) enum Event {
    /// The index of a request, and its verdict.
    Verdict(usize, Verdict),
    /// The verdict on this request no longer counts, and another will come.
    Withdrawn(usize),
    Flaky(String),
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
        report: &mut dyn FnMut(Progress<'_>),
    ) -> Result<Self, RunError> {
        let started: Vec<_> = thread::scope(|scope| {
            let start = |_| scope.spawn(|| start_one(directory, settings, suite));
            let threads: Vec<_> = (0..suite.jobs).map(start).collect();
            threads.into_iter().map(|thread| thread.join().expect("no panic")).collect()
        });
        let shared = started.iter().find_map(|one| match one {
            Ok((_, ready)) => ready.shared.as_ref().map(|what| format!("use {what}")),
            Err(_) => Some("fail when run side by side".to_owned()),
        });
        if let Some(why) = shared.filter(|_| suite.jobs > 1) {
            drop(started);
            let pool = Self::start(directory, settings, &Suite { jobs: 1, ..*suite }, report)?;
            report(Progress::OneWorker(&why));
            return Ok(pool);
        }
        let (workers, mut baselines): (Vec<_>, Vec<_>) =
            started.into_iter().collect::<Result<_, _>>()?;
        let baseline = baselines.swap_remove(0);
        if let Some(why) = &baseline.slow_because {
            report(Progress::NoForks(why));
        }
        Ok(Self { workers, baseline })
    }

    /// Passes each verdict, with the index of its request, to `on_event` on this thread.
    pub(crate) fn judge(
        self,
        requests: &[Request<'_>],
        deadline: Option<Instant>,
        mut on_event: impl FnMut(Event) -> Result<(), RunError>,
    ) -> Result<(), RunError> {
        let (waiting, jobs) = (&Mutex::new(0..requests.len()), self.workers.len());
        let take = move || {
            let mut waiting = waiting.lock().expect("no panic");
            let count = (waiting.len() / (4 * jobs)).clamp(1, NEIGHBOURS);
            Some(waiting.by_ref().take(count).collect::<Vec<_>>()).filter(|some| !some.is_empty())
        };
        thread::scope(|scope| {
            let (sender, verdicts) = mpsc::channel();
            for (mut worker, temporary) in self.workers {
                let sender = sender.clone();
                scope.spawn(move || {
                    let mut indexes = std::iter::from_fn(take)
                        .flatten()
                        .take_while(|_| deadline.is_none_or(|end| Instant::now() < end));
                    indexes.all(|index| sender.send((index, worker.ask(&requests[index]))).is_ok());
                    drop((worker, temporary));
                });
            }
            drop(sender);
            verdicts
                .into_iter()
                .try_for_each(|(index, verdict)| on_event(Event::Verdict(index, verdict?)))
        })
    }
}

fn start_one(
    directory: &WorkDirectory,
    settings: &Settings,
    suite: &Suite<'_>,
) -> Result<((Worker, TempDir), Ready), RunError> {
    // Not in the project, where a socket's path could grow past its limit.
    let system = std::env::temp_dir();
    let temporary = system.canonicalize().and_then(|system| TempDir::with_prefix_in("mb", system));
    let temporary = temporary.map_err(RunError::at(&system))?;
    let mut worker = directory.start()?;
    let root = directory.root.as_path();
    let top = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
    let ready = worker.ask(&Request::Setup {
        root,
        top,
        copy: worker.copy_of(root, top),
        temporary: temporary.path(),
        sources: suite.sources.to_vec(),
        pytest_arguments: &settings.pytest_args,
        command: settings.test_command.as_deref(),
        memory_bytes: u64::from(settings.memory_limit_mib) << 20,
        timeout_factor: settings.timeout_factor,
        timeout_seconds: settings.timeout_seconds,
    })?;
    Ok(((worker, temporary), ready))
}
