//! Which of the listed mutants each entry accepts, and which entries are no longer needed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use rustc_hash::FxHashMap;

use super::anchor::Anchor;
use super::code::{Code, Texts};
use super::{AcceptedFile, Entry, version_1};
use crate::{RunError, Status, Store};

/// What has become of an entry's mutant.
pub(super) enum Fate {
    /// It is listed with this id.
    Found(String),
    /// It is listed with this id, but was killed since it was accepted.
    Outlived(String),
    /// Its code may be there still, and other rules or paths may list it.
    Unmatched,
    /// Its code, or a condition that guards it, is not as it was.
    Gone,
}

/// The entries of mbhmpi-accepted.toml, by the ids under which they were written, with their fates.
pub(crate) struct Accepted {
    pub(super) entries: BTreeMap<String, (Entry, Fate)>,
    /// For each accepted mutant, the id of its entry.
    pub(super) by_mutant: FxHashMap<String, String>,
}

/// An entry that is no longer needed.
#[derive(Clone, Debug)]
pub struct StaleEntry {
    pub id: String,
    pub file: String,
    pub why: Staleness,
}

#[derive(Clone, Copy, Debug)]
pub enum Staleness {
    Killed,
    Skipped,
    Gone,
    /// The mutant was killed since it was accepted, and is missed again.
    Outlived,
}

impl AcceptedFile {
    /// Finds the mutant of each entry among those that `store` lists.
    pub(crate) fn follow(self, root: &Path, store: &Store) -> Result<Accepted, RunError> {
        let texts = Texts::new(root, store, self.mutants.values().map(|entry| entry.file.clone()))?;
        let (code, outlived) = (Code::new(&texts), store.outlived_entries()?);
        let mut old_entries = version_1::Reader::default();
        let mut accepted = Accepted { entries: BTreeMap::new(), by_mutant: FxHashMap::default() };
        for (id, entry) in self.mutants {
            let fate = match &entry.anchor {
                Some(anchor) => fate(&code, store, &id, &entry.file, anchor)?,
                None => old_entries.fate(&code, store, &id, &entry)?,
            };
            let fate = match fate {
                Fate::Found(mutant) if outlived.contains(&entry.stamp(&id)) => {
                    Fate::Outlived(mutant)
                }
                fate => fate,
            };
            // Two branches may have accepted one mutant under two ids.
            if let Fate::Found(mutant) = &fate
                && (*mutant == id || !accepted.by_mutant.contains_key(mutant))
            {
                accepted.by_mutant.insert(mutant.clone(), id.clone());
            }
            accepted.entries.insert(id, (entry, fate));
        }
        Ok(accepted)
    }
}

fn fate(
    code: &Code<'_>,
    store: &Store,
    id: &str,
    home: &str,
    anchor: &Anchor,
) -> Result<Fate, RunError> {
    let is_home_unlisted =
        !code.file(home).is_some_and(|file| file.is_listed()) && !code.is_deleted(home);
    let place = anchor.locate(code, home);
    let Some(place) = place.filter(|place| place.file.is_listed()) else {
        return Ok(match place {
            // The results of an earlier version of the file are still shown.
            _ if is_home_unlisted && store.file_of(id)?.is_some() => Fate::Found(id.to_owned()),
            None if !is_home_unlisted => Fate::Gone,
            _ => Fate::Unmatched,
        });
    };
    let mutants = place.file.mutants_in(place.line);
    if mutants.iter().any(|mutant| mutant.id == id) {
        return Ok(Fate::Found(id.to_owned()));
    }
    let mut same = Vec::new();
    for mutant in mutants.iter().filter(|mutant| anchor.is_change(code, place, mutant)) {
        // An anchor knows only one edit of a mutant that makes several.
        same.extend((store.edits_of(mutant)?.len() == 1).then_some(&mutant.id));
    }
    Ok(if let [only] = same[..] { Fate::Found(only.clone()) } else { Fate::Unmatched })
}

impl Accepted {
    /// Why the mutant with this id is accepted, if it is.
    pub(crate) fn reason(&self, mutant: &str) -> Option<&str> {
        Some(&self.entries[self.by_mutant.get(mutant)?].0.reason)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Ends the acceptance of each mutant that is now killed, so that losing its test is noticed.
    pub(crate) fn note_kills(&self, store: &Store) -> Result<(), RunError> {
        let (earlier, mut stamps) = (store.outlived_entries()?, Vec::new());
        for (id, (entry, fate)) in &self.entries {
            let is_killed = match fate {
                Fate::Found(mutant) => {
                    store.status_of(mutant)? == Some((Some(Status::Killed), true))
                }
                _ => false,
            };
            stamps
                .extend(Some(entry.stamp(id)).filter(|stamp| is_killed || earlier.contains(stamp)));
        }
        store.record_outlived_entries(&stamps)
    }

    /// The stale entries in order of file, and the ids of the others that match no listed mutant. The
    /// store must be from a finished run on the project as it is.
    pub(crate) fn review(
        &self,
        store: &Store,
    ) -> Result<(Vec<StaleEntry>, BTreeSet<String>), RunError> {
        let (mut stale, mut unmatched) = (Vec::new(), BTreeSet::new());
        for (id, (entry, fate)) in &self.entries {
            let why = match fate {
                Fate::Found(mutant) | Fate::Outlived(mutant) => match store.status_of(mutant)? {
                    Some((Some(Status::Skipped), true)) => Staleness::Skipped,
                    // Not a timeout, which a busy machine can give to a mutant that survives on others.
                    Some((Some(Status::Killed), true)) => Staleness::Killed,
                    _ if matches!(fate, Fate::Outlived(_)) => Staleness::Outlived,
                    _ => continue,
                },
                Fate::Gone => Staleness::Gone,
                Fate::Unmatched => {
                    unmatched.insert(id.clone());
                    continue;
                }
            };
            stale.push(StaleEntry { id: id.clone(), file: entry.file.clone(), why });
        }
        stale.sort_by(|a, b| (&a.file, &a.id).cmp(&(&b.file, &b.id)));
        Ok((stale, unmatched))
    }
}
