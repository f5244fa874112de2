//! `is`: kinds of code, and the parts that code plays.

use mbhmpi_bytecode::Class;
use mbhmpi_python::{Binding, Kind, Node};

use super::roles;

/// A run is in a class when it has members and all of them are.
pub(super) fn is_in(subject: &Binding<'_>, class: Class) -> bool {
    let (first, last) = (subject.nodes().next(), subject.nodes().next_back());
    match (class, subject) {
        (Class::Name, Binding::Name(name)) => !name.contains('.'),
        (Class::Attribute, Binding::Name(name)) => name.contains('.'),
        (_, Binding::Name(_)) => class == Class::Expression,
        (Class::Empty, _) => first.is_none(),
        (Class::First, _) => {
            first.is_some_and(|node| member(node).previous_sibling().is_none_or(Node::is_frozen))
        }
        (Class::Last, _) => last.is_some_and(|node| member(node).next_sibling().is_none()),
        (Class::Exit, _) => last.is_some_and(roles::is_exit),
        (Class::Paragraph, _) => last.is_some_and(roles::ends_paragraph),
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
    let is_at = |kinds: &[Kind], slot: usize| {
        node.slot() == slot && node.parent().is_some_and(|parent| kinds.contains(&parent.kind()))
    };
    match class {
        Class::Expression => kind.is_expression(),
        Class::Statement => kind.is_statement(),
        Class::Compound => kind.is_compound(),
        Class::Async => {
            let head = if kind == Kind::For { node.child(0) } else { node };
            head.children().any(|child| child.kind() == Kind::Marker && child.label() == "async")
        }
        Class::Field => roles::is_field(node),
        Class::Private => roles::is_private(node),
        Class::Logging => roles::is_logging(node),
        Class::Update => roles::is_update(node),
        Class::Initializer => node.defined_name() == Some("__init__"),
        Class::Condition => is_condition(node),
        Class::Argument => {
            let argument = node.parent().filter(|_| is_at(&[Kind::Keyword], 1)).unwrap_or(node);
            argument.ancestors().skip(1).take(2).map(Node::kind).eq([Kind::Arguments, Kind::Call])
        }
        Class::Callee => is_at(&[Kind::Call], 0),
        Class::Receiver => is_at(&[Kind::Attribute, Kind::Subscript], 0),
        Class::Returned => is_at(&[Kind::Return], 0),
        Class::Assigned => {
            node.next_sibling().is_none()
                && is_at(
                    &[Kind::Assign, Kind::AnnAssign, Kind::AugAssign, Kind::Walrus],
                    node.slot(),
                )
        }
        _ => class.kinds().is_some_and(|kinds| kinds.contains(&kind)),
    }
}

fn is_condition(node: Node<'_>) -> bool {
    let passes_truth_on = |parent: Node<'_>| {
        parent.kind() == Kind::BoolOp
            || parent.kind() == Kind::UnaryOp && parent.child(0).label() == "not"
    };
    let whole =
        node.ancestors().find(|node| !node.parent().is_some_and(passes_truth_on)).unwrap_or(node);
    matches!(
        (whole.parent().map(Node::kind), whole.slot()),
        (Some(Kind::IfClause | Kind::Conditional | Kind::Case), 1)
            | (Some(Kind::WhileClause | Kind::Assert), 0)
            | (Some(Kind::Comprehension), 3..)
    )
}
