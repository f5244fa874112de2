//! Pairs the items of two lists, keeping their order.

use mbhmpi_python::{Kind, Node};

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
    let items = |nodes| Vec::from_iter(<[_]>::iter(nodes).copied().map(Item::new));
    let (fixed, buggy) = (items(fixed), items(buggy));
    // best[i][j] is the most likeness that pairs from fixed[i..] and buggy[j..] can add up to.
    let mut best = vec![vec![0.0; buggy.len() + 1]; fixed.len() + 1];
    for i in (0..fixed.len()).rev() {
        for j in (0..buggy.len()).rev() {
            let paired = best[i + 1][j + 1] + fixed[i].likeness(&buggy[j]);
            best[i][j] = paired.max(best[i + 1][j]).max(best[i][j + 1]);
        }
    }
    let (mut i, mut j, mut pairs) = (0, 0, Vec::new());
    while i < fixed.len() && j < buggy.len() {
        if best[i][j] == best[i + 1][j] {
            i += 1;
        } else if best[i][j] == best[i][j + 1] {
            j += 1;
        } else {
            pairs.push((i, j));
            (i, j) = (i + 1, j + 1);
        }
    }
    pairs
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
        let (mut shared, mut rest) = (0, other.parts.iter().peekable());
        for part in &self.parts {
            while rest.next_if(|&other| other < part).is_some() {}
            shared += usize::from(rest.next_if_eq(&part).is_some());
        }
        let dice = 2.0 * shared as f32 / (self.parts.len() + other.parts.len()) as f32;
        let both_keywords = a.kind() == Kind::Keyword && b.kind() == Kind::Keyword;
        match dice {
            _ if both_keywords && a.child(0).hash() == b.child(0).hash() => 1.0,
            ..MIN_LIKENESS => 0.0,
            _ => dice,
        }
    }
}
