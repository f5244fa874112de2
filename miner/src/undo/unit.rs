//! The pieces of a file that are followed one by one: each outermost function, the body of each
//! class, and the module's own code.

use mbhmpi_python::{Field, Kind, Node, Tree};

use crate::diff::items;

/// The module, then its classes and outermost functions, in order.
pub(super) fn units(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    let may_hold_units = |node: Node<'_>| {
        let kind = node.kind();
        kind != Kind::Def && (kind.holds_lines() || kind.is_compound() || kind.is_clause())
    };
    tree.root().walk(may_hold_units).filter(|&node| is_definition(node) || node == tree.root())
}

/// The unit that is or holds `node`.
pub(super) fn unit_of(node: Node<'_>) -> Node<'_> {
    let class = || node.ancestors().find(|holder| holder.kind() == Kind::Class);
    node.outermost_function().or_else(class).unwrap_or(node.tree().root())
}

/// `Cart.total`, or nothing for a module.
pub(super) fn qualified_name(unit: Node<'_>) -> String {
    let mut names: Vec<_> = unit.ancestors().filter_map(Node::defined_name).collect();
    names.reverse();
    names.join(".")
}

pub(super) fn is_definition(node: Node<'_>) -> bool {
    node.defined_name().is_some()
}

/// The unit's header, simple statements and clause headers, in order.
pub(super) fn lines(unit: Node<'_>) -> Vec<Node<'_>> {
    fn add<'t>(node: Node<'t>, is_function: bool, lines: &mut Vec<Node<'t>>) {
        if node.kind().holds_lines() {
            let own = items(node).into_iter().filter(|&item| is_function || !is_definition(item));
            own.for_each(|item| add(item, is_function, lines));
        } else {
            lines.push(node);
            body(node).into_iter().for_each(|body| add(body, is_function, lines));
        }
    }
    let mut lines = Vec::new();
    add(unit, unit.kind() == Kind::Def, &mut lines);
    lines
}

/// The block or the cases below a line.
pub(super) fn body(line: Node<'_>) -> Option<Node<'_>> {
    line.children().next_back().filter(|last| last.kind().holds_lines())
}

/// The children that say what a line or an expression does: no body, no type, no `el` of `elif`.
pub(super) fn parts(node: Node<'_>) -> impl Iterator<Item = Node<'_>> + Clone {
    let is_elif = node.kind() == Kind::IfClause;
    let unsaid = [
        node.get(Field::Annotation),
        node.get(Field::TypeParameters),
        node.get(Field::Marker).filter(|_| is_elif),
        body(node),
    ];
    node.children().filter(move |&child| !unsaid.contains(&Some(child)))
}

/// A line's nodes, as far as [`parts`] gives them.
pub(super) fn nodes_of(line: Node<'_>) -> Vec<Node<'_>> {
    let (mut nodes, mut done) = (vec![line], 0);
    while let Some(&node) = nodes.get(done) {
        nodes.extend(parts(node));
        done += 1;
    }
    nodes
}

/// A node's kind, which an annotation does not change.
pub(super) fn plain_kind(node: Node<'_>) -> Kind {
    if node.kind() == Kind::AnnAssign { Kind::Assign } else { node.kind() }
}

/// Whether `node` names an attribute or a keyword argument.
pub(super) fn is_member_name(node: Node<'_>) -> bool {
    let holder = node.holder_as(Field::Name);
    holder.is_some_and(|holder| matches!(holder.kind(), Kind::Attribute | Kind::Keyword))
}

/// Whether `name` is that of the method in `await receiver.name(…)`.
pub(super) fn is_awaited(name: Node<'_>) -> bool {
    let call = name.holder_as(Field::Name).and_then(|method| method.holder_as(Field::Callee));
    call.and_then(Node::parent).is_some_and(|holder| holder.kind() == Kind::Await)
}

pub(super) fn is_variable(node: Node<'_>) -> bool {
    node.kind() == Kind::Name && !is_member_name(node)
}

/// Whether `name` gives a value to a variable, or to an attribute as in `self.name = …`.
pub(super) fn is_bound_here(name: Node<'_>) -> bool {
    match name.holder_as(Field::Name).filter(|holder| holder.kind() == Kind::Attribute) {
        Some(attribute) => attribute.is_target(),
        None => name.is_target(),
    }
}

/// The identifiers in and below `node`, types aside.
pub(super) fn names(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.descendants().filter(|name| name.kind() == Kind::Name && !name.is_frozen())
}
