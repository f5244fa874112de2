//! The mistakes that a fix repaired in one file.

use mbhmpi_python::term::{self, Term};
use mbhmpi_python::{Kind, Node};

use crate::diff::{self, Edit};
use crate::generalise::{Rewrite, Vocabulary, group_edits};
use crate::placeholder::is_placeholder;

/// Modules whose names are for type checkers, and change nothing that a program does.
const TYPING: [&str; 2] = ["typing", "typing_extensions"];

/// Some edits of one function, from fixed to buggy, that are put back together.
pub(super) struct Mistake<'m, 't> {
    pub(super) edits: Vec<&'m Edit<'t>>,
    pub(super) words: &'m Vocabulary<'m, 't>,
    /// Whether it only joins the function's other mistakes, which would each do alone.
    pub(super) is_sum: bool,
}

impl<'m, 't> Mistake<'m, 't> {
    /// `edits` are all that a fix made in one function.
    pub(super) fn all_of(edits: &[&'m Edit<'t>], words: &'m Vocabulary<'m, 't>) -> Vec<Self> {
        let groups = group_edits(edits, words);
        let sum = (groups.len() > 1).then(|| Self { edits: edits.to_vec(), words, is_sum: true });
        sum.into_iter()
            .chain(groups.into_iter().map(|edits| Self { edits, words, is_sum: false }))
            .collect()
    }

    /// The nodes that only the fixed version has, and those that only the buggy one has.
    pub(super) fn nodes(&self) -> impl Iterator<Item = Node<'t>> {
        self.edits.iter().flat_map(|edit| edit.nodes()).flat_map(Node::descendants)
    }

    /// The same edits from buggy to fixed.
    pub(super) fn forwards(&self) -> Vec<Edit<'t>> {
        let roots: Vec<_> = self.edits.iter().flat_map(|edit| edit.nodes()).collect();
        let overlaps =
            |node: Node<'t>| roots.iter().any(|root| root.contains(node) || node.contains(*root));
        let mut forwards = diff::edits(self.words.other.unit, self.words.own.unit);
        forwards.retain(|edit| edit.nodes().any(overlaps));
        forwards
    }

    /// Whether the bug was one of behaviour: no message, no type, and no name that nothing binds.
    pub(super) fn changes_behaviour(&self) -> bool {
        let is_typing = |name: Node<'t>| {
            let import = self.words.import_of(name);
            import
                .is_some_and(|full| full.split('.').next().is_some_and(|top| TYPING.contains(&top)))
        };
        let written = self.edits.iter().flat_map(|edit| &edit.buggy);
        !self.words.are_wording(&self.edits)
            && !self.nodes().any(|node| node.kind() == Kind::Name && is_typing(node))
            && !written
                .flat_map(|root| root.descendants())
                .any(|node| self.words.is_undefined(node))
    }

    /// Whether a call that the fix brought has a masked literal, which a pattern can only leave open.
    pub(super) fn hides_a_literal(&self) -> bool {
        let calls = self
            .edits
            .iter()
            .flat_map(|edit| edit.fixed())
            .filter(|root| root.kind() == Kind::Call);
        calls.flat_map(|call| call.arguments().children()).any(is_placeholder)
    }
}

/// Whether the fix only put an expression in a variable, or took one out, as to shorten a line.
pub(super) fn only_names_a_value(rewrite: &Rewrite) -> bool {
    let [fixed, buggy] = [rewrite.patterns(), rewrite.replacements()].map(|side| {
        let is_counted = |part: &&Term| part.hole().is_none() && part.kind() != Some(Kind::Assign);
        let parts = term::parts(&side).filter(is_counted);
        let mut heads: Vec<_> = parts.map(|part| (part.kind(), part.label().to_owned())).collect();
        heads.sort();
        (heads, side.len(), side.iter().any(|root| root.kind().is_some_and(Kind::is_compound)))
    });
    fixed.0 == buggy.0 && fixed.1 != buggy.1 && !fixed.2 && !buggy.0.is_empty()
}
