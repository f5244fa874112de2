//! One run: which mutants need a verdict, getting it, and storing it.

use std::num::NonZero;
use std::path::Path;
use std::time::Instant;

use mbhmpi_project::sandbox;
use rustc_hash::FxHashMap;

use crate::environment::Environment;
use crate::inputs::{Project, python_files_digest};
use crate::judging::{self, Baseline, Subject, Suite};
use crate::ledger::Ledger;
use crate::listing::Pending;
use crate::schedule::History;
use crate::store::Known;
use crate::type_check::{self, TypeChecker};
use crate::{
    Accepted, AcceptedFile, Chosen, Event, Listing, RunError, Settings, Store, hook, interpreter,
};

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
        let accepted = AcceptedFile::read(&root)?;
        let interpreter = interpreter::choose(&root, self.settings.python.as_deref())?;
        let python = &interpreter.path;
        let environment = Environment::of(&root, python, self.settings)?;
        hook::consult(&root, python, self.settings, &mut plan.listings)?;

        let store = self.store;
        let mut project = Project::new(&root, plan.sources, environment);
        store.review(&mut project)?;
        store.save(&root, plan.sources, &plan.listings, plan.unreadable)?;
        let accepted = accepted.follow(&root, store)?;
        store.record_python_files(&python_files_digest(&root))?;
        store
            .record_run(&plan.chosen.record(plan.unreadable, self.settings.type_check.is_some()))?;
        let to_test = plan.listings.iter().flat_map(Listing::to_test);
        let chosen: Vec<_> = to_test.filter(|one| plan.chosen.has(one.id())).collect();
        store.keep_type_checks_by(self.settings.type_check.as_deref(), &ids(&chosen))?;
        report(Event::Reviewed);

        let (run, plan, report) = (self, &plan, &mut report);
        let mut work = Work { run, plan, root: &root, python, store, project, report };
        let name_python = || Some(format!("The tests ran with {interpreter}."));
        work.test(&chosen, &accepted).map_err(|error| error.with_note_on_failure(name_python))?;
        work.type_check(&chosen, &accepted)?;
        accepted.note_kills(store)?;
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
    project: Project,
    report: &'a mut dyn FnMut(Event<'_>),
}

impl Work<'_> {
    fn test(&mut self, chosen: &[Pending<'_>], accepted: &Accepted) -> Result<(), RunError> {
        let mut known = self.known(chosen)?;
        let forced = self.forced(chosen, &known)?;
        for one in &forced {
            known.entry(one.id().to_owned()).and_modify(Known::expire);
        }
        if self.run.settings.all_killers {
            let complete = self.store.ids_with_killers()?;
            let lacking = known
                .iter_mut()
                .filter(|(id, known)| known.status.is_caught() && !complete.contains(*id));
            lacking.for_each(|(_, known)| known.expire());
        }
        let mut mutants = chosen.to_vec();
        if self.plan.deadline.is_some() {
            let history =
                History { known: &known, accepted, misses: self.store.misses_by_operator()? };
            let (settled, due): (Vec<_>, _) = mutants
                .iter()
                .partition(|one| known.get(one.id()).is_some_and(|known| known.is_current));
            mutants = [history.likeliest_first(due, &self.plan.listings), settled].concat();
        }
        let known: Vec<_> = mutants.iter().map(|one| known.remove(one.id())).collect();
        let kills = known.iter().map(|known| known.as_ref().filter(|one| one.status.is_caught()));
        let last_killers = kills.map(|kill| kill?.killed_by.clone());
        let listings = &self.plan.listings;
        let source_of = |file: &str| {
            let listing = listings.iter().find(|listing| listing.name == file);
            &listing.expect("each file that a mutant edits is listed").source
        };
        let subjects: Vec<_> = mutants
            .iter()
            .zip(last_killers)
            .map(|(&one, killer)| Subject::new(one, source_of, killer))
            .collect();
        let (run, plan, baseline_file) =
            (self.run, self.plan, &self.run.state.join("baseline.json"));
        let suite = Suite {
            root: self.root,
            python: self.python,
            settings: run.settings,
            sandbox: run.sandbox,
            sources: plan.sources,
            jobs: run.jobs(),
            confirm: run.confirm,
            deadline: self.deadline_of_tests(),
        };
        let mut ledger = Ledger {
            store: self.store,
            project: &mut self.project,
            report: self.report,
            baseline_file,
            mutants: &mutants,
            subjects: &subjects,
            known,
            confirm: run.confirm,
            books: Default::default(),
        };
        let (due, has_baseline) = (ledger.due().len(), self.store.has_baseline()?);
        // Even if every verdict seems to stand, a new baseline may show a test on another path.
        if due == 0 && (has_baseline || chosen.is_empty() && plan.unreadable.is_empty()) {
            return Ok(());
        }
        ledger.tell(Event::Baseline(due));
        self.store.begin_again(&ids(&forced), &plan.chosen.named_files)?;
        let stored = has_baseline.then(|| Baseline::read(baseline_file, plan.sources)).flatten();
        let stored = stored.filter(|stored| stored.covers(&subjects));
        judging::judge(&suite, &subjects, stored, &mut ledger)?;
        let Chosen { files, named_files, is_everything, .. } = plan.chosen;
        let known = self.store.known(&ids(chosen))?;
        match chosen.iter().all(|one| known.get(one.id()).is_some_and(|known| known.is_current)) {
            true => self.store.finish(if *is_everything { files } else { named_files }),
            false => Ok(()),
        }
    }

    /// The earlier verdicts, less those that were given with another command of the hook's.
    fn known(&self, chosen: &[Pending<'_>]) -> Result<FxHashMap<String, Known>, RunError> {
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
        chosen: &[Pending<'l>],
        known: &FxHashMap<String, Known>,
    ) -> Result<Vec<Pending<'l>>, RunError> {
        let lacks_verdict =
            |one: &Pending<'_>| known.get(one.id()).is_none_or(|known| !known.is_current);
        let mut resumed = self.store.unfinished_files()?;
        resumed.retain(|file| {
            self.plan.chosen.named_files.contains(file)
                && chosen.iter().any(|one| one.listing.name == *file && lacks_verdict(one))
        });
        let is_forced = |one: &Pending<'_>| {
            self.plan.chosen.is_named(one.id()) && !resumed.contains(&one.listing.name)
        };
        Ok(chosen.iter().copied().filter(is_forced).collect())
    }

    fn deadline_of_tests(&self) -> Option<Instant> {
        let (deadline, now) = (self.plan.deadline?, Instant::now());
        let share = if self.run.settings.type_check.is_some() { TESTS_SHARE_OF_TIME } else { 1.0 };
        Some(now + deadline.saturating_duration_since(now).mul_f64(share))
    }

    fn type_check(&mut self, chosen: &[Pending<'_>], accepted: &Accepted) -> Result<(), RunError> {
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

fn ids<'l>(mutants: &[Pending<'l>]) -> Vec<&'l str> {
    mutants.iter().map(|one| one.id()).collect()
}
