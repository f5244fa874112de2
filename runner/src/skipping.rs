//! Which of a file's mutants the user's pragmas and settings skip.

use std::ops::Range;

use mbhmpi_python::{Node, NodeId, Source, Tree};
use mbhmpi_runtime::Mutant;
use regex::RegexSet;
use rustc_hash::FxHashSet;

use crate::pragmas::{self, Pragma};
use crate::{RunError, Settings};

pub(crate) struct Skips<'a> {
    tree: &'a Tree,
    operators: &'a [String],
    pragmas: Vec<Pragma<'a>>,
    /// The lines that match `skip_lines`.
    matching_lines: FxHashSet<usize>,
    /// The results of the mutants that are skipped by name, whichever operator gives them too.
    named_results: FxHashSet<u64>,
    /// The single tokens that an operator of `skip_operators` changes.
    named_tokens: FxHashSet<(NodeId, Range<usize>)>,
}

impl<'a> Skips<'a> {
    pub(crate) fn new(
        name: &str,
        source: &'a Source,
        settings: &'a Settings,
    ) -> Result<Self, RunError> {
        let mut matching_lines = FxHashSet::default();
        if !settings.skip_lines.is_empty() {
            let patterns = RegexSet::new(&settings.skip_lines)
                .map_err(|error| RunError::bad("skip_lines", error))?;
            let lines = source.text().trim_start_matches('\u{feff}').lines().zip(1..);
            matching_lines.extend(
                lines.filter(|(line, _)| patterns.is_match(line)).map(|(_, number)| number),
            );
        }
        Ok(Self {
            tree: source.tree(),
            operators: &settings.skip_operators,
            pragmas: pragmas::read(name, source.tree())?,
            matching_lines,
            named_results: FxHashSet::default(),
            named_tokens: FxHashSet::default(),
        })
    }

    /// Takes note of a mutant and its operator. All of a file's come before any call of `has`.
    pub(crate) fn note(&mut self, mutant: &Mutant, operator: &str, tags: &[String]) {
        let is_meant = |entry: &str| match entry.strip_prefix("tag:") {
            Some(tag) => tags.iter().any(|own| own == tag),
            None => entry == operator || entry == mutant.mutation.id,
        };
        let is_disabled = self.operators.iter().any(|entry| is_meant(entry));
        if is_disabled
            || self.pragmas_at(mutant).any(|pragma| pragma.only.iter().any(|entry| is_meant(entry)))
        {
            self.named_results.insert(mutant.result);
        }
        let (parent, slots) = &mutant.changed;
        let changed = self.tree.node(*parent).try_child(slots.start).filter(|_| slots.len() == 1);
        if is_disabled && changed.is_some_and(|node| node.kind().is_leaf()) {
            self.named_tokens.insert(mutant.changed.clone());
        }
    }

    /// A mined operator has none of mutmut's tags, so its mutant goes with those of the same token.
    pub(crate) fn has(&self, mutant: &Mutant, is_mined: bool) -> bool {
        self.named_results.contains(&mutant.result)
            || is_mined && self.named_tokens.contains(&mutant.changed)
            || self.pragmas_at(mutant).any(|pragma| pragma.only.is_empty())
            || self.is_on_matching_line(mutant)
    }

    fn line_of(&self, node: Node<'_>) -> usize {
        self.tree.position(node.range().start).line
    }

    /// The lines on which a mutant's edit and its match start.
    fn starts(&self, mutant: &Mutant) -> [usize; 2] {
        [mutant.mutation.line, self.line_of(self.tree.node(mutant.node))]
    }

    fn pragmas_at(&self, mutant: &Mutant) -> impl Iterator<Item = &Pragma<'a>> {
        let starts = if self.pragmas.is_empty() { [0; 2] } else { self.starts(mutant) };
        self.pragmas
            .iter()
            .filter(move |pragma| starts.iter().any(|line| pragma.lines.contains(line)))
    }

    /// As in mutmut, an expression that starts on a matching line is skipped to its end.
    fn is_on_matching_line(&self, mutant: &Mutant) -> bool {
        let around = self.tree.node(mutant.changed.0).ancestors().filter(|node| node.is_value());
        !self.matching_lines.is_empty()
            && (self.starts(mutant).into_iter().chain(around.map(|node| self.line_of(node))))
                .any(|line| self.matching_lines.contains(&line))
    }
}
