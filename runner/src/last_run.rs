//! Reading what the runs so far have found, a part at a time.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::inputs::python_files_digest;
use crate::scope::Chosen;
use crate::{Accepted, Filter, Findings, RunError, StaleEntry, Status, Store, Totals};

/// A project's stored verdicts, with its accepted mutants.
pub struct LastRun {
    store: Store,
    accepted: Accepted,
    /// A new or changed test may kill any missed mutant, so an edit puts them all out of date.
    is_edited: bool,
}

impl LastRun {
    /// Opens the results in the state directory of the project at `root`.
    pub fn open(root: &Path, state: &Path) -> Result<Self, RunError> {
        let store = Store::open(&Store::path_in(state))?;
        let is_edited = store.python_files()?.is_some_and(|then| then != python_files_digest(root));
        Ok(Self { store, accepted: Accepted::read(root)?, is_edited })
    }

    /// The files that have mutants, in order.
    pub fn file_names(&self) -> Result<Vec<String>, RunError> {
        self.store.file_names()
    }

    pub fn load(&self, filter: Filter<'_>) -> Result<Findings, RunError> {
        self.store.findings(filter).map(|findings| self.annotated(findings))
    }

    fn annotated(&self, mut findings: Findings) -> Findings {
        let mutants = findings.results.files.iter().flat_map(|file| &file.mutants);
        for judged in mutants.filter(|judged| judged.status.is_missed()) {
            let note = findings.notes.0.entry(judged.mutant.id.clone()).or_default();
            note.accepted = self.accepted.reason(&judged.mutant.id).map(str::to_owned);
            note.is_out_of_date |= self.is_edited;
        }
        findings
    }

    /// The numbers of the whole project.
    pub fn totals(&self) -> Result<Totals, RunError> {
        let mut totals = self.totals_of(None, |_| true)?;
        totals.unlisted_files = self.store.unlisted_files()?.len();
        Ok(totals)
    }

    /// The mutants that a run chose in the files that have a missed one, and the numbers of all
    /// that it chose.
    pub fn of_chosen(&self, chosen: &Chosen) -> Result<(Findings, Totals), RunError> {
        let mut findings = self.annotated(self.store.findings_around_misses(&chosen.files)?);
        for file in &mut findings.results.files {
            // The caught mutants around them show where one gap ends and the next begins.
            file.mutants
                .retain(|judged| judged.status.is_caught() || chosen.has(&judged.mutant.id));
        }
        let mut totals = self.totals_of(Some(&chosen.files), |id| chosen.has(id))?;
        totals.is_selection = !chosen.is_everything;
        Ok((findings, totals))
    }

    fn totals_of(
        &self,
        files: Option<&[String]>,
        keep: impl Fn(&str) -> bool,
    ) -> Result<Totals, RunError> {
        let mut totals = Totals::default();
        totals.is_edited = self.is_edited;
        self.store.each_status(files, |id, status, is_current| {
            if keep(id) {
                totals.add(status, is_current, self.accepted.reason(id).is_some());
            }
        })?;
        Ok(totals)
    }

    /// The accepted mutants that are known to be killed or gone. After an edit, none is known to be.
    pub fn stale_entries(&self) -> Result<Vec<StaleEntry>, RunError> {
        let mut stale = Vec::new();
        let unlisted = FxHashSet::from_iter(self.store.unlisted_files()?);
        for (id, file) in self.accepted.places() {
            let why = match self.store.status_of(id)? {
                _ if self.is_edited || unlisted.contains(file) => continue,
                None => "it is gone",
                Some((Some(Status::Skipped), _)) => "it is now skipped",
                Some((Some(status), true)) if status.is_caught() => "it is now killed",
                Some(_) => continue,
            };
            stale.push(StaleEntry { id: id.to_owned(), file: file.to_owned(), why });
        }
        stale.sort_by(|a, b| a.file.cmp(&b.file));
        Ok(stale)
    }

    /// Whether Python files have changed since the last run.
    pub fn is_edited(&self) -> bool {
        self.is_edited
    }

    pub fn into_accepted(self) -> Accepted {
        self.accepted
    }
}
