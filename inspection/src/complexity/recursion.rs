//! The functions of a file that call themselves, directly or by way of others in it.

use mbhmpi_python::{Field, Kind, Model, Node, NodeId, ScopeKind, Tree};
use rustc_hash::{FxHashMap, FxHashSet};

/// For each function, its callees or its callers.
type Graph = FxHashMap<NodeId, Vec<NodeId>>;

/// The functions in a cycle of calls, by Kosaraju's two searches.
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
    let model = Model::of(tree);
    let of_kind = |kind| tree.root().descendants().filter(move |node| node.kind() == kind);
    let methods: FxHashMap<_, _> = of_kind(Kind::Def)
        .map(|method| ((model.scope_of(method).id, method.name().label()), method))
        .collect();
    let edge = |call: Node| {
        let call = tree.node(call.id());
        let callee = call.callee();
        let function = match callee.kind() {
            Kind::Attribute if matches!(callee.receiver().label(), "self" | "cls") => {
                let class =
                    model.scopes_around(call).find(|scope| scope.kind == ScopeKind::Class)?;
                *methods.get(&(class.id, callee.name().label()))?
            }
            _ => model.symbol(callee)?.bindings.last()?.holder_as(Field::Name)?,
        };
        (function.kind() == Kind::Def).then_some((call.function()?.id(), function.id()))
    };
    of_kind(Kind::Call).filter_map(edge).collect()
}
