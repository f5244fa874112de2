//! Follows variables back to the code that gave them their values.
//!
//! Only plain names are followed. What is stored in an attribute or a container, or passed to another
//! function, is not.

use rustc_hash::FxHashSet;

use super::{BindingKind, Model};
use crate::{Field, Kind, Node};

/// How many pieces of code one question may lead to.
const MAX_FOUND: usize = 5_000;

impl<'t> Model<'t> {
    /// The code whose value `expression` can have. A variable stands for what was assigned to it, or
    /// for the `+=` that updated it. One with any other binding, such as a parameter, stands for itself.
    pub fn values(&self, expression: Node<'t>) -> Vec<Node<'t>> {
        let (mut pending, mut seen, mut found) =
            (vec![expression], FxHashSet::default(), Vec::new());
        while let Some(node) = pending.pop().filter(|_| seen.len() < MAX_FOUND) {
            if !seen.insert(node.id()) {
                continue;
            }
            match node.kind() {
                Kind::Conditional => pending.extend([node.otherwise(), node.value()]),
                Kind::BoolOp => pending.extend([node.right(), node.left()]),
                Kind::Walrus => pending.push(node.value()),
                Kind::Name => {
                    let bindings = if node.is_target() { vec![node] } else { self.reaching(node) };
                    let values: Vec<_> = bindings.into_iter().map(exact_value).collect();
                    found.extend((values.is_empty() || values.contains(&None)).then_some(node));
                    pending.extend(values.into_iter().flatten());
                }
                _ => found.push(node),
            }
        }
        found
    }

    /// Every expression in `code`, and in all that its variables were made from.
    pub fn origins(&self, code: Node<'t>) -> Vec<Node<'t>> {
        let (mut pending, mut seen, mut found) = (vec![code], FxHashSet::default(), Vec::new());
        while let Some(next) = pending.pop().filter(|_| found.len() < MAX_FOUND) {
            let is_followed = |node: &Node<'t>| node.is_value() || *node == next;
            for node in next.descendants().filter(is_followed).filter(|node| seen.insert(node.id()))
            {
                let is_given = node.is_target() && BindingKind::of(node) != BindingKind::Update;
                let bindings = if is_given { vec![node] } else { self.reaching(node) };
                // A parameter that was overwritten no longer stands for what the caller passed.
                let is_parameter =
                    |&name: &Node<'t>| BindingKind::of(name) == BindingKind::Parameter;
                let was_parameter = self.symbol(node).is_some_and(|own| own.parameter().is_some());
                found.extend((!was_parameter || bindings.iter().any(is_parameter)).then_some(node));
                for binding in bindings {
                    pending.extend(source_of(binding));
                    pending.extend(
                        (BindingKind::of(binding) == BindingKind::Update).then_some(binding),
                    );
                }
            }
        }
        found
    }
}

/// The value that a target gets, also as one of `a, b = c, d`.
fn exact_value(target: Node<'_>) -> Option<Node<'_>> {
    let holder = target.parent()?;
    match holder.kind() {
        Kind::Assign | Kind::AnnAssign | Kind::Walrus | Kind::WithItem => {
            Some(holder.value()).filter(|value| !value.is_absent())
        }
        Kind::AugAssign => Some(holder),
        Kind::Tuple | Kind::List => {
            let values = exact_value(holder)?;
            let are_paired = matches!(values.kind(), Kind::Tuple | Kind::List)
                && values.child_ids().len() == holder.child_ids().len()
                && values
                    .children()
                    .chain(holder.children())
                    .all(|own| own.kind() != Kind::Starred);
            are_paired.then(|| values.child(target.slot()))
        }
        _ => None,
    }
}

/// The expression of which a target gets the whole or a part.
fn source_of(target: Node<'_>) -> Option<Node<'_>> {
    let only_groups =
        |node: &Node<'_>| matches!(node.kind(), Kind::Tuple | Kind::List | Kind::Starred);
    let binder = target.ancestors().skip(1).find(|node| !only_groups(node))?;
    match BindingKind::of(target) {
        BindingKind::Update => Some(binder.value()),
        BindingKind::Assignment | BindingKind::With => {
            exact_value(target).or(binder.get(Field::Value))
        }
        BindingKind::Loop => Some(binder.iterable()),
        BindingKind::Capture => target.statement()?.get(Field::Subject),
        _ => None,
    }
}
