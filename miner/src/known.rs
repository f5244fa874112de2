//! Leaves out the operators that would add nothing to a library that the user already has.

use mbhmpi_runtime::Matcher;
use mbhmpi_runtime::program::Rewrite;
use rayon::prelude::*;

use crate::operator::{Chosen, Hit};

/// How many of an operator's bugs are tried.
const SAMPLE: usize = 20;
/// An operator is known if the library re-creates this share of them.
const KNOWN_SHARE: f32 = 0.8;

/// Gives the number of operators that were left out. One that spells the project's own names says
/// more than a general operator with the same mutant, so only another that spells one covers it.
pub(crate) fn drop_known(operators: &mut Vec<Chosen<'_>>, library: &Matcher) -> usize {
    let programs: Vec<_> = library.programs().collect();
    let is_recreated = |hit: &Hit<'_>, own_names: &[String]| {
        let (function, bug) = hit.bug.as_ref()?;
        let source = function.parse()?;
        let mut is_found = false;
        library.matches(source.tree(), |found| {
            let operator = &programs[found.origin.program].pack.operators[found.origin.operator];
            let Rewrite { pattern, replacement, .. } = &operator.rewrites[found.origin.rewrite];
            let is_spelled = |name: &String| pattern.contains(name) || replacement.contains(name);
            let says_as_much = own_names.is_empty() || own_names.iter().any(is_spelled);
            is_found = is_found || says_as_much && found.result() == Some(*bug);
        });
        Some(is_found)
    };
    let is_known = |operator: &Chosen<'_>| {
        let hits: Vec<_> = operator.hits.iter().filter(|hit| hit.bug.is_some()).collect();
        let sample = hits.iter().step_by(hits.len().div_ceil(SAMPLE).max(1));
        let verdicts: Vec<_> =
            sample.filter_map(|hit| is_recreated(hit, &operator.own_names)).collect();
        let recreated = verdicts.iter().filter(|&&verdict| verdict).count();
        recreated > 0 && recreated as f32 >= KNOWN_SHARE * verdicts.len() as f32
    };
    let mut verdicts = operators.par_iter().map(is_known).collect::<Vec<_>>().into_iter();
    operators.extract_if(.., |_| verdicts.next() == Some(true)).count()
}
