//! Picks the mutations, one after another.
//!
//! Nothing here depends on a path, a byte offset or the platform's arithmetic, so a seed gives the
//! same picks everywhere.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use mbhmpi_python::hash_bytes;
use rustc_hash::{FxHashMap, FxHashSet};

use super::candidates::{CandidateFault, CandidateFaults};
use super::lints::Exposure;
use super::trial::Trial;

/// Looking for lints parses the whole mutant, so the number of looks is bounded.
const CHECKS_PER_FAULT: usize = 30;

/// A candidate is unlikely if the file's heaviest weighs more than this many times as much.
const UNLIKELY: f64 = 4.0;

/// Indexes of candidates that lie apart: `count` of them, if so many fit.
pub(super) fn choose(
    of_file: &CandidateFaults,
    banned: &[usize],
    count: usize,
    seed: u64,
) -> Vec<usize> {
    let candidates = &of_file.all;
    let mut open: Vec<_> = (0..candidates.len()).filter(|index| !banned.contains(index)).collect();
    let room_in = |open: &[usize]| room(open.iter().map(|&index| &candidates[index]));
    let mut picker = Picker::new(of_file, count.min(room_in(&open)), seed);
    // An operator that has clashed is likely to again, so it yields to the others.
    for &index in banned {
        *picker.uses.entry(&candidates[index].fault.mutation.operator).or_default() += 1;
    }
    let mut chosen = Vec::new();
    for tier in [Tier::PastBug, Tier::Proven, Tier::Other] {
        let is_in_tier = |&index: &usize| Tier::of(&candidates[index]) == tier;
        let mut own: Vec<_> = open.iter().copied().filter(is_in_tier).collect();
        let count = count.min(chosen.len() + room_in(&own));
        while chosen.len() < count {
            let Some(pick) = picker.pick(&own) else { break };
            let is_apart = |&index: &usize| {
                !overlap(&candidates[index].footprint, &candidates[pick].footprint)
            };
            let rest: Vec<_> = own.iter().copied().filter(is_apart).collect();
            if chosen.len() + 1 + room_in(&rest) < count {
                // This pick would crowd out others that are needed.
                own.retain(|&index| index != pick);
                continue;
            }
            picker.note(&candidates[pick]);
            chosen.push(pick);
            open.retain(is_apart);
            own = rest;
        }
    }
    chosen
}

/// Indexes of `count` candidates that have had no trial. They may overlap.
pub(super) fn to_try(of_file: &CandidateFaults, count: usize, seed: u64) -> Vec<usize> {
    let (candidates, mut picker) = (&of_file.all, Picker::new(of_file, count, seed));
    let untried = (0..candidates.len()).filter(|&index| candidates[index].trial.is_none());
    let (mut listed, mut open): (Vec<_>, Vec<_>) =
        untried.partition(|&index| candidates[index].fault.is_past_bug());
    listed.truncate(count);
    while listed.len() < count {
        let Some(pick) = picker.pick(&open) else { break };
        picker.note(&candidates[pick]);
        open.retain(|&index| index != pick);
        listed.push(pick);
    }
    listed
}

/// Each tier is used up before any fault of the next is planted.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tier {
    PastBug,
    /// A trial has shown that the fault changes a value.
    Proven,
    Other,
}

impl Tier {
    pub(super) fn of(candidate: &CandidateFault) -> Self {
        match candidate.is_proven() {
            _ if candidate.fault.is_past_bug() => Self::PastBug,
            true => Self::Proven,
            false => Self::Other,
        }
    }
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}

/// How many of the candidates, which come in order of their ends, fit side by side.
pub(super) fn room<'a>(candidates: impl Iterator<Item = &'a CandidateFault>) -> usize {
    let take = |(count, end), CandidateFault { footprint, .. }: &CandidateFault| match footprint
        .start
        >= end
    {
        true => (count + 1, footprint.end),
        false => (count, end),
    };
    candidates.fold((0, 0), take).0
}

struct Picker<'p> {
    of_file: &'p CandidateFaults<'p>,
    draws: Draws,
    heaviest: f64,
    checks_left: usize,
    /// The exposure of each candidate that was drawn. The others count as hidden, unless the layout
    /// shows them.
    exposures: FxHashMap<usize, Exposure>,
    in_function: Vec<u32>,
    uses: FxHashMap<&'p str, u32>,
    statements: FxHashSet<usize>,
}

impl<'p> Picker<'p> {
    fn new(of_file: &'p CandidateFaults<'p>, count: usize, seed: u64) -> Self {
        Self {
            of_file,
            draws: Draws::new(seed),
            heaviest: of_file
                .all
                .iter()
                .map(|candidate| candidate.fault.mutation.weight)
                .fold(0.0, f64::max),
            checks_left: CHECKS_PER_FAULT * count,
            exposures: FxHashMap::default(),
            in_function: vec![0; of_file.risks.len()],
            uses: FxHashMap::default(),
            statements: FxHashSet::default(),
        }
    }

    /// Draws until it has a candidate that is no more exposed than it was taken to be.
    fn pick(&mut self, open: &[usize]) -> Option<usize> {
        loop {
            let index = self.draw(open)?;
            self.checks_left = self.checks_left.saturating_sub(1);
            if self.checks_left == 0 {
                return Some(index);
            }
            let exposure = self.of_file.exposure(&self.of_file.all[index]);
            if exposure == self.exposure(index) {
                return Some(index);
            }
            self.exposures.insert(index, exposure);
        }
    }

    fn exposure(&self, index: usize) -> Exposure {
        match self.of_file.all[index].is_conspicuous {
            true => Exposure::Obvious,
            false => self.exposures.get(&index).copied().unwrap_or_default(),
        }
    }

    /// Narrows the candidates to the best by rank, then draws an operator and one of its places.
    fn draw(&mut self, open: &[usize]) -> Option<usize> {
        let candidates = &self.of_file.all;
        let best = open.iter().map(|&index| self.rank(index)).min()?;
        let mut by_operator = BTreeMap::<_, Vec<_>>::new();
        for &index in open.iter().filter(|&&index| self.rank(index) == best) {
            by_operator.entry(&candidates[index].fault.mutation.operator).or_default().push(index);
        }
        let weight = |&index: &usize| candidates[index].fault.mutation.weight;
        let groups: Vec<_> = by_operator.into_values().collect();
        let group =
            self.draws.one_of(&groups, |group| group.iter().map(weight).fold(0.0, f64::max))?;
        self.draws.one_of(group, weight).copied()
    }

    /// Lower is better. Functions share the mutations as parties share seats under D'Hondt's
    /// method, with complexity for votes.
    fn rank(&self, index: usize) -> impl Ord + use<> {
        let candidate = &self.of_file.all[index];
        let function = candidate.function;
        let claim = u64::from(self.of_file.risks[function]) * 1000
            / u64::from(self.in_function[function] + 1);
        let uses = self.uses.get(&*candidate.fault.mutation.operator).copied().unwrap_or(0);
        (
            !candidate.is_preferred,
            self.exposure(index),
            self.statements.contains(&candidate.statement),
            candidate.trial.unwrap_or(Trial::NoDifference),
            UNLIKELY * candidate.fault.mutation.weight < self.heaviest,
            Reverse(claim),
            uses,
        )
    }

    fn note(&mut self, candidate: &'p CandidateFault) {
        self.in_function[candidate.function] += 1;
        *self.uses.entry(&candidate.fault.mutation.operator).or_default() += 1;
        self.statements.insert(candidate.statement);
    }
}

/// Random draws that follow from a seed.
pub(super) struct Draws {
    seed: u64,
    made: u64,
}

impl Draws {
    pub(super) fn new(seed: u64) -> Self {
        Self { seed, made: 0 }
    }

    /// Adds up to `count` to the `shares`, each drawn in proportion to the room that is left.
    pub(super) fn share_out(&mut self, count: usize, rooms: &[usize], shares: &mut [usize]) {
        for _ in 0..count {
            let open: Vec<_> = (0..rooms.len()).filter(|&at| shares[at] < rooms[at]).collect();
            let Some(&drawn) = self.one_of(&open, |&at| (rooms[at] - shares[at]) as f64) else {
                return;
            };
            shares[drawn] += 1;
        }
    }

    fn one_of<'a, T>(&mut self, items: &'a [T], weight: impl Fn(&T) -> f64) -> Option<&'a T> {
        // A library's generator may change its stream from one version to the next.
        self.made += 1;
        let random = hash_bytes(self.seed, &self.made.to_le_bytes());
        let share = (random >> 11) as f64 / (1u64 << 53) as f64;
        let mut left = share * items.iter().map(&weight).sum::<f64>();
        let is_drawn = |item: &&T| {
            left -= weight(item);
            left < 0.0
        };
        items.iter().find(is_drawn).or(items.last())
    }
}
