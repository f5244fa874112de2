//! The mutations that could be planted in one file, and what speaks against each.

use std::ops::Range;
use std::sync::OnceLock;

use mbhmpi_python::{Node, Source, Tree};
use mbhmpi_runtime::{Matcher, Mutant};

use super::focus::Focus;
use super::lints::{Exposure, Lints};
use super::{futile, giveaways};
use crate::key::splice;
use crate::{Planted, hotspots};

pub(super) struct CandidateFaults<'s> {
    pub(super) source: &'s Source,
    /// The candidates in order of their footprints' ends.
    pub(super) all: Vec<CandidateFault>,
    /// The complexity of each function, and last that of the code outside any.
    pub(super) risks: Vec<u32>,
    lints: OnceLock<Lints>,
}

pub(super) struct CandidateFault {
    pub(super) fault: Planted,
    /// The text that no other mutation may touch.
    pub(super) footprint: Range<usize>,
    /// The start of the statement or clause that the fault changes.
    pub(super) statement: usize,
    /// An index into [`CandidateFaults::risks`].
    pub(super) function: usize,
    /// The line of the code that the fault changes.
    pub(super) line: usize,
    pub(super) is_preferred: bool,
    /// Whether the fault shows in the layout.
    pub(super) is_conspicuous: bool,
    exposure: OnceLock<Exposure>,
}

impl<'s> CandidateFaults<'s> {
    pub(super) fn of(file: &str, source: &'s Source, matcher: &Matcher, focus: &Focus) -> Self {
        let (tree, mut functions) = (source.tree(), hotspots(source.tree()));
        functions.sort_by_key(|function| function.range.start);
        let (futile, focus) = (futile::Regions::of(tree), focus.ranges(tree));
        let (layout, statements) = (giveaways::Layout::of(tree), statement_starts(tree));
        let candidate = |mutant: Mutant| {
            let (parent, slots) = (tree.node(mutant.changed.0), mutant.changed.1.clone());
            let changed: Vec<_> = slots.filter_map(|slot| parent.try_child(slot)).collect();
            let place = changed.first().copied().unwrap_or(tree.node(mutant.node));
            let at = place.range().start;
            if futile.holds(at) || !focus.iter().any(|range| range.contains(&at)) {
                return None;
            }
            let fault = layout.tidied(planted(matcher, mutant), source);
            let ranges = changed.iter().filter(|&&node| !is_line(node)).map(|node| node.range());
            let Range { start, end } =
                ranges.fold(fault.range(), |a, b| a.start.min(b.start)..a.end.max(b.end));
            let function = functions.partition_point(|function| function.range.end <= at);
            let is_inside = functions.get(function).is_some_and(|around| around.range.start <= at);
            Some(CandidateFault {
                is_conspicuous: layout.gives_away(&fault),
                exposure: OnceLock::new(),
                line: tree.position(at).line,
                is_preferred: true,
                fault,
                footprint: start..end.max(start + 1),
                statement: statements[place.id().index()],
                function: if is_inside { function } else { functions.len() },
            })
        };
        let mutants = matcher.mutants(file, source, None).mutants;
        let mut candidates: Vec<_> = mutants.into_iter().filter_map(candidate).collect();
        candidates.sort_by_key(|candidate| candidate.footprint.end);
        let risks = functions.iter().map(|function| function.complexity + 1).chain([0]).collect();
        Self { source, all: candidates, risks, lints: OnceLock::new() }
    }

    /// This parses the whole mutant, so it is asked only of the candidates that are drawn.
    pub(super) fn exposure(&self, candidate: &CandidateFault) -> Exposure {
        *candidate.exposure.get_or_init(|| {
            if candidate.is_conspicuous {
                return Exposure::Obvious;
            }
            let lints = self.lints.get_or_init(|| Lints::of(self.source.tree()));
            let mutant = Tree::parse(&splice(self.source.text(), [&candidate.fault]));
            mutant.map_or(Exposure::Obvious, |mutant| lints.exposure_of(&mutant))
        })
    }
}

fn is_line(node: Node) -> bool {
    node.kind().is_statement() || node.kind().is_clause()
}

/// For each node, the start of the statement or clause that is or holds it.
fn statement_starts(tree: &Tree) -> Vec<usize> {
    let mut starts = vec![0; tree.root().size()];
    for node in tree.root().descendants() {
        starts[node.id().index()] = match node.parent() {
            Some(parent) if !is_line(node) => starts[parent.id().index()],
            _ => node.range().start,
        };
    }
    starts
}

fn planted(matcher: &Matcher, mutant: Mutant) -> Planted {
    let operator = matcher.operator(&mutant);
    let (doc, ask, mutation) = (operator.doc.clone(), operator.ask.clone(), mutant.mutation);
    let text_start = (mutation.range.start != mutation.start).then_some(mutation.range.start);
    Planted { mutation, doc, ask, text_start }
}
