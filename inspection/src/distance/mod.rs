//! Exact tree edit distance, at a cost that follows the distance.
//!
//! The distance is the length of the shortest script of insertions, deletions and substitutions of
//! single nodes. Among the shortest scripts, the one with the most substitutions counts.
//!
//! Every script between two trees is also one between their postorder sequences. So a script of at
//! most `k` edits stays in the [`Corridor`] of sequence alignments that cost at most `k`, and the
//! Zhang-Shasha recurrence needs no cell outside it. `k` starts at the distance of the sequences,
//! where the corridor is hardly wider than a line, and grows until the script found fits in it.

mod corridor;
mod fronts;
mod ordered_tree;
mod search;
#[cfg(test)]
mod tests;

use corridor::Corridor;
use fronts::Fronts;
pub use ordered_tree::OrderedTree;
use rustc_hash::FxHashMap;

/// The fronts of a distance take its square in memory: 16 MB for each direction.
const LONGEST_SCRIPT: usize = 2048;
/// Two tables of this many cells take 32 MB.
const WIDEST_CORRIDOR: usize = 4_000_000;
/// About half a second of search.
const MOST_STEPS: usize = 150_000_000;
/// How far the shapes of two trees are compared for a bound.
const LONGEST_SHAPE_SCRIPT: usize = 8192;

/// How far apart two trees are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Distance {
    /// Insertions, deletions and substitutions.
    pub edits: usize,
    pub substitutions: usize,
    pub insertions_and_deletions: usize,
    /// False when the trees are too far apart to search. Each figure is then a lower bound.
    pub exact: bool,
}

impl Distance {
    pub fn between(old: &OrderedTree, new: &OrderedTree) -> Self {
        let mut forward = Fronts::new(&old.labels, &new.labels);
        let Some(floor) = forward.distance(LONGEST_SCRIPT) else {
            return Self::at_least(LONGEST_SCRIPT + 1, old, new);
        };
        let reversed = |tree: &OrderedTree| tree.labels.iter().rev().copied().collect::<Vec<_>>();
        let (old_reversed, new_reversed) = (reversed(old), reversed(new));
        let mut backward = Fronts::new(&old_reversed, &new_reversed);

        let (mut limit, mut at_least, mut steps_left) = (floor, floor, MOST_STEPS);
        while at_least <= LONGEST_SCRIPT {
            let corridor = Corridor::new(&mut forward, &mut backward, limit);
            if corridor.cells() > WIDEST_CORRIDOR {
                break;
            }
            let Some(best) = search::shortest(old, new, &corridor, &mut steps_left) else { break };
            if best.edits <= limit {
                return best;
            }
            at_least = limit + 1;
            limit = best.edits.min(floor + 4 * (at_least - floor)).min(LONGEST_SCRIPT);
        }
        Self::at_least(at_least, old, new)
    }

    fn at_least(edits: usize, old: &OrderedTree, new: &OrderedTree) -> Self {
        // An insertion or a deletion adds or drops two brackets, and a substitution none.
        let brackets =
            fronts::distance_up_to(&old.brackets(), &new.brackets(), LONGEST_SHAPE_SCRIPT);
        let insertions_and_deletions = brackets.div_ceil(2).max(old.len().abs_diff(new.len()));
        let edits = edits.max(insertions_and_deletions).max(unshared_labels(old, new));
        Self { edits, substitutions: 0, insertions_and_deletions, exact: false }
    }
}

/// The nodes of the larger tree that have no equal left in the other. Each needs an edit.
fn unshared_labels(old: &OrderedTree, new: &OrderedTree) -> usize {
    let mut surplus = FxHashMap::<u64, isize>::default();
    old.labels.iter().for_each(|&label| *surplus.entry(label).or_default() += 1);
    new.labels.iter().for_each(|&label| *surplus.entry(label).or_default() -= 1);
    let only_old: usize = surplus.values().map(|&count| count.max(0).unsigned_abs()).sum();
    only_old + new.len().saturating_sub(old.len())
}
