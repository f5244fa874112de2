//! Which mutants a run is about: paths, ids, changed lines and a shard.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use rustc_hash::FxHashMap;

use crate::{Listing, RunError, Settings, Store};
use mbhmpi_runtime::Mutation;

/// What a run is to do about a mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Selection {
    Leave,
    /// Judge it, unless it has a verdict that still stands.
    Judge,
    JudgeAgain,
}

/// What the user asked for. With nothing set, that is the whole project.
#[derive(Default)]
pub struct Scope {
    /// Files and directories, from the project's root.
    pub paths: Vec<PathBuf>,
    pub ids: BTreeSet<String>,
    /// Only mutants on these lines of these files.
    pub changes: Option<BTreeMap<PathBuf, Vec<RangeInclusive<usize>>>>,
    pub shard: Option<Shard>,
    /// By id, the file of each mutant that counts as changed because its killer has.
    unguarded: BTreeMap<String, String>,
}

/// One of several equal parts of a run.
#[derive(Clone, Copy)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (number, count) = text.split_once('/')?;
            Some(Self { number: number.parse().ok()?, count: count.parse().ok()? })
        };
        let shard = parse().filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.ok_or("expected K/N with K from 1 to N, such as 2/4")
    }
}

/// The mutants that a run is about.
#[derive(Clone)]
pub struct Chosen {
    pub(crate) by_id: FxHashMap<String, Selection>,
    /// The files that they are in.
    pub(crate) files: Vec<String>,
    /// The files that were named, and so are tested again.
    pub(crate) named_files: Vec<String>,
    pub(crate) is_everything: bool,
}

impl Chosen {
    pub(crate) fn by(listings: &[Listing], mut select: impl FnMut(&Mutation) -> Selection) -> Self {
        let (mut by_id, mut files, mut is_everything) = (FxHashMap::default(), Vec::new(), true);
        for listing in listings {
            let before = by_id.len();
            for mutant in listing.mutants() {
                match select(mutant) {
                    Selection::Leave => is_everything = false,
                    selection => drop(by_id.insert(mutant.id.clone(), selection)),
                }
            }
            files.extend((by_id.len() > before).then(|| listing.name.clone()));
        }
        Self { by_id, files, named_files: Vec::new(), is_everything }
    }

    pub(crate) fn has(&self, id: &str) -> bool {
        self.by_id.contains_key(id)
    }
}

impl Scope {
    pub fn new(paths: Vec<PathBuf>, ids: BTreeSet<String>) -> Self {
        Self { paths, ids, ..Self::default() }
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
                self.unguarded.insert(id, file);
            }
        }
        Ok(())
    }

    /// Those of the project's `sources` whose mutants must be listed to find the ones in scope.
    pub fn files<'s>(
        &self,
        sources: &'s [String],
        store: Option<&Store>,
    ) -> Result<Vec<&'s String>, RunError> {
        let file_of = |id: &String| store.map_or(Ok(None), |store| store.file_of(id));
        // An id that no run has listed could be anywhere.
        let id_files: Option<BTreeSet<_>> =
            self.ids.iter().map(file_of).collect::<Result<_, _>>()?;
        let unguarded = BTreeSet::from_iter(self.unguarded.values());
        let is_needed = |name: &&String| {
            let is_changed = self.changes.as_ref().is_none_or(|changes| {
                changes.contains_key(Path::new(name)) || unguarded.contains(name)
            });
            id_files.as_ref().is_none_or(|files| files.contains(*name))
                || is_changed && self.holds(Path::new(name))
        };
        Ok(sources.iter().filter(is_needed).collect())
    }

    fn holds(&self, file: &Path) -> bool {
        self.paths.is_empty() && self.ids.is_empty()
            || self.paths.iter().any(|path| file.starts_with(path))
    }

    /// The mutants of `listings` that are in scope.
    pub fn choose(&self, listings: &[Listing]) -> Result<Chosen, RunError> {
        let is_named = |file: &str| self.paths.iter().any(|path| path == Path::new(file));
        let Shard { number, count } = self.shard.unwrap_or(Shard { number: 1, count: 1 });
        let (mut unknown, mut turns) = (self.ids.clone(), (1..=count).cycle());
        let mut chosen = Chosen::by(listings, |mutant| {
            let selection = match unknown.remove(&mutant.id) || is_named(&mutant.file) {
                true => Selection::JudgeAgain,
                false if self.holds(Path::new(&mutant.file)) => Selection::Judge,
                false => return Selection::Leave,
            };
            let is_chosen = self.has_changed(mutant) && turns.next() == Some(number);
            if is_chosen { selection } else { Selection::Leave }
        });
        if let Some(id) = unknown.first() {
            return Err(RunError::bad(id, "this is neither a path nor the id of a mutant"));
        }
        chosen.named_files = chosen.files.iter().filter(|file| is_named(file)).cloned().collect();
        chosen.is_everything &= self.changes.is_none() && self.holds(Path::new(""));
        Ok(chosen)
    }

    fn has_changed(&self, mutant: &Mutation) -> bool {
        let Some(changes) = &self.changes else { return true };
        let last = mutant.line + mutant.original.trim_end().matches('\n').count();
        let mut changed = changes.get(Path::new(&mutant.file)).into_iter().flatten();
        changed.any(|lines| *lines.start() <= last && mutant.line <= *lines.end())
            || self.unguarded.contains_key(&mutant.id)
    }
}
