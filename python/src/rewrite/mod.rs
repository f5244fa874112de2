//! From a match to an edit of the source text, in four steps.
//!
//! 1. `draft` fills the replacement's holes, which gives the new code as a tree.
//! 2. `align` finds the matched nodes that the new code keeps, whole or as a frame.
//! 3. `print` writes only what differs, so that the rest keeps its comments, quotes and breaks.
//! 4. `verify` parses the smallest piece around the edit again. It must be the tree that was
//!    drafted, and CPython must compile it; else there is no mutant.

mod align;
mod change;
mod combine;
mod draft;
mod imports;
pub(crate) mod precedence;
mod print;
mod unit;
mod verify;

use std::cell::OnceCell;
use std::ops::Range;

pub use self::change::Change;
pub use self::imports::NeededImport;
use self::print::{Patch, Printer};
use crate::layout::has_line_break;
use crate::{Kind, Node, Tree};

/// Longer edits are cut down to the characters that differ.
const READABLE_BYTES: usize = 2_000;

/// Some neighbouring children of one node: what a pattern matched, or what an edit changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site<'a> {
    pub parent: Node<'a>,
    pub slots: Range<usize>,
}

impl<'a> Site<'a> {
    /// `None` for the module.
    pub fn of(node: Node<'a>) -> Option<Self> {
        Some(Self { parent: node.parent()?, slots: node.slot()..node.slot() + 1 })
    }

    pub fn nodes(
        &self,
    ) -> impl DoubleEndedIterator<Item = Node<'a>> + ExactSizeIterator + Clone + use<'a> {
        let parent = self.parent;
        self.slots.clone().map(move |slot| parent.child(slot))
    }

    /// The first node, or the parent if there is none.
    pub fn first(&self) -> Node<'a> {
        self.nodes().next().unwrap_or(self.parent)
    }

    fn last(&self) -> Node<'a> {
        self.nodes().next_back().unwrap_or(self.parent)
    }

    /// Whether this is one link of a chained comparison: two operands and their operator.
    pub fn is_link(&self) -> bool {
        self.parent.kind() == Kind::Chain && self.slots.len() == 3
    }
}

/// New text for a range of the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// Byte offsets into [`Tree::text`].
    pub range: Range<usize>,
    pub text: String,
    /// The structural hash of the whole file after the edit.
    pub result: u64,
}

/// Turns changes to one file into edits.
pub struct Rewriter<'a> {
    tree: &'a Tree,
    /// The file's `global` and `nonlocal` statements, which are rare and reach far.
    declarations: OnceCell<Vec<Node<'a>>>,
}

impl<'a> Rewriter<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        Self { tree, declarations: OnceCell::new() }
    }

    /// `None` if the result would not compile, or would need a newer Python than the rule does.
    pub fn edit(&self, change: &Change<'_>) -> Option<Edit> {
        let focus = change.focus();
        // Before Python 3.12, code in an f-string cannot use the quotes around it.
        let has_quotes = change.replacement.code.tree.text().contains(['"', '\'']);
        [false, true].into_iter().take(1 + usize::from(has_quotes)).find_map(|swaps_quotes| {
            let patch = Printer::new(change, swaps_quotes).patch(&focus);
            let result = self.verify(change, &focus, &patch)?;
            let Patch { range, text, .. } = self.for_readers(patch, &change.site);
            (result != self.tree.root().hash()).then_some(Edit { range, text, result })
        })
    }

    /// The same edit over the range that tells a reader most: whole lines for a deleted statement,
    /// the whole match if that is short, and never a great deal.
    fn for_readers(&self, patch: Patch, site: &Site<'_>) -> Patch {
        let source = self.tree.text();
        let newline = self.tree.newline();
        let Range { start, end } = patch.range;
        if patch.text.is_empty()
            && source[start..].starts_with(newline)
            && source[end..].starts_with(newline)
        {
            return Patch::new(start + newline.len()..end + newline.len(), patch.text);
        }
        if patch.range.len() > READABLE_BYTES {
            return patch.trimmed(source);
        }
        let last = site.last();
        let body = last.children().next_back().filter(|body| {
            matches!(body.kind(), Kind::Block | Kind::Cases) && end <= body.range().start
        });
        let matched = site.first().extent().start.min(start)
            ..body.map_or(last.range().end, |body| body.range().start).max(end);
        let matched = if site.slots.len() == 1 {
            site.first().range().start.min(start)..matched.end
        } else {
            matched
        };
        if matched.len() > READABLE_BYTES / 10 || has_line_break(&source[matched.clone()]) {
            return patch;
        }
        Patch::new(matched.clone(), patch.applied_to(source, matched))
    }
}
