//! Pairs the nodes of two versions of one line, either of which may wrap a part of the other.
//!
//! With `max(a - b, 0)` and `int(max(a - b - c, 0))`, the two calls of `max` pair, and so do the
//! two `a - b`.

use mbhmpi_python::{Kind, Node, NodeId};
use rustc_hash::FxHashMap;

use super::sequences::aligned;
use super::shapes::Shapes;
use super::unit::{parts, plain_kind};

/// Between nodes whose sizes multiply to more than this, no wrapping is looked for.
const MAX_SEARCHED: usize = 10_000;
/// What two nodes of one kind score besides their children. Equal leaves score 1.
const SAME_KIND: f64 = 0.4;
/// What two names score that differ, as one may be the other renamed.
const OTHER_NAME: f64 = 0.2;
const WRAPPING_COST: f64 = 0.1;

pub(super) struct Aligner<'s, 't> {
    shapes: [&'s Shapes; 2],
    best: FxHashMap<(NodeId, NodeId), (f64, Step<'t>)>,
}

#[derive(Clone, Copy)]
enum Step<'t> {
    Pair,
    /// One of the two nodes wraps its half of this pair.
    Unwrap(Node<'t>, Node<'t>),
}

impl<'s, 't> Aligner<'s, 't> {
    pub(super) fn new(shapes: [&'s Shapes; 2]) -> Self {
        Self { shapes, best: FxHashMap::default() }
    }

    /// Adds the pairs in and below the two nodes. Names pair even if they differ.
    pub(super) fn pair(
        &mut self,
        old: Node<'t>,
        new: Node<'t>,
        pairs: &mut Vec<(Node<'t>, Node<'t>)>,
    ) {
        let inner = if self.are_equal(old, new) {
            pairs.push((old, new));
            parts(old).zip(parts(new)).collect()
        } else {
            match self.best(old, new) {
                (score, _) if score <= 0.0 => Vec::new(),
                (_, Step::Unwrap(old, new)) => vec![(old, new)],
                (_, Step::Pair) => {
                    pairs.push((old, new));
                    self.children(old, new)
                }
            }
        };
        inner.into_iter().for_each(|(old, new)| self.pair(old, new, pairs));
    }

    fn are_equal(&self, old: Node<'t>, new: Node<'t>) -> bool {
        self.shapes[0].of(old) == self.shapes[1].of(new)
    }

    fn best(&mut self, old: Node<'t>, new: Node<'t>) -> (f64, Step<'t>) {
        if self.are_equal(old, new) {
            return (weight(old), Step::Pair);
        }
        if old.kind().is_leaf() && new.kind().is_leaf() {
            let are_names = old.kind() == Kind::Name && new.kind() == Kind::Name;
            return (if are_names { OTHER_NAME } else { 0.0 }, Step::Pair);
        }
        if let Some(&known) = self.best.get(&(old.id(), new.id())) {
            return known;
        }
        let mut best = (0.0, Step::Pair);
        if plain_kind(old) == plain_kind(new) {
            let children = self.children(old, new).into_iter();
            best.0 = SAME_KIND + children.map(|(old, new)| self.best(old, new).0).sum::<f64>();
        }
        let are_lines = old.line() == old && plain_kind(old) == plain_kind(new);
        if !are_lines && (old.line() == old || old.size() * new.size() <= MAX_SEARCHED) {
            let inner = parts(old).map(|old| (old, new)).chain(parts(new).map(|new| (old, new)));
            for (old, new) in inner.filter(|(old, new)| !old.is_absent() && !new.is_absent()) {
                let score = self.best(old, new).0 - WRAPPING_COST;
                if score > best.0 {
                    best = (score, Step::Unwrap(old, new));
                }
            }
        }
        self.best.insert((old.id(), new.id()), best);
        best
    }

    /// The children that pair, of two nodes of one kind.
    fn children(&mut self, old: Node<'t>, new: Node<'t>) -> Vec<(Node<'t>, Node<'t>)> {
        if !plain_kind(old).is_variadic() {
            return parts(old).zip(parts(new)).collect();
        }
        let [old, new] = [old, new].map(|list| parts(list).collect::<Vec<_>>());
        let hashes = |side: usize, nodes: &[Node<'t>]| -> Vec<_> {
            nodes.iter().map(|&node| self.shapes[side].of(node)).collect()
        };
        let (left, right) = (hashes(0, &old), hashes(1, &new));
        let in_order = aligned(&left, &right, |i, j| self.best(old[i], new[j]).0);
        let mut pairs: Vec<_> = in_order.into_iter().map(|(i, j)| (old[i], new[j])).collect();
        // Keyword arguments and parameters pair by name, in whichever order.
        for &named in
            old.iter().filter(|item| matches!(item.kind(), Kind::Keyword | Kind::Parameter))
        {
            let is_namesake = |item: &&Node<'t>| {
                item.kind() == named.kind() && item.name().hash() == named.name().hash()
            };
            if let Some(&namesake) = new.iter().find(is_namesake) {
                pairs.retain(|&(old, new)| old != named && new != namesake);
                pairs.push((named, namesake));
            }
        }
        pairs
    }
}

/// What a node scores with its equal.
fn weight(node: Node<'_>) -> f64 {
    match node.kind() {
        Kind::Absent => WRAPPING_COST,
        kind if kind.is_leaf() => 1.0,
        _ => SAME_KIND + parts(node).map(weight).sum::<f64>(),
    }
}
