//! `except E:` also matches `except E as e:`, and the name goes with the handler's body.

use super::{Fragment, Hole, HoleShape};
use crate::{Kind, Node, NodeId};

/// The handlers that say what they catch and give it no name.
fn unnamed_handlers(code: &Fragment) -> impl Iterator<Item = Node<'_>> {
    code.nodes_of(Kind::ExceptClause)
        .filter(|handler| handler.name().is_absent() && !handler.exception().is_absent())
}

/// A hole for the name of each of a pattern's unnamed handlers.
pub(super) fn name_holes(pattern: &Fragment) -> Vec<(NodeId, Hole)> {
    let hole = |index| Hole { name: format!("#handler{index}"), shape: HoleShape::Carried };
    let names = unnamed_handlers(pattern).map(|handler| handler.name().id());
    names.enumerate().map(|(index, name)| (name, hole(index))).collect()
}

/// What a replacement does with the holes of [`name_holes`].
#[derive(Default)]
pub(super) struct HandlerNames {
    /// The names of its own handlers that take one over.
    pub(super) carried: Vec<(NodeId, Hole)>,
    /// The holes whose body it keeps without a handler that could have the name.
    pub(super) lost: Vec<String>,
}

impl HandlerNames {
    pub(super) fn of(pattern: &Fragment, replacement: &Fragment) -> Self {
        let mut names = Self::default();
        for handler in unnamed_handlers(pattern) {
            let Some(hole) = pattern.hole(handler.name()) else { continue };
            let keeps_body = |new: &Node<'_>| {
                pattern.is_made_up_body(handler.body())
                    || pattern.shares_hole(handler.body(), replacement, *new)
            };
            let count = names.carried.len();
            let heirs = unnamed_handlers(replacement).filter(keeps_body);
            names.carried.extend(heirs.map(|heir| (heir.name().id(), hole.clone())));
            if names.carried.len() == count && replacement.roots().any(|root| keeps_body(&root)) {
                names.lost.push(hole.name.clone());
            }
        }
        names
    }
}
