//! A run's book-keeping: which verdicts stand, and storing each new one with what it rests on.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use mbhmpi_project::sandbox::Learned;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::definitions::{is_test_module, module_of};
use crate::gaps::Nearness;
use crate::inputs::Project;
use crate::judging::{Baseline, Check, Coverage, Need, Passed, Site, Subject, Verdict};
use crate::listing::Pending;
use crate::recording::Recording;
use crate::reliance::{EVERYTHING, Reliance};
use crate::store::{Entry, Fingerprints, Known};
use crate::{Event, RunError, Status, Store};

/// How many test files run while the baseline does.
const NEAR_FILES: usize = 3;
/// How many of the tests that run a survivor's line are named.
const NAMED_TESTS: usize = 20;

pub(crate) struct Ledger<'a> {
    pub(crate) store: &'a Store,
    pub(crate) project: &'a mut Project,
    pub(crate) report: &'a mut dyn FnMut(Event<'_>),
    /// Where the baseline is kept from one run to the next.
    pub(crate) baseline_file: &'a Path,
    /// The chosen mutants, in the order in which to test them, and what is known of each.
    pub(crate) mutants: &'a [Pending<'a>],
    pub(crate) subjects: &'a [Subject<'a>],
    pub(crate) known: Vec<Option<Known>>,
    pub(crate) confirm: bool,
    pub(crate) books: Books,
}

#[derive(Default)]
pub(crate) struct Books {
    /// What every verdict rests on, and what the whole suite does.
    suite: Fingerprints,
    /// The mutants that this run has counted as tested.
    counted: FxHashSet<usize>,
    /// The missed mutants whose earlier verdict the new baseline has upheld.
    standing: FxHashSet<usize>,
    /// That of the latest coverage, and the fingerprints that have been worked out with it.
    reliance: Option<Reliance>,
    runs: FxHashMap<RunKey, String>,
    test_inputs: FxHashMap<usize, String>,
    /// The digest under which the baseline's list of tests is stored.
    listed_tests: Option<String>,
}

/// All that the fingerprint of a mutant's run depends on.
#[derive(PartialEq, Eq, Hash)]
struct RunKey {
    /// The file of each edit, and the first line of the definition around it.
    definitions: Vec<(String, Option<usize>)>,
    tests: Vec<usize>,
    is_missed: bool,
}

impl Ledger<'_> {
    pub(crate) fn tell(&mut self, event: Event<'_>) {
        (self.report)(event);
    }

    fn is_settled(&self, mutant: usize) -> bool {
        self.known[mutant].as_ref().is_some_and(|known| {
            known.is_current
                && (known.status != Status::Survived || known.is_confirmed || !self.confirm)
        })
    }

    /// The mutants whose verdict does not stand, as far as is known without a baseline.
    pub(crate) fn due(&self) -> Vec<usize> {
        (0..self.mutants.len()).filter(|&mutant| !self.is_settled(mutant)).collect()
    }

    /// The test files that are named after the files of the due mutants, or else that name them or
    /// what they define.
    pub(crate) fn near_test_files(&mut self) -> Vec<String> {
        let due = self.due().into_iter().map(|mutant| self.subjects[mutant].first_edit().file);
        let (files, definitions): (BTreeSet<_>, _) = (due.collect(), self.project.definitions());
        let modules: BTreeSet<_> = files.iter().map(|file| module_of(file)).collect();
        let defined =
            files.iter().flat_map(|file| definitions.of(file)).filter(|one| !one.is_import());
        let names: BTreeSet<_> = defined.map(|one| one.key.as_str()).collect();
        let nearness = |(file, own): (&str, &[crate::definitions::Definition])| {
            let is_named = modules.iter().any(|module| {
                file.rsplit('/').next().is_some_and(|name| name.contains(module.trim_matches('_')))
            });
            let imports =
                own.iter().any(|one| one.imported_modules().any(|name| modules.contains(name)));
            let used = names.iter().filter(|name| own.iter().any(|one| one.uses(name))).count();
            (is_test_module(file) && (is_named || imports || used > 0))
                .then(|| (!is_named, !imports, Reverse(used), file.to_owned()))
        };
        let near: BTreeSet<_> = definitions.files().filter_map(nearness).collect();
        near.into_iter().take(NEAR_FILES).map(|(.., file)| file).collect()
    }

    pub(crate) fn note_near_tests(
        &mut self,
        recording: Recording,
    ) -> Result<Arc<Coverage>, RunError> {
        let coverage = Arc::new(Coverage::new(recording, self.project.definitions(), true));
        self.rest_on(Some(&coverage))?;
        Ok(coverage)
    }

    /// Gives the baseline's coverage, and what each mutant needs. `learned` comes with a new baseline.
    pub(crate) fn note_baseline(
        &mut self,
        baseline: &Baseline,
        learned: Option<&Learned>,
    ) -> Result<(Option<Arc<Coverage>>, Vec<Need>), RunError> {
        let definitions = baseline.recording.as_ref().map(|_| self.project.definitions());
        let coverage =
            baseline.recording.clone().zip(definitions).map(|(recording, definitions)| {
                Arc::new(Coverage::new(recording, definitions, false))
            });
        self.rest_on(coverage.as_ref())?;
        if let Some(coverage) = &coverage {
            let tests: Vec<_> = coverage.all().into_iter().map(|test| coverage.id(test)).collect();
            self.books.listed_tests =
                Some(self.store.record_suite(&self.books.suite.code, &tests)?);
        }
        // A comment changes no verdict, but it moves the lines that the baseline has recorded.
        let mut inputs = self.store.inputs_of(&self.books.suite.code)?;
        inputs.insert("ending:.py".to_owned());
        let code = self.save(inputs)?;
        self.store.record_baseline(&Fingerprints { code, ..self.books.suite.clone() })?;
        if let Some(learned) = learned {
            // A run that only resumed would not know what the clean tests write.
            let json = serde_json::to_vec(baseline)
                .ok()
                .filter(|_| learned.is_empty() && coverage.is_some());
            // Without the file, the next run only takes longer.
            let _ = std::fs::remove_file(self.baseline_file);
            let _ = json.map(|json| mbhmpi_project::write_whole(self.baseline_file, json));
            self.expire_kills_on_other_paths(coverage.as_deref())?;
        }
        if !baseline.left_out.is_empty() {
            self.tell(Event::LeftOut(&baseline.left_out));
        }
        if let Some(obstacle) = &baseline.obstacle {
            self.tell(Event::NoForks(obstacle));
        }
        let needs = (0..self.mutants.len()).map(|mutant| self.need_of(mutant, coverage.as_ref()));
        let needs: Vec<_> = needs.collect::<Result<_, _>>()?;
        let is_left = |mutant: &usize| match &needs[*mutant] {
            Need::Tests(_) => true,
            Need::Check(verdict) => verdict.check == Check::Pending || self.confirm,
            Need::Nothing => false,
        };
        let left = (0..needs.len()).filter(is_left).count();
        self.tell(Event::BaselineDone(left));
        Ok((coverage, needs))
    }

    fn rest_on(&mut self, coverage: Option<&Arc<Coverage>>) -> Result<(), RunError> {
        self.books.reliance = coverage.cloned().map(Reliance::new);
        (self.books.runs, self.books.test_inputs) = Default::default();
        let (environment, code) = match &mut self.books.reliance {
            Some(reliance) => (reliance.of_start_up(), reliance.of_suite()),
            None => (["settings:pytest".to_owned()].into(), EVERYTHING.map(String::from).into()),
        };
        self.books.suite =
            Fingerprints { environment: self.save(environment)?, code: self.save(code)? };
        Ok(())
    }

    fn reliance(&mut self) -> &mut Reliance {
        self.books.reliance.as_mut().expect("a verdict names tests only once there is a coverage")
    }

    fn save(&mut self, inputs: BTreeSet<String>) -> Result<String, RunError> {
        let inputs: Vec<_> = self.project.portable(inputs).into_iter().collect();
        self.store.save_inputs(self.project, &inputs)
    }

    /// A kill stands only while its test enters the functions that it did.
    fn expire_kills_on_other_paths(&mut self, coverage: Option<&Coverage>) -> Result<(), RunError> {
        let Some(coverage) = coverage else { return Ok(()) };
        let mut expired = FxHashSet::default();
        for [id, test, path] in self.store.paths_of_kills()? {
            let now = coverage.number_of(&test).map(|test| self.reliance().path_of(test));
            expired.extend((now != Some(path)).then_some(id));
        }
        for (mutant, due) in self.mutants.iter().enumerate() {
            let is_early = self.books.counted.contains(&mutant) && expired.remove(due.id());
            self.known[mutant]
                .iter_mut()
                .filter(|_| !is_early && expired.contains(due.id()))
                .for_each(Known::expire);
        }
        self.store.expire(&expired.iter().map(String::as_str).collect::<Vec<_>>())
    }

    fn need_of(
        &mut self,
        mutant: usize,
        coverage: Option<&Arc<Coverage>>,
    ) -> Result<Need, RunError> {
        if self.is_settled(mutant) {
            return Ok(Need::Nothing);
        }
        let subject = &self.subjects[mutant];
        let known = self.known[mutant].as_ref().filter(|_| subject.command.is_none());
        let Some((coverage, (known, before))) =
            coverage.zip(known.and_then(|known| Some((known, known.survived_on.clone()?))))
        else {
            return Ok(Need::Tests(Passed::default()));
        };
        let (status, check) =
            (known.status, if known.is_checked { Check::Done } else { Check::Pending });
        let reach = coverage.reach(subject);
        if reach.is_run != (status == Status::Survived) {
            return Ok(Need::Tests(Passed::default()));
        }
        let skipped = self.store.skipped_with(self.mutants[mutant].id())?;
        if self.fingerprint(coverage, mutant, &reach.tests, true)? != before {
            let tests = self.still_passed(mutant, reach.tests, &before)?;
            let is_kept =
                |id: &String| coverage.number_of(id).is_some_and(|one| tests.contains(&one));
            let skipped = skipped.into_iter().filter(is_kept).collect();
            return Ok(Need::Tests(Passed { tests, skipped }));
        }
        let verdict =
            Verdict { check, skipped, ..Verdict::new(status) }.after(coverage, reach.tests);
        self.store_verdict(mutant, &verdict)?;
        self.books.standing.extend((check == Check::Done).then_some(mutant));
        Ok(if reach.is_run || check == Check::Pending {
            Need::Check(verdict)
        } else {
            Need::Nothing
        })
    }

    /// Those of a survivor's `own` tests that it has passed as they are now, by its old `evidence`.
    fn still_passed(
        &mut self,
        mutant: usize,
        mut own: Vec<usize>,
        evidence: &str,
    ) -> Result<Vec<usize>, RunError> {
        let (old, subject) = (self.store.inputs_of(evidence)?, &self.subjects[mutant]);
        let is_same_code = self.reliance().of_sites(subject).is_subset(&old);
        own.retain(|&test| is_same_code && old.contains(&self.input_of(test)));
        Ok(own)
    }

    /// Stands for a test as it is now, with all that it runs and reads.
    fn input_of(&mut self, test: usize) -> String {
        if let Some(known) = self.books.test_inputs.get(&test) {
            return known.clone();
        }
        let mut inputs = self.reliance().of_tests(&[test]);
        inputs.insert(format!("test:{}", self.reliance().coverage.id(test)));
        let inputs: Vec<_> = self.project.portable(inputs).into_iter().collect();
        let input = format!("test:{:.16}", self.project.fingerprint(&inputs));
        self.books.test_inputs.entry(test).or_insert(input).clone()
    }

    pub(crate) fn record(&mut self, mutant: usize, verdict: &Verdict) -> Result<(), RunError> {
        self.store_verdict(mutant, verdict)?;
        let is_news =
            verdict.status.is_caught() || self.confirm || !self.books.standing.contains(&mutant);
        if is_news && self.books.counted.insert(mutant) {
            self.tell(Event::Judged(&self.mutants[mutant].candidate.mutant, verdict.status));
        }
        Ok(())
    }

    fn store_verdict(&mut self, mutant: usize, verdict: &Verdict) -> Result<(), RunError> {
        let subject = &self.subjects[mutant];
        let mut entry = Entry { rests_on: self.books.suite.clone(), ..Entry::default() };
        match &verdict.tests {
            Some((coverage, tests)) if verdict.status.is_missed() => {
                entry.evidence = Some(self.fingerprint(coverage, mutant, tests, true)?);
                let mut covering = coverage.narrowest_covering(subject);
                let due = self.mutants[mutant];
                let nearness = Nearness::to(&due.candidate.mutant, &due.listing.source);
                covering.sort_by_cached_key(|&test| Reverse(nearness.of(coverage.id(test))));
                entry.covering = covering
                    .iter()
                    .take(NAMED_TESTS)
                    .map(|&test| coverage.id(test).to_owned())
                    .collect();
                entry.covering_count = covering.len();
            }
            Some((coverage, tests)) => {
                let killer = verdict.killed_by.as_ref().and_then(|test| coverage.number_of(test));
                // A test that ran before the killer matters only if it met the mutant.
                let mut met = tests.clone();
                if killer.is_some() && met.len() > 1 {
                    let own = coverage.reach(subject).tests;
                    met.retain(|test| Some(*test) == killer || own.binary_search(test).is_ok());
                }
                entry.rests_on.code = self.fingerprint(coverage, mutant, &met, false)?;
                entry.evidence = killer.map(|test| self.reliance().path_of(test));
            }
            None if subject.command.is_some() => {
                entry.rests_on.code = self.save(EVERYTHING.map(String::from).into())?
            }
            None => {}
        }
        self.store.record(self.mutants[mutant].candidate, verdict, &entry)?;
        let killers =
            if verdict.status.is_missed() { Some(&[][..]) } else { verdict.killers.as_deref() };
        let Books { reliance: Some(reliance), listed_tests: Some(suite), .. } = &self.books else {
            return Ok(());
        };
        killers.map_or(Ok(()), |killers| {
            let covering = reliance.coverage.narrowest_covering(subject);
            self.store.record_killers(self.mutants[mutant].id(), suite, &covering, killers)
        })
    }

    /// That of a mutant's run of these tests. A missed mutant's has one input for each test, so that
    /// it outlives a change to some of them, and shows which.
    fn fingerprint(
        &mut self,
        coverage: &Coverage,
        mutant: usize,
        tests: &[usize],
        is_missed: bool,
    ) -> Result<String, RunError> {
        let subject = &self.subjects[mutant];
        let definition_of = |site: &Site<'_>| {
            let definition = coverage.definitions.at(site.edit.file, site.edit.first_line);
            (site.edit.file.to_owned(), definition.map(|definition| *definition.lines.start()))
        };
        let definitions = subject.sites.iter().map(definition_of).collect();
        let key = RunKey { definitions, tests: tests.to_vec(), is_missed };
        if let Some(known) = self.books.runs.get(&key) {
            return Ok(known.clone());
        }
        let mut inputs = self.reliance().of_sites(subject);
        match is_missed {
            true => inputs.extend(tests.iter().map(|&test| self.input_of(test))),
            false => inputs.extend(self.reliance().of_tests(tests)),
        }
        let fingerprint = self.save(inputs)?;
        Ok(self.books.runs.entry(key).or_insert(fingerprint).clone())
    }

    /// Forgets a verdict of this run that cannot be trusted.
    pub(crate) fn withdraw(&mut self, mutant: usize) -> Result<(), RunError> {
        if self.books.counted.remove(&mutant) {
            self.tell(Event::Withdrawn);
        }
        self.store.forget(self.mutants[mutant].id())
    }

    pub(crate) fn note_flaky(&mut self, test: &str) -> Result<(), RunError> {
        self.tell(Event::Flaky(test));
        self.store.forget_kills_by(test)
    }
}
