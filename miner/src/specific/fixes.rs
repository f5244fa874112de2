//! Gives specific operators the `fix` by which `scan` finds their mistakes.

use mbhmpi_python::is_builtin_name;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::candidate::{MAX_MUTANTS_IN_OWN_FUNCTION, RARE_PLACES, Specific};
use super::trial::{OwnMatches, Trial};
use super::worth::is_plain_fix;
use crate::corpus::ChangedUnit;
use crate::current_tree::CurrentTree;
use crate::mistake::Version;
use crate::names::is_built_in_method;
use crate::rewrite::SpecificRewrite;

/// A buggy form that today's tree has more often is most likely right there.
const MAX_FINDINGS: usize = 2;

/// Takes the plainest statement of each buggy form that says little of today's tree, since most of
/// that is right. Where `is_asked_for`, the fixes are few or the user named them, and more will do.
pub(super) fn add_fixes<'c>(
    chosen: &mut [Specific<'c>],
    current: &CurrentTree,
    is_asked_for: bool,
) {
    let versions = |operator: &Specific<'c>| {
        let spelled = FxHashSet::from_iter(operator.rewrite.strings());
        let is_safe = |it: &&Version| {
            is_recognisable(&it.rewrite, current)
                && (is_asked_for || is_plain_fix(it))
                && it.rewrite.strings().all(|it| spelled.contains(it))
        };
        Vec::from_iter(operator.first.mistake.fixes.iter().filter(is_safe))
    };
    let rewrites = chosen
        .iter()
        .flat_map(|it| versions(it).into_iter().map(|fix| (&fix.rewrite, Some(it.rewrite))));
    let trial = Trial::of(rewrites, current);
    chosen.par_iter_mut().for_each(|operator| {
        // The right form must be the rule today, and by more where the buggy form says little.
        let most = |rewrite: &SpecificRewrite| match (is_asked_for, rewrite.matched_names().count())
        {
            (true, _) => RARE_PLACES,
            (false, 1) => MAX_FINDINGS.min(operator.places / 2),
            (false, _) => MAX_FINDINGS.min(operator.places),
        };
        let mut rare = versions(operator);
        rare.retain(|it| {
            trial.places(&it.rewrite).is_some_and(|found| found.len() <= most(&it.rewrite))
        });
        let starts = Vec::from_iter(rare.iter().map(|it| (&it.rewrite, it.start)));
        let ChangedUnit { buggy, is_module, .. } = operator.first.unit;
        let homes = trial.in_own_function(buggy, *is_module, &starts);
        let works = |home: &OwnMatches| {
            home.bug.is_some() && home.mutants.len() <= MAX_MUTANTS_IN_OWN_FUNCTION
        };
        operator.fix =
            rare.iter().zip(&homes).find(|(_, home)| works(home)).map(|it| &it.0.rewrite);
    });
}

/// Whether its names tell the code that it is meant for from other code. `get` alone does not tell
/// a session from a dict, and `open` needs a tree in which to show that it is rare.
fn is_recognisable(rewrite: &SpecificRewrite, current: &CurrentTree) -> bool {
    let mut names = rewrite.matched_names();
    names.any(|name| !is_built_in_method(name) && (current.is_known() || !is_builtin_name(name)))
}
