//! How two subjects stand to each other.

use std::borrow::Cow;

use crate::program::Relation;
use mbhmpi_python::{Binding, Field, Kind, Node};

use super::classes::is_field;
use super::variables::{derives_from, inside, is_read};
use crate::file::FileAnalysis;

/// Longer texts are no names, and comparing them would be slow.
const LONGEST_NAME: usize = 80;
/// How many of their first nodes two statements need alike to mirror each other.
const MIRRORED_NODES: usize = 5;

pub(super) fn are_related<'a>(
    left: &Binding<'a>,
    relation: Relation,
    right: &Binding<'a>,
    file: &FileAnalysis<'a>,
) -> bool {
    if relation == Relation::Resembles {
        return resembles(&spelling(left), &spelling(right));
    }
    let (ours, theirs): (Vec<_>, Vec<_>) = (left.nodes().collect(), right.nodes().collect());
    let (Some(&first), Some(&other)) = (ours.first(), theirs.first()) else { return false };
    let is_in_theirs = |code: Node<'_>| inside(&theirs).any(|node| node.hash() == code.hash());
    match relation {
        Relation::Shares => inside(&ours).filter(|&node| is_variable(node)).any(is_in_theirs),
        Relation::Feeds => inside(&ours).filter(|node| node.is_target()).any(is_in_theirs),
        Relation::Precedes => first.id() < other.id(),
        Relation::DerivesFrom => derives_from(file.model(), first, other),
        _ => outline(first).eq(outline(other)),
    }
}

/// A subject's names and literals with dots between them, so that layout and comments have no say.
fn spelling<'s>(subject: &'s Binding<'_>) -> Cow<'s, str> {
    match subject {
        Binding::Name(name) => name.into(),
        Binding::Node(node) if node.kind().is_leaf() => node.label().into(),
        _ => {
            let labels = subject.nodes().flat_map(Node::descendants).map(Node::label);
            let labels = labels.filter(|label| !label.is_empty()).take(LONGEST_NAME);
            labels.collect::<Vec<_>>().join(".").into()
        }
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
    let is_name = is_read(node) || node.kind() == Kind::Name && node.is_target();
    !node.is(Field::Callee) && (is_name && node.label() != "self" || is_field(node))
}

/// The kinds that some code begins with.
fn outline(node: Node<'_>) -> impl Iterator<Item = Kind> {
    node.unwrapped().descendants().take(MIRRORED_NODES).map(Node::kind)
}
