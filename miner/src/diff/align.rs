//! Pairs the items of two lists, keeping their order.

use mbhmpi_python::{Kind, Node, best_alignment, dice};

/// Past this many possible pairs a list was rewritten, and pairing it would only cost time.
const MAX_PAIRS: usize = 10_000;
/// How many of an item's nodes say what it is like.
const MAX_COMPARED_NODES: usize = 200;
/// Items that share less than this are not two versions of one item.
const MIN_LIKENESS: f32 = 0.25;

/// The indices of the items that are versions of one another, rising on both sides.
pub(super) fn pairs(fixed: &[Node<'_>], buggy: &[Node<'_>]) -> Vec<(usize, usize)> {
    if fixed.is_empty() || buggy.is_empty() || fixed.len() * buggy.len() > MAX_PAIRS {
        return Vec::new();
    }
    let items = |nodes| <[_]>::iter(nodes).copied().map(Item::new).collect::<Vec<_>>();
    let (fixed, buggy) = (items(fixed), items(buggy));
    best_alignment(fixed.len(), buggy.len(), |i, j| fixed[i].likeness(&buggy[j]))
}

struct Item<'t> {
    node: Node<'t>,
    /// The hashes of its subtrees, sorted.
    parts: Vec<u64>,
}

impl<'t> Item<'t> {
    fn new(node: Node<'t>) -> Self {
        let parts = node.descendants().take(MAX_COMPARED_NODES).filter(|part| !part.is_absent());
        let mut parts: Vec<_> = parts.map(Node::hash).collect();
        parts.sort_unstable();
        Self { node, parts }
    }

    /// The share of subtrees that the two have in common (the Dice coefficient, as in GumTree),
    /// or 0 if they cannot be paired. Equal items outweigh any that are only alike.
    fn likeness(&self, other: &Self) -> f32 {
        let (a, b) = (self.node, other.node);
        if a.hash() == b.hash() {
            return 2.0;
        }
        if a.kind() != b.kind() && a.kind().is_statement() {
            return 0.0;
        }
        if a.defined_name().is_some() {
            return f32::from(a.defined_name() == b.defined_name());
        }
        let dice = dice(&self.parts, &other.parts) as f32;
        let both_keywords = a.kind() == Kind::Keyword && b.kind() == Kind::Keyword;
        match dice {
            _ if both_keywords && a.name().hash() == b.name().hash() => 1.0,
            ..MIN_LIKENESS => 0.0,
            _ => dice,
        }
    }
}
