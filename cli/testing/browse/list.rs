//! The gaps, and the reader's place among them.

use std::collections::HashMap;
use std::path::PathBuf;

use mbhmpi_runner::{Filter, Judged, JudgedFile, Results, gaps};
use miette::Result;

use crate::reporting::formats::wording;
use crate::testing::{chosen_results, report};

pub(super) struct List {
    pub(super) results: Results,
    pub(super) gaps: Vec<Item>,
    pub(super) score: String,
    /// The gap that is shown, and which of its mutants.
    pub(super) gap: usize,
    pub(super) mutant: usize,
}

/// A gap with its repeats.
pub(super) struct Item {
    pub(super) place: String,
    pub(super) summary: String,
    pub(super) places: usize,
    pub(super) members: Vec<Member>,
}

pub(super) struct Member {
    pub(super) id: String,
    pub(super) function: Option<String>,
    /// Positions in the results.
    file: usize,
    mutant: usize,
}

/// What is on the screen.
pub(super) struct Shown<'l> {
    pub(super) list: &'l List,
    pub(super) gap: &'l Item,
    pub(super) file: &'l JudgedFile,
    pub(super) judged: &'l Judged,
}

impl List {
    pub(super) fn load(targets: &[PathBuf]) -> Result<Self> {
        let last = chosen_results(targets)?;
        let results = last.load(Filter::FilesWithMisses).map_err(report)?;
        let mut positions = HashMap::new();
        for (file, JudgedFile { mutants, .. }) in results.files.iter().enumerate() {
            positions.extend(mutants.iter().zip(0..).map(|(one, at)| (&one.mutant.id, (file, at))));
        }
        let item = |gap: mbhmpi_runner::Gap<'_>| {
            let mut members = Vec::new();
            for place in gap.places() {
                members.extend(place.mutants.iter().map(|judged| {
                    let (file, mutant) = positions[&judged.mutant.id];
                    let (id, function) = (judged.mutant.id.clone(), place.function.clone());
                    Member { id, function, file, mutant }
                }));
            }
            let place = wording::place(&gap);
            Item { place, places: gap.places().count(), summary: gap.summary, members }
        };
        let gaps = gaps(&results).into_iter().map(item).collect();
        let score = wording::score(&last.totals().map_err(report)?);
        Ok(Self { results, gaps, score, gap: 0, mutant: 0 })
    }

    /// Reads the results again. The gaps keep their order, so that none is passed over or met twice,
    /// and the reader stays with their mutant, or else goes on to the next.
    pub(super) fn reload(&mut self, targets: &[PathBuf]) -> Result<()> {
        let mut new = Self::load(targets)?;
        let mut earlier = HashMap::new();
        for (gap, item) in self.gaps.iter().enumerate() {
            earlier.extend(item.members.iter().zip(0..).map(|(one, at)| (&one.id, (gap, at))));
        }
        let old_place = |member: &Member| earlier.get(&member.id).copied();
        let old_gap = |item: &Item| item.members.iter().find_map(old_place).map(|(gap, _)| gap);
        // A gap that an edit has made stands where the reader is.
        new.gaps.sort_by_cached_key(|item| old_gap(item).unwrap_or(self.gap));
        let passed = new.gaps.iter().filter(|item| old_gap(item).is_some_and(|gap| gap < self.gap));
        new.gap = passed.count().min(new.gaps.len().saturating_sub(1));
        if let Some(item) = new.gaps.get_mut(new.gap).filter(|item| old_gap(item) == Some(self.gap))
        {
            item.members.sort_by_key(old_place);
            let is_ahead = |member: &Member| old_place(member) >= Some((self.gap, self.mutant));
            new.mutant = item.members.iter().position(is_ahead).unwrap_or(0);
        }
        *self = new;
        Ok(())
    }

    /// Goes on by this many gaps, or round the mutants of one.
    pub(super) fn step(&mut self, gaps: isize, mutants: isize) {
        let gap = self.gap.saturating_add_signed(gaps).min(self.gaps.len().saturating_sub(1));
        let all = self.gaps.get(gap).map_or(1, |item| item.members.len()) as isize;
        let mutant = (self.mutant as isize + mutants).rem_euclid(all) as usize;
        (self.gap, self.mutant) = (gap, if gap == self.gap { mutant } else { 0 });
    }

    pub(super) fn shown(&self) -> Option<Shown<'_>> {
        let gap = self.gaps.get(self.gap)?;
        let (file, judged) = self.mutant_of(&gap.members[self.mutant]);
        Some(Shown { list: self, gap, file, judged })
    }

    pub(super) fn mutant_of(&self, member: &Member) -> (&JudgedFile, &Judged) {
        let file = &self.results.files[member.file];
        (file, &file.mutants[member.mutant])
    }
}
