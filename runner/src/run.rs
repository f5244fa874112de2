//! One run: which mutants need a verdict, getting it, and storing it.

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::Path;
use std::time::Instant;

use mbhmpi_project::sandbox;
use rustc_hash::FxHashMap;

use crate::environment::Environment;
use crate::inputs::{CONFIGURATION, Project, python_files_digest};
use crate::listing::Due;
use crate::pool::{self, Pool, Suite};
use crate::protocol::{MutantRequest, Verdict};
use crate::schedule::History;
use crate::store::{Fingerprints, Known};
use crate::type_check::{self, TypeChecker};
use crate::{Accepted, Chosen, Event, Listing, RunError, Settings, Store, hook, interpreter};

/// Where survivors are type-checked as well, the tests get this share of a limited time.
const TESTS_SHARE_OF_TIME: f64 = 0.75;

pub struct Run<'a> {
    /// The directory that the tests run in. Mutants' files are named from it.
    pub root: &'a Path,
    /// The state directory.
    pub state: &'a Path,
    /// The results, from [`Store::claim`].
    pub store: &'a Store,
    pub settings: &'a Settings,
    pub sandbox: &'a sandbox::Options,
    /// Whether each survivor is also put to the whole suite in a new process.
    pub confirm: bool,
}

/// What a run is to do.
pub struct Plan<'a> {
    /// The names of all the project's source files.
    pub sources: &'a [String],
    /// The mutants of the sources that the run is about.
    pub listings: Vec<Listing>,
    /// The files and directories that the run is about, but that could not be read as Python. They
    /// need not be among `sources`. No gate passes while there are any.
    pub unreadable: &'a [String],
    pub chosen: &'a Chosen,
    /// After this, no further mutant is started.
    pub deadline: Option<Instant>,
}

impl Run<'_> {
    /// Gives the chosen mutants the verdicts that they lack. Each is stored as it comes, and
    /// [`LastRun`](crate::LastRun) reads back what the run chose and how far it got.
    pub fn carry_out(
        &self,
        mut plan: Plan<'_>,
        mut report: impl FnMut(Event<'_>),
    ) -> Result<(), RunError> {
        let root = self.root.canonicalize().map_err(RunError::at(self.root))?;
        let accepted = Accepted::read(&root)?;
        let python = interpreter::find(&root, self.settings.python.as_deref())?;
        let environment = Environment::of(&root, &python, self.settings)?;
        hook::consult(&root, &python, self.settings, &mut plan.listings)?;

        let store = self.store;
        let mut project = Project::new(&root, &environment);
        store.review(&mut project)?;
        store.save(&root, plan.sources, &plan.listings, plan.unreadable)?;
        store.record_python_files(&python_files_digest(&root))?;
        store
            .record_run(&plan.chosen.record(plan.unreadable, self.settings.type_check.is_some()))?;
        let to_test = plan.listings.iter().flat_map(Listing::to_test);
        let chosen: Vec<_> = to_test.filter(|one| plan.chosen.has(one.id())).collect();
        store.keep_type_checks_by(self.settings.type_check.as_deref(), &ids(&chosen))?;
        report(Event::Reviewed);

        let (run, plan, report) = (self, &plan, &mut report);
        let mut work = Work { run, plan, root: &root, python: &python, store, project, report };
        work.test(&chosen, &accepted)?;
        work.type_check(&chosen, &accepted)?;
        store.record_unfinished(false)
    }

    fn jobs(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        self.settings.jobs.unwrap_or_else(cores)
    }
}

/// A run that has claimed its project and knows which verdicts stand.
struct Work<'a> {
    run: &'a Run<'a>,
    plan: &'a Plan<'a>,
    root: &'a Path,
    python: &'a Path,
    store: &'a Store,
    project: Project<'a>,
    report: &'a mut dyn FnMut(Event<'_>),
}

impl Work<'_> {
    fn test(&mut self, chosen: &[Due<'_>], accepted: &Accepted) -> Result<(), RunError> {
        let mut known = self.known(chosen)?;
        let forced = self.forced(chosen, &known)?;
        for one in &forced {
            known.entry(one.id().to_owned()).and_modify(Known::expire);
        }
        let is_settled = |known: &Known| {
            known.is_current
                && (known.status.is_caught() || known.is_confirmed || !self.run.confirm)
        };
        let mut due = chosen.to_vec();
        due.retain(|one| !known.get(one.id()).is_some_and(is_settled));
        let has_baseline = self.store.has_baseline()?;
        if due.is_empty() && has_baseline {
            return Ok(());
        }
        if self.plan.deadline.is_some() {
            let history =
                History { known: &known, accepted, misses: self.store.misses_by_operator()? };
            due = history.likeliest_first(due, &self.plan.listings);
        }

        (self.report)(Event::Baseline(due.len()));
        let pool = self.start_pool(&due, has_baseline)?;
        let suite = self.record_baseline(&pool.baseline.inputs)?;
        self.store.begin_again(&ids(&forced), &self.plan.chosen.named_files)?;
        let requests: Vec<_> =
            due.iter().map(|&one| request(one, known.get(one.id()), self.run.confirm)).collect();
        let mut left = due.len();
        pool.judge(&requests, self.deadline_of_tests(), |event| match event {
            pool::Change::Verdict(index, verdict) => {
                left -= 1;
                self.record(due[index], &verdict, &suite)
            }
            pool::Change::Withdrawn(index) => {
                left += 1;
                (self.report)(Event::Withdrawn);
                self.store.forget(due[index].id())
            }
            pool::Change::Flaky(test) => {
                (self.report)(Event::Flaky(&test));
                self.store.forget_kills_by(&test)
            }
        })?;
        let Chosen { files, named_files, is_everything, .. } = self.plan.chosen;
        match left {
            0 => self.store.finish(if *is_everything { files } else { named_files }),
            _ => Ok(()),
        }
    }

    /// The earlier verdicts, less those that were given with another command of the hook's.
    fn known(&self, chosen: &[Due<'_>]) -> Result<FxHashMap<String, Known>, RunError> {
        let mut known = self.store.known(&ids(chosen))?;
        for one in chosen {
            if known.get(one.id()).is_some_and(|known| known.command != one.candidate.command) {
                known.remove(one.id());
                self.store.forget(one.id())?;
            }
        }
        Ok(known)
    }

    /// The mutants to test even though their verdict stands. A named file has none if the last run
    /// that named it was cut short, since this one goes on from there.
    fn forced<'l>(
        &self,
        chosen: &[Due<'l>],
        known: &FxHashMap<String, Known>,
    ) -> Result<Vec<Due<'l>>, RunError> {
        let lacks_verdict =
            |one: &Due<'_>| known.get(one.id()).is_none_or(|known| !known.is_current);
        let mut resumed = self.store.unfinished_files()?;
        resumed.retain(|file| {
            self.plan.chosen.named_files.contains(file)
                && chosen.iter().any(|one| one.listing.name == *file && lacks_verdict(one))
        });
        let is_forced = |one: &Due<'_>| {
            self.plan.chosen.is_named(one.id()) && !resumed.contains(&one.listing.name)
        };
        Ok(chosen.iter().copied().filter(is_forced).collect())
    }

    fn start_pool(&mut self, due: &[Due<'_>], has_baseline: bool) -> Result<Pool, RunError> {
        let settings = self.run.settings;
        let commands: BTreeSet<_> =
            due.iter().filter_map(|one| one.candidate.command.as_deref()).collect();
        let suite = Suite {
            root: self.root,
            python: self.python,
            sandbox: self.run.sandbox,
            recording: &self.run.state.join("baseline.json"),
            own_commands: &commands.into_iter().collect::<Vec<_>>(),
            sources: &self.plan.sources.iter().map(String::as_str).collect::<Vec<_>>(),
            jobs: self.run.jobs().min(due.len()).max(1),
            ignore_failing: settings.ignore_failing,
            reuse_baseline: has_baseline,
        };
        let pool = Pool::start(settings, &suite, self.report)?;
        if !pool.baseline.left_out.is_empty() {
            (self.report)(Event::LeftOut(&pool.baseline.left_out));
        }
        Ok(pool)
    }

    fn deadline_of_tests(&self) -> Option<Instant> {
        let (deadline, now) = (self.plan.deadline?, Instant::now());
        let share = if self.run.settings.type_check.is_some() { TESTS_SHARE_OF_TIME } else { 1.0 };
        Some(now + deadline.saturating_duration_since(now).mul_f64(share))
    }

    fn record_baseline(&mut self, inputs: &[String]) -> Result<Fingerprints, RunError> {
        let (outside, code): (Vec<_>, Vec<_>) =
            inputs.iter().cloned().partition(|input| input.starts_with("outside:"));
        let environment = [self.project.portable(&outside), CONFIGURATION.map(String::from).into()];
        let suite = Fingerprints {
            environment: self.store.save_inputs(&mut self.project, &environment.concat())?,
            code: self.store.save_inputs(&mut self.project, &code)?,
        };
        self.store.record_baseline(&suite)?;
        Ok(suite)
    }

    fn record(
        &mut self,
        due: Due<'_>,
        verdict: &Verdict,
        suite: &Fingerprints,
    ) -> Result<(), RunError> {
        let mut save = |inputs: Option<&[String]>| {
            inputs.map(|inputs| self.store.save_inputs(&mut self.project, inputs)).transpose()
        };
        let code = save(verdict.inputs.as_deref())?.unwrap_or_else(|| suite.code.clone());
        let survives_on = save(verdict.survives_on.as_deref())?;
        let rests_on = Fingerprints { environment: suite.environment.clone(), code };
        let (candidate, confirm) = (due.candidate, self.run.confirm);
        self.store.record(candidate, verdict, confirm, &rests_on, survives_on.as_deref())?;
        (self.report)(Event::Judged(&candidate.mutant, verdict.status));
        Ok(())
    }

    fn type_check(&mut self, chosen: &[Due<'_>], accepted: &Accepted) -> Result<(), RunError> {
        let Some(command) = &self.run.settings.type_check else { return Ok(()) };
        let unchecked = self.store.survivors_to_type_check(accepted)?;
        let mut survivors = chosen.to_vec();
        survivors.retain(|survivor| unchecked.contains(survivor.id()));
        let Some(first) = survivors.first() else { return Ok(()) };
        let mut inputs = type_check::INPUTS.map(String::from).to_vec();
        inputs.push(format!("command:{command}"));
        let fingerprint = self.store.save_inputs(&mut self.project, &inputs)?;

        let checker = TypeChecker {
            command,
            root: self.root,
            python: self.python,
            sandbox: self.run.sandbox,
        };
        (self.report)(Event::TypeChecking(survivors.len()));
        let (mut checked, mut rejected) = (0, 0);
        checker.check(&survivors, self.run.jobs(), self.plan.deadline, |survivor, rejection| {
            (self.report)(Event::TypeChecked { is_rejected: rejection.is_some() });
            (checked, rejected) = (checked + 1, rejected + usize::from(rejection.is_some()));
            self.store.record_type_check(survivor.id(), command, &fingerprint, rejection.as_deref())
        })?;
        if checked < survivors.len() {
            (self.report)(Event::NotTypeChecked(survivors.len() - checked));
        } else if rejected == 0 && checker.ignores(&first.listing.name)? {
            (self.report)(Event::TypeCheckerIgnores(&first.listing.name));
        }
        Ok(())
    }
}

fn ids<'l>(mutants: &[Due<'l>]) -> Vec<&'l str> {
    mutants.iter().map(|one| one.id()).collect()
}

fn request<'l>(due: Due<'l>, known: Option<&'l Known>, confirm: bool) -> MutantRequest<'l> {
    let (candidate, mutant) = (due.candidate, &due.candidate.mutant);
    MutantRequest {
        file: &mutant.file,
        start: mutant.start,
        end: mutant.end,
        replacement: (due.listing.source.encode(&mutant.replacement))
            .expect("only a mutant that fits the file's encoding is listed"),
        first_line: *candidate.statement.start(),
        last_line: *candidate.statement.end(),
        last_killer: known.and_then(|known| known.killed_by.as_deref()),
        survived_on: known.and_then(|known| known.survived_on.as_deref()),
        command: candidate.command.as_deref(),
        confirm,
    }
}
