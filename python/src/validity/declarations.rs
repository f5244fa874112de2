//! What `global` and `nonlocal` ask of their scope.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Verdict, refuse_if};
use crate::scopes::{bound_name, holders, own_nodes, parameters, scopes};
use crate::{Kind, Node};

pub(super) fn check(declarations: &[Node<'_>]) -> Verdict {
    let mut checked = FxHashSet::default();
    let mut bindings = FxHashMap::default();
    for &declaration in declarations {
        let mut around = scopes(holders(declaration));
        let Some(scope) = around.next() else { continue };
        if checked.insert(scope.id()) {
            check_order(scope)?;
        }
        if declaration.kind() == Kind::Global {
            continue;
        }
        let outer: Vec<_> = around.collect();
        for name in declaration.children() {
            let binder = outer.iter().find_map(|&scope| match scope.kind() {
                Kind::Class => (name.label() == "__class__").then_some(true),
                Kind::Def => bindings
                    .entry(scope.id())
                    .or_insert_with(|| names_of(scope))
                    .get(name.label())
                    .copied(),
                _ => None,
            });
            refuse_if(binder != Some(true), name, "no enclosing function binds this name")?;
        }
    }
    Ok(())
}

/// The names that a function settles: `true` for those that it binds, `false` for its globals.
fn names_of(function: Node<'_>) -> FxHashMap<&str, bool> {
    let bound = parameters(function).chain(own_nodes(function)).filter_map(bound_name);
    let globals =
        own_nodes(function).filter(|node| node.kind() == Kind::Global).flat_map(Node::children);
    bound.map(|name| (name, true)).chain(globals.map(|name| (name.label(), false))).collect()
}

/// A name must be declared before its first use, in one way only, and is then never annotated.
fn check_order(scope: Node<'_>) -> Verdict {
    let mut used: FxHashSet<&str> = parameters(scope).map(Node::label).collect();
    let mut declared = FxHashMap::default();
    for name in own_nodes(scope).filter(|node| node.kind() == Kind::Name) {
        match name.parent().map(Node::kind) {
            Some(how @ (Kind::Global | Kind::Nonlocal)) => {
                refuse_if(
                    used.contains(name.label()),
                    name,
                    "this name is used before it is declared",
                )?;
                let earlier = declared.insert(name.label(), how);
                refuse_if(
                    earlier.is_some_and(|kind| kind != how),
                    name,
                    "this name is both global and nonlocal",
                )?;
            }
            Some(Kind::AnnAssign)
                if name.is_target()
                    && scope.kind() != Kind::Module
                    && declared.contains_key(name.label()) =>
            {
                return refuse_if(true, name, "a global or nonlocal name cannot be annotated");
            }
            Some(Kind::Alias) => {}
            _ if (name.is_value() || name.is_target()) && !name.is_frozen() => {
                used.insert(name.label());
            }
            _ => {}
        }
    }
    Ok(())
}
