//! Functions that are called as another one is. A test of one shows how to test the other.

use std::cmp::Reverse;

use mbhmpi_python::{Kind, Node};

use super::catalogue::{default_of, plain_parameters};
use super::syntax::distinct;

const MOST_ENTRIES: usize = 3;
const MOST_SIBLINGS: usize = 4;

pub(super) struct Sibling<'t> {
    pub(super) function: Node<'t>,
    /// The public function that is to be called in its place.
    pub(super) entry: Node<'t>,
}

/// The public functions beside those that lead to `function`, and that need the same arguments. Those
/// whose names and parameters are most alike come first.
pub(super) fn siblings(function: Node<'_>) -> Vec<Sibling<'_>> {
    let names = |function| plain_parameters(function).map(|one| one.name().label());
    let mut siblings = Vec::new();
    for entry in entries(function) {
        let name = entry.name().label();
        let is_alike = |other: &Node<'_>| {
            other.is_async() == entry.is_async()
                && !other.name().label().starts_with('_')
                && !name.starts_with('_')
                && *other != entry
        };
        for other in functions_beside(entry).filter(is_alike) {
            let same = names(entry).zip(names(other)).take_while(|(a, b)| a == b).count();
            let needed = required(entry).count();
            let (own, theirs) = (name.chars(), other.name().label().chars());
            let is_same = |(a, b): &(char, char)| a == b;
            let start = own.clone().zip(theirs.clone()).take_while(is_same).count();
            let letters = start + own.rev().zip(theirs.rev()).take_while(is_same).count();
            if needed > 0 && same >= needed && required(other).count() == needed {
                let likeness = (same, letters);
                siblings.push((likeness, Sibling { function: other, entry }));
            }
        }
    }
    siblings.sort_by_key(|(likeness, _)| Reverse(*likeness));
    siblings.into_iter().take(MOST_SIBLINGS).map(|(_, sibling)| sibling).collect()
}

/// The function itself if it is public, or else the public ones beside it that lead to it.
pub(super) fn entries(function: Node<'_>) -> Vec<Node<'_>> {
    let is_public = |function: &Node<'_>| {
        let name = function.name().label();
        !name.starts_with('_') || name.ends_with("__")
    };
    let mut found = vec![function];
    for next in 0..MOST_ENTRIES {
        let Some(name) =
            found.get(next).filter(|one| !is_public(one)).map(|one| one.name().label())
        else {
            continue;
        };
        let calls = |one: &Node<'_>| one.body().descendants().any(|node| node.label() == name);
        found = distinct(found.into_iter().chain(functions_beside(function).filter(calls)));
    }
    found.into_iter().filter(is_public).take(MOST_ENTRIES).collect()
}

fn functions_beside<'t>(function: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    function.parent().into_iter().flat_map(Node::children).filter(|one| one.kind() == Kind::Def)
}

pub(super) fn required<'t>(function: Node<'t>) -> impl Iterator<Item = Node<'t>> {
    plain_parameters(function).filter(|&parameter| default_of(parameter).is_none())
}
