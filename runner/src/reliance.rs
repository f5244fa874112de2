//! Turns what the baseline showed into the `inputs` that a verdict rests on.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::definitions::{Definition, EFFECTS, description_key, is_test_module, module_of};
use crate::judging::{Coverage, Subject};
use crate::protocol::Edit;
use crate::recording::{Activity, Test};
use crate::tool_settings;

/// Where nothing is known of what the tests read.
pub(crate) const EVERYTHING: [&str; 2] = ["all:", "variables:"];

type Inputs = BTreeSet<String>;

pub(crate) struct Reliance {
    pub(crate) coverage: Arc<Coverage>,
    /// The digest of the functions that each test enters.
    paths: FxHashMap<usize, String>,
    /// The inputs of each function's probe, its own first.
    functions: FxHashMap<u32, Vec<String>>,
    files_by_offset: Vec<(u32, String)>,
    /// For each file, the keys of the definitions whose description was read.
    described: FxHashMap<String, FxHashSet<String>>,
}

impl Reliance {
    pub(crate) fn new(coverage: Arc<Coverage>) -> Self {
        let offsets =
            coverage.recording.offsets.iter().map(|(file, offset)| (*offset, file.clone()));
        let files_by_offset = offsets.collect::<BTreeSet<_>>().into_iter().collect();
        let mut described: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
        for (file, line) in &coverage.recording.descriptions_read {
            let key = coverage.definitions.at(file, *line).map(|one| one.key.clone());
            described.entry(file.clone()).or_default().extend(key);
        }
        Self {
            described,
            coverage,
            paths: FxHashMap::default(),
            functions: FxHashMap::default(),
            files_by_offset,
        }
    }

    /// What every verdict rests on: the settings, the libraries, and what runs before the tests. What
    /// the import of a test file runs is left to its own tests, unless another file imports that one.
    pub(crate) fn of_start_up(&mut self) -> Inputs {
        let Coverage { recording, definitions, .. } = &*Arc::clone(&self.coverage);
        let all = definitions.files().flat_map(|(_, own)| own);
        let imported: FxHashSet<_> = all.flat_map(Definition::imported_modules).collect();
        let is_shared = |file: &str| !is_test_module(file) || imported.contains(module_of(file));
        let shared = recording.imports.iter().filter(|(file, _)| is_shared(file));
        let probes = shared.flat_map(|(_, probes)| probes);
        let mut inputs = self.of_functions(probes);
        inputs.extend(read_by(&recording.start_up));
        let modules = recording.libraries.iter().map(|(name, _)| name);
        let modules = modules.chain(recording.modules.keys()).map(String::as_str);
        inputs.insert(format!("settings:{}", tool_settings::tools_of(modules)));
        inputs.extend(recording.unprobed.iter().map(|file| format!("file:{file}")));
        let libraries = recording.libraries.iter().filter(|(_, path)| path.is_absolute());
        inputs.extend(libraries.map(|(_, path)| format!("outside:{}", path.display())));
        inputs
    }

    /// What a run of the whole suite rests on.
    pub(crate) fn of_suite(&self) -> Inputs {
        let Coverage { recording, definitions, .. } = &*self.coverage;
        let kinds =
            recording.tests.iter().filter_map(|test| Path::new(&test.file).extension()?.to_str());
        let mut inputs: Inputs =
            kinds.filter(|kind| *kind != "py").map(|kind| format!("ending:.{kind}")).collect();
        inputs.insert("code:".to_owned());
        for (file, keys) in &self.described {
            inputs.extend(keys.iter().flat_map(|key| self.of_definition(file, key)));
        }
        let files = recording.files_opened.iter().chain(recording.modules.values());
        let others = recording.tests.iter().filter(|test| !self.is_function(test));
        let whole = files.filter(|file| !definitions.has(file)).chain(others.map(|one| &one.file));
        inputs.extend(whole.map(|file| format!("file:{file}")));
        inputs.extend(recording.activities().flat_map(read_by));
        // A test may read a variable only on the path that a survivor sends it down.
        inputs.insert("variables:".to_owned());
        inputs
    }

    /// What these tests run and read.
    pub(crate) fn of_tests(&mut self, tests: &[usize]) -> Inputs {
        let coverage = Arc::clone(&self.coverage);
        let recorded = &coverage.recording.tests;
        let files: BTreeSet<_> = tests.iter().map(|&test| &recorded[test].file).collect();
        let at_import = files.into_iter().filter_map(|file| coverage.recording.imports.get(file));
        let entered = tests.iter().map(|&test| &recorded[test].activity.functions);
        let probes: BTreeSet<_> = entered.chain(at_import).flatten().collect();
        let mut inputs = self.of_functions(probes);
        let mut with_effects = FxHashSet::default();
        for test in tests.iter().map(|&test| &recorded[test]) {
            inputs.extend(read_by(&test.activity));
            if !self.is_function(test) || !is_test_module(&test.file) {
                inputs.insert(format!("file:{}", test.file));
            } else if with_effects.insert(&test.file) {
                inputs.extend(self.of_definition(&test.file, EFFECTS));
            }
        }
        inputs
    }

    /// A doctest, or a file of some other kind, is not in any function.
    fn is_function(&self, test: &Test) -> bool {
        let probes = self.coverage.recording.probes(&test.file, &(1..=usize::MAX));
        probes.are_in(&test.activity.functions)
    }

    /// The code around a mutant, and the functions that it names. The mutant may send a test to one
    /// that it did not enter in the baseline.
    pub(crate) fn of_sites(&self, subject: &Subject<'_>) -> Inputs {
        let (definitions, mut inputs) = (&self.coverage.definitions, Inputs::new());
        for Edit { file, first_line, .. } in subject.sites.iter().map(|site| &site.edit) {
            let own = definitions.at(file, *first_line);
            inputs.extend(self.of_definition(file, own.map_or(EFFECTS, |own| &own.key)));
            let callees = own.into_iter().flat_map(|own| definitions.functions_named_by(own));
            inputs.extend(callees.flat_map(|(file, callee)| self.of_definition(file, &callee.key)));
        }
        inputs
    }

    /// Stands for the functions that a test enters. No edit to those shows that a new one, such as
    /// an overriding method or a fixture, has joined them.
    pub(crate) fn path_of(&mut self, test: usize) -> String {
        if let Some(known) = self.paths.get(&test) {
            return known.clone();
        }
        let functions = &Arc::clone(&self.coverage).recording.tests[test].activity.functions;
        let inputs: Inputs = functions
            .iter()
            .filter_map(|&probe| self.of_function(probe).first().cloned())
            .collect();
        self.paths.entry(test).or_insert(digest(inputs.iter().map(String::as_str))).clone()
    }

    fn of_functions<'p>(&mut self, probes: impl IntoIterator<Item = &'p u32>) -> Inputs {
        probes.into_iter().flat_map(|&probe| self.of_function(probe).to_vec()).collect()
    }

    fn of_function(&mut self, probe: u32) -> &[String] {
        if !self.functions.contains_key(&probe) {
            let (offset, file) = &self.files_by_offset
                [self.files_by_offset.partition_point(|(offset, _)| *offset <= probe) - 1];
            let inputs = match (probe - offset) as usize {
                // A test file's own statements matter only to its tests.
                0 if is_test_module(file) => Vec::new(),
                0 => self.of_definition(file, EFFECTS),
                line => self.of_definition(
                    file,
                    self.coverage.definitions.at(file, line).map_or(EFFECTS, |one| &one.key),
                ),
            };
            self.functions.insert(probe, inputs);
        }
        &self.functions[&probe]
    }

    /// The definition's own input, and those of the descriptions in it and its data that were read.
    fn of_definition(&self, file: &str, key: &str) -> Vec<String> {
        let definitions = &self.coverage.definitions;
        if !definitions.has(file) {
            return vec![format!("file:{file}")];
        }
        let read = definitions.with_data(file, key).filter(|(file, one)| {
            self.described.get(*file).is_some_and(|keys| keys.contains(&one.key))
        });
        let descriptions =
            read.map(|(file, one)| format!("uses:{}:{file}", description_key(&one.key)));
        [format!("uses:{key}:{file}")].into_iter().chain(descriptions).collect()
    }
}

fn read_by(activity: &Activity) -> impl Iterator<Item = String> {
    let unseen = EVERYTHING.into_iter().filter(|_| activity.is_opaque).map(String::from);
    let kind = |file: &str| if Path::new(file).is_absolute() { "outside" } else { "file" };
    let files = activity.files_read.iter().map(move |file| format!("{}:{file}", kind(file)));
    unseen.chain(files).chain(activity.variables.iter().map(|name| format!("variable:{name}")))
}

fn digest<'t>(texts: impl Iterator<Item = &'t str>) -> String {
    let mut hasher = blake3::Hasher::new();
    for text in texts {
        hasher.update(text.as_bytes()).update(b"\0");
    }
    hasher.finalize().to_hex()[..32].to_owned()
}
