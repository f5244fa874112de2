//! How two subjects stand to each other.

use mbhmpi_bytecode::Relation;
use mbhmpi_python::{Binding, Kind, Node};

use super::usage::{inside, is_read};

/// Longer texts are no names, and comparing them would be slow.
const LONGEST_NAME: usize = 80;
/// How many of their first nodes two statements need alike to mirror each other.
const MIRRORED_NODES: usize = 5;

pub(super) fn are_related(left: &Binding<'_>, relation: Relation, right: &Binding<'_>) -> bool {
    if relation == Relation::Resembles {
        return resembles(left.text(), right.text());
    }
    let (ours, theirs) = (Vec::from_iter(left.nodes()), Vec::from_iter(right.nodes()));
    let (Some(&first), Some(&other)) = (ours.first(), theirs.first()) else { return false };
    let is_in_theirs = |code: Node<'_>| inside(&theirs).any(|node| node.hash() == code.hash());
    match relation {
        Relation::Shares => inside(&ours).filter(|&node| is_variable(node)).any(is_in_theirs),
        Relation::Feeds => inside(&ours).filter(|node| node.is_target()).any(is_in_theirs),
        Relation::Precedes => first.id() < other.id(),
        Relation::DerivesFrom => derives_from(first, other),
        _ => outline(first).eq(outline(other)),
    }
}

fn resembles(left: &str, right: &str) -> bool {
    let words = |text| {
        str::split(text, |c: char| !c.is_alphanumeric())
            .filter(|word| word.len() > 2 && *word != "self")
    };
    let (shorter, longer) = (left.len().min(right.len()), left.len().max(right.len()));
    longer <= LONGEST_NAME
        && (words(left).any(|word| words(right).any(|other| word.eq_ignore_ascii_case(other)))
            || 2 * shorter >= longer && strsim::normalized_levenshtein(left, right) >= 0.6)
}

/// A name or a field that holds data, as a function's name and `self` do not.
fn is_variable(node: Node<'_>) -> bool {
    let is_callee = node.slot() == 0 && node.parent().is_some_and(|it| it.kind() == Kind::Call);
    let is_name = is_read(node) || node.kind() == Kind::Name && node.is_target();
    !is_callee && (is_name && node.label() != "self" || super::roles::is_field(node))
}

/// Whether an assignment or a loop in the function gives `name` a value that mentions `source`.
fn derives_from(name: Node<'_>, source: Node<'_>) -> bool {
    let scope = name.ancestors().find(|holder| holder.kind() == Kind::Def);
    let mentions =
        |code: Node<'_>, it: Node<'_>| inside(&[code]).any(|node| node.hash() == it.hash());
    inside(scope.as_slice()).any(|node| match node.kind() {
        Kind::Assign => mentions(node.child(0), name) && mentions(node.child(1), source),
        Kind::ForClause => mentions(node.child(1), name) && mentions(node.child(2), source),
        _ => false,
    })
}

/// The kinds that some code begins with.
fn outline(node: Node<'_>) -> impl Iterator<Item = Kind> {
    node.unwrapped().descendants().take(MIRRORED_NODES).map(Node::kind)
}
