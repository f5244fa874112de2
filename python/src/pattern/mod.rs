//! The two sides of a rewrite: Python with holes.

mod anchors;
mod argument_order;
mod bindings;
mod computation;
mod fragment;
mod handlers;
mod holes;
mod keywords;
mod prefixes;
mod replacement;
mod text_runs;

use std::collections::BTreeMap;

pub(crate) use argument_order::Argument;
pub use bindings::{Binding, Bindings};
pub use fragment::Form;
pub(crate) use fragment::Fragment;
pub use holes::{Hole, HoleShape};
pub use keywords::{Item, Unordered};
pub(crate) use prefixes::literals;
pub use replacement::Replacement;
pub use text_runs::with_braced_runs;

use serde::{Deserialize, Serialize};

use self::keywords::ListHoles;
use crate::{Kind, Node, NodeId, SyntaxError};

/// How closely code must follow a pattern's keyword arguments and handlers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Strictness {
    /// Keywords match in any order, and `except E:` matches a handler with a name too.
    #[default]
    Relaxed,
    /// Both match only as they are written, as in a .mbc of format 1 or 2.
    Exact,
}

/// The left side of a rewrite, or what a `has` looks for.
#[derive(Clone, Debug)]
pub struct Pattern {
    pub(crate) code: Fragment,
    /// The argument lists whose keywords match in any order.
    unordered: BTreeMap<NodeId, ListHoles>,
}

impl Pattern {
    /// Parses the text between backticks, already dedented. An error's offset is into `text`.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        Self::parse_as(text, Strictness::Relaxed)
    }

    pub fn parse_as(text: &str, strictness: Strictness) -> Result<Self, SyntaxError> {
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
        let mut unordered = BTreeMap::new();
        if strictness == Strictness::Relaxed {
            for (name, hole) in handlers::name_holes(&code) {
                code.set_hole(name, hole);
            }
            let lists = code.nodes_of(Kind::Arguments);
            unordered
                .extend(lists.filter_map(|list| Some((list.id(), ListHoles::of(list, &code)?))));
        }
        Ok(Self { code, unordered })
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

    /// Some neighbouring nodes of the pattern, with its runs told apart.
    pub fn items<'p>(&'p self, nodes: impl Iterator<Item = Node<'p>>) -> Vec<Item<'p>> {
        nodes.map(|node| self.code.item(node)).collect()
    }

    /// `None` unless `list` is an argument list whose keywords match in any order.
    pub fn unordered<'p>(&'p self, list: Node<'p>) -> Option<Unordered<'p>> {
        Some(self.unordered.get(&list.id())?.unordered(list, &self.code))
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
