//! Turns what the baseline showed into the `inputs` that a verdict rests on.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::definitions::{Definition, EFFECTS, is_test_module, module_of};
use crate::inputs::CONFIGURATION;
use crate::judging::{Coverage, Subject};
use crate::protocol::Edit;
use crate::recording::Activity;

/// Where nothing is known of what the tests read.
pub(crate) const EVERYTHING: [&str; 2] = ["all:", "variables:"];

type Inputs = BTreeSet<String>;

pub(crate) struct Reliance {
    pub(crate) coverage: Arc<Coverage>,
    /// The digest of the functions that each test enters.
    paths: FxHashMap<usize, String>,
    /// The input of each function's probe.
    functions: FxHashMap<u32, Option<String>>,
    files_by_offset: Vec<(u32, String)>,
}

impl Reliance {
    pub(crate) fn new(coverage: Arc<Coverage>) -> Self {
        let offsets =
            coverage.recording.offsets.iter().map(|(file, offset)| (*offset, file.clone()));
        let files_by_offset = offsets.collect::<BTreeSet<_>>().into_iter().collect();
        Self {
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
        let mut inputs: Inputs = probes.filter_map(|&probe| self.of_function(probe)).collect();
        inputs.extend(read_by(&recording.start_up));
        inputs.extend(CONFIGURATION.map(String::from));
        inputs.extend(recording.unprobed.iter().map(|file| format!("file:{file}")));
        let libraries = recording.libraries.iter().filter(|(_, path)| path.is_absolute());
        inputs.extend(libraries.map(|(_, path)| format!("outside:{}", path.display())));
        inputs
    }

    /// What it takes for the baseline itself to stand.
    pub(crate) fn of_suite(&self) -> Inputs {
        let recording = &self.coverage.recording;
        let kinds =
            recording.tests.iter().filter_map(|test| Path::new(&test.file).extension()?.to_str());
        let mut inputs: Inputs =
            kinds.chain(["py"]).map(|kind| format!("ending:.{kind}")).collect();
        inputs.extend(
            recording
                .files_opened
                .iter()
                .chain(recording.modules.values())
                .map(|file| format!("file:{file}")),
        );
        inputs.extend(recording.activities().flat_map(read_by));
        // A test may read a variable only on the path that a survivor sends it down.
        inputs.insert("variables:".to_owned());
        inputs
    }

    /// For a mutant whose verdict is that of these tests alone.
    pub(crate) fn of_run(&mut self, subject: &Subject<'_>, tests: &[usize]) -> Inputs {
        let coverage = Arc::clone(&self.coverage);
        let (definitions, recorded) = (&coverage.definitions, &coverage.recording.tests);
        let files: BTreeSet<_> = tests.iter().map(|&test| &recorded[test].file).collect();
        let at_import = files.into_iter().filter_map(|file| coverage.recording.imports.get(file));
        let entered = tests.iter().map(|&test| &recorded[test].activity.functions);
        let probes: BTreeSet<_> = entered.chain(at_import).flatten().collect();
        let mut inputs: Inputs =
            probes.into_iter().filter_map(|&probe| self.of_function(probe)).collect();
        for test in tests.iter().map(|&test| &recorded[test]) {
            inputs.extend(read_by(&test.activity));
            // A doctest, or a file of some other kind, is not in any function.
            let is_function = coverage
                .recording
                .probes(&test.file, &(1..=usize::MAX))
                .are_in(&test.activity.functions);
            inputs.insert(match is_function && is_test_module(&test.file) {
                true => self.input(&test.file, EFFECTS),
                false => format!("file:{}", test.file),
            });
        }
        // The mutant may send a test to a function that it did not enter in the baseline.
        for Edit { file, first_line, .. } in subject.sites.iter().map(|site| &site.edit) {
            let own = definitions.at(file, *first_line);
            inputs.insert(self.input(file, own.map_or(EFFECTS, |own| &own.key)));
            let callees = own.into_iter().flat_map(|own| definitions.functions_named_by(own));
            inputs.extend(callees.map(|(file, callee)| self.input(file, &callee.key)));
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
        let inputs: Inputs =
            functions.iter().filter_map(|&probe| self.of_function(probe)).collect();
        self.paths.entry(test).or_insert(digest(inputs.iter().map(String::as_str))).clone()
    }

    fn of_function(&mut self, probe: u32) -> Option<String> {
        if let Some(known) = self.functions.get(&probe) {
            return known.clone();
        }
        let (offset, file) = &self.files_by_offset
            [self.files_by_offset.partition_point(|(offset, _)| *offset <= probe) - 1];
        let input = match (probe - offset) as usize {
            // A test file's own statements matter only to its tests.
            0 => (!is_test_module(file)).then(|| self.input(file, EFFECTS)),
            line => Some(self.input(
                file,
                self.coverage.definitions.at(file, line).map_or(EFFECTS, |one| &one.key),
            )),
        };
        self.functions.insert(probe, input.clone());
        input
    }

    fn input(&self, file: &str, key: &str) -> String {
        if self.coverage.definitions.has(file) {
            format!("uses:{key}:{file}")
        } else {
            format!("file:{file}")
        }
    }
}

fn read_by(activity: &Activity) -> impl Iterator<Item = String> {
    let unseen = EVERYTHING.into_iter().filter(|_| activity.is_opaque).map(String::from);
    let kind = |file: &str| if Path::new(file).is_absolute() { "outside" } else { "file" };
    let files = activity.files_read.iter().map(move |file| format!("{}:{file}", kind(file)));
    unseen.chain(files).chain(activity.variables.iter().map(|name| format!("variable:{name}")))
}

pub(crate) fn digest<'t>(texts: impl Iterator<Item = &'t str>) -> String {
    let mut hasher = blake3::Hasher::new();
    for text in texts {
        hasher.update(text.as_bytes()).update(b"\0");
    }
    hasher.finalize().to_hex()[..32].to_owned()
}
