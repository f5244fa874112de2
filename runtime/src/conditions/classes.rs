//! The classes that syntax alone decides: kinds of code, and the parts that code plays.

use crate::program::{Class, Enclosure};
use mbhmpi_python::{Binding, Field, Kind, Node};

use super::variables::inside;

/// A run is in a class when it has members and all of them are.
pub(super) fn is_in(subject: &Binding<'_>, class: Class) -> bool {
    let (first, last) = (subject.nodes().next(), subject.nodes().next_back());
    let all = |test: fn(Node<'_>) -> bool| first.is_some() && subject.nodes().all(test);
    match (class, subject) {
        (Class::Name, Binding::Name(name)) => !name.contains('.'),
        (Class::Attribute, Binding::Name(name)) => name.contains('.'),
        (_, Binding::Name(_)) => class == Class::Expression,
        (Class::Empty, _) => first.is_none(),
        (Class::First, _) => {
            first.is_some_and(|node| member(node).previous_sibling().is_none_or(Node::is_frozen))
        }
        (Class::Last, _) => last.is_some_and(|node| member(node).next_sibling().is_none()),
        (Class::Exit, _) => last.is_some_and(Node::ends_in_exit),
        (Class::Paragraph, _) => last.is_some_and(ends_paragraph),
        (Class::Read, _) => all(|node| node.unwrapped().is_value()),
        (Class::Target, _) => all(|node| node.is_assigned_or_deleted()),
        (Class::Pattern, _) => all(|node| node.is_case_pattern()),
        (Class::Tail, _) => all(|node| node.is_tail()),
        (Class::Stub, _) => all(|node| node.is_stub()),
        (Class::Only, _) => is_in(subject, Class::First) && is_in(subject, Class::Last),
        _ => {
            first.is_some()
                && subject
                    .nodes()
                    .all(|node| is_node_in(node, class) || is_node_in(node.unwrapped(), class))
        }
    }
}

/// An expression that is a statement by itself has that statement's place.
fn member(node: Node<'_>) -> Node<'_> {
    node.parent().filter(|parent| parent.kind() == Kind::Expression).unwrap_or(node)
}

fn is_node_in(node: Node<'_>, class: Class) -> bool {
    let kind = node.kind();
    let holder_as = |field| node.holder_as(field).map(Node::kind);
    match class {
        Class::Expression => kind.is_expression(),
        Class::Statement => kind.is_statement(),
        Class::Compound => kind.is_compound(),
        Class::Async => node.is_async(),
        Class::Field => is_field(node),
        Class::Private => {
            let name = if kind == Kind::Attribute { node.name() } else { node };
            name.kind() == Kind::Name && name.label().starts_with('_')
        }
        Class::Update => is_update(node),
        Class::Initializer => node.defined_name() == Some("__init__"),
        Class::Condition => is_condition(node),
        Class::Argument => {
            let keyword =
                node.holder_as(Field::Value).filter(|holder| holder.kind() == Kind::Keyword);
            let holders = keyword.unwrap_or(node).ancestors().skip(1);
            holders.take(2).map(Node::kind).eq([Kind::Arguments, Kind::Call])
        }
        Class::Callee => holder_as(Field::Callee) == Some(Kind::Call),
        Class::Receiver => node.is(Field::Receiver),
        Class::Returned => holder_as(Field::Value) == Some(Kind::Return),
        Class::Assigned => matches!(
            holder_as(Field::Value),
            Some(Kind::Assign | Kind::AnnAssign | Kind::AugAssign | Kind::Walrus)
        ),
        _ => class.kinds().is_some_and(|kinds| kinds.contains(&kind)),
    }
}

/// An attribute of `self` or `cls`.
pub(super) fn is_field(node: Node<'_>) -> bool {
    node.kind() == Kind::Attribute
        && node.receiver().kind() == Kind::Name
        && matches!(node.receiver().label(), "self" | "cls")
}

fn is_update(statement: Node<'_>) -> bool {
    let reads_target =
        || inside(&[statement.value()]).any(|node| node.hash() == statement.target().hash());
    statement.kind() == Kind::AugAssign || statement.kind() == Kind::Assign && reads_target()
}

fn is_condition(node: Node<'_>) -> bool {
    let passes_truth_on = |parent: Node<'_>| {
        parent.kind() == Kind::BoolOp
            || parent.kind() == Kind::UnaryOp && parent.operator().label() == "not"
    };
    let whole =
        node.ancestors().find(|node| !node.parent().is_some_and(passes_truth_on)).unwrap_or(node);
    let is_filter = |clause: Node<'_>| {
        clause.kind() == Kind::Comprehension && whole.slot() > clause.iterable().slot()
    };
    whole.is(Field::Test) || whole.parent().is_some_and(is_filter)
}

/// Whether a blank line, or the end of the file, follows the node's last line.
fn ends_paragraph(node: Node<'_>) -> bool {
    let rest = &node.tree().text()[node.range().end..];
    let gap = &rest[..rest.len() - rest.trim_ascii_start().len()];
    gap.len() == rest.len() || gap.matches('\n').count() > 1
}

/// Whether `node` lies in such a block, at any depth within its function.
pub(super) fn is_enclosed(node: Node<'_>, enclosure: Enclosure) -> bool {
    let clauses: &[Kind] = match enclosure {
        Enclosure::Loop => &[Kind::ForClause, Kind::WhileClause],
        Enclosure::TryBody => &[Kind::TryClause],
        Enclosure::Handler => &[Kind::ExceptClause],
        Enclosure::Finally => &[Kind::FinallyClause],
    };
    let blocks = node.ancestors().filter(|outer| outer.kind() == Kind::Block);
    let owners = blocks.filter_map(Node::parent).map(Node::kind);
    owners.take_while(|&owner| owner != Kind::Def).any(|owner| clauses.contains(&owner))
}
