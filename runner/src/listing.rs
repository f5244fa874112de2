//! The mutants of a project, ready to be judged.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use mbhmpi_python::Source;
use mbhmpi_runtime::{Matcher, Mutant};
use regex::RegexSet;
use rustc_hash::FxHashSet;

use crate::{Listed, OperatorNote, RunError, Settings, pragmas};

/// One file's mutants.
pub struct Listing {
    pub(crate) name: String,
    pub(crate) source: Source,
    pub(crate) candidates: Vec<Candidate>,
    pub(crate) operators: BTreeMap<String, OperatorNote>,
}

pub(crate) struct Candidate {
    pub(crate) mutant: Listed,
    /// The lines of the statement that it changes. It cannot matter until one of them runs.
    pub(crate) statement: RangeInclusive<usize>,
    pub(crate) is_skipped: bool,
    /// The test command that the hook gave it.
    pub(crate) command: Option<String>,
}

impl Listing {
    /// Lists the mutants of each matcher. One with a limit gives that many in each function, and
    /// none outside. Of two mutants with the same result, the later matcher's is kept.
    pub fn new(
        name: String,
        source: Source,
        matchers: &[(Matcher, Option<usize>)],
        settings: &Settings,
    ) -> Result<Self, RunError> {
        let skipped_lines = skipped_lines(&name, &source, settings)?;
        let (mut candidates, mut operators) = (Vec::new(), BTreeMap::new());
        let mut results = FxHashSet::default();
        for (matcher, limit) in matchers.iter().rev() {
            for mutant in matcher.mutants(&name, &source, *limit).mutants {
                let operator = matcher.operator(&mutant);
                let node = source.tree().node(mutant.node);
                if limit.is_some() && node.outermost_function().is_none() {
                    continue;
                }
                let starts = [mutant.line, source.tree().position(node.range().start).line];
                let is_named = |entry: &String| match entry.strip_prefix("tag:") {
                    Some(tag) => operator.tags.iter().any(|own| own == tag),
                    None => *entry == operator.name,
                };
                let is_skipped = settings.skip_operators.iter().any(is_named)
                    || skipped_lines.iter().any(|lines| starts.iter().any(|at| lines.contains(at)));
                if results.insert(mutant.result) {
                    operators.entry(operator.name.clone()).or_insert_with(|| OperatorNote {
                        doc: operator.doc.clone(),
                        ask: operator.ask.clone(),
                        is_mined: operator.support.is_some(),
                    });
                    let statement = statement_lines(&mutant, &source);
                    let mutant = mutant.into();
                    candidates.push(Candidate { mutant, statement, is_skipped, command: None });
                }
            }
        }
        candidates.sort_by_key(|candidate| (candidate.mutant.start, candidate.mutant.end));
        Ok(Self { name, source, candidates, operators })
    }

    pub fn mutants(&self) -> impl Iterator<Item = &Listed> {
        self.candidates.iter().map(|candidate| &candidate.mutant)
    }
}

fn skipped_lines(
    name: &str,
    source: &Source,
    settings: &Settings,
) -> Result<Vec<RangeInclusive<usize>>, RunError> {
    let mut skipped = pragmas::skipped_lines(name, source.tree())?;
    if !settings.skip_lines.is_empty() {
        let patterns = RegexSet::new(&settings.skip_lines)
            .map_err(|error| RunError::bad("skip_lines", error))?;
        let matching = source.text().lines().zip(1..).filter(|(line, _)| patterns.is_match(line));
        skipped.extend(matching.map(|(_, number)| number..=number));
    }
    Ok(skipped)
}

fn statement_lines(mutant: &Mutant, source: &Source) -> RangeInclusive<usize> {
    let tree = source.tree();
    let statement = tree.node(mutant.node).statement().unwrap_or(tree.root()).range();
    let (start, end) =
        (statement.start.min(mutant.range.start), statement.end.max(mutant.range.end));
    tree.position(start).line..=tree.position(end).line
}
