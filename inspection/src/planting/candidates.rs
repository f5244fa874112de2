//! The mutations that could be planted in one file, and what speaks against each.

use std::ops::Range;
use std::sync::OnceLock;

use mbhmpi_python::{Node, Source, Tree};
use mbhmpi_runtime::{Matcher, Mutant};

use super::focus::Focus;
use super::lints::{Exposure, Lints};
use super::trial::Trial;
use super::{futile, giveaways};
use crate::key::splice;
use crate::{Hotspot, Planted, hotspots};

pub(super) struct CandidateFaults<'s> {
    pub(super) source: &'s Source,
    /// The candidates in order of their footprints' ends.
    pub(super) all: Vec<CandidateFault>,
    /// The complexity of each function, and last that of the code outside any.
    pub(super) risks: Vec<u32>,
    places: Places<'s>,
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
    pub(super) trial: Option<Trial>,
    exposure: OnceLock<Exposure>,
}

impl CandidateFault {
    pub(super) fn is_proven(&self) -> bool {
        self.trial.is_some_and(Trial::shows_change)
    }
}

/// Where in a file faults may go, and what is around each place.
struct Places<'s> {
    /// The outermost functions in order of position.
    functions: Vec<Hotspot>,
    statements: Vec<usize>,
    focus: Vec<Range<usize>>,
    futile: futile::Regions,
    layout: giveaways::Layout<'s>,
}

impl Places<'_> {
    /// `place` is the code that the fault changes, and `changed` all the nodes that it replaces.
    fn candidate(&self, fault: Planted, place: Node, changed: &[Node]) -> CandidateFault {
        let (at, functions) = (place.range().start, &self.functions);
        let ranges = changed.iter().filter(|&&node| !is_line(node)).map(|node| node.range());
        let Range { start, end } =
            ranges.fold(fault.range(), |a, b| a.start.min(b.start)..a.end.max(b.end));
        let function = functions.partition_point(|function| function.range.end <= at);
        let is_inside = functions.get(function).is_some_and(|around| around.range.start <= at);
        CandidateFault {
            is_conspicuous: self.layout.gives_away(&fault),
            exposure: OnceLock::new(),
            trial: None,
            line: place.tree().position(at).line,
            is_preferred: true,
            fault,
            footprint: start..end.max(start + 1),
            statement: self.statements[place.id().index()],
            function: if is_inside { function } else { functions.len() },
        }
    }

    fn has(&self, place: Node) -> bool {
        let at = place.range().start;
        !self.futile.holds(at) && self.focus.iter().any(|range| range.contains(&at))
    }
}

impl<'s> CandidateFaults<'s> {
    pub(super) fn of(file: &str, source: &'s Source, matcher: &Matcher, focus: &Focus) -> Self {
        let (tree, mut functions) = (source.tree(), hotspots(source.tree()));
        functions.sort_by_key(|function| function.range.start);
        let risks = functions.iter().map(|function| function.complexity + 1).chain([0]).collect();
        let places = Places {
            functions,
            statements: statement_starts(tree),
            focus: focus.ranges(tree),
            futile: futile::Regions::of(tree),
            layout: giveaways::Layout::of(tree),
        };
        let candidate = |mutant: Mutant| {
            let (parent, slots) = (tree.node(mutant.changed.0), mutant.changed.1.clone());
            let changed: Vec<_> = slots.filter_map(|slot| parent.try_child(slot)).collect();
            let place = changed.first().copied().unwrap_or(tree.node(mutant.node));
            places.has(place).then(|| {
                places.candidate(
                    places.layout.tidied(planted(matcher, mutant), source),
                    place,
                    &changed,
                )
            })
        };
        let mutants = matcher.mutants(file, source, None).mutants;
        let mut all: Vec<_> = mutants.into_iter().filter_map(candidate).collect();
        all.sort_by_key(|candidate| candidate.footprint.end);
        Self { source, all, risks, places, lints: OnceLock::new() }
    }

    /// The candidate for a fault that no rule has made, if it lies where faults may go.
    pub(super) fn candidate_for(&self, fault: Planted) -> Option<CandidateFault> {
        let (Range { start, end }, root) = (fault.range(), self.source.tree().root());
        let start = end - self.source.text()[start..end].trim_start().len();
        let is_near = |node: Node| node.range().start <= start && start <= node.range().end;
        // New lines may stand between two statements, and then their block is the place.
        let place = root.walk(is_near).filter(|&node| is_near(node) && !node.is_absent()).last()?;
        // Two faults in one statement would be hard to tell apart, if one of them is a rewriting.
        let changed: Vec<_> = place.ancestors().take_while(|&node| !is_line(node)).collect();
        let changed = if place.kind().holds_statements() { &[] } else { &changed[..] };
        let fault = self.places.layout.tidied(fault, self.source);
        self.places.has(place).then(|| self.places.candidate(fault, place, changed))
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
