//! The nesting tree: a program's keywords and how they hold one another.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use crate::{Kind, Node, NodeId, Tree};

/// A node of the nesting tree. `async` forms count as the plain ones.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Keyword {
    Module,
    Class,
    Def,
    If,
    For,
    While,
    Try,
    With,
    Match,
    Assert,
    Import,
}

impl Keyword {
    pub fn of(kind: Kind) -> Option<Self> {
        Some(match kind {
            Kind::Module => Self::Module,
            Kind::Class => Self::Class,
            Kind::Def => Self::Def,
            Kind::If => Self::If,
            Kind::For => Self::For,
            Kind::While => Self::While,
            Kind::Try => Self::Try,
            Kind::With => Self::With,
            Kind::Match => Self::Match,
            Kind::Assert => Self::Assert,
            Kind::Import | Kind::ImportFrom => Self::Import,
            _ => return None,
        })
    }
}

/// One keyword in a file.
#[derive(Clone, Debug)]
pub struct Nest {
    pub keyword: Keyword,
    pub node: NodeId,
    pub parent: Option<usize>,
    /// The indices of all nests below this one.
    pub descendants: Range<usize>,
}

/// A file's nests in preorder; the module has index 0.
#[derive(Clone, Debug)]
pub struct Nesting {
    nests: Vec<Nest>,
}

impl Nesting {
    pub fn of(tree: &Tree) -> Self {
        let mut nests: Vec<Nest> = Vec::new();
        let mut open: Vec<usize> = Vec::new();
        let may_hold_nests =
            |kind: Kind| kind.holds_lines() || kind.is_compound() || kind.is_clause();
        for node in tree.root().walk(|node| may_hold_nests(node.kind())) {
            let Some(keyword) = Keyword::of(node.kind()) else { continue };
            let index = nests.len();
            while open.pop_if(|&mut outer| !tree.node(nests[outer].node).contains(node)).is_some() {
            }
            open.iter().for_each(|&outer| nests[outer].descendants.end = index + 1);
            nests.push(Nest {
                keyword,
                node: node.id(),
                parent: open.last().copied(),
                descendants: index + 1..index + 1,
            });
            open.push(index);
        }
        Self { nests }
    }

    pub fn nests(&self) -> &[Nest] {
        &self.nests
    }

    pub fn children(&self, nest: usize) -> impl Iterator<Item = usize> + Clone {
        let Range { start, end } = self.nests[nest].descendants;
        let within = move |index: usize| (index < end).then_some(index);
        std::iter::successors(within(start), move |&child| {
            within(self.nests[child].descendants.end)
        })
    }

    /// The nest, its parent, and so on up to the module.
    pub fn ancestors(&self, nest: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(nest), |&nest| self.nests[nest].parent)
    }

    /// The innermost nest that is or holds `node`.
    pub fn around(&self, node: Node<'_>) -> usize {
        let last_begun = self.nests.partition_point(|nest| nest.node <= node.id()) - 1;
        let holds = |&nest: &usize| node.tree().node(self.nests[nest].node).contains(node);
        self.ancestors(last_begun).find(holds).unwrap_or(0)
    }
}
