//! Adding entries to mbhmpi-accepted.toml and pruning it, one command at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::Path;

use rustc_hash::FxHashSet;

use super::anchor::Anchor;
use super::code::{Code, Texts};
use super::document::Document;
use super::{ACCEPTED_FILE, stamp};
use crate::{Filter, Judged, LastRun, RunError, Shortfall, Status, Store, gaps};

/// One for the project, whichever state directory has the mutants.
const LOCK_FILE: &str = ".mbhmpi/accepted.lock";

pub struct AcceptRequest<'a> {
    pub which: Which<'a>,
    pub reason: &'a str,
    /// Whether to remove the entries that are known to be stale.
    pub prune: bool,
}

/// The missed mutants to accept.
#[derive(Clone, Copy)]
pub enum Which<'a> {
    Ids(&'a [String]),
    /// These, and all the others of their gaps.
    GapsOf(&'a [String]),
    /// Every one that is not accepted yet.
    AllNew,
}

pub struct AcceptOutcome {
    pub added: usize,
    pub removed: usize,
    /// How many entries got a new id, as their code was renamed or moved.
    pub followed: usize,
    /// The entries that stay although the last run has no such mutant, as other rules or paths may.
    pub unmatched: BTreeSet<String>,
    /// Whether every mutant of the project has a current verdict.
    pub is_whole: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum AcceptError {
    #[error(transparent)]
    Run(#[from] RunError),
    #[error(transparent)]
    Write(#[from] mbhmpi_project::WriteError),
    #[error("no mutant has the id {0}")]
    UnknownMutant(String),
    #[error("only a missed mutant can be accepted")]
    NotMissed { id: String, status: Status },
    #[error("the last run cannot tell which entries are stale")]
    CannotPrune(Vec<Shortfall>),
}

/// Does all that `request` asks, or nothing. It waits for any other command that is doing the same.
pub fn accept(
    root: &Path,
    state: &Path,
    request: &AcceptRequest<'_>,
) -> Result<AcceptOutcome, AcceptError> {
    // The file itself cannot carry the lock, since each writer replaces it.
    let path = root.join(LOCK_FILE);
    let lock = File::create(&path).map_err(RunError::at(&path))?;
    lock.lock().map_err(RunError::at(&path))?;

    let last = LastRun::open(root, state)?;
    let (mut stale, mut unmatched) = (Vec::new(), BTreeSet::new());
    if request.prune {
        let doubts = last.doubts_about_pruning()?;
        if !doubts.is_empty() {
            return Err(AcceptError::CannotPrune(doubts));
        }
        (stale, unmatched) = last.accepted.review(&last.store)?;
    }
    let saved = super::read_text(root)?;
    let mut document = Document::parse(&saved)?;
    stale.iter().for_each(|entry| document.remove(&entry.id));

    // From here on, each entry that holds has the id of its mutant.
    let is_stale: FxHashSet<_> = stale.iter().map(|entry| &entry.id).collect();
    let held = last.accepted.by_mutant.iter().filter(|(_, entry)| !is_stale.contains(entry));
    let held: BTreeMap<_, _> = held.map(|(mutant, entry)| (&**mutant, &**entry)).collect();
    let renamed = held.iter().map(|(&new, &old)| (old, new)).filter(|(old, new)| old != new);
    document.rename(&renamed.collect::<Vec<_>>());
    let entry_of = |id: &str| &last.accepted.entries[id].0;
    let is_behind = |(mutant, id): &(&&str, &&str)| {
        request.prune || mutant != id || entry_of(id).anchor.is_none()
    };
    let mut to_describe: BTreeSet<_> = held.iter().filter(is_behind).map(|(&id, _)| id).collect();
    let followed = held.iter().filter(|(mutant, id)| mutant != id).count();

    let (chosen, outlived) = (chosen(&last, request.which)?, last.store.outlived_entries()?);
    for id in &chosen {
        // The entry must differ from any that a run, here or elsewhere, has seen outlived.
        let earlier = last.accepted.entries.get(held.get(&**id).copied().unwrap_or(id));
        let least = earlier.map_or(0, |(entry, _)| {
            entry.renewed.saturating_add(u32::from(entry.reason == request.reason))
        });
        let is_fresh = |renewed: &u32| !outlived.contains(&stamp(id, request.reason, *renewed));
        document.give_reason(
            id,
            request.reason,
            (least..=u32::MAX).find(is_fresh).unwrap_or(least),
        );
        to_describe.insert(id);
    }
    describe(&mut document, root, &last.store, &to_describe)?;

    let (text, is_whole) = (document.into_text(), last.totals()?.is_whole());
    if to_describe.len() + stale.len() > 0 && text != saved {
        mbhmpi_project::write_whole(&root.join(ACCEPTED_FILE), text)?;
    }
    Ok(AcceptOutcome { added: chosen.len(), removed: stale.len(), followed, unmatched, is_whole })
}

/// Writes into the entries of these mutants where each is in the file as it was listed.
fn describe(
    document: &mut Document,
    root: &Path,
    store: &Store,
    ids: &BTreeSet<&str>,
) -> Result<(), RunError> {
    let files = ids.iter().filter_map(|id| store.file_of(id).transpose());
    let files: BTreeSet<_> = files.collect::<Result<_, _>>()?;
    let texts = Texts::new(root, store, std::iter::empty())?.with_listings_of(&files)?;
    let code = Code::new(&texts);
    for file in files.iter().filter_map(|name| code.file(name)) {
        for mutant in file.mutants().filter(|mutant| ids.contains(&*mutant.id)) {
            document.describe(mutant, file.source, &Anchor::new(&code, file, mutant));
        }
    }
    Ok(())
}

/// The ids of the mutants to accept.
fn chosen(last: &LastRun, which: Which<'_>) -> Result<BTreeSet<String>, AcceptError> {
    let id_of = |judged: &Judged| judged.mutant.id.clone();
    let (Which::Ids(ids) | Which::GapsOf(ids)) = which else {
        let missed = last.load(Filter::Missed)?;
        return Ok(missed.mutants().filter(|judged| judged.is_new()).map(id_of).collect());
    };
    for id in ids {
        match last.store.status_of(id)?.and_then(|(status, _)| status) {
            None => return Err(AcceptError::UnknownMutant(id.clone())),
            Some(status) if status.is_missed() => {}
            Some(status) => return Err(AcceptError::NotMissed { id: id.clone(), status }),
        }
    }
    let mut chosen: BTreeSet<_> = ids.iter().cloned().collect();
    if matches!(which, Which::GapsOf(_)) {
        let results = last.load(Filter::FilesWithMisses)?;
        for gap in gaps(&results) {
            if gap.all_mutants().any(|judged| ids.contains(&judged.mutant.id)) {
                chosen.extend(gap.all_mutants().map(id_of));
            }
        }
    }
    Ok(chosen)
}
