//! Adding entries to mbhmpi-accepted.toml and pruning it, one command at a time.

use std::fs::File;
use std::path::Path;

use super::ACCEPTED_FILE;
use super::document::Document;
use crate::{Filter, LastRun, Results, RunError, Shortfall, Status};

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
    /// Every one that is not accepted yet.
    AllNew,
}

pub struct AcceptOutcome {
    pub added: usize,
    pub removed: usize,
    /// How many entries stay although the last run has no such mutant, as other rules or paths may.
    pub unmatched: usize,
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
    let path = state.join("accepted.lock");
    let lock = File::create(&path).map_err(RunError::at(&path))?;
    lock.lock().map_err(RunError::at(&path))?;

    let last = LastRun::open(root, state)?;
    let (mut stale, mut unmatched) = (Vec::new(), 0);
    if request.prune {
        let doubts = last.doubts_about_pruning()?;
        if !doubts.is_empty() {
            return Err(AcceptError::CannotPrune(doubts));
        }
        (stale, unmatched) = last.accepted.review(root, &last.store)?;
    }
    let mut document = Document::parse(&super::read_text(root)?)?;
    let (chosen, mut added) = (chosen(&last, request.which)?, 0);
    for (file, judged) in chosen.iter().flat_map(Results::mutants_with_files) {
        if judged.is_new() || matches!(request.which, Which::Ids(_)) {
            document.add(&judged.mutant, &file.source, request.reason);
            added += 1;
        }
    }
    stale.iter().for_each(|entry| document.remove(&entry.id));
    let is_whole = last.totals()?.is_whole();
    if added + stale.len() > 0 {
        mbhmpi_project::write_whole(&root.join(ACCEPTED_FILE), document.into_text())?;
    }
    Ok(AcceptOutcome { added, removed: stale.len(), unmatched, is_whole })
}

fn chosen(last: &LastRun, which: Which<'_>) -> Result<Vec<Results>, AcceptError> {
    let Which::Ids(ids) = which else { return Ok(vec![last.load(Filter::Missed)?]) };
    let missed = |id: &String| {
        let results = last.load(Filter::Id(id))?;
        let status = results.mutants().next().map(|judged| judged.status);
        match status {
            None => Err(AcceptError::UnknownMutant(id.clone())),
            Some(status) if status.is_missed() => Ok(results),
            Some(status) => Err(AcceptError::NotMissed { id: id.clone(), status }),
        }
    };
    ids.iter().map(missed).collect()
}
