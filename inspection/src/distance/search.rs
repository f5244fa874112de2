//! Zhang and Shasha's recurrence, confined to a corridor.
//!
//! Cell `(row, column)` comes after that many nodes of each tree in postorder, so the step into it
//! deals with old node `row - 1`, new node `column - 1`, or both.

use super::corridor::Corridor;
use super::{Distance, OrderedTree};

/// Edits in the upper half, and how many of them insert or delete in the lower, so that the least
/// cost is also the tie-break. Sums saturate; scripts that long are never the answer.
type Cost = u32;
const SUBSTITUTION: Cost = 1 << 16;
const INSERTION_OR_DELETION: Cost = SUBSTITUTION + 1;
const IMPOSSIBLE: Cost = Cost::MAX;

/// The shortest script that stays in the corridor, unless finding it takes too many steps.
pub(super) fn shortest(
    old: &OrderedTree,
    new: &OrderedTree,
    corridor: &Corridor,
    steps_left: &mut usize,
) -> Option<Distance> {
    let table = vec![IMPOSSIBLE; corridor.cells()];
    let mut search = Search { old, new, corridor, paired: table.clone(), forests: table };
    let (old_paths, new_paths) = (LeftPaths::of(old), LeftPaths::of(new));
    // A subtree is needed by those that start before it, so later starts come first.
    for row in (0..old.len()).rev().filter(|&row| old.starts[row] == row) {
        let is_leaf = |column: &usize| new.starts.get(*column) == Some(column);
        for column in corridor.columns(row).rev().filter(is_leaf) {
            let tops = (Some(old_paths.top[row]), Some(new_paths.top[column]));
            if let Some(end) = highest_pair(tops, &old_paths, &new_paths, corridor) {
                *steps_left = steps_left.checked_sub(search.fill((row, column), end))?;
            }
        }
    }
    search.fill((0, 0), (old.len(), new.len()));
    let cost = search.forests[corridor.cells() - 1];
    let (edits, insertions_and_deletions) = ((cost >> 16) as usize, (cost & 0xffff) as usize);
    let substitutions = edits - insertions_and_deletions;
    Some(Distance { edits, substitutions, insertions_and_deletions, exact: true })
}

/// The chains of nodes that share a leftmost leaf.
struct LeftPaths {
    /// For a leaf, the highest node of its chain.
    top: Vec<usize>,
    first_child: Vec<Option<usize>>,
}

impl LeftPaths {
    fn of(tree: &OrderedTree) -> Self {
        let mut top = vec![0; tree.len()];
        let link = |(node, &start): (usize, &usize)| {
            let below = std::mem::replace(&mut top[start], node);
            (node != start).then_some(below)
        };
        let first_child = tree.starts.iter().enumerate().map(link).collect();
        Self { top, first_child }
    }
}

/// The cell after the highest two nodes, one from each chain, that the corridor lets be paired.
fn highest_pair(
    (mut old, mut new): (Option<usize>, Option<usize>),
    old_paths: &LeftPaths,
    new_paths: &LeftPaths,
    corridor: &Corridor,
) -> Option<(usize, usize)> {
    loop {
        let (row, column) = (old? + 1, new? + 1);
        let columns = corridor.columns(row);
        if column >= columns.end {
            new = new_paths.first_child[column - 1];
        } else if column < columns.start {
            old = old_paths.first_child[row - 1];
        } else {
            return Some((row, column));
        }
    }
}

struct Search<'a> {
    old: &'a OrderedTree,
    new: &'a OrderedTree,
    corridor: &'a Corridor,
    /// The cost of the two subtrees that end at a cell, when their roots are paired.
    paired: Vec<Cost>,
    /// The cost from the start of the current [`Search::fill`] to a cell.
    forests: Vec<Cost>,
}

impl Search<'_> {
    /// Costs the cells from `start` to `end`, and returns how many steps that took.
    fn fill(&mut self, start: (usize, usize), end: (usize, usize)) -> usize {
        let mut steps = 0;
        let mut above = 0..0;
        for row in start.0..=end.0 {
            let columns = self.corridor.columns(row);
            let columns = columns.start.max(start.1)..columns.end.min(end.1 + 1);
            let mut left = IMPOSSIBLE;
            for column in columns.clone() {
                let cell = self.corridor.index(row, column);
                let from_above = |column| match above.contains(&column) {
                    true => self.forests[self.corridor.index(row - 1, column)],
                    false => IMPOSSIBLE,
                };
                let mut best = left.min(from_above(column)).saturating_add(INSERTION_OR_DELETION);
                if (row, column) == start {
                    best = 0;
                } else if row > start.0 && column > start.1 {
                    let before = (self.old.starts[row - 1], self.new.starts[column - 1]);
                    if before == start {
                        let differ = self.old.labels[row - 1] != self.new.labels[column - 1];
                        let roots = if differ { SUBSTITUTION } else { 0 };
                        self.paired[cell] = from_above(column - 1).saturating_add(roots);
                    }
                    if self.paired[cell] != IMPOSSIBLE {
                        let before = self.forests[self.corridor.index(before.0, before.1)];
                        best = best.min(before.saturating_add(self.paired[cell]));
                    }
                }
                self.forests[cell] = best;
                left = best;
            }
            steps += columns.len() + 1;
            above = columns;
        }
        steps
    }
}
