//! Pairs functions and classes, wherever they moved and whatever they are now called.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::{Tokens, likeness};
use crate::outline::Part;

/// How alike two definitions with different names must be.
const RENAMED: u32 = 70;
/// Past this many pairs, the leftovers are a rewrite and not worth comparing.
const MOST_PAIRS: usize = 40_000;

type Pair<'o> = (Part<'o>, Part<'o>);

/// The two modules, and the pairs of definitions at any depth in them.
pub(super) fn pairs<'o>(old: Part<'o>, new: Part<'o>) -> Vec<Pair<'o>> {
    let mut pairs = vec![(old, new)];
    let (mut taken_old, mut taken_new) = (vec![false; old.size()], vec![false; new.size()]);
    // For each pair, its own definitions by name. Then all leftovers by name, then by likeness.
    let (mut opened, mut leftover_passes) = (0, [true, false].into_iter());
    loop {
        let free = |taken: &[bool], line: &Part| line.is_definition() && !taken[line.index()];
        let found = if let Some(&(old, new)) = pairs.get(opened) {
            opened += 1;
            let own = |scope: Part<'o>| scope.lines_outside(Part::is_definition).skip(1);
            by_name(
                own(old).filter(|line| free(&taken_old, line)),
                own(new).filter(|line| free(&taken_new, line)),
                0,
            )
        } else {
            let old = old.lines().filter(|line| free(&taken_old, line));
            let new = new.lines().filter(|line| free(&taken_new, line));
            match leftover_passes.next() {
                Some(true) => by_name(old, new, RENAMED),
                Some(false) => {
                    by_likeness(&old.collect::<Vec<_>>(), &new.collect::<Vec<_>>(), RENAMED)
                }
                None => return pairs,
            }
        };
        for (old, new) in found {
            (taken_old[old.index()], taken_new[new.index()]) = (true, true);
            pairs.push((old, new));
        }
    }
}

fn by_name<'o>(
    old: impl Iterator<Item = Part<'o>>,
    new: impl Iterator<Item = Part<'o>>,
    least_likeness: u32,
) -> Vec<Pair<'o>> {
    let mut groups = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    let name = |definition: Part<'o>| (definition.kind(), definition.syntax().defined_name());
    old.for_each(|definition| groups.entry(name(definition)).or_default().0.push(definition));
    new.for_each(|definition| groups.entry(name(definition)).or_default().1.push(definition));
    let pair = |(old, new): (Vec<_>, Vec<_>)| match old.len() * new.len() {
        count if least_likeness == 0 && (count == 1 || count > MOST_PAIRS) => {
            old.into_iter().zip(new).collect()
        }
        _ => by_likeness(&old, &new, least_likeness),
    };
    groups.into_values().flat_map(pair).collect()
}

/// Pairs the most alike first, and among equals those that are nearest in order.
fn by_likeness<'o>(old: &[Part<'o>], new: &[Part<'o>], least_likeness: u32) -> Vec<Pair<'o>> {
    if !(1..=MOST_PAIRS).contains(&(old.len() * new.len())) {
        return Vec::new();
    }
    let tokens = |all: &[Part]| {
        all.iter().map(|definition| Tokens::of(definition.descendants())).collect::<Vec<_>>()
    };
    let (old_tokens, new_tokens) = (tokens(old), tokens(new));
    let mut ranked: Vec<_> = (0..old.len())
        .flat_map(|i| (0..new.len()).map(move |j| (i, j)))
        .filter(|&(i, j)| old[i].kind() == new[j].kind())
        .map(|(i, j)| (likeness(&old_tokens[i], &new_tokens[j]), i, j))
        .filter(|&(likeness, ..)| likeness >= least_likeness)
        .collect();
    // A getter and its setter may have equal bodies once mutated, but their headers differ.
    let same_header = |i: usize, j: usize| old[i].hash() == new[j].hash();
    ranked.sort_by_key(|&(likeness, i, j)| {
        (Reverse(likeness + 20 * u32::from(same_header(i, j))), i.abs_diff(j))
    });
    let (mut taken_old, mut taken_new) = (vec![false; old.len()], vec![false; new.len()]);
    let take = |(_, i, j): (u32, usize, usize)| {
        (!taken_old[i] && !taken_new[j]).then(|| {
            (taken_old[i], taken_new[j]) = (true, true);
            (old[i], new[j])
        })
    };
    ranked.into_iter().filter_map(take).collect()
}
