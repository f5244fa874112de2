//! The ways into a study: for the missed mutants of a run, or for faults that have no verdict.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;

use mbhmpi_project::sandbox::{self, Sandbox};
use mbhmpi_python::Source;
use rayon::prelude::*;

use super::lab::Lab;
use super::material::Material;
use super::start::start;
use super::test_file::TestFile;
use super::trials::Trials;
use super::{Study, Why, explanation};
use crate::definitions::{self, Definitions};
use crate::judging::{Coverage, Suite};
use crate::{Judged, LastRun, RunError, Settings, Status, interpreter};

/// A project's tests, and how they are run.
pub struct Session<'a> {
    /// The directory that the tests run in. Files are named from it.
    pub root: &'a Path,
    pub settings: &'a Settings,
    pub sandbox: &'a sandbox::Options,
    /// The names of all the project's source files.
    pub sources: &'a [String],
    /// Files that count in place of those on disk.
    pub overlay: &'a [(String, Source)],
}

#[derive(Clone, Copy)]
pub enum Progress {
    /// This many more mutants have been studied.
    Studied(usize),
    /// This many drafts are being verified.
    Verifying(usize),
}

impl Session<'_> {
    /// Studies missed mutants whose verdicts in `last` are current, and stores the studies there.
    pub fn study(
        &self,
        last: &LastRun,
        missed: &[&Judged],
        report: impl Fn(Progress) + Sync,
    ) -> Result<Vec<Study>, RunError> {
        let edits = missed.iter().map(|judged| last.store.edits_of(&judged.mutant));
        let edits: Vec<_> = edits.collect::<Result<_, _>>()?;
        let studies = self
            .with_workers(Some(last), missed.len(), |trials| trials.studies(&edits, &report))?
            .unwrap_or_else(|obstacle| {
                missed.iter().map(|judged| unstudied(judged, &obstacle)).collect()
            });
        for (judged, study) in missed.iter().zip(&studies) {
            last.store.record_study(&judged.mutant.id, study)?;
        }
        Ok(studies)
    }

    /// Lets `work` try faults. The suite is recorded first, unless `last` has a recording that still
    /// holds. The inner error says why the tests cannot run in forks.
    pub fn with_trials<T>(
        &self,
        last: Option<&LastRun>,
        work: impl FnOnce(&mut Trials<'_, '_>) -> Result<T, RunError>,
    ) -> Result<Result<T, String>, RunError> {
        self.with_workers(last, usize::MAX, work)
    }

    fn with_suite<T>(
        &self,
        most_jobs: usize,
        work: impl FnOnce(&Suite<'_>) -> Result<T, RunError>,
    ) -> Result<T, RunError> {
        let root = &self.root.canonicalize().map_err(RunError::at(self.root))?;
        let interpreter = interpreter::choose(root, self.settings.python.as_deref())?;
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let suite = Suite {
            root,
            python: &interpreter.path,
            settings: self.settings,
            sandbox: self.sandbox,
            sources: self.sources,
            jobs: self.settings.jobs.unwrap_or_else(cores).min(most_jobs).max(1),
            confirm: false,
            deadline: None,
        };
        let name_python = || Some(format!("The tests ran with {interpreter}."));
        work(&suite).map_err(|error| error.with_note_on_failure(name_python))
    }

    /// `None` if the file cannot be read as Python.
    fn source(&self, name: &str) -> Option<Source> {
        match self.overlay.iter().find(|(own, _)| own == name) {
            Some((_, source)) => Some(source.clone()),
            None => Source::decode_unchecked(std::fs::read(self.root.join(name)).ok()?).ok(),
        }
    }

    fn with_workers<T>(
        &self,
        last: Option<&LastRun>,
        most_jobs: usize,
        work: impl FnOnce(&mut Trials<'_, '_>) -> Result<T, RunError>,
    ) -> Result<Result<T, String>, RunError> {
        self.with_suite(most_jobs, |suite| {
            let stored = last
                .filter(|_| self.overlay.is_empty())
                .and_then(|last| last.baseline(self.sources));
            let has_conflict = stored.as_ref().is_some_and(|baseline| baseline.conflict.is_some());
            let jobs = if has_conflict { 1 } else { suite.jobs };
            let copy =
                |_| Sandbox::new(suite.root, self.sources.iter().map(Path::new), suite.sandbox);
            let sandboxes: Vec<_> =
                (0..jobs).into_par_iter().map(copy).collect::<Result<_, _>>()?;
            let overlay =
                self.overlay.iter().map(|(name, file)| (name.into(), file.bytes().to_vec()));
            let (executors, recording) = match start(suite, &sandboxes, &overlay.collect(), stored)?
            {
                Ok(started) => started,
                Err(obstacle) => return Ok(Err(obstacle)),
            };
            let read = |name: &String| Some((name.clone(), self.source(name)?));
            let sources: BTreeMap<_, _> = self.sources.par_iter().filter_map(read).collect();
            let test_names: BTreeSet<_> = recording.tests.iter().map(|test| &test.file).collect();
            let test_file = |(name, source): (String, Source)| {
                let source = source.saved_at(&suite.root.join(&name));
                (name.clone(), TestFile::new(name, source))
            };
            let test_files: BTreeMap<_, _> =
                test_names.into_par_iter().filter_map(read).map(test_file).collect();
            let all_files =
                sources.iter().chain(test_files.iter().map(|(name, file)| (name, &file.source)));
            let definitions =
                all_files.map(|(name, source)| (name.clone(), definitions::of_file(name, source)));
            let definitions = Arc::new(Definitions::new(definitions.collect()));
            let coverage = Arc::new(Coverage::new(recording, definitions, false));
            let lab = |executor| Lab { executor, coverage: Arc::clone(&coverage) };
            let material = &Material::new(suite.root, &sources, &test_files, &coverage);
            work(&mut Trials { labs: executors.into_iter().map(lab).collect(), material }).map(Ok)
        })
    }
}

fn unstudied(judged: &Judged, obstacle: &str) -> Study {
    match judged.status {
        Status::NoCoverage => explanation::study(Why::NotRun, "No test runs this code."),
        _ => explanation::study(
            Why::Unknown,
            format!("Its values cannot be watched, since {obstacle}."),
        ),
    }
}
