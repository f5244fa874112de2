//! The classes that depend on the rest of the function: its variables, its comments, its layout.

use mbhmpi_bytecode::Class;
use mbhmpi_python::{Kind, Node};

use super::usage::{Usage, inside};

#[rustfmt::skip]
const BUILTINS: [&str; 50] = [
    "abs", "all", "any", "bool", "bytearray", "bytes", "callable", "chr", "dict", "dir", "divmod",
    "enumerate", "filter", "float", "format", "frozenset", "getattr", "hasattr", "hash", "hex", "id",
    "int", "isinstance", "issubclass", "iter", "len", "list", "map", "max", "min", "next", "object",
    "open", "ord", "pow", "print", "range", "repr", "reversed", "round", "set", "setattr", "slice",
    "sorted", "str", "sum", "super", "tuple", "type", "zip",
];

/// For the classes that [`needs_usage`] names. `code` is not empty.
pub(super) fn is_in(code: &[Node<'_>], class: Class, usage: &Usage<'_>) -> bool {
    let (first, last) = (code[0], code[code.len() - 1]);
    let (text, range) = (first.tree().text(), first.range().start..last.range().end);
    let variable = || usage.variable(first.unwrapped()).filter(|_| code.len() == 1);
    match class {
        Class::Local => variable().is_some(),
        Class::Parameter => variable().is_some_and(|variable| variable.is_parameter),
        Class::Optional => variable().is_some_and(|variable| variable.has_default),
        Class::Builtin => BUILTINS.binary_search(&name(first)).is_ok() && variable().is_none(),
        Class::Definition => usage.is_defined_by(code),
        Class::SoleUse => usage.read_only_in(code).any(|variable| !variable.is_parameter),
        Class::SoleParameterUse => usage.read_only_in(code).any(|variable| variable.is_parameter),
        Class::Repeated => code.iter().all(|&node| usage.occurrences(node) > 1),
        Class::Commented => usage.comments_above(text, range.start).next().is_some(),
        Class::Remarked => usage.comments_on(text, range).next().is_some(),
        _ => {
            usage.comments_above(text, range.start).chain(usage.comments_on(text, range)).any(cites)
        }
    }
}

pub(super) fn needs_usage(class: Class) -> bool {
    matches!(class, Class::Local | Class::Parameter | Class::Optional | Class::Builtin)
        || matches!(class, Class::Definition | Class::SoleUse | Class::SoleParameterUse)
        || matches!(class, Class::Repeated | Class::Commented | Class::Remarked | Class::Cited)
}

/// The label of a name; empty for any other node.
fn name(node: Node<'_>) -> &str {
    if node.kind() == Kind::Name { node.label() } else { "" }
}

fn cites(comment: &str) -> bool {
    let is_numbered = |mark| {
        comment[1..].split(mark).skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    comment.contains("://") || ["#", "ssue ", "gh-"].into_iter().any(is_numbered)
}

/// The name that a plain name or an attribute ends in.
fn last_name(node: Node<'_>) -> &str {
    match node.kind() {
        Kind::Attribute => node.child(1).label(),
        _ => name(node),
    }
}

pub(super) fn is_private(node: Node<'_>) -> bool {
    last_name(node).starts_with('_')
}

pub(super) fn is_field(node: Node<'_>) -> bool {
    node.kind() == Kind::Attribute && matches!(name(node.child(0)), "self" | "cls")
}

pub(super) fn is_logging(node: Node<'_>) -> bool {
    node.kind() == Kind::Call && {
        let callee = node.child(0);
        let receiver = callee.try_child(0).map_or("", last_name).trim_start_matches('_');
        matches!(last_name(callee), "print" | "warn" | "warning" | "debug")
            || ["log", "logger", "logging"].iter().any(|word| receiver.eq_ignore_ascii_case(word))
    }
}

/// Whether a statement leaves its block, or its last block ends in one that does.
pub(super) fn is_exit(statement: Node<'_>) -> bool {
    match statement.kind() {
        Kind::Return | Kind::Raise | Kind::Break | Kind::Continue => true,
        Kind::Def | Kind::Class => false,
        kind if kind.is_compound() || kind.is_clause() || kind == Kind::Block => {
            statement.children().next_back().is_some_and(is_exit)
        }
        _ => false,
    }
}

pub(super) fn is_update(statement: Node<'_>) -> bool {
    let reads_target = || {
        let value = statement.child(statement.child_ids().len() - 1);
        inside(&[value]).any(|node| node.hash() == statement.child(0).hash())
    };
    statement.kind() == Kind::AugAssign || statement.kind() == Kind::Assign && reads_target()
}

/// Whether a blank line, or the end of the file, follows the node's last line.
pub(super) fn ends_paragraph(node: Node<'_>) -> bool {
    let rest = &node.tree().text()[node.range().end..];
    let gap = &rest[..rest.len() - rest.trim_ascii_start().len()];
    gap.len() == rest.len() || gap.matches('\n').count() > 1
}
