//! Pairs the lines of two versions of a function, class or module.

use rustc_hash::FxHashMap;

use super::sequence::align;
use super::{Tokens, Zones, likeness};
use crate::outline::Part;

/// Lines of different kinds are paired only when they are this alike.
const ACROSS_KINDS: u32 = 60;
/// A pair that is less alike gives way to an equal line that moved.
const FIRM: u32 = 70;

type Pair<'o> = (Part<'o>, Part<'o>);

/// Nested definitions are left out: they are paired by name.
pub(super) fn pairs<'o>(old: Part<'o>, new: Part<'o>, [in_old, in_new]: Zones) -> Vec<Pair<'o>> {
    let own = |scope: Part<'o>| {
        scope.lines_outside(Part::is_definition).skip(1).filter(|line| !line.is_definition())
    };
    if old.deep_hash() == new.deep_hash() {
        return own(old).zip(own(new)).collect();
    }
    let (old, new) = (Line::all(own(old)), Line::all(own(new)));
    let pair_zone = |old: &[Line<'o>]| {
        let zone = in_old(old[0].part);
        let start = new.partition_point(|line| in_new(line.part) < zone);
        aligned(old, &new[start..new.partition_point(|line| in_new(line.part) <= zone)])
    };
    old.chunk_by(|a, b| in_old(a.part) == in_old(b.part)).flat_map(pair_zone).collect()
}

fn aligned<'o>(old: &[Line<'o>], new: &[Line<'o>]) -> Vec<Pair<'o>> {
    let hashes = |lines: &[Line]| lines.iter().map(|line| line.part.hash()).collect::<Vec<_>>();
    let (old_hashes, new_hashes) = (hashes(old), hashes(new));
    let mut images = vec![None; old.len()];
    let mut sources = vec![None; new.len()];
    let mut score = |i: usize, j: usize| old[i].score(&new[j]);
    for (i, j) in align(&old_hashes, &new_hashes, &mut score) {
        (images[i], sources[j]) = (Some(j), Some(i));
    }

    // What the alignment left over or paired loosely may have moved.
    let likeness_of = |i: usize, j: usize| likeness(&old[i].tokens, &new[j].tokens);
    let is_equal = |i: usize, j: usize| old_hashes[i] == new_hashes[j];
    let old_left = unique(&old_hashes, |i| images[i].is_none_or(|j| !is_equal(i, j)));
    let new_left = unique(&new_hashes, |j| sources[j].is_none_or(|i| !is_equal(i, j)));
    for (i, hash) in old_hashes.iter().enumerate() {
        let (Some(&Some(only)), Some(&Some(j))) = (old_left.get(hash), new_left.get(hash)) else {
            continue;
        };
        let is_firm = images[i].is_some_and(|image| likeness_of(i, image) >= FIRM)
            && sources[j].is_some_and(|source| likeness_of(source, j) >= FIRM);
        if only == i && !is_firm {
            if let Some(image) = images[i].replace(j) {
                sources[image] = None;
            }
            if let Some(source) = sources[j].replace(i) {
                images[source] = None;
            }
        }
    }
    images
        .iter()
        .zip(old)
        .filter_map(|(&image, line)| Some((line.part, new[image?].part)))
        .collect()
}

/// The index of each hash among those that are left, or `None` if there are several.
fn unique(hashes: &[u64], is_left: impl Fn(usize) -> bool) -> FxHashMap<u64, Option<usize>> {
    let mut indexes = FxHashMap::default();
    for (index, &hash) in hashes.iter().enumerate().filter(|&(index, _)| is_left(index)) {
        indexes.entry(hash).and_modify(|only| *only = None).or_insert(Some(index));
    }
    indexes
}

struct Line<'o> {
    part: Part<'o>,
    tokens: Tokens,
    depth: usize,
}

impl<'o> Line<'o> {
    fn all(parts: impl Iterator<Item = Part<'o>>) -> Vec<Self> {
        let mut open: Vec<Part> = Vec::new();
        let line = |part: Part<'o>| {
            while open.pop_if(|outer| !outer.contains(part)).is_some() {}
            open.push(part);
            Self { part, tokens: Tokens::of(part.header_parts()), depth: open.len() }
        };
        parts.map(line).collect()
    }

    /// An equal line is worth about two that are much alike, so that a renaming does not shift the
    /// alignment. Where the lines sit only settles ties.
    fn score(&self, other: &Self) -> u32 {
        let (old, new) = (self.part, other.part);
        let content = if old.hash() == new.hash() {
            1000
        } else {
            let likeness = likeness(&self.tokens, &other.tokens);
            let are_kin = old.kind() == new.kind() || old.is_exit() && new.is_exit();
            if !are_kin && likeness < ACROSS_KINDS {
                return 0;
            }
            50 + likeness * likeness * 8 / 100
        };
        let same_parent = old.parent().map(Part::hash) == new.parent().map(Part::hash);
        let ties = [self.depth == other.depth, same_parent, old.role() == new.role()];
        content + 15 * ties.into_iter().map(u32::from).sum::<u32>()
    }
}
