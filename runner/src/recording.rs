//! What the tests did with no mutant, as the worker's recorder.py reports it.
//!
//! Probes are numbered. Each file has a run of numbers from its offset, one for each line.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize};

/// The first number for files that only child processes import. The tests' own process has far fewer.
const ONLY_IN_CHILDREN: u32 = 1 << 31;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Recording {
    /// Imports and collection.
    pub(crate) start_up: Activity,
    /// The probes of the start-up's functions, by the file whose own import or collection ran them.
    /// The rest are under the empty name.
    pub(crate) imports: BTreeMap<String, Vec<u32>>,
    pub(crate) tests: Vec<Test>,
    /// What ran after the last test.
    pub(crate) wind_down: Activity,
    /// The number of the probe for line 0 of each file, which stands for its import.
    pub(crate) offsets: BTreeMap<String, u32>,
    /// The project's files that were imported with no probes.
    pub(crate) unprobed: BTreeSet<String>,
    /// The file and the line of each function or class whose docstring or annotations were read.
    pub(crate) descriptions_read: Vec<(String, usize)>,
    pub(crate) files_opened: BTreeSet<String>,
    /// The file of each imported module of the project's.
    pub(crate) modules: BTreeMap<String, String>,
    /// The name and the path of each other module, in the order of their import.
    pub(crate) libraries: Vec<(String, PathBuf)>,
    /// The regular expressions that were compiled, with their flags.
    pub(crate) patterns: Vec<(String, u32)>,
    pub(crate) failed: Vec<String>,
    /// What the tests do that two runs at once would fight over.
    pub(crate) conflict: Option<String>,
    /// The files whose lines were also looked for in child processes.
    #[serde(default)]
    pub(crate) followed: BTreeSet<String>,
    /// The most memory that one process took.
    pub(crate) peak_bytes: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Test {
    pub(crate) id: String,
    pub(crate) file: String,
    pub(crate) activity: Activity,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Activity {
    pub(crate) seconds: f64,
    /// The time of the shared set-ups that it needs, which is not part of `seconds`.
    pub(crate) set_up_seconds: f64,
    /// The probes of the statements that it ran, in order.
    #[serde(deserialize_with = "sorted")]
    pub(crate) statements: Vec<u32>,
    /// The probes of the functions that it entered, in order.
    #[serde(deserialize_with = "sorted")]
    pub(crate) functions: Vec<u32>,
    pub(crate) files_read: BTreeSet<String>,
    /// The environment variables that it read.
    pub(crate) variables: BTreeSet<String>,
    /// It may have run any code unseen, as by starting a process.
    pub(crate) is_opaque: bool,
    /// It wrote a file, used the network or started a process.
    pub(crate) acts_outside: bool,
    pub(crate) is_skipped: bool,
    /// Its probes include those that its child processes ran in the files that were followed.
    #[serde(default)]
    pub(crate) is_followed: bool,
}

fn sorted<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u32>, D::Error> {
    let mut probes = Vec::deserialize(deserializer)?;
    probes.sort_unstable();
    Ok(probes)
}

/// The numbers of the probes on some lines of one file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Probes(u32, u32);

impl Probes {
    /// Those of `sorted` that are on these lines.
    pub(crate) fn among(self, sorted: &[u32]) -> &[u32] {
        let from = &sorted[sorted.partition_point(|probe| *probe < self.0)..];
        &from[..from.partition_point(|probe| *probe <= self.1)]
    }

    pub(crate) fn are_in(self, sorted: &[u32]) -> bool {
        !self.among(sorted).is_empty()
    }
}

impl Recording {
    /// For a file that was never imported, no activity has any of them.
    pub(crate) fn probes(&self, file: &str, lines: &RangeInclusive<usize>) -> Probes {
        let Some(&offset) = self.offsets.get(file) else { return Probes(1, 0) };
        let next_file = self.offsets.values().filter(|other| **other > offset).min();
        let number = |line: usize| offset.saturating_add(u32::try_from(line).unwrap_or(u32::MAX));
        Probes(
            number(*lines.start()),
            number(*lines.end()).min(next_file.map_or(u32::MAX, |next| next - 1)),
        )
    }

    /// Whether `activity` can depend on a line of `file` that it was not seen to run.
    pub(crate) fn sees_unrun(&self, activity: &Activity, file: &str) -> bool {
        activity.is_opaque && !(activity.is_followed && self.followed.contains(file))
            || activity.files_read.contains(file)
            || self.unprobed.contains(file)
    }

    /// Whether child processes may have run lines of `file` unseen, as nobody looked for them.
    pub(crate) fn lacks_children_in(&self, file: &str) -> bool {
        !self.followed.contains(file) && self.activities().any(|activity| activity.is_opaque)
    }

    /// Adds the probes of a recording with probes on disk. A test that failed there stays unknown.
    pub(crate) fn add_children(&mut self, on_disk: &Self) {
        let mut numbers = Vec::new();
        for (file, &theirs) in &on_disk.offsets {
            let probes = on_disk.probes(file, &(0..=usize::MAX));
            if on_disk.activities().any(|activity| probes.are_in(&activity.functions)) {
                let ours = self.offsets.entry(file.clone()).or_insert(ONLY_IN_CHILDREN + theirs);
                numbers.push((probes, theirs, *ours));
            }
        }
        let add = |ours: &mut Vec<u32>, theirs: &[u32]| {
            for &(probes, from, to) in &numbers {
                ours.extend(probes.among(theirs).iter().map(|probe| probe - from + to));
            }
            ours.sort_unstable();
            ours.dedup();
        };
        let passed = on_disk.tests.iter().filter(|test| !on_disk.failed.contains(&test.id));
        let passed: BTreeMap<_, _> = passed.map(|test| (&test.id, &test.activity)).collect();
        let tests = self.tests.iter_mut();
        let pairs = tests.filter_map(|test| Some((&mut test.activity, *passed.get(&test.id)?)));
        let ends =
            [(&mut self.start_up, &on_disk.start_up), (&mut self.wind_down, &on_disk.wind_down)];
        for (ours, theirs) in pairs.chain(ends).filter(|(ours, _)| ours.is_opaque) {
            add(&mut ours.statements, &theirs.statements);
            add(&mut ours.functions, &theirs.functions);
            ours.is_followed = true;
        }
    }

    pub(crate) fn activities(&self) -> impl Iterator<Item = &Activity> {
        let tests = self.tests.iter().map(|test| &test.activity);
        [&self.start_up].into_iter().chain(tests).chain([&self.wind_down])
    }

    /// How long these tests take in a process of their own, after collection.
    pub(crate) fn seconds(&self, tests: &[usize]) -> f64 {
        let activities = tests.iter().map(|&test| &self.tests[test].activity);
        let set_up = activities.clone().map(|one| one.set_up_seconds).fold(0.0, f64::max);
        set_up + activities.map(|one| one.seconds).sum::<f64>()
    }

    /// How long the whole suite takes, with all its set-ups.
    pub(crate) fn suite_seconds(&self) -> f64 {
        let set_ups: BTreeSet<_> =
            self.activities().map(|one| one.set_up_seconds.to_bits()).collect();
        self.activities()
            .map(|one| one.seconds)
            .chain(set_ups.into_iter().map(f64::from_bits))
            .sum()
    }
}
