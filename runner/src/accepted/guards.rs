//! The conditions on which it depends whether a line runs.

use mbhmpi_python::{Kind, Node};

use crate::shapes::header;

/// The code of one condition.
pub(super) type Condition<'t> = Vec<Node<'t>>;

/// The code of `line`, and then the conditions of the clauses around it.
pub(super) fn with_conditions(line: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    header(line).chain(line.ancestors().skip(1).filter_map(condition).flatten())
}

/// The conditions in the function of `line` that turn control away from it, nearest first: those of
/// earlier clauses, of earlier exits and of assertions.
pub(super) fn before(line: Node<'_>) -> impl Iterator<Item = Condition<'_>> {
    let holders = line.ancestors().take_while(|node| node.defined_name().is_none());
    let holders = holders.filter(|node| node.kind().is_statement() || node.kind().is_clause());
    let earlier = holders.flat_map(|holder| {
        std::iter::successors(Some(holder), |node| node.previous_sibling()).skip(1)
    });
    earlier.flat_map(|node| match node.kind() {
        Kind::If => exits_in(node),
        kind if kind.is_clause() || kind == Kind::Assert => condition(node).into_iter().collect(),
        _ => Vec::new(),
    })
}

fn exits_in(statement: Node<'_>) -> Vec<Condition<'_>> {
    let branches = statement.walk(|node| node.kind().holds_lines() || node.kind().is_clause());
    let exiting =
        branches.filter(|node| node.kind() == Kind::If && node.children().any(Node::ends_in_exit));
    exiting.flat_map(Node::children).filter_map(condition).collect()
}

fn condition(node: Node<'_>) -> Option<Condition<'_>> {
    let part = match node.kind() {
        Kind::IfClause | Kind::WhileClause | Kind::Assert => node.test(),
        Kind::ForClause => node.iterable(),
        Kind::ExceptClause => node.exception(),
        Kind::Match => node.subject(),
        Kind::Case => return Some(header(node).collect()),
        _ => return None,
    };
    Some(part.descendants().collect())
}
