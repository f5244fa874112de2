//! How often a function repeats each piece of code, and which attributes it uses.

use std::rc::Rc;

use mbhmpi_python::{Kind, Node};
use rustc_hash::{FxHashMap, FxHashSet};

/// What occurs in an outermost function, or in a module for the code outside its functions.
pub(crate) struct Occurrences<'a> {
    /// How often each subtree occurs, by its hash.
    counts: FxHashMap<u64, usize>,
    /// The first use of each name after a dot.
    pub(crate) attributes: Rc<[Node<'a>]>,
}

impl<'a> Occurrences<'a> {
    pub(crate) fn of(unit: Node<'a>) -> Self {
        let mut counts = FxHashMap::default();
        unit.descendants().for_each(|node| *counts.entry(node.hash()).or_default() += 1);
        let mut seen = FxHashSet::default();
        let attributes =
            unit.descendants().filter(|node| node.kind() == Kind::Attribute && !node.is_frozen());
        let attributes = attributes.map(Node::name).filter(|name| seen.insert(name.hash()));
        Self { counts, attributes: attributes.collect() }
    }

    pub(crate) fn count(&self, node: Node<'_>) -> usize {
        self.counts.get(&node.hash()).copied().unwrap_or(0)
    }
}
