//! Which mutants a run is about: paths, parts of files, ids, changed lines and a shard.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use mbhmpi_python::Source;
use mbhmpi_runtime::Mutation;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::record::{RunRecord, Selection, Sharding};
use crate::{Listing, Part, RunError, Settings, Store};

/// What the user asked for. With nothing set, that is the whole project.
#[derive(Default)]
pub struct Scope {
    /// Files and directories, from the project's root.
    pub paths: Vec<PathBuf>,
    pub parts: Vec<Part>,
    pub ids: BTreeSet<String>,
    /// Only mutants on these lines of these files.
    pub changes: Option<BTreeMap<PathBuf, Vec<RangeInclusive<usize>>>>,
    pub shard: Option<Shard>,
    /// By id, the file of each mutant that counts as changed because its killer has.
    killed_by_changed_tests: BTreeMap<String, String>,
}

/// One of several equal parts of a run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub(crate) number: usize,
    pub(crate) count: usize,
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (number, count) = text.split_once('/')?;
            Some(Self { number: number.parse().ok()?, count: count.parse::<u16>().ok()?.into() })
        };
        let shard = parse().filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.ok_or("expected K/N with K from 1 to N, such as 2/4")
    }
}

/// The mutants that a run is about.
#[derive(Default)]
pub struct Chosen {
    ids: FxHashSet<String>,
    /// The mutants that were named, or whose file or part of one was, and so are tested again.
    named_ids: FxHashSet<String>,
    /// The files that hold the mutants.
    pub(crate) files: Vec<String>,
    pub(crate) named_files: Vec<String>,
    pub(crate) is_everything: bool,
    is_change: bool,
    sharding: Option<Sharding>,
}

impl Chosen {
    pub(crate) fn has(&self, id: &str) -> bool {
        self.ids.contains(id)
    }

    pub(crate) fn is_named(&self, id: &str) -> bool {
        self.named_ids.contains(id)
    }

    /// The record of a run that begins on these mutants, and could not read the `unreadable` files.
    pub(crate) fn record(&self, unreadable: &[String], has_type_check: bool) -> RunRecord {
        let selection = (!self.is_everything).then(|| Selection {
            ids: self.ids.iter().cloned().collect(),
            files: self.files.iter().cloned().collect(),
            unreadable: unreadable.iter().cloned().collect(),
            is_change: self.is_change,
        });
        let sharding = self.sharding.clone();
        RunRecord { selection, sharding, has_type_check, is_unfinished: true, merge: None }
    }
}

impl Scope {
    /// The paths, and the files of the parts.
    pub fn asked(&self) -> Vec<PathBuf> {
        self.paths.iter().chain(self.parts.iter().map(|part| &part.file)).cloned().collect()
    }

    /// Whether the changes include test code.
    pub fn changes_tests(&self) -> bool {
        let mut files = self.changes.iter().flat_map(BTreeMap::keys);
        files.any(|file| Settings::is_test(&file.to_string_lossy()))
    }

    /// Adds to the changed lines each mutant that was last killed by a test whose file has changed
    /// or is gone, since that test may no longer kill it.
    pub fn include_kills_by_changed_tests(
        &mut self,
        root: &Path,
        store: &Store,
    ) -> Result<(), RunError> {
        let Some(changes) = &self.changes else { return Ok(()) };
        let changed_tests = changes.keys().map(|file| file.to_string_lossy());
        let changed_tests: Vec<_> = changed_tests.filter(|file| Settings::is_test(file)).collect();
        // A fixture or a helper may serve any test.
        let is_shared = |file: &str| {
            !file.rsplit('/').next().unwrap_or(file).contains("test")
                || file.ends_with("conftest.py")
        };
        let has_shared = changed_tests.iter().any(|file| is_shared(file));
        for [id, file, killer] in store.kills()? {
            let has_changed = match killer.split_once("::") {
                Some((test, _)) => {
                    changes.contains_key(Path::new(test)) || !root.join(test).exists()
                }
                None => !changed_tests.is_empty(),
            };
            if has_changed || has_shared {
                self.killed_by_changed_tests.insert(id, file);
            }
        }
        Ok(())
    }

    /// Those of the project's `sources` whose mutants must be listed to find the ones in scope.
    pub fn files<'s>(
        &self,
        sources: &'s [String],
        store: &Store,
    ) -> Result<Vec<&'s String>, RunError> {
        // An id that no run has listed could be anywhere.
        let id_files: Option<BTreeSet<_>> =
            self.ids.iter().map(|id| store.file_of(id)).collect::<Result<_, _>>()?;
        let killed_by_changed_tests: BTreeSet<_> = self.killed_by_changed_tests.values().collect();
        let is_needed = |name: &&String| {
            let is_changed = self.changes.as_ref().is_none_or(|changes| {
                changes.contains_key(Path::new(name)) || killed_by_changed_tests.contains(name)
            });
            id_files.as_ref().is_none_or(|files| files.contains(*name))
                || is_changed && (self.holds(Path::new(name)) || self.parts_of(name).count() > 0)
        };
        Ok(sources.iter().filter(is_needed).collect())
    }

    fn holds(&self, file: &Path) -> bool {
        self.paths.is_empty() && self.parts.is_empty() && self.ids.is_empty()
            || self.paths.iter().any(|path| file.starts_with(path))
    }

    fn parts_of(&self, file: &str) -> impl Iterator<Item = &Part> {
        self.parts.iter().filter(move |part| part.file == Path::new(file))
    }

    /// The mutants of `listings` that are in scope.
    pub fn choose(&self, listings: &[Listing]) -> Result<Chosen, RunError> {
        self.choose_among(listings.iter().map(|one| (&*one.name, &one.source, one.mutants())))
    }

    /// Each of `files` is a name, a source and its mutants.
    pub(crate) fn choose_among<'m>(
        &self,
        files: impl Iterator<Item = (&'m str, &'m Source, impl IntoIterator<Item = &'m Mutation>)>,
    ) -> Result<Chosen, RunError> {
        let mut mutants = Vec::new();
        for (name, source, own) in files {
            let extents = self.parts_of(name).map(|part| part.extent(source));
            let extents: Vec<_> = extents.collect::<Result<_, _>>()?;
            let is_in_part = |mutant| extents.iter().any(|extent| extent.holds(mutant));
            mutants.extend(own.into_iter().map(|mutant| (mutant, is_in_part(mutant))));
        }
        let is_named = |file: &str| self.paths.iter().any(|path| path == Path::new(file));
        let Shard { number, count } = self.shard.unwrap_or(Shard { number: 1, count: 1 });
        let (mut unknown, mut turns) = (self.ids.clone(), (1..=count).cycle());
        let (mut chosen, mut dealt_out) = (Chosen::default(), blake3::Hasher::new());
        for (mutant, is_in_part) in mutants {
            let is_named = unknown.remove(&mutant.id) || is_in_part || is_named(&mutant.file);
            if !(is_named || self.holds(Path::new(&mutant.file))) || !self.has_changed(mutant) {
                continue;
            }
            dealt_out.update(mutant.id.as_bytes());
            if turns.next() != Some(number) {
                continue;
            }
            chosen.ids.insert(mutant.id.clone());
            chosen.named_ids.extend(is_named.then(|| mutant.id.clone()));
            if chosen.files.last() != Some(&mutant.file) {
                chosen.files.push(mutant.file.clone());
            }
        }
        if let Some(id) = unknown.first() {
            return Err(RunError::bad(id, "this is neither a path nor the id of a mutant"));
        }
        chosen.named_files = chosen.files.iter().filter(|file| is_named(file)).cloned().collect();
        let is_whole_project = self.changes.is_none() && self.holds(Path::new(""));
        chosen.is_change = self.changes.is_some();
        chosen.is_everything = is_whole_project && count == 1;
        let choice = (!is_whole_project).then(|| dealt_out.finalize().to_hex()[..32].to_owned());
        chosen.sharding = self.shard.map(|shard| Sharding { shard, choice });
        Ok(chosen)
    }

    fn has_changed(&self, mutant: &Mutation) -> bool {
        let Some(changes) = &self.changes else { return true };
        let last = mutant.line + mutant.original.trim_end().matches('\n').count();
        let mut changed = changes.get(Path::new(&mutant.file)).into_iter().flatten();
        changed.any(|lines| *lines.start() <= last && mutant.line <= *lines.end())
            || self.killed_by_changed_tests.contains_key(&mutant.id)
    }
}
