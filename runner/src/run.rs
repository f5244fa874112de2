//! One run: which mutants need a verdict, getting it, and storing it.

use std::num::NonZero;
use std::path::Path;

use rustc_hash::FxHashMap;

use crate::inputs::{CONFIGURATION, Project};
use crate::listing::Candidate;
use crate::pool::Pool;
use crate::protocol::Request;
use crate::store::{Grounds, Known};
use crate::worker::Workshop;
use crate::{Listed, Listing, Results, RunError, Settings, Status, Store, hook, interpreter};

pub struct Run<'a> {
    /// The directory that the tests run in. Mutants' files are named from it.
    pub root: &'a Path,
    /// The state directory.
    pub state: &'a Path,
    pub settings: &'a Settings,
    /// Whether each survivor is also put to the whole suite in a new process.
    pub confirm: bool,
}

/// What a run is to do about a mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Selection {
    Leave,
    /// Judge it, unless it has a verdict that still stands.
    Judge,
    JudgeAgain,
}

#[derive(Debug)]
pub enum Progress<'a> {
    /// This many mutants need a verdict. The tests now run with no mutant.
    Baseline(usize),
    /// There is one worker, because the tests do this.
    OneWorker(&'a str),
    /// Every mutant gets a new process, for this reason.
    NoForks(&'a str),
    Judged(&'a Listed, Status),
}

impl Run<'_> {
    /// Judges what `select` asks for. Each verdict is stored as it comes.
    pub fn judge(
        &self,
        mut listings: Vec<Listing>,
        select: impl Fn(&Listed) -> Selection,
        mut report: impl FnMut(Progress<'_>),
    ) -> Result<Results, RunError> {
        let settings = self.settings;
        let root = self.root.canonicalize().map_err(RunError::at(self.root))?;
        let python = interpreter::find(&root, settings.python.as_deref())?;
        let workshop = Workshop::claim(root, self.state, python)?;
        hook::consult(&workshop, settings, &mut listings)?;

        let store = Store::create(&Store::path_in(self.state))?;
        let mut project = Project::new(&workshop.root, manner(&workshop.python, settings));
        let known = store.review(&mut project)?;
        store.save(&listings)?;
        let due = self.due(&listings, &known, &store, &select)?;
        if due.is_empty() && store.has_baseline()? {
            return store.results();
        }

        report(Progress::Baseline(due.len()));
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let jobs = settings.jobs.unwrap_or(cores).min(due.len()).max(1);
        let pool = Pool::start(&workshop, settings, &listings, jobs, &mut report)?;
        let (mut environment, code): (Vec<_>, Vec<_>) =
            pool.baseline.inputs.iter().cloned().partition(|input| input.starts_with("outside:"));
        environment.extend(CONFIGURATION.map(String::from));
        let suite = Grounds {
            environment: store.ground(&mut project, &environment)?,
            code: store.ground(&mut project, &code)?,
        };
        store.record_baseline(&suite)?;

        let is_forced = |one: &Candidate| select(&one.mutant) == Selection::JudgeAgain;
        let requests: Vec<_> = due
            .iter()
            .map(|&(file, one)| self.request(file, one, &known, is_forced(one)))
            .collect();
        pool.judge(&requests, |index, verdict| {
            let mut ground = |inputs: Option<&[String]>| {
                inputs.map(|inputs| store.ground(&mut project, inputs)).transpose()
            };
            let code = ground(verdict.inputs.as_deref())?.unwrap_or_else(|| suite.code.clone());
            let witnesses = ground(verdict.survives_on.as_deref())?;
            let grounds = Grounds { environment: suite.environment.clone(), code };
            let candidate = due[index].1;
            store.record(candidate, &verdict, self.confirm, &grounds, witnesses.as_deref())?;
            report(Progress::Judged(&candidate.mutant, verdict.status));
            Ok(())
        })?;
        store.results()
    }

    fn due<'l>(
        &self,
        listings: &'l [Listing],
        known: &FxHashMap<String, Known>,
        store: &Store,
        select: impl Fn(&Listed) -> Selection,
    ) -> Result<Vec<(&'l Listing, &'l Candidate)>, RunError> {
        let mut due = Vec::new();
        for listing in listings {
            for candidate in listing.candidates.iter().filter(|candidate| !candidate.is_skipped) {
                let mut known = known.get(&candidate.mutant.id);
                if known.take_if(|known| known.command != candidate.command).is_some() {
                    store.forget(&candidate.mutant.id)?;
                }
                let is_settled = known.is_some_and(|known| {
                    let needs_confirming = self.confirm && !known.is_confirmed;
                    known.status.is_some_and(|status| status.is_caught() || !needs_confirming)
                });
                match select(&candidate.mutant) {
                    Selection::Leave => {}
                    Selection::Judge if is_settled => {}
                    Selection::Judge | Selection::JudgeAgain => due.push((listing, candidate)),
                }
            }
        }
        Ok(due)
    }

    fn request<'l>(
        &self,
        listing: &'l Listing,
        candidate: &'l Candidate,
        known: &'l FxHashMap<String, Known>,
        is_forced: bool,
    ) -> Request<'l> {
        let mutant = &candidate.mutant;
        let known = known.get(&mutant.id);
        Request::Mutant {
            file: &mutant.file,
            start: mutant.start,
            end: mutant.end,
            replacement: (listing.source.encode(&mutant.replacement))
                .expect("only a mutant that fits the file's encoding is listed"),
            first_line: *candidate.statement.start(),
            last_line: *candidate.statement.end(),
            last_killer: known.and_then(|known| known.killed_by.as_deref()),
            survived_on: known.filter(|_| !is_forced).and_then(|k| k.survived_on.as_deref()),
            command: candidate.command.as_deref(),
            confirm: self.confirm,
        }
    }
}

/// The settings that a verdict depends on.
fn manner(python: &Path, settings: &Settings) -> String {
    let limits = (settings.timeout_factor, settings.timeout_seconds, settings.memory_limit_mib);
    format!("{:?}", (python, &settings.test_command, &settings.pytest_args, limits))
}
