//! Several workers, each with its baseline taken, sharing out a list of mutants.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Instant;

use mbhmpi_project::sandbox::{self, Sandbox};

use crate::protocol::{MutantRequest, Ready, Report, Request};
pub(crate) use crate::queue::Change;
use crate::queue::Queue;
use crate::worker::Worker;
use crate::{Event, RunError, Settings};

/// The tests to run, and how.
#[derive(Clone, Copy)]
pub(crate) struct Suite<'a> {
    pub(crate) root: &'a Path,
    pub(crate) python: &'a Path,
    pub(crate) sandbox: &'a sandbox::Options,
    /// Where the recording of the baseline is kept from one run to the next.
    pub(crate) recording: &'a Path,
    /// The test commands that the hook has given some mutants.
    pub(crate) own_commands: &'a [&'a str],
    /// The names of all the project's source files.
    pub(crate) sources: &'a [&'a str],
    pub(crate) jobs: usize,
    pub(crate) ignore_failing: bool,
    /// Whether all that the last baseline rested on is as it was.
    pub(crate) reuse_baseline: bool,
}

pub(crate) struct Pool {
    workers: Vec<(Worker, Sandbox)>,
    pub(crate) baseline: Ready,
}

impl Pool {
    /// Starts `jobs` workers, or one if the tests cannot run side by side.
    pub(crate) fn start(
        settings: &Settings,
        suite: &Suite<'_>,
        report: &mut dyn FnMut(Event<'_>),
    ) -> Result<Self, RunError> {
        let launch = Launch { settings, suite: *suite, conflict: None };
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
            for (number, (mut worker, sandbox)) in self.workers.into_iter().enumerate() {
                let (sender, (order, batches)) = (sender.clone(), mpsc::channel());
                orders.push(order);
                scope.spawn(move || {
                    batches
                        .iter()
                        .all(|batch| serve(&mut worker, &sandbox, number, &batch, &sender));
                    drop((worker, sandbox));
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
                    Report::Profile(line) => {
                        add_to_profile(&line)?;
                        continue;
                    }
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

fn add_to_profile(line: &serde_json::Value) -> Result<(), RunError> {
    let Some(path) = std::env::var_os("MBHMPI_PROFILE") else { return Ok(()) };
    let file = fs::File::options().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(format!("{line}\n").as_bytes()))
        .map_err(RunError::at(path.as_ref()))
}

/// Has a worker judge a batch, and passes its reports on. Gives whether it can take another.
fn serve(
    worker: &mut Worker,
    sandbox: &Sandbox,
    number: usize,
    batch: &Request<'_>,
    reports: &Sender<(usize, Result<Report, RunError>)>,
) -> bool {
    let mut report = worker.ask(batch, Some(sandbox));
    loop {
        let (is_done, has_failed) = (matches!(report, Ok(Report::Done)), report.is_err());
        let explained = report.map_err(|error| error.explained_by(sandbox));
        if reports.send((number, explained)).is_err() || has_failed {
            return false;
        }
        if is_done {
            return true;
        }
        report = worker.next_reply(Some(sandbox));
    }
}

type Started = Result<((Worker, Sandbox), Ready), RunError>;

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
    settings: &'a Settings,
    suite: Suite<'a>,
    conflict: Option<&'a str>,
}

impl Launch<'_> {
    fn start_all(&self) -> Vec<Started> {
        if !self.suite.reuse_baseline {
            let _ = fs::remove_file(self.suite.recording);
        }
        thread::scope(|scope| {
            let start = |number| scope.spawn(move || self.start_one(number));
            let threads: Vec<_> = (0..self.suite.jobs).map(start).collect();
            threads.into_iter().map(|thread| thread.join().expect("no panic")).collect()
        })
    }

    fn start_one(&self, number: usize) -> Started {
        let (suite, options) = (&self.suite, self.suite.sandbox);
        let sandbox = Sandbox::new(suite.root, suite.sources.iter().map(Path::new), options)?;
        let recording = sandbox.own_directory().join("baseline.json");
        let started = sandbox.learn(|| self.take_baseline(&sandbox, number, &recording))?;
        let (mut worker, mut ready) = started.map_err(|error| error.explained_by(&sandbox))?;
        worker.ask::<()>(&Request::CheckSources, Some(&sandbox))?;
        // A run that only resumed would not know what the clean tests write.
        if number == 0 && !sandbox.has_learned() {
            // Without it, the next run only takes longer.
            let _ = fs::read(recording)
                .map(|bytes| mbhmpi_project::write_whole(suite.recording, bytes));
        }
        let by_users_path = |input: String| match input.strip_prefix("outside:") {
            Some(path) => {
                Some(format!("outside:{}", sandbox.original_of(path.as_ref())?.display()))
            }
            None => Some(input),
        };
        ready.inputs = ready.inputs.into_iter().filter_map(by_users_path).collect();
        Ok(((worker, sandbox), ready))
    }

    fn take_baseline(
        &self,
        sandbox: &Sandbox,
        number: usize,
        recording: &Path,
    ) -> Result<(Worker, Ready), RunError> {
        let (suite, settings) = (&self.suite, self.settings);
        let _ = fs::copy(suite.recording, recording);
        let mut worker = Worker::in_sandbox(sandbox, suite.python)?;
        let setup = Request::Setup {
            number,
            workers: suite.jobs,
            root: suite.root,
            home: sandbox.own_directory(),
            copy: sandbox.root(),
            area: sandbox.area(),
            temporary: sandbox.temporary(),
            sources: suite.sources,
            arguments: &settings.pytest_args,
            command: settings.test_command.as_deref(),
            own_commands: suite.own_commands,
            ignore_failing: suite.ignore_failing,
            recording,
            conflict: self.conflict,
            memory_bytes: u64::from(settings.memory_limit_mib) << 20,
            timeout_factor: settings.timeout_factor,
            timeout_seconds: settings.timeout_seconds,
        };
        let ready = worker.ask(&setup, Some(sandbox))?;
        Ok((worker, ready))
    }
}
