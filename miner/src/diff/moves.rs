//! Recognises code that only moved: among its neighbours, into a block or out of one.

use std::ops::Range;

use mbhmpi_python::{Field, Kind, Node};

use super::items::items;

/// The most neighbours that may change places in one edit.
const MAX_REORDERED: usize = 4;
/// The most statements that one may move past.
const MAX_PASSED: usize = 10;
/// How many statements are searched for a hoisted block, so that a long module stays quick.
const MAX_SEARCHED: usize = 100;

pub(super) fn is_reordered(fixed: &[Node<'_>], buggy: &[Node<'_>]) -> bool {
    let sorted = |nodes: &[Node<'_>]| {
        let mut hashes: Vec<_> = nodes.iter().map(|node| node.hash()).collect();
        hashes.sort_unstable();
        hashes
    };
    (2..=MAX_REORDERED).contains(&fixed.len()) && sorted(fixed) == sorted(buggy)
}

/// Whether the two lists differ in where one statement is.
pub(super) fn is_one_move(fixed: &[Node<'_>], buggy: &[Node<'_>]) -> bool {
    let ways = [(fixed, buggy), (buggy, fixed)];
    ways.iter().any(|(from, to)| {
        has_first_moved_last(from, to)
            || has_moved_into_block(from, to)
            || has_become_elif(from, to)
    })
}

/// Whether the statements in `to` are those in `from`, with the first moved to the end.
fn has_first_moved_last(from: &[Node<'_>], to: &[Node<'_>]) -> bool {
    let hash = |node: &Node<'_>| node.hash();
    (2..=MAX_PASSED + 1).contains(&from.len())
        && from[0].kind().is_statement()
        && from[1..].iter().chain(&from[..1]).map(hash).eq(to.iter().map(hash))
}

/// The blocks of a compound statement that opens no scope.
fn blocks(statement: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let clauses = match statement.kind() {
        Kind::If | Kind::For | Kind::While | Kind::Try => statement.children().collect(),
        Kind::With => vec![statement],
        _ => Vec::new(),
    };
    clauses.into_iter().filter_map(|clause| clause.children().next_back())
}

/// Whether a statement that follows a compound one in `outside` ends its last block in `inside`.
fn has_moved_into_block(outside: &[Node<'_>], inside: &[Node<'_>]) -> bool {
    let (&[shorter, moved], &[longer]) = (outside, inside) else { return false };
    let last_block = |statement| {
        let block = blocks(statement).last().into_iter().flat_map(Node::children);
        block.map(Node::hash).collect::<Vec<_>>()
    };
    let before = last_block(shorter);
    shorter.kind() == longer.kind()
        && last_block(longer).split_last() == Some((&moved.hash(), &before))
}

/// Whether the second of two `if` statements continues the first in `joined`.
fn has_become_elif(apart: &[Node<'_>], joined: &[Node<'_>]) -> bool {
    let (&[first, second], &[chain]) = (apart, joined) else { return false };
    let content = |clause: Node<'_>| {
        let parts = clause.children().skip(usize::from(clause.kind() == Kind::IfClause));
        parts.map(Node::hash).collect::<Vec<_>>()
    };
    [first, second, chain].iter().all(|statement| statement.kind() == Kind::If)
        && first.children().chain(second.children()).map(content).eq(chain.children().map(content))
}

/// Where one of the blocks of `statement` stands in `buggy`, out in the open.
pub(super) fn hoisted_block(statement: Node<'_>, buggy: &[Node<'_>]) -> Option<Range<usize>> {
    let nearby = &buggy[..buggy.len().min(MAX_SEARCHED)];
    if nearby.iter().any(|other| other.hash() == statement.hash()) {
        return None;
    }
    let find = |block: Vec<Node<'_>>| {
        let is_block = |run: &[Node<'_>]| run.iter().zip(&block).all(|(a, b)| a.hash() == b.hash());
        nearby.windows(block.len()).position(is_block).map(|start| start..start + block.len())
    };
    let candidates = std::iter::once(unfailing_path(statement)).chain(blocks(statement).map(items));
    let found = candidates.filter(|block| !block.is_empty()).find_map(find)?;
    Some(with_handle(statement, nearby, found))
}

/// What a `try` runs when nothing raises.
fn unfailing_path(statement: Node<'_>) -> Vec<Node<'_>> {
    let is_on_path = |block: &Node<'_>| {
        statement.kind() == Kind::Try && block.parent().map(Node::kind) != Some(Kind::ExceptClause)
    };
    blocks(statement).filter(is_on_path).flat_map(items).collect()
}

/// Adds to the block of a `with … as f` the `f = …` before it and the `f.close()` after it.
fn with_handle(statement: Node<'_>, buggy: &[Node<'_>], block: Range<usize>) -> Range<usize> {
    let item = statement.get(Field::Items).and_then(|items| items.children().next());
    let Some(handle) = item.map(|item| item.target().hash()) else { return block };
    let begins_with_handle =
        |node: Node<'_>, depth| node.descendants().nth(depth).map(Node::hash) == Some(handle);
    let opens = buggy[..block.start]
        .last()
        .is_some_and(|&node| node.kind() == Kind::Assign && begins_with_handle(node, 1));
    let closes = buggy.get(block.end).is_some_and(|&node| {
        opens && node.kind() == Kind::Expression && begins_with_handle(node, 3)
    });
    block.start - usize::from(opens)..block.end + usize::from(closes)
}
