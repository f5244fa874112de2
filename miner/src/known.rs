//! Leaves out the operators that would add nothing to a library that the user already has.

use mbhmpi_runtime::Matcher;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::cluster::Member;
use crate::selection::Chosen;

/// How many of an operator's bugs are tried.
const SAMPLE: usize = 20;
/// An operator is known if the library re-creates this share of them.
const KNOWN_SHARE: f32 = 0.8;

/// `bugs` has the hash of each edit's mutant. Gives the number of operators that were left out.
pub(crate) fn drop_known(
    operators: &mut Vec<Chosen<'_>>,
    bugs: &FxHashMap<u64, u64>,
    library: &Matcher,
) -> usize {
    let is_recreated = |member: &Member<'_>| {
        let (bug, source) =
            (bugs.get(&member.sighting.fingerprint)?, member.specimen.fixed.parse()?);
        let mut is_found = false;
        library.matches(source.tree(), |found| {
            is_found = is_found || found.change().is_some_and(|change| change.result() == *bug);
        });
        Some(is_found)
    };
    let is_known = |operator: &Chosen<'_>| {
        let sample = operator.members.iter().step_by(operator.members.len().div_ceil(SAMPLE));
        let verdicts: Vec<_> = sample.filter_map(is_recreated).collect();
        let recreated = verdicts.iter().filter(|&&verdict| verdict).count();
        recreated > 0 && recreated as f32 >= KNOWN_SHARE * verdicts.len() as f32
    };
    let mut verdicts = operators.par_iter().map(is_known).collect::<Vec<_>>().into_iter();
    operators.extract_if(.., |_| verdicts.next() == Some(true)).count()
}
