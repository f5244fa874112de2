//! The nodes that distances and sizes count: what is written, and no mere grouping.

use mbhmpi_python::Kind;

use super::{Part, Role, mix};
use crate::OrderedTree;

impl Part<'_> {
    pub(crate) fn is_counted(self) -> bool {
        self.kind() != Kind::Absent && !self.kind().is_list()
    }

    /// The tree of this part, with its body or without.
    pub(crate) fn counted(self, with_body: bool) -> OrderedTree {
        let mut tree = OrderedTree::default();
        self.count_into(&mut tree, with_body);
        tree
    }

    fn count_into(self, tree: &mut OrderedTree, with_body: bool) {
        if self.is_counted() {
            tree.open(self.counted_label());
        }
        self.header().for_each(|child| child.count_into(tree, false));
        let mut branch = Role::Body;
        for line in self.body().filter(|_| with_body) {
            if std::mem::replace(&mut branch, line.role()) != line.role() {
                // The word `else` or `finally`.
                tree.open(u64::from(line.role() == Role::Else));
                tree.close();
            }
            line.count_into(tree, true);
        }
        if self.is_counted() {
            tree.close();
        }
    }

    /// With the empty slots gone, only the label can tell `x[a:]` from `x[:a]`.
    fn counted_label(self) -> u64 {
        match (self.parent().map(Part::kind), self.role()) {
            (Some(Kind::Slice | Kind::TypeParameter), Role::Slot(slot)) => {
                mix(self.symbol(), slot.into())
            }
            _ => self.symbol(),
        }
    }
}
