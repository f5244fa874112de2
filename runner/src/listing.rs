//! The mutants of a project, ready to be judged.

use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

use mbhmpi_python::{Node, NodeId, Source};
use mbhmpi_runtime::{Matcher, Mutant, Mutation};
use rustc_hash::FxHashSet;

use crate::skipping::Skips;
use crate::{OperatorNote, RunError, Settings};

/// One file's mutants.
pub struct Listing {
    pub(crate) name: String,
    pub(crate) source: Source,
    pub(crate) candidates: Vec<Candidate>,
    pub(crate) operators: BTreeMap<String, OperatorNote>,
}

pub(crate) struct Candidate {
    pub(crate) mutant: Mutation,
    /// The edits that a higher-order mutant makes. Its `mutant` then only names and shows it.
    pub(crate) edits: Vec<Mutation>,
    /// The lines of the changed statement. The mutant cannot matter until one of them runs.
    pub(crate) statement: RangeInclusive<usize>,
    /// The outermost function around the change.
    pub(crate) function: Option<NodeId>,
    pub(crate) is_skipped: bool,
    /// The test command that the hook gave the mutant.
    pub(crate) command: Option<String>,
}

/// A mutant that a run has work to do on.
#[derive(Clone, Copy)]
pub(crate) struct Pending<'l> {
    pub(crate) listing: &'l Listing,
    pub(crate) candidate: &'l Candidate,
}

impl Listing {
    /// Lists the mutants of the file `name`. Of several with the same result, the first is kept.
    pub fn new(
        name: String,
        source: Source,
        matcher: &Matcher,
        settings: &Settings,
    ) -> Result<Self, RunError> {
        let function_of =
            |mutant: &Mutant| source.tree().node(mutant.node).outermost_function().map(Node::id);
        let mutants = matcher.mutants(&name, &source, None).mutants.into_iter();
        let found: Vec<_> = mutants.map(|mutant| (matcher.operator(&mutant), mutant)).collect();
        let mut skips = Skips::new(&name, &source, settings)?;
        for (operator, mutant) in &found {
            skips.note(mutant, &operator.name, &operator.tags);
        }
        let (mut candidates, mut operators) = (Vec::new(), BTreeMap::new());
        let mut results = FxHashSet::default();
        for (operator, mutant) in
            found.into_iter().filter(|(_, mutant)| results.insert(mutant.result))
        {
            let is_mined = operator.support.is_some();
            operators.entry(operator.name.clone()).or_insert_with(|| OperatorNote {
                doc: operator.doc.clone(),
                ask: operator.ask.clone(),
                is_mined,
            });
            candidates.push(Candidate {
                edits: Vec::new(),
                statement: lines_with(source.tree().node(mutant.node), &mutant.mutation),
                function: function_of(&mutant),
                is_skipped: skips.has(&mutant, is_mined),
                command: None,
                mutant: mutant.mutation,
            });
        }
        candidates.sort_by_key(|candidate| (candidate.mutant.start, candidate.mutant.end));
        Ok(Self { name, source, candidates, operators })
    }

    /// A file with no mutants, until some are added.
    pub fn empty(name: String, source: Source) -> Self {
        Self { name, source, candidates: Vec::new(), operators: BTreeMap::new() }
    }

    /// Adds a mutant of this file, which no pragma or setting skips. With `edits` it is a
    /// higher-order mutant that makes those and nothing else. They must not overlap, and the run
    /// needs a listing of each file that they are in.
    pub fn add(&mut self, mutant: Mutation, edits: Vec<Mutation>, operator: OperatorNote) {
        self.operators.insert(mutant.operator.clone(), operator);
        let function =
            nodes_around(&mutant, &self.source).last().and_then(Node::outermost_function);
        let candidate = Candidate {
            statement: statement_lines(&mutant, &self.source),
            function: function.map(Node::id),
            is_skipped: false,
            command: None,
            edits,
            mutant,
        };
        let position = |candidate: &Candidate| (candidate.mutant.start, candidate.mutant.end);
        let at = self.candidates.partition_point(|other| position(other) <= position(&candidate));
        self.candidates.insert(at, candidate);
    }

    pub fn mutants(&self) -> impl Iterator<Item = &Mutation> {
        self.candidates.iter().map(|candidate| &candidate.mutant)
    }

    /// The mutants that no pragma or setting skips.
    pub fn mutants_to_test(&self) -> impl Iterator<Item = &Mutation> {
        self.to_test().map(|due| &due.candidate.mutant)
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub(crate) fn to_test(&self) -> impl Iterator<Item = Pending<'_>> {
        let candidates = self.candidates.iter().filter(|candidate| !candidate.is_skipped);
        candidates.map(|candidate| Pending { listing: self, candidate })
    }
}

impl<'l> Pending<'l> {
    pub(crate) fn id(self) -> &'l str {
        &self.candidate.mutant.id
    }
}

/// The nodes that hold all of an edit, from the module inward.
pub(crate) fn nodes_around<'s>(
    edit: &Mutation,
    source: &'s Source,
) -> impl Iterator<Item = Node<'s>> + use<'s> {
    let Range { start, end } = edit.range;
    let holds = move |node: &Node<'_>| node.range().start <= start && end <= node.range().end;
    std::iter::successors(Some(source.tree().root()), move |node| node.children().find(holds))
}

/// The lines of an edit, and of the innermost statement that holds it.
pub(crate) fn statement_lines(edit: &Mutation, source: &Source) -> RangeInclusive<usize> {
    lines_with(nodes_around(edit, source).last().unwrap_or(source.tree().root()), edit)
}

fn lines_with(node: Node<'_>, edit: &Mutation) -> RangeInclusive<usize> {
    let tree = node.tree();
    let statement = node.statement().unwrap_or(tree.root()).range();
    let (start, end) = (statement.start.min(edit.range.start), statement.end.max(edit.range.end));
    tree.position(start).line..=tree.position(end).line
}
