//! Hashes of code that neither a type nor the renaming of a variable changes.

use mbhmpi_python::{Kind, Node, hash_bytes};

use super::unit::{parts, plain_kind};

/// A hash for each node of a unit's lines. That of a line leaves out its body.
pub(super) struct Shapes {
    first: usize,
    hashes: Vec<u64>,
}

impl Shapes {
    /// The names for which `is_anonymous` holds all count as one name.
    pub(super) fn new<'t>(
        unit: Node<'t>,
        lines: &[Node<'t>],
        is_anonymous: &impl Fn(Node<'t>) -> bool,
    ) -> Self {
        let mut shapes = Self { first: unit.id().index(), hashes: vec![0; unit.size()] };
        for &line in lines {
            shapes.add(line, is_anonymous);
        }
        shapes
    }

    fn add<'t>(&mut self, node: Node<'t>, is_anonymous: &impl Fn(Node<'t>) -> bool) -> u64 {
        let hash = match plain_kind(node) {
            Kind::Name if is_anonymous(node) => Kind::Name as u64,
            kind if kind.is_leaf() => node.hash(),
            kind => parts(node).fold(kind as u64, |hash, part| {
                hash_bytes(hash, &self.add(part, is_anonymous).to_le_bytes())
            }),
        };
        self.hashes[node.id().index() - self.first] = hash;
        hash
    }

    pub(super) fn of(&self, node: Node<'_>) -> u64 {
        self.hashes[node.id().index() - self.first]
    }
}
