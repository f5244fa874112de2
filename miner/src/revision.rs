//! A fix as trees and edits, and a count of what could not be read.

use mbhmpi_history::{FilePair, Fix};
use mbhmpi_python::{Kind, Node, Source, SourceError, hash_bytes};
use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::diff::{self, Edit};
use crate::excerpt::without_shared_definitions;

/// What became of the fixes that were read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Tally {
    /// Fixes that gave at least one new edit.
    pub fixes: usize,
    pub edits: usize,
    /// Edits that an earlier fix had made, as in a backport.
    pub repeated: usize,
    /// Files in Python 2.
    pub python2: usize,
    /// Other files that do not parse.
    pub unparsable: usize,
    /// Fixes that changed only layout, comments, docstrings, annotations or imports.
    pub reformatted: usize,
    /// Fixes that changed too many statements to say what the mistake was.
    pub too_large: usize,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.fixes += other.fixes;
        self.edits += other.edits;
        self.repeated += other.repeated;
        self.python2 += other.python2;
        self.unparsable += other.unparsable;
        self.reformatted += other.reformatted;
        self.too_large += other.too_large;
    }
}

/// The parts of one file that a fix touched.
pub(crate) struct Revision<'f> {
    pub(crate) path: &'f str,
    pub(crate) fixed: Source,
    pub(crate) buggy: Source,
}

impl<'f> Revision<'f> {
    /// The files of `fix` that parse. The others are counted in `tally`.
    pub(crate) fn all_of(fix: &'f Fix, tally: &mut Tally) -> Vec<Self> {
        let mut count = |error: SourceError| match is_python2(&error.line) {
            true => tally.python2 += 1,
            false => tally.unparsable += 1,
        };
        fix.files.iter().filter_map(|file| Self::of(file).map_err(&mut count).ok()).collect()
    }

    fn of(file: &'f FilePair) -> Result<Self, SourceError> {
        let parse = |[fixed, buggy]: [Vec<u8>; 2]| {
            let (fixed, buggy) =
                (Source::decode_unchecked(fixed)?, Source::decode_unchecked(buggy)?);
            Ok(Self { path: &file.path, fixed, buggy })
        };
        parse(without_shared_definitions(&file.fixed, &file.buggy)).or_else(|error: SourceError| {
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

/// Whether a line that does not parse has one of the forms that Python 3 took away.
fn is_python2(line: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let is_old_number = |word: &str| {
        let digits = word.trim_end_matches('L');
        let is_octal = digits.len() > 1 && digits.starts_with('0');
        digits.parse::<u64>().is_ok() && (is_octal || digits != word)
    };
    let statement = line.rsplit(": ").next().unwrap_or(line).trim_start();
    let begins = |word| line.trim_start().starts_with(word) || statement.starts_with(word);
    begins("print ")
        || begins("print\"")
        || begins("print>>")
        || begins("exec ")
        || (begins("except ") || begins("raise ")) && line.contains(',')
        || ["`", "<>", "ur'", "ur\""].iter().any(|mark| line.contains(mark))
        || line.split(|c| !is_word(c)).any(is_old_number)
}

/// How many statements `edits` add, remove or change.
pub(crate) fn statements_changed(edits: &[Edit<'_>]) -> usize {
    let (whole, partial): (Vec<_>, Vec<_>) =
        edits.iter().partition(|edit| edit.parent.kind().holds_statements());
    let holders = partial.iter().filter_map(|edit| edit.parent.statement());
    let holders: FxHashSet<_> = holders.map(Node::id).collect();
    holders.len() + whole.iter().map(|edit| edit.slots.len().max(edit.buggy.len())).sum::<usize>()
}

/// The same for the same edit made again on another branch, where the rest of the file differs.
pub(crate) fn fingerprint(edit: &Edit<'_>) -> u64 {
    let (parent, slots) = (edit.parent, &edit.slots);
    let neighbours =
        (slots.start.saturating_sub(1)..slots.end + 1).filter_map(|slot| parent.try_child(slot));
    let line = parent.ancestors().take_while(|node| !node.kind().holds_lines()).last();
    let line = line.into_iter().flat_map(Node::children).filter(|node| node.kind() != Kind::Block);
    let name = hash_bytes(0, edit.unit.fixed.defined_name().unwrap_or_default().as_bytes());
    let code = neighbours.chain(line).chain(edit.buggy.iter().copied());
    code.fold(name, |hash, node| hash_bytes(hash, &node.hash().to_le_bytes()))
}

/// A function or a module as a file of its own, in which its nodes keep their order.
#[derive(Clone, Debug)]
pub(crate) struct Snippet(String);

impl Snippet {
    const CLASS: &str = "class _:\n";

    pub(crate) fn of(unit: Node<'_>) -> Self {
        if unit.kind() == Kind::Module {
            // Two blank lines put any coding line out of force: the text is already decoded.
            return Self(format!("\n\n{}", unit.tree().text().trim_start_matches('\u{feff}')));
        }
        let indentation = unit.tree().indentation_at(unit.range().start);
        let class = if indentation.is_empty() { "" } else { Self::CLASS };
        Self(format!("\n\n{class}{indentation}{}\n", unit.text()))
    }

    pub(crate) fn parse(&self) -> Option<Source> {
        Source::decode_unchecked(self.0.clone().into_bytes()).ok()
    }

    pub(crate) fn text(&self) -> &str {
        let text = self.0.trim_start_matches('\n');
        text.strip_prefix(Self::CLASS).unwrap_or(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn python_2_is_told_from_broken_code() {
        for line in ["  print 'a'", "except E, e.x:", "raise E, 'm'", "m = 0777", "if a: print b"] {
            assert!(is_python2(line), "{line}");
        }
        assert!(!is_python2("def f(:") && !is_python2("print(0, 10"));
    }
}
