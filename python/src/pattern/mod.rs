//! The two sides of a rewrite: Python with holes.

mod anchors;
mod bindings;
mod computation;
mod fragment;
mod holes;
mod prefixes;
mod replacement;
mod respelling;
mod variants;

pub use bindings::{Binding, Bindings};
pub use fragment::Form;
pub(crate) use fragment::Fragment;
pub use holes::{Hole, HoleShape};
pub(crate) use prefixes::literals;
pub use replacement::Replacement;
pub use variants::{MAX_VARIANTS, runs_in_text, variants};

use crate::{Kind, Node, SyntaxError};

/// The left side of a rewrite, or what a `has` looks for.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub(crate) code: Fragment,
}

impl Pattern {
    /// Parses the text between backticks, already dedented. An error's offset is into `text`.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let mut code = Fragment::parse_either_way(text, &|_| false)?;
        if code.form == Form::Empty {
            return Err(SyntaxError::new("a pattern cannot be empty", 0));
        }
        for (node, hole) in code.holes() {
            let refuse = |message: String| Err(SyntaxError::new(message, code.offset_of(node)));
            if hole.shape == HoleShape::Computed {
                return refuse("`${…}` belongs in a replacement, not in a pattern".into());
            }
            if hole.is_named()
                && code
                    .holes()
                    .any(|(_, other)| other.name == hole.name && other.shape != hole.shape)
            {
                return refuse(format!("`{}` is used both as one node and as a run", hole.name));
            }
        }
        for (index, slot) in code.unspoken_slots().into_iter().enumerate() {
            code.set_hole(slot, Hole { name: format!("#{index}"), shape: HoleShape::Carried });
        }
        Ok(Self { code })
    }

    /// Whether `text` spells a part of a `case`'s pattern, as `case ... [$a, $b]` does.
    pub fn is_case_pattern(text: &str) -> bool {
        Fragment::is_case_part(text)
    }

    /// The pattern as the rule spells it.
    pub fn text(&self) -> &str {
        &self.code.spelling[self.code.own_text.clone()]
    }

    pub fn form(&self) -> Form {
        self.code.form
    }

    /// The expression, or the neighbouring statements or clauses, that the pattern spells.
    pub fn roots(&self) -> impl DoubleEndedIterator<Item = Node<'_>> + ExactSizeIterator + Clone {
        self.code.roots()
    }

    /// The hole that stands in the place of one of the pattern's nodes.
    pub fn hole(&self, node: Node<'_>) -> Option<&Hole> {
        self.code.hole(node)
    }

    /// One of the pattern's nodes as the rule spells it.
    pub fn text_of(&self, node: Node<'_>) -> &str {
        &self.code.spelling[node.range()]
    }

    /// The hole of this name, without its `$`.
    pub(crate) fn hole_named(&self, name: &str) -> Option<&Hole> {
        self.named_holes().find(|hole| hole.name == name)
    }

    /// Each use of a hole that binds a name, in order.
    pub fn named_holes(&self) -> impl Iterator<Item = &Hole> {
        self.code.holes().map(|(_, hole)| hole).filter(|hole| hole.is_named())
    }

    /// The kind of the first root, unless that is a hole.
    pub fn kind(&self) -> Option<Kind> {
        self.roots().next().filter(|&root| self.hole(root).is_none()).map(Node::kind)
    }
}
