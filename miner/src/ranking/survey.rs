//! Runs every family's rewrite over the fixed functions, to see how often it matches healthy code,
//! in which contexts, and which match was the bug.

use std::ops::Range;

use mbhmpi_python::{Binding, Kind, Node, Tree, hash_bytes};
use mbhmpi_runtime::{Match, Matcher};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::context::Context;
use crate::cluster::Family;
use crate::corpus::{Corpus, Identity, Occurrence};
use crate::generalise::compiled;
use crate::location::Location;
use crate::writing::{Spelling, numbered, place};

/// How many of a family's matches in one function are all looked at, if its edit has full confidence.
/// Later ones are sampled ever more thinly.
const UNSAMPLED: f32 = 6.0;
/// How many functions are surveyed before their rows are packed into columns.
const BATCH: usize = 512;

/// A fixed function in which some match was the bug.
pub(crate) struct Function {
    /// The number of the function's repository, in the order of their names.
    pub(super) repository: usize,
    /// The confidence of all the function's hits together.
    pub(super) confidence: f32,
    pub(super) text: Box<str>,
}

/// One match in healthy code.
pub(super) struct Row {
    pub(super) function: usize,
    /// How many matches the row stands for, as common ones are sampled.
    pub(super) count: f32,
    /// Above zero if this match makes the bug that was fixed.
    pub(super) confidence: f32,
    pub(super) clusters: Box<[u16]>,
    /// Where the code of each hole is in the function's text.
    pub(super) spans: Box<[Range<u32>]>,
}

/// The matches of one family.
pub(crate) struct Matches {
    pub(super) rows: Vec<Row>,
    /// For each context, the rows for which it holds.
    pub(super) columns: Vec<Vec<u32>>,
}

pub(crate) struct SurveyResults {
    pub(crate) functions: Vec<Function>,
    /// The matches of each family.
    pub(crate) matches: Vec<Matches>,
    /// For each edit's fingerprint, the hash of its function with that one bug back in it.
    pub(crate) bugs: FxHashMap<u64, u64>,
}

/// A row before its function has a number.
struct Found {
    family: usize,
    row: Row,
    contexts: Vec<u16>,
}

pub(crate) fn survey(
    corpus: &Corpus,
    families: &[Family<'_>],
    contexts: &[Vec<Context>],
    least_confidence: f32,
) -> SurveyResults {
    let survey = Survey { matcher: probes(families), families, contexts };
    let shapes: FxHashMap<_, _> =
        families.iter().enumerate().map(|(index, family)| (family.shape, index)).collect();
    let mut repositories: Vec<_> = corpus.origins.iter().map(|origin| &origin.repository).collect();
    repositories.dedup();
    let surveyed = |index: usize| {
        let unit = &corpus.units[index];
        let bugs = unit.occurrences.iter().filter_map(|occurrence| {
            Some(Bug { family: *shapes.get(&occurrence.shape)?, occurrence, result: None })
        });
        let mut bugs: Vec<_> = bugs.collect();
        let confidence: f32 = bugs.iter().map(|bug| bug.occurrence.confidence).sum();
        let source = (confidence > least_confidence).then(|| unit.fixed.parse())??;
        let found = survey.function(source.tree(), unit.name.is_none(), &mut bugs, index as u64);
        let own = &corpus.origins[unit.origin].repository;
        let function = Function {
            repository: repositories.partition_point(|&name| name < own),
            confidence: found.iter().map(|found| found.row.confidence).sum(),
            text: source.text().into(),
        };
        (function.confidence > 0.0).then_some((function, found, bugs))
    };
    let empty = |own: &Vec<_>| Matches { rows: Vec::new(), columns: vec![Vec::new(); own.len()] };
    let matches = contexts.iter().map(empty).collect();
    let mut findings = SurveyResults { functions: Vec::new(), matches, bugs: FxHashMap::default() };
    for start in (0..corpus.units.len()).step_by(BATCH) {
        let batch = (start..corpus.units.len().min(start + BATCH)).into_par_iter();
        for (function, found, bugs) in batch.filter_map(surveyed).collect::<Vec<_>>() {
            let results =
                bugs.iter().filter_map(|bug| Some((bug.occurrence.fingerprint, bug.result?)));
            findings.bugs.extend(results);
            findings.add(function, found);
        }
    }
    findings
}

impl SurveyResults {
    fn add(&mut self, function: Function, found: Vec<Found>) {
        for Found { family, row, contexts } in found {
            let Matches { rows, columns } = &mut self.matches[family];
            contexts
                .iter()
                .for_each(|&context| columns[usize::from(context)].push(rows.len() as u32));
            rows.push(Row { function: self.functions.len(), ..row });
        }
        self.functions.push(function);
    }
}

/// One operator for each family, applied everywhere.
fn probes(families: &[Family<'_>]) -> Matcher {
    let body = |family: &Family<'_>| {
        let (shape, location) = (family.shape, &family.clusters[0].location);
        let place = place(&shape.pattern, location).map(|place| format!("in {place} "));
        let rewrite = Spelling::numbered(shape.rewrite(<[_]>::to_vec)).text()?;
        Some((location.keyword(), place.unwrap_or_default() + &rewrite))
    };
    Matcher::new(compiled(families.par_iter().map(body)))
}

struct Bug<'c> {
    family: usize,
    occurrence: &'c Occurrence,
    result: Option<u64>,
}

struct Survey<'s> {
    matcher: Matcher,
    families: &'s [Family<'s>],
    contexts: &'s [Vec<Context>],
}

impl Survey<'_> {
    fn function(
        &self,
        tree: &Tree,
        is_module: bool,
        bugs: &mut [Bug<'_>],
        seed: u64,
    ) -> Vec<Found> {
        let function = tree.root().descendants().find(|node| node.kind() == Kind::Def);
        let unit = function.filter(|_| !is_module).unwrap_or(tree.root());
        let unsampled =
            UNSAMPLED * bugs.iter().map(|bug| bug.occurrence.confidence).sum::<f32>().min(1.0);
        let (mut rows, mut misses) = (Vec::new(), vec![0_u32; self.families.len()]);
        self.matcher.examine(tree, |found, holds| {
            let (index, anchor) = (found.origin.operator, found.site.first());
            let family = &self.families[index];
            if anchor.ancestors().any(|holder| holder.kind() == Kind::Def) == is_module {
                return;
            }
            let mut own = bugs.iter_mut().filter(|bug| bug.family == index).peekable();
            let identity = own.peek().map(|_| identity(found, family, unit));
            let mut confidence = 0.0;
            for bug in own.filter(|bug| Some(&bug.occurrence.identity) == identity.as_ref()) {
                bug.result = found.change().map(|change| change.result());
                confidence += bug.occurrence.confidence;
            }
            let mut count = 1.0;
            if confidence == 0.0 {
                misses[index] += 1;
                count = (misses[index] as f32 / unsampled).max(1.0);
                let dice = hash_bytes(seed << 16 | index as u64, &misses[index].to_le_bytes());
                if f32::from(dice as u16) * count > f32::from(u16::MAX) {
                    return;
                }
            }
            if found.change().is_none() {
                return;
            }
            let holes: Vec<_> =
                (0..family.shape.holes).map(|hole| nodes(found, hole).collect()).collect();
            let clusters = family.clusters_of(&holes, &Location::of_match(family.shape, anchor));
            let contexts = self.contexts[index]
                .iter()
                .enumerate()
                .filter(|(_, context)| holds(&context.condition));
            let row = Row {
                function: 0,
                count,
                confidence,
                clusters: clusters.into_iter().map(|cluster| cluster as u16).collect(),
                spans: holes.iter().map(|nodes: &Vec<_>| span(nodes)).collect(),
            };
            let contexts = contexts.map(|(context, _)| context as u16).collect();
            rows.push(Found { family: index, row, contexts });
        });
        rows
    }
}

fn nodes<'t>(found: &Match<'t>, hole: usize) -> impl Iterator<Item = Node<'t>> {
    found.bindings.get(&numbered(hole)).map(Binding::nodes).into_iter().flatten()
}

fn span(nodes: &[Node<'_>]) -> Range<u32> {
    let start = nodes.iter().map(|node| node.range().start).min().unwrap_or(0);
    let end = nodes.iter().map(|node| node.range().end).max().unwrap_or(0);
    start as u32..end as u32
}

fn identity<'t>(found: &Match<'t>, family: &Family<'_>, unit: Node<'t>) -> Identity {
    let holes = family.shape.holes;
    let wrong_name = nodes(found, holes).next().map(Node::label);
    Identity::new(
        unit,
        found.site.first(),
        (0..holes).map(|hole| nodes(found, hole).next()),
        wrong_name,
    )
}
