//! The flat tree that every stage works on.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use crate::Kind;
use crate::digest::Digest;
use crate::module_name::ModuleName;

/// A node's place in its tree. Nodes are numbered in preorder, so a subtree is a range of ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(crate) u32);

impl NodeId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub(crate) mod flag {
    pub(crate) const VALUE: u8 = 1;
    pub(crate) const TARGET: u8 = 2;
    pub(crate) const FROZEN: u8 = 4;
    /// The node's first and last characters are its own brackets.
    pub(crate) const BRACKETED: u8 = 8;
}

#[derive(Clone)]
pub(crate) struct Record {
    pub(crate) kind: Kind,
    pub(crate) flags: u8,
    pub(crate) start: u32,
    pub(crate) end: u32,
    pub(crate) parent: u32,
    pub(crate) slot: u32,
    /// See [`Node::line`]. It is kept, as an expression may be thousands of levels deep.
    pub(crate) line: u32,
    pub(crate) size: u32,
    /// A range of `Tree::labels` for a leaf, and of `Tree::edges` for any other node.
    pub(crate) content: Range<u32>,
    pub(crate) hash: u64,
    /// Everything in the file that comes before this node.
    pub(crate) before: Digest,
}

/// Python source and its syntax. Parentheses, comments and layout stay in the text.
#[derive(Clone, Default)]
pub struct Tree {
    pub(crate) text: String,
    pub(crate) records: Vec<Record>,
    pub(crate) edges: Vec<NodeId>,
    pub(crate) labels: String,
    /// The string literals that span lines, in order: indentation inside them is content.
    pub(crate) long_strings: Vec<Range<usize>>,
    pub(crate) line_starts: OnceLock<Vec<u32>>,
    /// Where the file is saved, from which its name follows when that is first needed.
    pub(crate) path: Option<PathBuf>,
    pub(crate) module_name: OnceLock<Option<ModuleName>>,
}

impl Tree {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The name by which the file is imported, if it was given.
    pub fn module_name(&self) -> Option<&ModuleName> {
        self.module_name.get_or_init(|| self.path.as_deref().map(ModuleName::on_disk)).as_ref()
    }

    /// Gives the tree its place in a package, so that relative imports have full names.
    pub fn in_module(self, name: ModuleName) -> Self {
        Self { module_name: Some(name).into(), ..self }
    }

    /// The module.
    pub fn root(&self) -> Node<'_> {
        self.node(NodeId(0))
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { tree: self, id }
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root().fmt(formatter)
    }
}

/// A handle on one node. Two handles are equal when they name the same node of the same tree;
/// compare [`Node::hash`] for equal code.
#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree,
    id: NodeId,
}

impl<'t> Node<'t> {
    #[inline]
    fn record(self) -> &'t Record {
        &self.tree.records[self.id.index()]
    }

    #[inline]
    pub fn id(self) -> NodeId {
        self.id
    }

    #[inline]
    pub fn tree(self) -> &'t Tree {
        self.tree
    }

    #[inline]
    pub fn kind(self) -> Kind {
        self.record().kind
    }

    /// A leaf's name, operator or value; empty for any other node.
    #[inline]
    pub fn label(self) -> &'t str {
        let Record { kind, content, .. } = self.record();
        if kind.is_leaf() {
            &self.tree.labels[content.start as usize..content.end as usize]
        } else {
            ""
        }
    }

    /// Byte offsets into [`Tree::text`], without the parentheses that only group. A block, and so
    /// a compound statement, includes the comment on its last line.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.record().start as usize..self.record().end as usize
    }

    pub fn text(self) -> &'t str {
        &self.tree.text[self.range()]
    }

    /// Equal for equal code, in any tree and whatever its layout.
    #[inline]
    pub fn hash(self) -> u64 {
        self.record().hash
    }

    /// The number of nodes in the subtree, this one included.
    #[inline]
    pub fn size(self) -> usize {
        self.record().size as usize
    }

    #[inline]
    pub fn child_ids(self) -> &'t [NodeId] {
        let Record { kind, content, .. } = self.record();
        if kind.is_leaf() {
            &[]
        } else {
            &self.tree.edges[content.start as usize..content.end as usize]
        }
    }

    #[inline]
    pub fn children(self) -> impl DoubleEndedIterator<Item = Node<'t>> + ExactSizeIterator + Clone {
        self.child_ids().iter().map(move |&id| self.tree.node(id))
    }

    /// The child in a slot that [`Kind`] promises.
    #[inline]
    pub fn child(self, slot: usize) -> Node<'t> {
        self.tree.node(self.child_ids()[slot])
    }

    #[inline]
    pub fn try_child(self, slot: usize) -> Option<Node<'t>> {
        self.child_ids().get(slot).map(|&id| self.tree.node(id))
    }

    #[inline]
    pub fn parent(self) -> Option<Node<'t>> {
        (self.id.0 != 0).then(|| self.tree.node(NodeId(self.record().parent)))
    }

    /// This node's index among its parent's children.
    #[inline]
    pub fn slot(self) -> usize {
        self.record().slot as usize
    }

    pub fn previous_sibling(self) -> Option<Node<'t>> {
        self.parent()?.try_child(self.slot().checked_sub(1)?)
    }

    pub fn next_sibling(self) -> Option<Node<'t>> {
        self.parent()?.try_child(self.slot() + 1)
    }

    /// This node, its parent, and so on up to the module.
    pub fn ancestors(self) -> impl Iterator<Item = Node<'t>> + Clone {
        std::iter::successors(Some(self), |node| node.parent())
    }

    /// This node and all below it, in preorder.
    #[inline]
    pub fn descendants(
        self,
    ) -> impl DoubleEndedIterator<Item = Node<'t>> + ExactSizeIterator + Clone {
        (self.id.0..self.id.0 + self.record().size).map(move |id| self.tree.node(NodeId(id)))
    }

    /// Like [`Node::descendants`], but below this node it passes over the children of any node
    /// for which `enter` is false.
    pub fn walk(self, enter: impl Fn(Node<'t>) -> bool) -> impl Iterator<Item = Node<'t>> {
        let end = self.id.0 + self.record().size;
        std::iter::successors(Some(self), move |&node| {
            let step = if node.id == self.id || enter(node) { 1 } else { node.record().size };
            (node.id.0 + step < end).then(|| self.tree.node(NodeId(node.id.0 + step)))
        })
    }

    /// Whether `other` is this node or lies below it.
    pub fn contains(self, other: Node<'_>) -> bool {
        std::ptr::eq(self.tree, other.tree)
            && other.id.0.wrapping_sub(self.id.0) < self.record().size
    }

    /// The nearest statement or clause that is or holds this node, or else the module.
    #[inline]
    pub fn line(self) -> Node<'t> {
        self.tree.node(NodeId(self.record().line))
    }

    /// The nearest statement that is or holds this node.
    pub fn statement(self) -> Option<Node<'t>> {
        self.line().ancestors().find(|node| node.kind().is_statement())
    }

    pub fn is_absent(self) -> bool {
        self.kind() == Kind::Absent
    }

    /// An expression whose value is read.
    #[inline]
    pub fn is_value(self) -> bool {
        self.record().flags & flag::VALUE != 0
    }

    /// Something assigned or deleted, or a name that a definition, parameter, import, `except`
    /// or `case` binds.
    #[inline]
    pub fn is_target(self) -> bool {
        self.record().flags & flag::TARGET != 0
    }

    /// Part of a docstring or a type annotation, which are never mutated.
    #[inline]
    pub fn is_frozen(self) -> bool {
        self.record().flags & flag::FROZEN != 0
    }

    pub(crate) fn is_bracketed(self) -> bool {
        self.record().flags & flag::BRACKETED != 0
    }

    pub(crate) fn digest(self) -> Digest {
        Digest { hash: self.hash(), symbols: 2 * self.record().size }
    }

    /// The digest of the file up to the child in `slot`, which may be one past the last.
    pub(crate) fn digest_before_child(self, slot: usize) -> Digest {
        match slot.checked_sub(1).map(|previous| self.child(previous)) {
            Some(previous) => previous.record().before.then(previous.digest()),
            None => self.record().before.then(Digest::enter(self.kind(), "")),
        }
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id && std::ptr::eq(self.tree, other.tree)
    }
}

impl Eq for Node<'_> {}

/// Shows the subtree on one line, as in `Call(f Arguments(1))`.
impl fmt::Debug for Node<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            Kind::Absent => formatter.write_str("_"),
            Kind::Str | Kind::Text | Kind::Bytes => write!(formatter, "{:?}", self.label()),
            kind if kind.is_leaf() => formatter.write_str(self.label()),
            kind => {
                write!(formatter, "{kind:?}(")?;
                for child in self.children() {
                    write!(formatter, "{}{child:?}", if child.slot() == 0 { "" } else { " " })?;
                }
                formatter.write_str(")")
            }
        }
    }
}
