//! Which tests are a mutant's own, and in which order to try them, by what the baseline showed.
//!
//! Tests are known by their positions in the recording. Nothing here needs to be complete: a kill
//! by any test is proof, and a survivor meets all the other tests in its check.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::AFFORDABLE_SECONDS;
use super::subject::{Place, Site, Subject};
use crate::definitions::{Definition, Definitions};
use crate::recording::{Activity, Probes, Recording};

/// Likely killers go ahead of the suite's order for this share of the time of all own tests.
const SHARE_FOR_LIKELY_KILLERS: f64 = 0.25;
/// A test that has killed nearby goes first unless it takes this many times as long as another.
const ODDS_OF_KNOWN_KILLER: f64 = 5.0;
const NEGLIGIBLE_SECONDS: f64 = 0.005;
/// A fork that imports the project pays for each test file, and for each function that it collects.
const FEW_FILES: usize = 2;
const FEW_TESTS: usize = 24;

/// The time for tests that may get a survivor's result from a cache.
const SECONDS_FOR_CACHE_USERS: f64 = 0.3;

/// A file, the lines of a statement, and the kind of code that it is in.
type Statement = (String, RangeInclusive<usize>, Place);

pub(crate) struct Coverage {
    pub(crate) recording: Recording,
    pub(crate) definitions: Arc<Definitions>,
    /// Whether only some of the tests were recorded, so that it can show kills and nothing else.
    pub(crate) is_partial: bool,
    numbers: FxHashMap<String, usize>,
    /// The mutants of one statement share its reach, which is asked for many times.
    reaches: Mutex<FxHashMap<Statement, Reach>>,
}

/// How the tests meet one mutant.
#[derive(Clone)]
pub(crate) struct Reach {
    /// The tests that run its statement, or that use what it makes at import, in the suite's order.
    pub(crate) tests: Vec<usize>,
    /// Whether it can matter before the first test, so that a fork must import it.
    pub(crate) needs_import: bool,
    /// Whether anything runs its statement.
    pub(crate) is_run: bool,
}

impl Coverage {
    pub(crate) fn new(
        recording: Recording,
        definitions: Arc<Definitions>,
        is_partial: bool,
    ) -> Self {
        let numbers =
            recording.tests.iter().enumerate().map(|(at, test)| (test.id.clone(), at)).collect();
        Self { recording, definitions, is_partial, numbers, reaches: Mutex::default() }
    }

    pub(crate) fn number_of(&self, id: &str) -> Option<usize> {
        self.numbers.get(id).copied()
    }

    pub(crate) fn id(&self, test: usize) -> &str {
        &self.recording.tests[test].id
    }

    pub(crate) fn all(&self) -> Vec<usize> {
        (0..self.recording.tests.len()).collect()
    }

    fn tests_where(&self, holds: impl Fn(&Activity) -> bool) -> Vec<usize> {
        let tests = self.recording.tests.iter().enumerate();
        tests.filter(|(_, test)| holds(&test.activity)).map(|(number, _)| number).collect()
    }

    pub(crate) fn reach(&self, subject: &Subject<'_>) -> Reach {
        let reaches: Vec<_> = subject.sites.iter().map(|site| self.reach_of(site)).collect();
        Reach {
            needs_import: reaches.iter().any(|reach| reach.needs_import),
            is_run: reaches.iter().any(|reach| reach.is_run),
            tests: union(reaches.into_iter().map(|reach| reach.tests)),
        }
    }

    fn reach_of(&self, site: &Site<'_>) -> Reach {
        let key = (site.edit.file.to_owned(), site.lines(), site.place.clone());
        let mut reaches = self.reaches.lock().expect("no tester panics");
        reaches.entry(key).or_insert_with(|| self.find_reach(site)).clone()
    }

    fn find_reach(&self, site: &Site<'_>) -> Reach {
        let (recording, file) = (&self.recording, site.edit.file);
        let statement = recording.probes(file, &site.lines());
        // A function on one line is defined by a statement that starts there, but may not be called.
        let one_line = match &site.place {
            Place::Body(lines) if *lines.start() == site.edit.first_line => {
                Some(recording.probes(file, lines))
            }
            _ => None,
        };
        let runs = |activity: &Activity| {
            statement.are_in(&activity.statements)
                && one_line.is_none_or(|own| own.are_in(&activity.functions))
                || recording.sees_unrun(activity, file)
        };
        let (needs_import, direct) = (runs(&recording.start_up), self.tests_where(runs));
        let is_run = needs_import || !direct.is_empty() || runs(&recording.wind_down);
        if !is_run || matches!(site.place, Place::Body(_)) && !needs_import {
            return Reach { tests: direct, needs_import, is_run };
        }
        Reach { tests: union([direct, self.users_of(site)]), needs_import, is_run }
    }

    /// The tests that can use what the code around a mutant makes, without running its statement.
    pub(crate) fn users(&self, subject: &Subject<'_>) -> Vec<usize> {
        union(subject.sites.iter().map(|site| self.users_of(site)))
    }

    fn users_of(&self, site: &Site<'_>) -> Vec<usize> {
        let (recording, file) = (&self.recording, site.edit.file);
        let whole_file = || self.entering(&[recording.probes(file, &(1..=usize::MAX))]);
        let Place::Outside { names, definition } = &site.place else { return whole_file() };
        let own = definition.iter().map(|lines| recording.probes(file, lines));
        let entering = self.entering(&own.collect::<Vec<_>>());
        if !entering.is_empty() {
            return entering;
        }
        if names.is_empty() {
            return whole_file();
        }
        let mut tests = self.entering(&self.readers_of(site));
        let is_member = self
            .definitions
            .at(file, site.edit.first_line)
            .is_some_and(|around| around.key != names[0]);
        if is_member {
            // Many classes have an attribute of this name. With no reader, a metaclass or a library is one.
            let in_file = whole_file();
            if tests.iter().any(|test| in_file.binary_search(test).is_ok()) {
                tests.retain(|test| in_file.binary_search(test).is_ok());
            } else if tests.is_empty() {
                tests = in_file;
            }
        }
        tests
    }

    /// The functions that name the data which a statement outside functions makes.
    pub(crate) fn readers_of(&self, site: &Site<'_>) -> Vec<Probes> {
        let Place::Outside { names, .. } = &site.place else { return Vec::new() };
        let names = self.definitions.with_derived(site.edit.file, names);
        let mut readers = Vec::new();
        for (file, definitions) in self.definitions.files() {
            let reading = definitions
                .iter()
                .filter(|one| one.is_function && names.iter().any(|name| one.uses(name)));
            readers.extend(reading.map(|function| self.recording.probes(file, &function.lines)));
        }
        readers
    }

    /// Tests that may get from a cache what the mutant's statement made for its `own`. The sign is that
    /// it ran for the first test to enter its function, or a caller in its file, and for few others.
    pub(crate) fn cache_users(&self, subject: &Subject<'_>, own: &[usize]) -> Vec<usize> {
        let (recording, edit) = (&self.recording, subject.first_edit());
        let Some(function) = self.definitions.at(edit.file, edit.first_line) else {
            return Vec::new();
        };
        let name = function.key.rsplit('.').next().unwrap_or_default();
        let is_near = |one: &&Definition| one.lines == function.lines || one.uses(name);
        let near = self.definitions.of(edit.file).iter().filter(|one| one.is_function);
        let users = near.filter(is_near).filter_map(|one| {
            let entering = self.entering(&[recording.probes(edit.file, &one.lines)]);
            let is_own = |test: &usize| own.binary_search(test).is_ok();
            let others: Vec<_> = entering.iter().copied().filter(|test| !is_own(test)).collect();
            (is_own(entering.first()?) && 2 * others.len() >= entering.len()).then_some(others)
        });
        let (mut users, mut seconds) = (union(users), SECONDS_FOR_CACHE_USERS);
        users.retain(|&test| {
            let fits = recording.seconds(&[test]) <= seconds;
            seconds -= if fits { recording.seconds(&[test]) } else { 0.0 };
            fits
        });
        users
    }

    fn entering(&self, functions: &[Probes]) -> Vec<usize> {
        self.tests_where(|activity| {
            functions.iter().any(|function| function.are_in(&activity.functions))
        })
    }

    /// The tests that run a mutant's statement. One that runs few functions is about those, and so
    /// the best place for an assertion.
    pub(crate) fn narrowest_covering(&self, subject: &Subject<'_>) -> Vec<usize> {
        let covering = |site: &Site<'_>| {
            let statement = self.recording.probes(site.edit.file, &site.lines());
            self.tests_where(|activity| statement.are_in(&activity.statements))
        };
        let mut tests = union(subject.sites.iter().map(covering));
        tests.sort_by_key(|&test| self.recording.tests[test].activity.functions.len());
        tests
    }

    /// The `known` killers, and the quickest of `own` for each path through the mutant's
    /// function, as many as fit in their share of the time.
    pub(crate) fn likely_killers(
        &self,
        subject: &Subject<'_>,
        own: &[usize],
        known: Vec<usize>,
    ) -> Vec<usize> {
        let (recording, tests) = (&self.recording, &self.recording.tests);
        let function = self.function_of(subject);
        let mut by_time = own.to_vec();
        by_time.sort_by(|&a, &b| recording.seconds(&[a]).total_cmp(&recording.seconds(&[b])));
        let (mut paths, mut likely) = (BTreeSet::new(), known.clone());
        let mut seconds = SHARE_FOR_LIKELY_KILLERS * recording.seconds(own);
        for test in by_time {
            let activity = &tests[test].activity;
            if paths.insert(function.among(&activity.statements)) && !likely.contains(&test) {
                seconds -= recording.seconds(&[test]);
                if seconds < 0.0 {
                    break;
                }
                likely.push(test);
            }
        }
        let cost = |test: &usize| {
            let odds = if known.contains(test) { ODDS_OF_KNOWN_KILLER } else { 1.0 };
            recording.seconds(&[*test]).max(NEGLIGIBLE_SECONDS) / odds
        };
        likely.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
        likely
    }

    /// Those of `tests` that take another path through the mutant's function than `test` does.
    pub(crate) fn on_other_paths(
        &self,
        subject: &Subject<'_>,
        test: usize,
        tests: &[usize],
    ) -> Vec<usize> {
        let function = self.function_of(subject);
        let path = |test: usize| function.among(&self.recording.tests[test].activity.statements);
        tests.iter().copied().filter(|&other| path(other) != path(test)).collect()
    }

    fn function_of(&self, subject: &Subject<'_>) -> Probes {
        let site = &subject.sites[0];
        let lines = match &site.place {
            Place::Body(lines) => lines.clone(),
            Place::Outside { .. } => 1..=usize::MAX,
        };
        self.recording.probes(site.edit.file, &lines)
    }

    /// Whether the test or file with this id was not skipped in the baseline.
    pub(crate) fn usually_runs(&self, id: &str) -> bool {
        self.number_of(id).is_none_or(|test| !self.recording.tests[test].activity.is_skipped)
    }

    /// The first of `tests` that are quick to collect.
    pub(crate) fn in_few_files(&self, tests: &[usize]) -> Vec<usize> {
        let mut files = BTreeSet::new();
        let fits = |test: &usize| {
            let file = &self.recording.tests[*test].file;
            files.contains(file) || files.len() < FEW_FILES && files.insert(file)
        };
        tests.iter().copied().filter(fits).take(FEW_TESTS).collect()
    }

    /// The first test of each file that has one of `tests`.
    pub(crate) fn first_of_each_file(&self, tests: &[usize]) -> Vec<usize> {
        let file = |test: usize| &self.recording.tests[test].file;
        let mut files: BTreeSet<_> = tests.iter().map(|&test| file(test)).collect();
        self.all().into_iter().filter(|&test| files.remove(file(test))).collect()
    }

    /// One quick test for which `file` is imported.
    pub(crate) fn importer_of(&self, file: &str) -> Vec<usize> {
        let entering = self.entering(&[self.recording.probes(file, &(0..=usize::MAX))]);
        let tests = if entering.is_empty() { self.all() } else { entering };
        let seconds = |test: &usize| self.recording.seconds(&[*test]);
        tests.into_iter().min_by(|a, b| seconds(a).total_cmp(&seconds(b))).into_iter().collect()
    }

    /// How many tests come before the first file whose tests run a mutant, if leaving those out of its
    /// check saves much. Nothing that a mutant does can reach back to them.
    pub(crate) fn tests_before(&self, subject: &Subject<'_>) -> usize {
        let (reach, tests) = (self.reach(subject), &self.recording.tests);
        let in_functions = subject.sites.iter().all(|site| matches!(site.place, Place::Body(_)));
        let first =
            reach.tests.first().filter(|_| in_functions && reach.is_run && !reach.needs_import);
        let count = first.map_or(0, |&first| self.up_to(first, true)[0]);
        let seconds: f64 = tests[..count].iter().map(|test| test.activity.seconds).sum();
        if seconds > AFFORDABLE_SECONDS { count } else { 0 }
    }

    /// The tests up to `test`, from the first of its file or from the first of all.
    pub(crate) fn up_to(&self, test: usize, in_its_file: bool) -> Vec<usize> {
        let tests = &self.recording.tests;
        (0..=test).filter(|&other| !in_its_file || tests[other].file == tests[test].file).collect()
    }
}

/// The tests of several lists that are each in the suite's order, in that order.
fn union(lists: impl IntoIterator<Item = Vec<usize>>) -> Vec<usize> {
    let mut tests: Vec<_> = lists.into_iter().flatten().collect();
    tests.sort();
    tests.dedup();
    tests
}
