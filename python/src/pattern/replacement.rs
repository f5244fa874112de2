//! The right side of a rewrite.

use super::argument_order::{Argument, ArgumentOrder};
use super::computation::Computation;
use super::handlers::HandlerNames;
use super::{Binding, Bindings, Form, Fragment, Hole, HoleShape, Pattern};
use crate::{Kind, Node, NodeId, SyntaxError};

#[derive(Clone, Debug)]
pub struct Replacement {
    pub(crate) code: Fragment,
    computations: Vec<(NodeId, Computation)>,
    argument_orders: Vec<(NodeId, ArgumentOrder)>,
    /// See [`HandlerNames::lost`].
    lost_names: Vec<String>,
}

impl Replacement {
    /// Parses the text between backticks, already dedented. `bound` are the holes that conditions
    /// and earlier edits bind. An error's offset is into `text`.
    pub fn parse(text: &str, pattern: &Pattern, bound: &[Hole]) -> Result<Self, SyntaxError> {
        let is_entries = |name: &str| {
            pattern.code.holes().any(|(node, hole)| {
                hole.name == name && matches!(node.kind(), Kind::DoubleStarred | Kind::Pair)
            })
        };
        let mut code = Fragment::parse_either_way(text, &is_entries)?;
        if let Some(at) = code.plain_offset() {
            return Err(SyntaxError::new("`plain` belongs in a pattern, not in a replacement", at));
        }
        check_forms(pattern.form(), code.form).map_err(|message| SyntaxError::new(message, 0))?;
        let shape_of = |name: &str| match pattern.hole_named(name) {
            Some(hole) => Ok(hole.shape),
            None if let Some(hole) = bound.iter().find(|hole| hole.name == name) => Ok(hole.shape),
            None if name == "_" => {
                Err("`$_` binds nothing, so a replacement cannot use it; give the hole a name"
                    .to_owned())
            }
            None => Err(format!("the pattern has no hole `${name}`")),
        };
        let check_use = |name: &str, used_as: HoleShape| match shape_of(name)? {
            shape if shape == used_as => Ok(()),
            HoleShape::Run => Err(format!("`{name}` is a run: write `$${name}`")),
            _ => Err(format!("`{name}` is one node: write `${name}`")),
        };
        let mut computations = Vec::new();
        for (node, hole) in code.holes() {
            let checked = match hole.shape {
                HoleShape::Computed => {
                    Computation::parse(&hole.name, &|name| check_use(name, HoleShape::One))
                        .map(|computation| computations.push((node.id(), computation)))
                }
                shape => check_use(&hole.name, shape),
            };
            checked.map_err(|message| SyntaxError::new(message, code.offset_of(node)))?;
        }
        let names = HandlerNames::of(&pattern.code, &code);
        for (slot, hole) in carried_over(&pattern.code, &code).into_iter().chain(names.carried) {
            code.set_hole(slot, hole);
        }
        let argument_orders = (code.nodes_of(Kind::Arguments))
            .filter_map(|list| Some((list.id(), ArgumentOrder::of(list, &code, pattern)?)))
            .collect();
        Ok(Self { code, computations, argument_orders, lost_names: names.lost })
    }

    /// Whether the new code would keep the body of a matched handler and lose its name.
    pub(crate) fn loses_a_name(&self, bindings: &Bindings<'_>) -> bool {
        let names = self.lost_names.iter().filter_map(|hole| bindings.get(hole));
        names.flat_map(Binding::nodes).any(|name| !name.is_absent())
    }

    /// The members of one of this code's nodes, if the match puts them in another order.
    pub(crate) fn reordered<'a>(
        &self,
        list: Node<'a>,
        bindings: &Bindings<'a>,
    ) -> Option<Vec<Argument<'a>>> {
        let (_, order) = self.argument_orders.iter().find(|(id, _)| *id == list.id())?;
        order.arguments(list, bindings)
    }

    pub(crate) fn computation(&self, hole: Node<'_>) -> Option<&Computation> {
        self.computations
            .iter()
            .find(|(id, _)| *id == hole.id())
            .map(|(_, computation)| computation)
    }
}

fn check_forms(pattern: Form, replacement: Form) -> Result<(), &'static str> {
    match (pattern, replacement) {
        (Form::Header, Form::Header) | (Form::Clauses, Form::Clauses | Form::Empty) => Ok(()),
        (Form::Header, _) => {
            Err("the pattern is a clause line with no body, so its replacement must be one too")
        }
        (_, Form::Header) => Err("this clause line needs a body, as the pattern is no clause line"),
        (Form::Clauses, _) => Err("a clause can only be replaced by clauses, or by nothing"),
        (_, Form::Clauses) => Err("this clause needs the statement that it belongs to"),
        _ => Ok(()),
    }
}

/// Pairs what the replacement leaves unsaid with what the pattern left unsaid in the like place,
/// so that an `async for` stays async and a parameter keeps its annotation.
fn carried_over(pattern: &Fragment, replacement: &Fragment) -> Vec<(NodeId, Hole)> {
    let mut offered: Vec<_> =
        pattern.holes().filter(|(_, hole)| hole.shape == HoleShape::Carried).collect();
    let owner = |slot: Node<'_>| slot.parent().map(Node::kind);
    let mut pairs = Vec::new();
    // Owners that spell the same holes pair first, so that two loops may change places.
    for needs_shared_word in [true, false] {
        for id in replacement.unspoken_slots() {
            let wanted = replacement.tree.node(id);
            let fits = |offer: Node<'_>| {
                if replacement.is_made_up_body(wanted) || pattern.is_made_up_body(offer) {
                    return replacement.is_made_up_body(wanted) && pattern.is_made_up_body(offer);
                }
                let shares_word = || {
                    words(pattern, offer)
                        .any(|word| words(replacement, wanted).any(|other| other == word))
                };
                (owner(offer), offer.slot()) == (owner(wanted), wanted.slot())
                    && (!needs_shared_word || shares_word())
            };
            let found = offered.iter().position(|&(offer, _)| fits(offer));
            if let Some(index) = found.filter(|_| pairs.iter().all(|&(paired, _)| paired != id)) {
                pairs.push((id, offered.remove(index).1.clone()));
            }
        }
    }
    pairs
}

/// The holes and names in the header that `slot` belongs to.
fn words<'f>(code: &'f Fragment, slot: Node<'f>) -> impl Iterator<Item = &'f str> {
    let header =
        slot.parent().into_iter().flat_map(|owner| owner.walk(|node| node.kind() != Kind::Block));
    header
        .filter(|node| node.kind() == Kind::Name)
        .map(|name| code.hole(name).map_or(name.label(), |hole| &hole.name))
}
