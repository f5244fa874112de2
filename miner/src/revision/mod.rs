//! A fix as trees and edits.

mod python2;
mod snippet;

use mbhmpi_history::FilePair;
use mbhmpi_python::{Kind, Node, Source, SourceError, hash_bytes};
use rustc_hash::FxHashSet;

use self::python2::is_python2;
pub(crate) use self::snippet::{EditedLines, Snippet};
use crate::diff::{self, Edit};
use crate::placeholder::is_placeholder;
use crate::tally::Tally;

/// The parts of one file that a fix touched.
pub(crate) struct Revision<'f> {
    pub(crate) path: &'f str,
    pub(crate) fixed: Source,
    pub(crate) buggy: Source,
}

impl<'f> Revision<'f> {
    /// The files that parse. The others are counted in `tally`.
    pub(crate) fn all_of(files: &'f [FilePair], tally: &mut Tally) -> Vec<Self> {
        let mut count = |error: SourceError| match is_python2(&error.line) {
            true => tally.python2 += 1,
            false => tally.unparsable += 1,
        };
        files.iter().filter_map(|file| Self::of(file).map_err(&mut count).ok()).collect()
    }

    fn of(file: &'f FilePair) -> Result<Self, SourceError> {
        let parse = |[fixed, buggy]: [Vec<u8>; 2]| {
            let (fixed, buggy) =
                (Source::decode_unchecked(fixed)?, Source::decode_unchecked(buggy)?);
            Ok(Self { path: &file.path, fixed, buggy })
        };
        parse(file.without_shared_definitions()).or_else(|error: SourceError| {
            if is_python2(&error.line) {
                Err(error)
            } else {
                parse([file.fixed.clone(), file.buggy.clone()])
            }
        })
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
