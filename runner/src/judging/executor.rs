//! One sandbox with its worker, and the two ways in which it runs tests: in a fork, or plainly.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mbhmpi_project::sandbox::Sandbox;
use serde::de::DeserializeOwned;

use super::Suite;
use super::coverage::Coverage;
use super::memory::Memory;
use super::subject::{Site, Subject};
use crate::RunError;
use crate::protocol::{
    Edit, Facts, Outcome, Part, PlainOrder, PlainRun, Preload, Request, TrialOrder, as_text,
};
use crate::recording::Recording;
use crate::worker::Worker;

/// Until a plain run has shown otherwise, a test that waits longer is taken to hang in a fork.
pub(crate) const FIRST_TEST_SECONDS: f64 = 60.0;

/// Why work in forks has stopped.
pub(crate) enum Stop {
    Run(RunError),
    /// A fork server did not start or has ended, for this reason.
    Forks(String),
}

impl<E: Into<RunError>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Run(error.into())
    }
}

/// The contents of files, by their names from the project's root.
pub(crate) type Files = BTreeMap<PathBuf, Vec<u8>>;

pub(crate) struct Executor<'a> {
    pub(crate) sandbox: &'a Sandbox,
    worker: Worker,
    pub(crate) facts: Facts,
    has_command: bool,
    pub(crate) framework: String,
    /// The failing tests that no run includes.
    pub(crate) left_out: Vec<String>,
    /// Files that every run sees in place of the project's own. Stop the servers after a change.
    pub(crate) overlay: Files,
    /// The only files that trials edit, if that is known. Forks need not import what comes before.
    pub(super) mutated: Vec<String>,
    /// How the running fork servers were started, and whose numbers they know the tests by.
    servers: Option<(Started, Option<Arc<Coverage>>)>,
    sent_files: BTreeSet<String>,
    shown: Files,
    pub(super) memory: Memory,
}

#[derive(PartialEq)]
struct Started {
    framework: String,
    forks_late: bool,
}

impl<'a> Executor<'a> {
    /// `number` tells its test databases from those of other executors.
    pub(crate) fn start(
        suite: &Suite<'_>,
        sandbox: &'a Sandbox,
        number: usize,
    ) -> Result<Self, RunError> {
        let mut worker = Worker::in_sandbox(sandbox, suite.python)?;
        let has_command = suite.settings.test_command.is_some();
        let facts: Facts = worker.ask(&Request::Setup {
            number,
            root: suite.root,
            home: sandbox.own_directory(),
            copy: sandbox.directory(),
            area: sandbox.area(),
            temporary: sandbox.temporary(),
            sources: suite.sources,
            arguments: &suite.settings.pytest_args,
            has_command,
        })?;
        sandbox.keep()?;
        Ok(Self {
            sandbox,
            worker,
            framework: facts.frameworks.first().cloned().unwrap_or_default(),
            facts,
            has_command,
            left_out: Vec::new(),
            overlay: Files::new(),
            mutated: Vec::new(),
            servers: None,
            sent_files: BTreeSet::new(),
            shown: Files::new(),
            memory: Memory::new(suite.settings),
        })
    }

    pub(crate) fn can_fork(&self) -> bool {
        self.facts.obstacle.is_none() && !self.has_command
    }

    /// Runs tests with probes. One that waits longer than `test_seconds` hangs.
    pub(crate) fn record(
        &mut self,
        part: Part<'_>,
        test_seconds: f64,
        on_progress: impl FnMut(usize, usize),
    ) -> Result<Recording, Stop> {
        self.show(Files::new())?;
        self.servers = None;
        let (framework, left_out) = (&self.framework, &self.left_out);
        let request = Request::Record { framework, left_out, part, test_seconds };
        let answer: Result<Recording, _> = self.worker.ask_with_progress(&request, on_progress)?;
        answer.inspect(|one| self.memory.note_clean(one.peak_bytes)).map_err(Stop::Forks)
    }

    /// Starts the fork servers, unless they run.
    pub(crate) fn serve(&mut self, forks_late: bool) -> Result<(), Stop> {
        let started = Started { framework: self.framework.clone(), forks_late };
        if self.servers.as_ref().is_some_and(|(running, _)| *running == started) {
            return Ok(());
        }
        self.show(Files::new())?;
        let (left_out, mutated) = (self.left_out.clone(), self.mutated.clone());
        self.ask::<()>(&Request::Serve {
            framework: &started.framework,
            left_out: &left_out,
            forks_late,
            mutated: &mutated,
            test_seconds: FIRST_TEST_SECONDS,
        })?;
        if forks_late {
            self.sandbox.keep()?;
        }
        self.servers = Some((started, None));
        Ok(())
    }

    /// The next trial starts the servers afresh. What they made at import may have gone stale.
    pub(crate) fn stop_servers(&mut self) -> Result<(), RunError> {
        self.servers = None;
        if self.can_fork() { self.worker.ask(&Request::Stop {}) } else { Ok(()) }
    }

    fn adopt(&mut self, coverage: &Arc<Coverage>) -> Result<(), Stop> {
        let recording = &coverage.recording;
        self.memory.note_clean(recording.peak_bytes);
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

    /// Whether a mutant can matter although its statements never run.
    pub(crate) fn matters_unrun(&mut self, mutant: &Subject<'_>) -> Result<bool, Stop> {
        let edits = self.edits_of(&[mutant])?;
        self.ask(&Request::Study { edits })
    }

    /// Runs tests in one fork, with all of `mutants`.
    pub(crate) fn trial(
        &mut self,
        coverage: &Arc<Coverage>,
        mutants: &[&Subject<'_>],
        order: TrialOrder<'_>,
    ) -> Result<Outcome, Stop> {
        self.adopt(coverage)?;
        let edits = self.edits_of(mutants)?;
        self.show(Subject::apply_all(mutants.iter().copied()))?;
        self.ask(&Request::Trial { edits, order })
    }

    /// Runs tests in a new process, with `files` in place of the project's own.
    pub(crate) fn plain(
        &mut self,
        files: Files,
        order: PlainOrder<'_>,
    ) -> Result<PlainRun, RunError> {
        self.show(files)?;
        let left_out = self.left_out.iter().chain(order.also_left_out).map(String::as_str);
        let (framework, left_out) = (&self.framework, left_out.collect());
        let run: PlainRun = self.worker.ask(&Request::Plain { framework, left_out, order })?;
        self.memory.note_plain_run(run.peak_bytes);
        Ok(run)
    }

    /// Undoes what the last run did to the files, and gives `files` their contents.
    fn show(&mut self, files: Files) -> Result<(), RunError> {
        self.sandbox.restore()?;
        if let Some(limit) = self.memory.new_cap(!files.is_empty()) {
            self.worker.ask::<()>(&Request::Cap { limit })?;
        }
        let files: Files = self.overlay.clone().into_iter().chain(files).collect();
        if self.shown != files {
            self.sandbox
                .show(files.iter().map(|(file, content)| (Path::new(file), &content[..])))?;
            self.shown = files;
        }
        Ok(())
    }

    /// Sends the worker the files that it does not have yet.
    fn edits_of<'s>(&mut self, mutants: &[&'s Subject<'_>]) -> Result<Vec<&'s Edit<'s>>, Stop> {
        let sites = || mutants.iter().flat_map(|mutant| &mutant.sites);
        for Site { edit, original, .. } in sites() {
            if self.sent_files.insert(edit.file.to_owned()) {
                self.ask::<()>(&Request::Source { file: edit.file, content: as_text(original) })?;
            }
        }
        Ok(sites().map(|site| &site.edit).collect())
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &Request<'_>) -> Result<T, Stop> {
        let answer: Result<T, String> = self.worker.ask(request)?;
        answer.map_err(|reason| {
            self.servers = None;
            Stop::Forks(reason)
        })
    }
}
