//! A fix as trees and edits.

mod snippet;

use mbhmpi_history::{Excerpts, FilePair, Unparsable};
use mbhmpi_python::{Kind, Node, Source, hash_bytes};
use rustc_hash::FxHashSet;

pub(crate) use self::snippet::{EditedLines, Snippet};
use crate::diff::{self, Edit};
use crate::placeholder::is_placeholder;
use crate::tally::Tally;

/// The parts of one file that a fix touched.
pub(crate) struct Revision<'f> {
    pub(crate) path: &'f str,
    pub(crate) fixed: &'f Source,
    pub(crate) buggy: &'f Source,
}

impl<'f> Revision<'f> {
    /// The files that parse. The others are counted in `tally`.
    pub(crate) fn all_of(files: &'f [FilePair], tally: &mut Tally) -> Vec<Self> {
        let of = |file: &'f FilePair| {
            match file.excerpts() {
                Ok(Excerpts { fixed, buggy }) => {
                    return Some(Self { path: &file.path, fixed, buggy });
                }
                Err(Unparsable { is_python2: true, .. }) => tally.python2 += 1,
                Err(_) => tally.unparsable += 1,
            }
            None
        };
        files.iter().filter_map(of).collect()
    }

    pub(crate) fn edits(&self) -> Vec<Edit<'_>> {
        diff::edits(self.fixed.tree().root(), self.buggy.tree().root())
    }
}

/// How many statements `edits` add, remove or change.
pub(crate) fn statements_changed(edits: &[Edit<'_>]) -> usize {
    let (whole, partial): (Vec<_>, Vec<_>) =
        edits.iter().partition(|edit| edit.parent.kind().holds_statements());
    let holders = partial.iter().filter_map(|edit| edit.parent.statement());
    let holders: FxHashSet<_> = holders.map(Node::id).collect();
    holders.len() + whole.iter().map(|edit| edit.slots.len().max(edit.buggy.len())).sum::<usize>()
}

/// A hash that is equal for the same edit made again on another branch, where the rest of the file differs.
pub(crate) fn fingerprint(edit: &Edit<'_>) -> u64 {
    let (parent, slots) = (edit.parent, &edit.slots);
    let neighbours =
        (slots.start.saturating_sub(1)..slots.end + 1).filter_map(|slot| parent.try_child(slot));
    let line = parent.ancestors().take_while(|node| !node.kind().holds_lines()).last();
    let line = line.into_iter().flat_map(Node::children).filter(|node| node.kind() != Kind::Block);
    let name = hash_bytes(0, edit.unit.fixed.defined_name().unwrap_or_default().as_bytes());
    let code = neighbours.chain(line).chain(edit.buggy.iter().copied());
    code.flat_map(Node::descendants).fold(name, |hash, node| {
        // A placeholder's number depends on the rest of the file.
        let label = if is_placeholder(node) { "\0" } else { node.label() };
        let head = (node.child_ids().len() as u64) << 8 | node.kind() as u64;
        hash_bytes(hash_bytes(hash, &head.to_le_bytes()), label.as_bytes())
    })
}
