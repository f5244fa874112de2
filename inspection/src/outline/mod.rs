//! A file as scoring sees it: logical lines, without the differences that a formatter makes.
//!
//! A *line* is a simple statement, or the header of a compound one with its body below it. There
//! are no nodes for blocks or for `else:`; a line's [`Role`] says which branch it is in, and an
//! `elif` is an `if` in the `else` branch. Docstrings are compared without their white space.

mod build;
mod counted;
mod part;
mod variables;

use mbhmpi_python::{Kind, NodeId, Tree, hash_bytes};
pub(crate) use part::Part;
pub(crate) use variables::Variable;

pub(crate) struct Outline<'t> {
    tree: &'t Tree,
    /// The parts in preorder. A line's header comes before its body.
    records: Vec<Record>,
}

/// Where in its parent a part sits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Slot(u8),
    Member,
    Body,
    Else,
    Finally,
}

struct Record {
    kind: Kind,
    role: Role,
    syntax: NodeId,
    parent: u32,
    previous_sibling: Option<u32>,
    size: u32,
    /// The size without the body.
    header_size: u32,
    /// The hash of the kind and the label.
    symbol: u64,
    /// The hash without the body.
    hash: u64,
    deep_hash: u64,
    /// For a variable's name in a function, the node that is the variable's scope.
    scope: Option<NodeId>,
    is_local: bool,
}

impl<'t> Outline<'t> {
    pub(crate) fn of(tree: &'t Tree) -> Self {
        let records = build::records(tree);
        let mut outline = Self { tree, records };
        outline.rehash();
        outline.resolve_variables();
        outline
    }

    pub(crate) fn tree(&self) -> &'t Tree {
        self.tree
    }

    pub(crate) fn len(&self) -> usize {
        self.records.len()
    }

    pub(crate) fn part(&self, index: usize) -> Part<'_> {
        Part::new(self, index)
    }

    pub(crate) fn root(&self) -> Part<'_> {
        self.part(0)
    }

    /// Gives each of these parts the name with that symbol.
    pub(crate) fn rename(&mut self, names: impl IntoIterator<Item = (usize, u64)>) {
        names.into_iter().for_each(|(index, symbol)| self.records[index].symbol = symbol);
        self.rehash();
    }

    fn rehash(&mut self) {
        for index in (0..self.len()).rev() {
            let part = self.part(index);
            let hash = part.header().fold(part.symbol(), |hash, child| mix(hash, child.hash()));
            let with_line = |hash, line: Part| {
                let branch =
                    [Role::Else, Role::Finally].iter().position(|&role| role == line.role());
                mix(mix(hash, branch.map_or(0, |branch| branch as u64 + 1)), line.deep_hash())
            };
            let deep_hash = part.body().fold(hash, with_line);
            (self.records[index].hash, self.records[index].deep_hash) = (hash, deep_hash);
        }
    }
}

pub(crate) fn mix(hash: u64, next: u64) -> u64 {
    hash_bytes(hash.rotate_left(17), &next.to_le_bytes())
}
