//! A tester's life: it starts, and then does one task after another.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Instant;

use mbhmpi_project::sandbox::{Learned, Sandbox};

use super::coverage::Coverage;
use super::executor::{Executor, Stop};
use super::subject::files_of;
use super::tester::{Plain, Tester};
use super::{Batch, Report, Session};
use crate::RunError;
use crate::protocol::Part;

/// The tests near the mutants are recorded for this long at most.
const NEAR_SECONDS: f64 = 3.0;

/// What a tester does first, with no mutant.
pub(super) enum Start {
    TakeBaseline,
    /// Records the tests of these files, and starts the fork servers.
    RecordNear(Vec<String>),
    Serve,
    Nothing,
}

pub(super) enum Task {
    /// Takes over what the baseline has shown.
    Follow {
        framework: String,
        left_out: Vec<String>,
        learned: Learned,
        peak_bytes: u64,
    },
    /// Runs the clean tests, while the other testers do too.
    RunSideBySide,
    Judge(Batch),
    Check(Arc<Coverage>, Vec<usize>),
}

/// Works until `tasks` ends. It reports when it is idle, and if it fails.
pub(super) fn work(session: &Session<'_>, number: usize, start: &Start, tasks: Receiver<Task>) {
    let (suite, started) = (session.suite, Instant::now());
    let sandbox = Sandbox::new(suite.root, suite.sources.iter().map(Path::new), suite.sandbox);
    session.profile.phase("copy", started);
    let result = sandbox.map_err(RunError::from).and_then(|sandbox| {
        work_in(session, &sandbox, number, start, tasks)
            .map_err(|error| error.explained_by(&sandbox))
    });
    result.unwrap_or_else(|error| session.report(Report::Failed(error)));
}

fn work_in(
    session: &Session<'_>,
    sandbox: &Sandbox,
    number: usize,
    start: &Start,
    tasks: Receiver<Task>,
) -> Result<(), RunError> {
    let started = Instant::now();
    let (mut tester, baseline) = sandbox.learn(|| {
        let executor = Executor::start(session.suite, sandbox, number)?;
        let mut tester = Tester { session, executor, joins_threads: false };
        tester.executor.mutated =
            files_of(session.subjects).into_iter().map(String::from).collect();
        let baseline = match start {
            Start::TakeBaseline => Some(tester.take_baseline()?),
            other => tester.prepare(other).map(|()| None)?,
        };
        Ok::<_, RunError>((tester, baseline))
    })??;
    session.profile.phase(if baseline.is_some() { "baseline" } else { "start" }, started);
    if let Some(baseline) = baseline {
        tester.check_that_sources_are_used(&baseline)?;
        session.report(Report::Baseline(Box::new(baseline), sandbox.learned()));
    }
    session.report(Report::Done(number, Vec::new()));
    for task in tasks {
        let mut groups = Vec::new();
        match task {
            Task::Follow { framework, left_out, learned, peak_bytes } => {
                tester.executor.memory.note_clean(peak_bytes);
                (tester.executor.framework, tester.executor.left_out) = (framework, left_out);
                if sandbox.adopt(&learned)? {
                    tester.executor.stop_servers()?;
                }
                continue;
            }
            Task::RunSideBySide if tester.plain(Plain::default())?.has_passed() => {}
            Task::RunSideBySide => session.report(Report::Conflict),
            Task::Judge(batch) => tester.judge_batch(&batch)?,
            Task::Check(coverage, members) => groups = tester.check(&coverage, members)?,
        }
        session.report(Report::Done(number, groups));
    }
    Ok(())
}

impl Tester<'_> {
    /// Gets ahead with what can be done before the baseline is known. Whatever fails here, the
    /// baseline will explain.
    fn prepare(&mut self, start: &Start) -> Result<(), RunError> {
        let mut near = None;
        if !self.executor.can_fork() || matches!(start, Start::Nothing) {
            return Ok(());
        }
        if let Start::RecordNear(files) = start {
            let (session, part) = (
                self.session,
                Part { files: Some(files), seconds: Some(NEAR_SECONDS), ..Part::default() },
            );
            near = session.in_turn(false, || self.try_to_record(part, None))?.ok();
        }
        let forks_late = near.as_ref().is_none_or(|near| !near.start_up.acts_outside);
        match self.executor.serve(forks_late) {
            Err(Stop::Run(error)) => return Err(error),
            Err(Stop::Forks(_)) => near = None,
            Ok(()) => {}
        }
        if let Some(mut near) = near.filter(|near| near.conflict.is_none()) {
            near.tests.retain(|test| !near.failed.contains(&test.id));
            self.name_outside_files(&mut near);
            self.session.report(Report::NearTests(Box::new(near)));
        }
        Ok(())
    }
}
