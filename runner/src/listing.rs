//! The mutants of a project, ready to be judged.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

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
                statement: statement_lines(&mutant, &source),
                function: function_of(&mutant),
                is_skipped: skips.has(&mutant, is_mined),
                command: None,
                mutant: mutant.mutation,
            });
        }
        candidates.sort_by_key(|candidate| (candidate.mutant.start, candidate.mutant.end));
        Ok(Self { name, source, candidates, operators })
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

fn statement_lines(mutant: &Mutant, source: &Source) -> RangeInclusive<usize> {
    let tree = source.tree();
    let statement = tree.node(mutant.node).statement().unwrap_or(tree.root()).range();
    let (start, end) = (
        statement.start.min(mutant.mutation.range.start),
        statement.end.max(mutant.mutation.range.end),
    );
    tree.position(start).line..=tree.position(end).line
}
