//! The functions of a file that call themselves, directly or by way of others in it.

use mbhmpi_python::{Kind, Node, NodeId, Tree};
use rustc_hash::{FxHashMap, FxHashSet};

/// For each function, some others.
type Graph = FxHashMap<NodeId, Vec<NodeId>>;

/// Those in a cycle of calls, by Kosaraju's two searches.
pub(super) fn recursive_functions(tree: &Tree) -> FxHashSet<NodeId> {
    let (mut callees, mut callers) = (Graph::default(), Graph::default());
    for (caller, callee) in calls(tree) {
        callees.entry(caller).or_default().push(callee);
        callers.entry(callee).or_default().push(caller);
    }
    let mut seen = FxHashSet::default();
    let finished: Vec<_> =
        callees.keys().flat_map(|&start| postorder(&callees, start, &mut seen)).collect();
    seen.clear();
    let components = finished.into_iter().rev().map(|start| postorder(&callers, start, &mut seen));
    let is_cycle = |component: &Vec<NodeId>| match component[..] {
        [only] => callees.get(&only).is_some_and(|callees| callees.contains(&only)),
        _ => true,
    };
    components.filter(is_cycle).flatten().collect()
}

fn postorder(graph: &Graph, start: NodeId, seen: &mut FxHashSet<NodeId>) -> Vec<NodeId> {
    let (mut order, mut stack) = (Vec::new(), vec![(start, false)]);
    while let Some((function, is_finished)) = stack.pop() {
        if is_finished {
            order.push(function);
        } else if seen.insert(function) {
            stack.push((function, true));
            stack.extend(graph.get(&function).into_iter().flatten().map(|&next| (next, false)));
        }
    }
    order
}

/// Each caller and callee, for the calls by a plain name or on `self` or `cls`.
fn calls(tree: &Tree) -> Vec<(NodeId, NodeId)> {
    let of_kind = |kind| tree.root().descendants().filter(move |node| node.kind() == kind);
    let is_variable =
        |name: &Node| name.is_target() && name.parent().is_some_and(|it| it.kind() != Kind::Def);
    let variables = of_kind(Kind::Name).filter(is_variable).map(|it| (it, it.label(), None));
    let functions =
        of_kind(Kind::Def).filter_map(|it| Some((it, it.defined_name()?, Some(it.id()))));
    // For each scope and name that it binds, the function if it is one.
    let bound: FxHashMap<_, _> = variables
        .chain(functions)
        .filter_map(|(node, name, function)| Some(((scopes(node).next()?.id(), name), function)))
        .collect();
    let edge = |call: Node| {
        let callee = call.child(0);
        let (name, is_method) = match callee.kind() {
            Kind::Name => (callee.label(), false),
            Kind::Attribute if matches!(callee.child(0).text(), "self" | "cls") => {
                (callee.child(1).label(), true)
            }
            _ => return None,
        };
        let caller = scopes(call).next().filter(|scope| scope.kind() == Kind::Def)?;
        let mut visible = scopes(call).filter(|scope| (scope.kind() == Kind::Class) == is_method);
        Some((caller.id(), (*visible.find_map(|scope| bound.get(&(scope.id(), name)))?)?))
    };
    of_kind(Kind::Call).filter_map(edge).collect()
}

/// From the innermost that holds the node.
fn scopes(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.ancestors()
        .skip(1)
        .filter(|it| matches!(it.kind(), Kind::Def | Kind::Class | Kind::Module))
}
