//! One sandbox with its worker, and the two ways in which it runs tests.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, MutexGuard};

use mbhmpi_project::sandbox::Sandbox;
use serde::de::DeserializeOwned;

use super::coverage::Coverage;
use super::knowledge::Knowledge;
use super::subject::{Site, Subject};
use super::{Report, Session};
use crate::RunError;
use crate::protocol::{
    Edit, Facts, Limits, Outcome, Part, PlainRun, Preload, Proof, Request, as_text,
};
use crate::recording::Recording;
use crate::worker::Worker;

/// A test that takes this many times as long as in the baseline is stuck, however long the suite is.
const STUCK_FACTOR: f64 = 10.0;
const LEAST_SLACK_SECONDS: f64 = 1.0;
/// A first trial gives up much sooner, since another test may fail where this one hangs.
const FIRST_SLACK_SECONDS: f64 = 0.2;
/// What Python and the framework take to start, which the recording does not show.
const LAUNCH_SECONDS: f64 = 0.3;
/// Until a plain run has shown otherwise, a test that takes longer is taken to hang in a fork.
const FIRST_TEST_SECONDS: f64 = 60.0;
/// A quicker test is run with the mutant taken out in the same fork. A slower one's control is
/// shared with other kills.
const QUICK_SECONDS: f64 = 0.02;

/// Why work in forks has stopped.
pub(super) enum Stop {
    Run(RunError),
    /// A fork server did not start or has ended, for this reason.
    Forks(String),
}

impl<E: Into<RunError>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Run(error.into())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Patience {
    First,
    Full,
    /// Less than full, so that no timeout rests on tests that are near the limit anyway.
    Control,
}

#[derive(Clone, Copy)]
pub(super) struct Trial<'a> {
    pub(super) mutants: &'a [usize],
    pub(super) tests: &'a [usize],
    pub(super) imports: bool,
    pub(super) patience: Patience,
    /// Whether a failure is repeated, and controlled, in the same fork.
    pub(super) proves: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Plain<'a> {
    pub(super) mutants: &'a [usize],
    pub(super) command: Option<&'a str>,
    pub(super) only: Option<&'a [String]>,
    pub(super) max_failures: usize,
    pub(super) limit: Option<f64>,
}

pub(super) struct Tester<'a> {
    pub(super) session: &'a Session<'a>,
    pub(super) sandbox: &'a Sandbox,
    worker: Worker,
    pub(super) facts: Facts,
    pub(super) framework: String,
    /// The failing tests that no run includes.
    pub(super) left_out: Vec<String>,
    /// How the running fork servers were started, and whose numbers they know the tests by.
    servers: Option<(Started, Option<Arc<Coverage>>)>,
    sent_files: BTreeSet<&'a str>,
    shown: Vec<usize>,
}

#[derive(PartialEq)]
struct Started {
    framework: String,
    forks_late: bool,
}

impl<'a> Tester<'a> {
    pub(super) fn start(
        session: &'a Session<'a>,
        sandbox: &'a Sandbox,
        number: usize,
    ) -> Result<Self, RunError> {
        let (suite, mut worker) =
            (session.suite, Worker::in_sandbox(sandbox, session.suite.python)?);
        let facts: Facts = worker.ask(&Request::Setup {
            number,
            root: suite.root,
            home: sandbox.own_directory(),
            copy: sandbox.directory(),
            area: sandbox.area(),
            temporary: sandbox.temporary(),
            sources: suite.sources,
            arguments: &suite.settings.pytest_args,
            has_command: suite.settings.test_command.is_some(),
            memory_bytes: u64::from(suite.settings.memory_limit_mib) << 20,
        })?;
        sandbox.keep()?;
        let framework = facts.frameworks.first().cloned().unwrap_or_default();
        let (left_out, sent_files, shown) = Default::default();
        Ok(Self {
            session,
            sandbox,
            worker,
            facts,
            framework,
            left_out,
            servers: None,
            sent_files,
            shown,
        })
    }

    pub(super) fn knowledge(&self) -> MutexGuard<'a, Knowledge> {
        self.session.knowledge.lock().expect("no tester panics")
    }

    pub(super) fn can_fork(&self) -> bool {
        self.facts.obstacle.is_none() && self.session.suite.settings.test_command.is_none()
    }

    /// `plain_seconds` is the time of a plain run, if one has passed.
    pub(super) fn record(
        &mut self,
        part: Part<'_>,
        plain_seconds: Option<f64>,
    ) -> Result<Recording, Stop> {
        self.show(&[])?;
        self.servers = None;
        let test_seconds =
            plain_seconds.map_or(FIRST_TEST_SECONDS, |plain| STUCK_FACTOR * (plain + 1.0));
        let request = Request::Record {
            framework: &self.framework,
            left_out: &self.left_out,
            part,
            test_seconds,
        };
        let (session, is_whole) = (self.session, part.files.is_none() && part.tests.is_none());
        let show = |done, count| {
            if is_whole {
                session.report(Report::Progress(done, count))
            }
        };
        let answer: Result<_, String> = self.worker.ask_with_progress(&request, show)?;
        answer.map_err(Stop::Forks)
    }

    /// Starts the fork servers, unless they run.
    pub(super) fn serve(&mut self, forks_late: bool) -> Result<(), Stop> {
        let started = Started { framework: self.framework.clone(), forks_late };
        if self.servers.as_ref().is_some_and(|(running, _)| *running == started) {
            return Ok(());
        }
        self.show(&[])?;
        let (framework, left_out) = (self.framework.clone(), self.left_out.clone());
        let test_seconds = FIRST_TEST_SECONDS;
        self.ask::<()>(&Request::Serve {
            framework: &framework,
            left_out: &left_out,
            forks_late,
            test_seconds,
        })?;
        if forks_late {
            self.sandbox.keep()?;
        }
        self.servers = Some((started, None));
        Ok(())
    }

    /// The next trial starts the servers afresh. What they made at import may have gone stale.
    pub(super) fn stop_servers(&mut self) -> Result<(), RunError> {
        self.servers = None;
        if self.can_fork() { self.worker.ask(&Request::Stop {}) } else { Ok(()) }
    }

    fn adopt(&mut self, coverage: &Arc<Coverage>) -> Result<(), Stop> {
        let recording = &coverage.recording;
        // Forks would share a file or a connection that the project opens at import.
        self.serve(!recording.start_up.acts_outside)?;
        let Some((_, adopted)) = &mut self.servers else { return Ok(()) };
        if adopted.replace(Arc::clone(coverage)).is_some_and(|old| Arc::ptr_eq(&old, coverage)) {
            return Ok(());
        }
        let libraries = recording.libraries.iter().map(|(name, _)| name.as_str());
        self.ask(&Request::Adopt {
            ids: recording.tests.iter().map(|test| test.id.as_str()).collect(),
            seconds: coverage.all().into_iter().map(|test| recording.seconds(&[test])).collect(),
            preload: Preload {
                libraries: libraries.filter(|name| !name.ends_with("__main__")).collect(),
                patterns: &recording.patterns,
                project_modules: recording.modules.keys().map(String::as_str).collect(),
            },
        })
    }

    /// Whether a mutant can matter although its statement never runs.
    pub(super) fn matters_unrun(&mut self, mutant: usize) -> Result<bool, Stop> {
        self.send_sources(&[mutant])?;
        self.ask(&Request::Study { edits: self.edits_of(&[mutant]) })
    }

    pub(super) fn trial(
        &mut self,
        coverage: &Arc<Coverage>,
        trial: Trial<'_>,
    ) -> Result<Outcome, Stop> {
        self.adopt(coverage)?;
        self.send_sources(trial.mutants)?;
        self.show(trial.mutants)?;
        let (session, ids) = (self.session, trial.tests.iter().map(|&test| coverage.id(test)));
        let knowledge = self.knowledge();
        let is_exclusive = !knowledge.exclusive.is_empty()
            && ids.clone().any(|id| knowledge.exclusive.contains(id));
        let cold_seconds = ids.filter_map(|id| knowledge.slow.get(id)).fold(0.0, |a, b| b.max(a));
        drop(knowledge);
        let request = Request::Trial {
            edits: self.edits_of(trial.mutants),
            tests: trial.tests,
            imports: trial.imports,
            proof: trial.proves.then_some(Proof { quick_seconds: QUICK_SECONDS }),
            limits: self.limits(&coverage.recording, trial.patience, cold_seconds),
        };
        session.in_turn(is_exclusive, || self.ask(&request))
    }

    fn limits(&self, recording: &Recording, patience: Patience, cold_seconds: f64) -> Limits {
        let settings = self.session.suite.settings;
        let slack = settings.timeout_seconds.max(LEAST_SLACK_SECONDS);
        let (share, own_slack) = match patience {
            Patience::First => (1.0, slack.min(FIRST_SLACK_SECONDS + 2.0 * cold_seconds)),
            Patience::Full => (1.0, slack),
            Patience::Control => (0.75, slack),
        };
        Limits {
            factor: share * settings.timeout_factor.max(STUCK_FACTOR),
            slack: share * own_slack,
            start_up: recording.start_up.seconds + LAUNCH_SECONDS,
            whole: share
                * (self.session.suite_seconds(recording) * settings.timeout_factor + slack),
        }
    }

    pub(super) fn plain(&mut self, plain: Plain<'_>) -> Result<PlainRun, RunError> {
        self.show(plain.mutants)?;
        let knowledge = self.knowledge();
        let left_out: Vec<_> = self.left_out.iter().chain(&knowledge.flaky).cloned().collect();
        let is_exclusive = !knowledge.exclusive.is_empty();
        drop(knowledge);
        let request = Request::Plain {
            command: plain.command.or(self.session.suite.settings.test_command.as_deref()),
            framework: &self.framework,
            left_out: &left_out,
            only: plain.only,
            max_failures: plain.max_failures,
            limit: plain.limit,
        };
        self.session.in_turn(is_exclusive, || self.worker.ask(&request))
    }

    /// Runs the tests with every source file replaced by `content`.
    pub(super) fn plain_with_all(
        &mut self,
        content: &[u8],
        limit: f64,
    ) -> Result<PlainRun, RunError> {
        self.show(&[])?;
        self.sandbox
            .show(self.session.suite.sources.iter().map(|name| (Path::new(name), content)))?;
        let run = self.plain(Plain { max_failures: 1, limit: Some(limit), ..Plain::default() })?;
        self.sandbox.show([])?;
        Ok(run)
    }

    /// Undoes what the last run did to the files, and puts these mutants into them.
    fn show(&mut self, mutants: &[usize]) -> Result<(), RunError> {
        self.sandbox.restore()?;
        if self.shown != mutants {
            let files =
                Subject::apply_all(mutants.iter().map(|&mutant| &self.session.subjects[mutant]));
            self.sandbox.show(files.iter().map(|(file, content)| (*file, &content[..])))?;
            self.shown = mutants.to_vec();
        }
        Ok(())
    }

    fn sites_of(&self, mutants: &[usize]) -> Vec<&'a Site<'a>> {
        mutants.iter().flat_map(|&mutant| &self.session.subjects[mutant].sites).collect()
    }

    fn edits_of(&self, mutants: &[usize]) -> Vec<&'a Edit<'a>> {
        self.sites_of(mutants).into_iter().map(|site| &site.edit).collect()
    }

    fn send_sources(&mut self, mutants: &[usize]) -> Result<(), Stop> {
        for Site { edit, original, .. } in self.sites_of(mutants) {
            if self.sent_files.insert(edit.file) {
                self.ask::<()>(&Request::Source { file: edit.file, content: as_text(original) })?;
            }
        }
        Ok(())
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &Request<'_>) -> Result<T, Stop> {
        let answer: Result<T, String> = self.worker.ask(request)?;
        answer.map_err(|reason| {
            self.servers = None;
            Stop::Forks(reason)
        })
    }
}

pub(super) fn with_launch(seconds: f64) -> f64 {
    seconds + LAUNCH_SECONDS
}
