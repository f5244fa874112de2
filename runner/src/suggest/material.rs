//! What new tests are made from: the project's sources, its tests, and what each of those runs.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use mbhmpi_python::{Kind, Node, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use super::catalogue::Catalogue;
use super::seed::{Seed, function_of};
use super::siblings::siblings;
use super::syntax::{distinct, snake_case};
use super::target::Target;
use super::test_file::TestFile;
use crate::judging::Coverage;

/// A fork that imports the project pays for each test file that it collects.
const FEW_FILES: usize = 2;

pub(super) struct Material<'a> {
    pub(super) root: &'a Path,
    pub(super) sources: &'a BTreeMap<String, Source>,
    pub(super) test_files: &'a BTreeMap<String, TestFile>,
    pub(super) coverage: &'a Coverage,
    pub(super) catalogue: Catalogue<'a>,
    /// For each test, its seed if it can be one.
    seeds: Vec<Option<Arc<Seed<'a>>>>,
}

impl<'a> Material<'a> {
    pub(super) fn new(
        root: &'a Path,
        sources: &'a BTreeMap<String, Source>,
        test_files: &'a BTreeMap<String, TestFile>,
        coverage: &'a Coverage,
    ) -> Self {
        let (mut cases, mut seeds) = (FxHashMap::<&str, usize>::default(), Vec::new());
        let files: Vec<_> = test_files.values().collect();
        for (number, test) in coverage.recording.tests.iter().enumerate() {
            let case =
                *cases.entry(function_of(&test.id)).and_modify(|case| *case += 1).or_default();
            let seed = test_files
                .get(&test.file)
                .and_then(|file| Seed::new(number, &test.id, case, file, &files));
            seeds.push(seed.map(Arc::new));
        }
        let catalogue = Catalogue::new(sources.values(), test_files.values());
        Self { root, sources, test_files, coverage, catalogue, seeds }
    }

    pub(super) fn seed(&self, test: usize) -> Option<&Arc<Seed<'a>>> {
        self.seeds[test].as_ref()
    }

    /// The tests that reach the mutant, with the best places for an assertion first.
    pub(super) fn own_tests(&self, target: &Target<'_>) -> Vec<usize> {
        self.ranked(target, self.reaching(target))
    }

    /// The tests that were seen to run the mutated code, or to use what it makes at import.
    pub(super) fn reaching(&self, target: &Target<'_>) -> Vec<usize> {
        let mut tests = self.coverage.narrowest_covering(&target.subject);
        if target.reach.needs_import && (tests.is_empty() || target.is_outside_functions()) {
            tests.extend(self.coverage.users(&target.subject));
        }
        if tests.is_empty() && target.reach.needs_import {
            tests = self.neighbours(target);
        }
        if tests.is_empty() && target.reach.needs_import {
            tests = self.coverage.importer_of(target.file());
        }
        let mut seen = FxHashSet::default();
        tests.retain(|&test| seen.insert(test));
        tests
    }

    /// The tests that come nearest to the mutated code in its function. Else those that enter a
    /// function like it, or its class, or its file.
    pub(super) fn neighbouring_tests(&self, target: &Target<'_>) -> Vec<usize> {
        self.ranked(target, self.neighbours(target))
    }

    fn neighbours(&self, target: &Target<'_>) -> Vec<usize> {
        let (recording, file) = (&self.coverage.recording, target.file());
        let arriving = |(_, statement): (usize, Node<'_>)| {
            let line = statement.tree().position(statement.range().start).line;
            let probes = recording.probes(file, &(line..=line));
            let arrives = |test: &usize| probes.are_in(&recording.tests[*test].activity.statements);
            self.coverage.all().into_iter().filter(arrives).collect::<Vec<_>>()
        };
        let is_in_function = |(_, statement): &(usize, Node<'_>)| statement.kind() != Kind::Def;
        let functions = target.node().function().into_iter().chain(target.function());
        let alike = target.function().map(siblings).unwrap_or_default();
        let scopes = functions
            .chain(alike.into_iter().map(|sibling| sibling.function))
            .chain(target.class())
            .chain([target.node().tree().root()]);
        let inside = target.approach().take_while(is_in_function).map(arriving);
        let mut lists = inside.chain(scopes.map(|scope| self.entering(file, scope)));
        lists.find(|tests| !tests.is_empty()).unwrap_or_default()
    }

    /// The tests that enter this function, or one in this class or module.
    pub(super) fn entering(&self, file: &str, scope: Node<'_>) -> Vec<usize> {
        let (recording, tree) = (&self.coverage.recording, scope.tree());
        let lines = tree.position(scope.range().start).line..=tree.position(scope.range().end).line;
        let probes = recording.probes(file, &lines);
        let enters = |test: &usize| probes.are_in(&recording.tests[*test].activity.functions);
        self.coverage.all().into_iter().filter(enters).collect()
    }

    /// First come the tests that are about the mutated code, one case of each function. For data, those
    /// are the ones that enter the most of its readers.
    fn ranked(&self, target: &Target<'_>, mut tests: Vec<usize>) -> Vec<usize> {
        let recording = &self.coverage.recording;
        let names = [target.function(), target.class()]
            .into_iter()
            .flatten()
            .filter_map(Node::defined_name);
        let module = Path::new(target.file()).file_stem().and_then(|stem| stem.to_str());
        let topics: Vec<_> = names
            .chain(module)
            .map(snake_case)
            .map(|name| name.replace('_', ""))
            .filter(|name| name != "init")
            .collect();
        let readers = self.coverage.readers_of(&target.subject.sites[0]);
        tests.sort_unstable();
        let mut cases = FxHashMap::<&str, usize>::default();
        let mut ranks: Vec<_> = tests
            .into_iter()
            .map(|number| {
                let test = &recording.tests[number];
                let id = function_of(&test.id).to_lowercase().replace('_', "");
                let mentions = topics.iter().filter(|topic| id.contains(*topic)).count();
                let lines = self
                    .seed(number)
                    .map_or(1000, |seed| seed.function.body().text().lines().count());
                let breadth = (test.activity.functions.len()
                    + 2 * lines
                    + (test.activity.seconds * 2000.0) as usize)
                    >> mentions;
                let earlier_cases = *cases
                    .entry(function_of(&test.id))
                    .and_modify(|count| *count += 1)
                    .or_default();
                let read = readers.iter().filter(|one| one.are_in(&test.activity.functions));
                let breadth = (breadth << 8) >> (2 * read.count().min(4));
                (earlier_cases.min(2) > 1, breadth << earlier_cases.min(2), number)
            })
            .collect();
        ranks.sort_unstable();
        let mut tests: Vec<_> = ranks.into_iter().map(|(.., number)| number).collect();
        if target.is_outside_functions() {
            let files: Vec<_> = distinct(tests.iter().map(|&test| &recording.tests[test].file))
                .into_iter()
                .take(FEW_FILES)
                .collect();
            tests.retain(|&test| files.contains(&&recording.tests[test].file));
        }
        tests
    }
}
