//! Chooses mutations worth hunting, and plants them together.

mod cancelling;
mod candidates;
mod clean_file;
mod focus;
mod futile;
mod giveaways;
mod lints;
mod narrowing;
mod past_bug;
mod selection;
mod sharing;
mod trial;
mod types;

use candidates::{CandidateFault, CandidateFaults};
pub use clean_file::CleanFile;
pub use focus::{Focus, Lines, Passage};
use mbhmpi_python::Source;
use mbhmpi_runtime::Matcher;
pub use past_bug::PastBug;
use rustc_hash::FxHashSet;
pub use sharing::plant_across;
pub use trial::{Shortlisted, Trial, drop_crashes, proven_places, shortlist};

use crate::scoring::Sites;
use crate::{FileKey, Hotspot, Planted};

/// After this many clashes, a mutation that spoils others is dropped and not replaced.
const MOST_RETRIES: usize = 64;

/// The mutations that could be planted in one file.
pub struct Planter<'s> {
    file: &'s str,
    candidates: CandidateFaults<'s>,
    /// `None` treats all lines alike.
    preferred: Option<&'s Lines>,
}

impl<'s> Planter<'s> {
    pub fn new(file: &'s str, source: &'s Source, matcher: &Matcher, focus: &Focus) -> Self {
        Self {
            file,
            candidates: CandidateFaults::of(file, source, matcher, focus),
            preferred: None,
        }
    }

    /// Calls the file by the path that the user gave. The mutations keep their ids.
    fn at_path(mut self, path: &'s str) -> Self {
        self.candidates.all.iter_mut().for_each(|own| own.fault.mutation.file = path.to_owned());
        Self { file: path, ..self }
    }

    /// Plants elsewhere only when these lines have no room left.
    pub(crate) fn preferring(mut self, lines: &'s Lines) -> Self {
        self.candidates.all.iter_mut().for_each(|candidate| prefer(candidate, lines));
        Self { preferred: Some(lines), ..self }
    }

    /// Never plants outside the preferred lines.
    pub fn keep_to_preferred(&mut self) {
        self.candidates.all.retain(|candidate| candidate.is_preferred);
    }

    /// Adds the first of the pieces of one fix that fits. It is planted before any rule's faults.
    pub fn add_past_bug(&mut self, pieces: impl IntoIterator<Item = PastBug>) {
        let candidate = |piece: PastBug| {
            let fault = piece.planted_in(self.file, self.candidates.source)?;
            let mut candidate = self.candidates.candidate_for(fault)?;
            self.preferred.inspect(|lines| prefer(&mut candidate, lines));
            Some(candidate)
        };
        let best = pieces.into_iter().filter_map(candidate).min_by_key(|piece| !piece.is_preferred);
        if let Some(candidate) = best {
            let all = &mut self.candidates.all;
            let at = all.partition_point(|other| other.footprint.end <= candidate.footprint.end);
            all.insert(at, candidate);
        }
    }

    /// What the tests have shown of a fault that this planter has planted.
    pub fn trial_of(&self, fault: &Planted) -> Option<Trial> {
        self.candidates.all.iter().find(|candidate| candidate.fault == *fault)?.trial
    }

    pub fn has_places(&self) -> bool {
        !self.candidates.all.is_empty()
    }

    /// The key of a mutant without any mutation.
    fn untouched(&self, seed: u64) -> FileKey {
        FileKey::new(self.file, seed, self.candidates.source.clone(), Vec::new())
            .expect("the clean source compiles")
    }

    /// What to ask oneself about a function: the `ask` of each operator that fits in it, from the
    /// highest weight down.
    pub fn checklist(&self, function: &Hotspot) -> Vec<&str> {
        let first = self
            .candidates
            .all
            .partition_point(|candidate| candidate.footprint.end <= function.range.start);
        let near = self.candidates.all[first..]
            .iter()
            .take_while(|candidate| candidate.footprint.start < function.range.end);
        let mut faults: Vec<_> = near
            .filter(|candidate| function.range.contains(&candidate.statement))
            .map(|candidate| &candidate.fault)
            .collect();
        faults.sort_by(|a, b| b.mutation.weight.total_cmp(&a.mutation.weight));
        let mut asked = FxHashSet::default();
        faults
            .iter()
            .filter_map(|fault| fault.ask.as_deref())
            .filter(|&ask| asked.insert(ask))
            .collect()
    }

    /// Plants `count` mutations, or as many as fit. `None` if there is none to plant.
    pub fn plant(&self, count: usize, seed: u64) -> Option<FileKey> {
        let (mut banned, mut chosen) = (Vec::new(), Vec::new());
        loop {
            if banned.len() < MOST_RETRIES {
                chosen = selection::choose(&self.candidates, &banned, count, seed);
                chosen.sort_unstable();
            }
            if chosen.is_empty() {
                return None;
            }
            if let Some(key) = self.together(&chosen, seed) {
                return Some(key);
            }
            // Ban the last fault that spoils those after it: a fault hides only what follows it.
            let starts: Vec<_> = (1..chosen.len()).collect();
            let spoiler =
                starts.partition_point(|&start| self.together(&chosen[start..], seed).is_none());
            banned.push(chosen.remove(spoiler));
        }
    }

    /// The key, if the mutations compile together and each is still a fault of its own.
    fn together(&self, chosen: &[usize], seed: u64) -> Option<FileKey> {
        let faults = chosen.iter().map(|&index| self.candidates.all[index].fault.clone());
        let key =
            FileKey::new(self.file, seed, self.candidates.source.clone(), faults.collect()).ok()?;
        let sites = Sites::of(&key);
        let is_sound =
            sites.all.iter().all(|site| !site.clean.is_empty() || !site.planted.is_empty())
                && !futile::one_hides_another(&key)
                && !cancelling::any(&sites);
        is_sound.then_some(key)
    }
}

fn prefer(candidate: &mut CandidateFault, lines: &Lines) {
    candidate.is_preferred =
        lines.hold(candidate.line) && lines.hold(candidate.fault.mutation.line);
}
