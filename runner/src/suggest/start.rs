//! Starts the workers, and finds out which tests run what.

use mbhmpi_project::sandbox::Sandbox;
use rayon::prelude::*;

use crate::judging::executor::{Executor, FIRST_TEST_SECONDS, Files, Stop};
use crate::judging::{Baseline, Suite};
use crate::protocol::{Part, PlainOrder};
use crate::recording::Recording;
use crate::{Refusal, RunError};

type Started<'a> = (Vec<Executor<'a>>, Recording);

/// Starts a worker in each sandbox. The inner error says why the tests cannot run in forks.
pub(super) fn start<'a>(
    suite: &Suite<'_>,
    sandboxes: &'a [Sandbox],
    overlay: &Files,
    stored: Option<Baseline>,
) -> Result<Result<Started<'a>, String>, RunError> {
    let prepared = |(number, sandbox): (usize, &'a Sandbox)| {
        let start = || {
            let mut executor = Executor::start(suite, sandbox, number)?;
            executor.overlay.clone_from(overlay);
            let recording = prepare(&mut executor, stored.as_ref(), number == 0)?;
            Ok::<_, RunError>((executor, recording))
        };
        sandbox.learn(start)?.map_err(|error| error.explained_by(sandbox))
    };
    let started: Vec<_> =
        sandboxes.par_iter().enumerate().map(prepared).collect::<Result<_, _>>()?;
    let (mut executors, recordings): (Vec<_>, Vec<_>) = started.into_iter().unzip();
    let mut recording = match recordings.into_iter().next().expect("there is a sandbox") {
        Ok(own) => own.or(stored.and_then(|baseline| baseline.recording)).unwrap_or_default(),
        Err(obstacle) => return Ok(Err(obstacle)),
    };
    if recording.conflict.is_some() {
        executors.truncate(1);
    }
    let (framework, learned) = (executors[0].framework.clone(), sandboxes[0].learned());
    for executor in &mut executors[1..] {
        executor.framework.clone_from(&framework);
        if executor.sandbox.adopt(&learned)? {
            executor.stop_servers()?;
        }
    }
    let failed = std::mem::take(&mut recording.failed);
    recording.tests.retain(|test| !failed.contains(&test.id));
    Ok(Ok((executors, recording)))
}

/// Runs only the clean code, from which the sandbox learns. It gives a recording if it took one.
fn prepare(
    executor: &mut Executor<'_>,
    stored: Option<&Baseline>,
    is_first: bool,
) -> Result<Result<Option<Recording>, String>, RunError> {
    if !executor.can_fork() {
        let obstacle = executor.facts.obstacle.clone();
        return Ok(Err(obstacle.unwrap_or("the tests are run by a command".to_owned())));
    }
    if let Some(baseline) = stored {
        executor.framework.clone_from(&baseline.framework);
        executor.left_out = [&baseline.left_out[..], &baseline.flaky].concat();
    }
    // What tests write outside the project is learned only from running them.
    let known = stored
        .filter(|baseline| baseline.conflict.is_none())
        .and_then(|baseline| baseline.recording.as_ref());
    let outcome = match known {
        Some(recording) => executor.serve(!recording.start_up.acts_outside).map(|()| None),
        None if is_first => {
            executor.record(Part::default(), FIRST_TEST_SECONDS, |_, _| {}).map(Some)
        }
        None => Ok(None),
    };
    match outcome {
        Ok(recording) => Ok(Ok(recording)),
        Err(Stop::Run(error)) => Err(error),
        Err(Stop::Forks(obstacle)) => {
            let plain = executor
                .plain(Files::new(), PlainOrder { max_failures: 1, ..PlainOrder::default() })?;
            if plain.has_passed() {
                Ok(Err(obstacle))
            } else {
                Err(Refusal::RedBaseline(plain.describe_failure()).into())
            }
        }
    }
}
