//! Measures operators that are already written against the fixes, to keep a library up to date.

use std::collections::BTreeMap;

use mbhmpi_python::{Rewriter, Tree};
use mbhmpi_runtime::program::Operator;
use mbhmpi_runtime::{Match, Matcher};
use rayon::prelude::*;

use crate::corpus::{ChangedUnit, Corpus};
use crate::diff;
use crate::library::{Library, MinedOperator, plain_rewrite};
use crate::operator::rounded;
use crate::ranking::COVERAGE;

/// Made-up matches without a hit, which keep an operator that seldom matches from seeming certain.
const IDLE_MATCHES: f32 = 4.0;

/// What the fixes say of one operator.
#[derive(Clone, Debug)]
pub(crate) struct Measured {
    /// How many fixes repaired a mistake that it makes.
    pub(crate) support: usize,
    /// The citations of the fixes, the plainest first.
    pub(crate) references: Vec<String>,
    /// A weight on the scale of mined weights. `None` if no fix speaks for it.
    pub(crate) weight: Option<f64>,
}

/// What one operator did in one fixed function.
#[derive(Default)]
struct Outcome {
    /// The operator's matches, each counted by its scales.
    matches: f32,
    is_hit: bool,
}

/// An operator that is still as `mined` has it gets the figures there, so that measuring a fresh
/// pack changes nothing.
pub(crate) fn measure(corpus: &Corpus, pack: &Matcher, mined: &Library) -> Vec<Measured> {
    let Some(program) = pack.programs().next() else { return Vec::new() };
    let operators = &program.pack.operators;
    let counterparts: Vec<_> =
        operators.iter().map(|operator| counterpart(operator, mined)).collect();
    let is_wanted = |operator: usize| counterparts[operator].is_none();
    let outcomes: Vec<_> = match counterparts.iter().any(Option::is_none) {
        true => {
            corpus.units.par_iter().map(|unit| outcomes(unit, pack, operators, is_wanted)).collect()
        }
        false => Vec::new(),
    };
    let measured = |(index, same): (usize, &Option<&MinedOperator>)| {
        if let Some(MinedOperator { support, references, weight, .. }) = same {
            let references = references.clone();
            return Measured { support: *support, references, weight: Some(*weight) };
        }
        let (mut hits, mut exposure) = (Vec::new(), IDLE_MATCHES);
        for (unit, outcomes) in corpus.units.iter().zip(&outcomes) {
            let Some(outcome) = outcomes.get(&index) else { continue };
            exposure += unit.confidence * outcome.matches;
            hits.extend(outcome.is_hit.then_some((unit.origin, unit.confidence)));
        }
        let confidence: f32 = hits.iter().map(|&(_, confidence)| confidence).sum();
        let cited = corpus.plainest_first(&hits, |&hit| hit).into_iter();
        let references: Vec<_> = cited.map(|hit| corpus.origins[hit.0].citation.clone()).collect();
        let weight = (confidence > 0.0).then(|| rounded(COVERAGE * confidence / exposure));
        Measured { support: references.len(), references, weight }
    };
    counterparts.iter().enumerate().map(measured).collect()
}

/// The mined operator with the same keyword and rewrite, or among several the one of its name.
fn counterpart<'l>(operator: &Operator, mined: &'l Library) -> Option<&'l MinedOperator> {
    let keyword = operator.name.split('.').next()?;
    let sides = operator
        .rewrites
        .first()
        .map(|rewrite| plain_rewrite([&rewrite.pattern, &rewrite.replacement]))?;
    let is_same = |own: &&MinedOperator| own.keyword == keyword && own.sides == sides;
    mined.operators.iter().filter(is_same).min_by_key(|same| same.name != operator.name)
}

fn outcomes(
    unit: &ChangedUnit,
    pack: &Matcher,
    operators: &[Operator],
    is_wanted: impl Fn(usize) -> bool,
) -> BTreeMap<usize, Outcome> {
    let mut outcomes = BTreeMap::<usize, Outcome>::new();
    let (Some(fixed), Some(buggy)) = (unit.fixed.parse(), unit.buggy.parse()) else {
        return outcomes;
    };
    let (fixed, buggy) = (fixed.tree(), buggy.tree());
    let (edits, rewriter) = (diff::edits(fixed.root(), buggy.root()), Rewriter::new(fixed));
    // A mutant makes a mistake of the fix if it leaves fewer edits between it and the buggy code.
    let is_hit = |found: &Match<'_>| {
        let change = found.change()?;
        let changed = change.changed();
        edits.iter().find(|edit| edit.is_near(&changed))?;
        let (edit, mut text) = (rewriter.edit(&change)?, fixed.text().to_owned());
        text.replace_range(edit.range, &edit.text);
        Some(diff::edits(Tree::parse(&text).ok()?.root(), buggy.root()).len() < edits.len())
    };
    pack.matches(fixed, |found| {
        let index = found.origin.operator;
        if found.origin.program == 0 && is_wanted(index) {
            let outcome = outcomes.entry(index).or_default();
            outcome.matches +=
                (found.weight / operators[index].weight.max(f64::MIN_POSITIVE)) as f32;
            outcome.is_hit = outcome.is_hit || is_hit(&found) == Some(true);
        }
    });
    outcomes
}
