//! Reading what the runs so far have found, a part at a time.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::gaps::Nearness;
use crate::inputs::python_files_digest;
use crate::judging::Baseline;
use crate::record::{RunRecord, Selection};
use crate::suggest::Study;
use crate::{
    Accepted, AcceptedFile, JudgedFile, KillMatrix, Results, RunError, Scope, Shortfall,
    StaleEntry, Status, Store, Totals, UntestedFile,
};

/// Which mutants to load. A kill that is out of date says nothing, so only its id finds it.
#[derive(Clone, Copy, Debug)]
pub enum Filter<'a> {
    All,
    /// The mutants that survived, or that no test covers.
    Missed,
    /// All the mutants of each file that has a missed one, which is what gaps are found from.
    FilesWithMisses,
    File(&'a str),
    Id(&'a str),
    /// The missed mutants that wait for their check. No other filter finds them, and they do not count.
    Unchecked,
}

/// A project's stored verdicts, with its accepted mutants.
pub struct LastRun {
    root: PathBuf,
    state: PathBuf,
    pub(crate) store: Store,
    pub(crate) accepted: Accepted,
    record: RunRecord,
    studies: FxHashMap<String, Study>,
    /// The mutants that the reader has asked for, if not all.
    asked: Option<Selection>,
    /// A new or changed test may kill any missed mutant, so an edit puts them all out of date.
    is_edited: bool,
}

/// What came of the mutants that the last run chose.
pub struct Summary {
    /// The missed ones, and the caught mutants of their files.
    pub results: Results,
    pub totals: Totals,
    pub shortfalls: Vec<Shortfall>,
}

impl LastRun {
    /// Opens the results in the state directory of the project at `root`.
    pub fn open(root: &Path, state: &Path) -> Result<Self, RunError> {
        let store = Store::open(&Store::path_in(state))?;
        let is_edited = match store.python_files()? {
            Some(digest) => digest != python_files_digest(root),
            // Merged results come from other machines, whose builds may have left other files.
            None => store.has_other_source_than(root)?,
        };
        let (accepted, record) =
            (AcceptedFile::read(root)?.follow(root, &store)?, store.run_record()?);
        let studies = store.studies()?;
        let (root, state) = (root.to_owned(), state.to_owned());
        Ok(Self { root, state, store, accepted, record, studies, asked: None, is_edited })
    }

    /// What the last run recorded of these sources, if nothing has changed since.
    pub(crate) fn baseline(&self, sources: &[String]) -> Option<Baseline> {
        let is_current = !self.is_edited && self.store.has_baseline().unwrap_or(false);
        is_current.then(|| Baseline::read(&self.state.join("baseline.json"), sources)).flatten()
    }

    /// Leaves only the mutants in `scope` to be loaded and counted.
    pub fn narrowed(mut self, scope: &Scope) -> Result<Self, RunError> {
        let names = self.file_names()?;
        let listing = |name: &String| Ok((name.clone(), self.store.listing(name)?));
        let listings = scope.files(&names, &self.store)?.into_iter().map(listing);
        let listings: Vec<_> = listings.collect::<Result<_, RunError>>()?;
        let files = listings.iter().map(|(name, (source, mutants))| (&**name, source, mutants));
        self.asked = scope.choose_among(files)?.record(&[], false).selection;
        Ok(self)
    }

    /// The files that have mutants, in order.
    pub fn file_names(&self) -> Result<Vec<String>, RunError> {
        match &self.asked {
            Some(asked) => Ok(asked.files.iter().cloned().collect()),
            None => self.store.file_names(),
        }
    }

    pub fn load(&self, filter: Filter<'_>) -> Result<Results, RunError> {
        let mut results = self.annotated(self.store.results(filter)?);
        if let Some(asked) = &self.asked {
            keep_selected(&mut results, asked, matches!(filter, Filter::FilesWithMisses));
        }
        Ok(results)
    }

    fn annotated(&self, mut results: Results) -> Results {
        for JudgedFile { source, mutants, .. } in &mut results.files {
            for judged in mutants.iter_mut().filter(|judged| judged.status.is_missed()) {
                judged.accepted = self.accepted.reason(&judged.mutant.id).map(str::to_owned);
                judged.study = self.studies.get(&judged.mutant.id).cloned();
                judged.is_out_of_date |= self.is_edited;
                Nearness::to(&judged.mutant, source).sort(&mut judged.tests);
            }
        }
        results
    }

    /// Every killer of each mutant, as far as runs were asked for that and the tests are unchanged.
    pub fn kill_matrix(&self) -> Result<KillMatrix, RunError> {
        self.store.kill_matrix(|id| self.asked.as_ref().is_none_or(|asked| asked.ids.contains(id)))
    }

    /// If the last run was about a change, leaves only the mutants that it chose.
    pub fn narrowed_to_change(mut self) -> Self {
        self.asked = self.record.selection.clone().filter(|selection| selection.is_change);
        self
    }

    /// The mutants that the last run chose, and that have no verdict to show.
    pub fn untested(&self) -> Result<Vec<UntestedFile>, RunError> {
        self.store.untested(|id| self.is_chosen(id))
    }

    pub fn summary(&self) -> Result<Summary, RunError> {
        let files = match self.chosen() {
            Some(selection) => selection.files.iter().cloned().collect(),
            None => self.file_names()?,
        };
        let mut results = self.annotated(self.store.results_around_misses(&files)?);
        if let Some(selection) = self.chosen() {
            keep_selected(&mut results, selection, true);
        }
        let totals = self.totals_of(self.chosen())?;
        Ok(Summary { results, shortfalls: self.shortfalls_in(&totals), totals })
    }

    /// The numbers of the whole project, or of the part to which it is narrowed.
    pub fn totals(&self) -> Result<Totals, RunError> {
        self.totals_of(self.asked.as_ref())
    }

    /// What the last run lacks of all that it was asked to test. No gate passes unless this is empty.
    pub fn shortfalls(&self) -> Result<Vec<Shortfall>, RunError> {
        Ok(self.shortfalls_in(&self.totals_of(self.record.selection.as_ref())?))
    }

    /// The accepted mutants that are known to be killed, skipped or gone.
    pub fn stale_entries(&self) -> Result<Vec<StaleEntry>, RunError> {
        if self.accepted.is_empty() || !self.doubts_about_pruning()?.is_empty() {
            return Ok(Vec::new());
        }
        Ok(self.accepted.review(&self.store)?.0)
    }

    /// Why these results cannot tell which accepted mutants are stale. A file that was not read
    /// casts doubt on its own entries only.
    pub(crate) fn doubts_about_pruning(&self) -> Result<Vec<Shortfall>, RunError> {
        let mut doubts = self.shortfalls()?;
        doubts.retain(|doubt| {
            !matches!(doubt, Shortfall::UnlistedFiles(_) | Shortfall::UnreadableFiles(_))
        });
        let was_run_on_these_files = match &self.record.merge {
            Some(merge) => merge.python_files.contains(&python_files_digest(&self.root)),
            None => self.store.python_files()?.is_some(),
        };
        if doubts.is_empty() && !was_run_on_these_files {
            doubts.push(Shortfall::Edited);
        }
        Ok(doubts)
    }

    /// What the reader has asked for, or else what the last run chose.
    fn chosen(&self) -> Option<&Selection> {
        self.asked.as_ref().or(self.record.selection.as_ref())
    }

    fn is_chosen(&self, id: &str) -> bool {
        self.chosen().is_none_or(|selection| selection.ids.contains(id))
    }

    fn totals_of(&self, selection: Option<&Selection>) -> Result<Totals, RunError> {
        let mut totals = Totals::default();
        (totals.is_edited, totals.is_selection) = (self.is_edited, selection.is_some());
        match selection {
            Some(selection) => totals.unreadable_files.extend(selection.unreadable.clone()),
            None => {
                totals.unlisted_files = self.store.unlisted_files()?;
                totals.unreadable_files = self.store.unreadable_files()?;
            }
        }
        let to_type_check = match self.record.has_type_check {
            true => self.store.survivors_to_type_check(&self.accepted)?,
            false => FxHashSet::default(),
        };
        let mut counted = 0;
        let files = selection.map(|selection| &selection.files);
        self.store.each_status(files, |id, status, is_current| {
            if selection.is_some_and(|selection| !selection.ids.contains(id)) {
                return;
            }
            counted += 1;
            let is_skipped = status == Some(Status::Skipped);
            if !is_skipped && to_type_check.contains(id) && self.is_chosen(id) {
                totals.not_type_checked += 1;
            } else {
                totals.add(status, is_current, self.accepted.reason(id).is_some());
            }
        })?;
        let is_counted = |id: &&String| selection.is_none_or(|chosen| chosen.ids.contains(*id));
        totals.unchecked = self.store.unchecked_ids()?.iter().filter(is_counted).count();
        // A merge leaves out the listing of a file that was edited while a shard began.
        totals.untested += selection.map_or(0, |selection| selection.ids.len() - counted);
        Ok(totals)
    }

    fn shortfalls_in(&self, totals: &Totals) -> Vec<Shortfall> {
        let mut shortfalls = Vec::new();
        let mut note = |applies: bool, shortfall| shortfalls.extend(applies.then_some(shortfall));
        note(self.record.is_unfinished, Shortfall::Unfinished);
        note(self.is_edited, Shortfall::Edited);
        if let Some(merge) = &self.record.merge {
            let missing = merge.missing_shards.clone();
            note(!missing.is_empty(), Shortfall::MissingShards(missing));
            note(merge.python_files.len() > 1, Shortfall::ShardsOfDifferentCode);
            let leaves_holes = merge.has_different_choices && !totals.is_whole();
            note(leaves_holes, Shortfall::ShardsOfDifferentChoices);
        }
        let untested = totals.untested + totals.out_of_date;
        note(untested > 0, Shortfall::Untested(untested));
        note(totals.not_type_checked > 0, Shortfall::NotTypeChecked(totals.not_type_checked));
        let (unlisted, unreadable) = (&totals.unlisted_files, &totals.unreadable_files);
        note(!unlisted.is_empty(), Shortfall::UnlistedFiles(unlisted.clone()));
        note(!unreadable.is_empty(), Shortfall::UnreadableFiles(unreadable.clone()));
        shortfalls
    }
}

/// Results `for_gaps` keep their caught mutants, which show where one gap ends and the next begins.
fn keep_selected(results: &mut Results, selection: &Selection, for_gaps: bool) {
    results.files.retain(|file| selection.files.contains(&file.name));
    for file in &mut results.files {
        file.mutants.retain(|judged| {
            for_gaps && judged.status.is_caught() || selection.ids.contains(&judged.mutant.id)
        });
    }
}
