//! Measures operators that are already written against the fixes, to keep a library up to date.

use std::collections::BTreeMap;

use mbhmpi_python::{Rewriter, Tree};
use mbhmpi_runtime::program::Operator;
use mbhmpi_runtime::{Match, Matcher};
use rayon::prelude::*;

use crate::corpus::{Corpus, Specimen};
use crate::diff;
use crate::library::{Library, MinedOperator, plain_rewrite};
use crate::operator::rounded;
use crate::ranking::COVERAGE;

/// Made-up matches without a hit, which keep an operator that seldom matches from seeming certain.
const IDLE_MATCHES: f32 = 4.0;

/// What the fixes say of one operator.
#[derive(Clone, Debug)]
pub struct Measured {
    /// How many fixes repaired a mistake that it makes.
    pub support: usize,
    /// Those fixes, the plainest first.
    pub references: Vec<String>,
    /// On the scale of mined weights. `None` if no fix speaks for it.
    pub weight: Option<f64>,
}

/// What one operator did in one fixed function.
#[derive(Default)]
struct Outcome {
    /// Its matches, each counted by its scales.
    matches: f32,
    is_hit: bool,
}

/// An operator that is still as `mined` has it gets the figures there, so that measuring a fresh
/// pack changes nothing.
pub(crate) fn measure(corpus: &Corpus, pack: &Matcher, mined: &Library) -> Vec<Measured> {
    let Some(program) = pack.programs().next() else { return Vec::new() };
    let operators = &program.pack.operators;
    let twins: Vec<_> = operators.iter().map(|operator| twin(operator, mined)).collect();
    let is_wanted = |operator: usize| twins[operator].is_none();
    let outcomes: Vec<_> = match twins.iter().any(Option::is_none) {
        true => {
            corpus.specimens.par_iter().map(|it| outcomes(it, pack, operators, is_wanted)).collect()
        }
        false => Vec::new(),
    };
    let measured = |(index, twin): (usize, &Option<&MinedOperator>)| {
        if let Some(MinedOperator { support, references, weight, .. }) = twin {
            let references = references.clone();
            return Measured { support: *support, references, weight: Some(*weight) };
        }
        let (mut hits, mut exposure) = (Vec::new(), IDLE_MATCHES);
        for (specimen, outcomes) in corpus.specimens.iter().zip(&outcomes) {
            let Some(outcome) = outcomes.get(&index) else { continue };
            exposure += specimen.credit * outcome.matches;
            hits.extend(outcome.is_hit.then_some((specimen.origin, specimen.credit)));
        }
        let credit: f32 = hits.iter().map(|&(_, credit)| credit).sum();
        let cited = corpus.plainest_first(&hits, |&hit| hit).into_iter();
        let references = Vec::from_iter(cited.map(|hit| corpus.origins[hit.0].citation.clone()));
        let weight = (credit > 0.0).then(|| rounded(COVERAGE * credit / exposure));
        Measured { support: references.len(), references, weight }
    };
    twins.iter().enumerate().map(measured).collect()
}

/// The mined operator with the same keyword and rewrite, or among several the one of its name.
fn twin<'l>(operator: &Operator, mined: &'l Library) -> Option<&'l MinedOperator> {
    let keyword = operator.name.split('.').next()?;
    let sides =
        operator.rewrites.first().map(|it| plain_rewrite([&it.pattern, &it.replacement]))?;
    let is_twin = |it: &&MinedOperator| it.keyword == keyword && it.sides == sides;
    mined.operators.iter().filter(is_twin).min_by_key(|it| it.name != operator.name)
}

fn outcomes(
    specimen: &Specimen,
    pack: &Matcher,
    operators: &[Operator],
    is_wanted: impl Fn(usize) -> bool,
) -> BTreeMap<usize, Outcome> {
    let mut outcomes = BTreeMap::<usize, Outcome>::new();
    let (Some(fixed), Some(buggy)) = (specimen.fixed.parse(), specimen.buggy.parse()) else {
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
