//! What is kept of the fixes: each edit's shape and code, and the functions that held them.

mod analysis;
mod unit;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

pub(crate) use self::analysis::FixAnalysis;
pub(crate) use self::unit::{ChangedUnit, Identity, Occurrence, Origin};
use crate::tally::Tally;

/// A pull request comes with its discussion, so it is cited before a somewhat plainer commit.
const PULL_REQUEST_BONUS: f32 = 10.0;

#[derive(Default)]
pub(crate) struct Corpus {
    pub(crate) tally: Tally,
    pub(crate) origins: Vec<Origin>,
    pub(crate) units: Vec<ChangedUnit>,
    fingerprints: FxHashSet<u64>,
}

impl Corpus {
    /// `analyses` are in the order of their repositories and dates.
    pub(crate) fn of(analyses: Vec<FixAnalysis>) -> Self {
        let mut corpus = Self::default();
        analyses.into_iter().enumerate().for_each(|(record, own)| corpus.keep_new(record, own));
        corpus
    }

    /// One of `hits` for each fix. Small sure fixes lead, a project at a time. `source` gives a
    /// hit's origin and confidence, and the hits are in the order of their origins.
    pub(crate) fn plainest_first<'h, T>(
        &self,
        hits: &'h [T],
        source: impl Fn(&T) -> (usize, f32),
    ) -> Vec<&'h T> {
        let mut turns = BTreeMap::new();
        let mut ranked = Vec::new();
        for fix in hits.chunk_by(|a, b| source(a).0 == source(b).0).rev() {
            let confidence = fix.iter().map(|hit| source(hit).1).fold(0.0, f32::max);
            let origin = &self.origins[source(&fix[0]).0];
            let score =
                if origin.is_pull_request() { PULL_REQUEST_BONUS * confidence } else { confidence };
            // The bits of a positive float sort as the float does.
            let rank = std::cmp::Reverse(score.to_bits());
            let turn: &mut usize = turns.entry((rank, &origin.repository)).or_default();
            *turn += 1;
            ranked.push((rank, *turn, &fix[0]));
        }
        ranked.sort_by_key(|&(rank, turn, _)| (rank, turn));
        ranked.into_iter().map(|(.., hit)| hit).collect()
    }

    /// The unit of a fix that has this name, or else its first.
    pub(crate) fn unit_of(&self, origin: usize, name: Option<&str>) -> Option<&ChangedUnit> {
        let own = &self.units[self.units.partition_point(|unit| unit.origin < origin)..];
        let own = own.iter().take_while(|unit| unit.origin == origin);
        own.min_by_key(|unit| unit.name.as_deref() != name)
    }

    fn keep_new(
        &mut self,
        record: usize,
        FixAnalysis { origin, fingerprints, units }: FixAnalysis,
    ) {
        let new: FxHashSet<_> =
            fingerprints.iter().copied().filter(|&f| self.fingerprints.insert(f)).collect();
        self.tally.repeated += fingerprints.len() - new.len();
        if new.is_empty() {
            return;
        }
        self.tally.edits += new.len();
        // The commits of a pull request come one after another, and are one fix.
        if self.origins.last().is_none_or(|last| last.citation != origin.citation) {
            self.tally.fixes += 1;
            self.origins.push(origin);
        }
        self.origins.last_mut().expect("the fix has an origin").records.push(record);
        let mut shaped = FxHashSet::<u64>::default();
        for mut unit in units {
            unit.origin = self.origins.len() - 1;
            unit.occurrences.retain(|occurrence| new.contains(&occurrence.fingerprint));
            shaped.extend(unit.occurrences.iter().map(|occurrence| occurrence.fingerprint));
            if new.contains(&unit.fingerprint) || !unit.occurrences.is_empty() {
                self.units.push(unit);
            }
        }
        self.tally.particular += new.len() - shaped.len();
    }
}
