//! Writes a rule's Python again, with some of its argument lists and handlers spelled differently.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Fragment;
use crate::{Node, NodeId};

#[derive(Clone)]
pub(super) enum Piece {
    Node(NodeId),
    New(String),
}

/// How a node is spelled differently.
#[derive(Clone)]
pub(super) enum Respelling {
    Arguments(Vec<Piece>),
    /// The type of a handler, with this after it.
    Suffixed(String),
}

pub(super) type Respellings = BTreeMap<NodeId, Respelling>;

pub(super) fn spell(code: &Fragment, respellings: &Respellings) -> String {
    spell_range(code, code.own_text.clone(), code.tree.root(), respellings)
}

/// A range of the code with the respellings below `top` put in.
fn spell_range(code: &Fragment, range: Range<usize>, top: Node<'_>, all: &Respellings) -> String {
    let whole = |node: Node<'_>| spell_range(code, node.extent(), node, all);
    let piece = |piece: &Piece| match piece {
        Piece::Node(id) => whole(code.tree.node(*id)),
        Piece::New(text) => text.clone(),
    };
    let (mut text, mut at) = (String::new(), range.start);
    for node in top.walk(|node| !all.contains_key(&node.id())).skip(1) {
        let (range, new) = match all.get(&node.id()) {
            Some(Respelling::Arguments(pieces)) => (
                node.range(),
                format!("({})", pieces.iter().map(piece).collect::<Vec<_>>().join(", ")),
            ),
            Some(Respelling::Suffixed(suffix)) => (node.extent(), whole(node) + suffix),
            None => continue,
        };
        text.extend([&code.spelling[at..range.start], &new]);
        at = range.end;
    }
    text + &code.spelling[at..range.end]
}
