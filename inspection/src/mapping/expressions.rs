//! Pairs the parts of two lines, from the top down.
//!
//! Two parts are paired along with their children, or one of them is taken to wrap the other, as
//! `n + 1` wraps `n`. The choice with the highest score wins.

use mbhmpi_python::Kind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::sequence::align;
use crate::outline::{Part, Role};

const EQUAL: u32 = 20;
/// Above half of [`EQUAL`], so that `f(x, y)` against `f(y, x)` is two new names and no move.
const OTHER_LABEL: u32 = 11;
const OTHER_OPERATOR: u32 = 14;
const OTHER_KIND: u32 = 4;
const WRAPPING: u32 = 3;
/// Between parts whose sizes multiply to more than this, only the likeliest wrappings are tried.
const MOST_PAIRS: usize = 100_000;

pub(super) fn pair_lines<'o>(
    old: Part<'o>,
    new: Part<'o>,
    pair: &mut impl FnMut(Part<'o>, Part<'o>),
) {
    Aligner::default().pair(old, new, pair);
}

#[derive(Clone, Copy)]
enum Pairing<'o> {
    Neither,
    Both,
    /// Pair these two instead; one is a child.
    Within(Part<'o>, Part<'o>),
}

#[derive(Default)]
struct Aligner<'o> {
    known: FxHashMap<(usize, usize), (u32, Pairing<'o>)>,
}

impl<'o> Aligner<'o> {
    fn pair(&mut self, old: Part<'o>, new: Part<'o>, pair: &mut impl FnMut(Part<'o>, Part<'o>)) {
        if old.hash() == new.hash() {
            return old
                .header_parts()
                .zip(new.header_parts())
                .for_each(|(old, new)| pair(old, new));
        }
        pair(old, new);
        let children = self.children(old, new);
        for (mut old, mut new) in reordered(old, new, &children).into_iter().chain(children) {
            loop {
                match self.best(old, new).1 {
                    Pairing::Neither => break,
                    Pairing::Both => break self.pair(old, new, pair),
                    Pairing::Within(inner_old, inner_new) => (old, new) = (inner_old, inner_new),
                }
            }
        }
    }

    fn children(&mut self, old: Part<'o>, new: Part<'o>) -> Vec<(Part<'o>, Part<'o>)> {
        let (olds, news): (Vec<_>, Vec<_>) = (old.header().collect(), new.header().collect());
        if old.kind() == new.kind() && olds.iter().all(|child| child.role() != Role::Member) {
            return olds.into_iter().zip(news).collect();
        }
        let [old_hashes, new_hashes] =
            [&olds, &news].map(|parts| parts.iter().map(|part| part.hash()).collect::<Vec<_>>());
        // In a large table, comparing each item with each other one would take seconds. So an item
        // that both versions have equally often is paired only with its equal.
        let mut surplus = FxHashMap::<u64, i32>::default();
        if old.header_size() * new.header_size() > MOST_PAIRS {
            old_hashes.iter().for_each(|&hash| *surplus.entry(hash).or_default() += 1);
            new_hashes.iter().for_each(|&hash| *surplus.entry(hash).or_default() -= 1);
        }
        let is_kept = |part: Part| part.size() > 1 && surplus.get(&part.hash()) == Some(&0);
        let mut score = |i: usize, j: usize| {
            let is_futile =
                old_hashes[i] != new_hashes[j] && (is_kept(olds[i]) || is_kept(news[j]));
            if is_futile { 0 } else { self.best(olds[i], news[j]).0 }
        };
        let pairs = align(&old_hashes, &new_hashes, &mut score);
        pairs.into_iter().map(|(i, j)| (olds[i], news[j])).collect()
    }

    fn best(&mut self, old: Part<'o>, new: Part<'o>) -> (u32, Pairing<'o>) {
        if old.hash() == new.hash() {
            return (EQUAL * old.size() as u32, Pairing::Both);
        }
        if old.kind().is_leaf() && new.kind().is_leaf() {
            return match old.kind() {
                kind if kind != new.kind() => (OTHER_KIND, Pairing::Both),
                Kind::Operator => (OTHER_OPERATOR, Pairing::Both),
                _ => (OTHER_LABEL, Pairing::Both),
            };
        }
        if let Some(&known) = self.known.get(&(old.index(), new.index())) {
            return known;
        }
        let mut best = (0, Pairing::Neither);
        if old.kind() == new.kind() || are_kin(old.kind(), new.kind()) {
            let own = if old.kind() == new.kind() { EQUAL } else { OTHER_KIND };
            let children =
                self.children(old, new).into_iter().map(|(old, new)| self.best(old, new).0);
            best = (own + children.sum::<u32>(), Pairing::Both);
        }
        let is_small = old.size() * new.size() <= MOST_PAIRS;
        let is_promising = |(a, b): &(Part, Part)| {
            let are_near = a.size().max(b.size()) < 2 * a.size().min(b.size());
            is_small || a.hash() == b.hash() || old.kind() != new.kind() && are_near
        };
        let within =
            old.header().map(|child| (child, new)).chain(new.header().map(|child| (old, child)));
        for (old, new) in within.filter(is_promising) {
            let score = self.best(old, new).0.saturating_sub(WRAPPING);
            if score > best.0 {
                best = (score, Pairing::Within(old, new));
            }
        }
        self.known.insert((old.index(), new.index()), best);
        best
    }
}

/// The equal children that an alignment in order had to leave out, as in `f(a, 1)` and `f(1, a)`.
fn reordered<'o>(
    old: Part<'o>,
    new: Part<'o>,
    aligned: &[(Part<'o>, Part<'o>)],
) -> Vec<(Part<'o>, Part<'o>)> {
    let (olds, news): (FxHashSet<_>, FxHashSet<_>) =
        aligned.iter().map(|(old, new)| (old.index(), new.index())).unzip();
    let mut left: FxHashMap<_, _> = new
        .header()
        .filter(|child| !news.contains(&child.index()))
        .map(|child| (child.hash(), child))
        .collect();
    let olds = old.header().filter(|child| !olds.contains(&child.index()));
    olds.filter_map(|old| Some((old, left.remove(&old.hash())?))).collect()
}

/// Whether one kind is often turned into the other with its children left as they are.
fn are_kin(old: Kind, new: Kind) -> bool {
    use Kind::*;
    let families: [&[Kind]; 3] =
        [&[BoolOp, BinOp, Compare, Chain], &[List, Tuple, Set], &[ListComp, SetComp, Generator]];
    families.iter().any(|family| family.contains(&old) && family.contains(&new))
}
