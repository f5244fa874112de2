//! Gives specific operators the `fix` by which `scan` finds their mistakes.

use mbhmpi_python::is_builtin_name;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::choice::{MAX_MUTANTS_AT_HOME, RARE_PLACES, Specific};
use super::lesson::Version;
use super::trial::{AtHome, Trial};
use super::worth::is_plain_fix;
use crate::corpus::Specimen;
use crate::names::is_built_in_method;
use crate::present::Present;
use crate::recipe::Recipe;

/// A buggy form that today's tree has more often is most likely right there.
const MAX_FINDINGS: usize = 2;

/// Takes the plainest statement of each buggy form that says little of today's tree, since most of
/// that is right. Where `is_asked_for`, the fixes are few or the user named them, and more will do.
pub(super) fn add_fixes<'c>(chosen: &mut [Specific<'c>], present: &Present, is_asked_for: bool) {
    let versions = |operator: &Specific<'c>| {
        let spelled = FxHashSet::from_iter(operator.recipe.strings());
        let is_safe = |it: &&Version| {
            is_recognisable(&it.recipe, present)
                && (is_asked_for || is_plain_fix(it))
                && it.recipe.strings().all(|it| spelled.contains(it))
        };
        Vec::from_iter(operator.first.lesson.fixes.iter().filter(is_safe))
    };
    let recipes = chosen
        .iter()
        .flat_map(|it| versions(it).into_iter().map(|fix| (&fix.recipe, Some(it.recipe))));
    let trial = Trial::of(recipes, present);
    chosen.par_iter_mut().for_each(|operator| {
        // The right form must be the rule today, and by more where the buggy form says little.
        let most = |recipe: &Recipe| match (is_asked_for, recipe.matched_names().count()) {
            (true, _) => RARE_PLACES,
            (false, 1) => MAX_FINDINGS.min(operator.places / 2),
            (false, _) => MAX_FINDINGS.min(operator.places),
        };
        let mut rare = versions(operator);
        rare.retain(|it| {
            trial.places(&it.recipe).is_some_and(|found| found.len() <= most(&it.recipe))
        });
        let starts = Vec::from_iter(rare.iter().map(|it| (&it.recipe, it.start)));
        let Specimen { buggy, is_module, .. } = operator.first.specimen;
        let homes = trial.at_home(buggy, *is_module, &starts);
        let works = |home: &AtHome| home.bug.is_some() && home.mutants.len() <= MAX_MUTANTS_AT_HOME;
        operator.fix = rare.iter().zip(&homes).find(|(_, home)| works(home)).map(|it| &it.0.recipe);
    });
}

/// Whether its names tell the code that it is meant for from other code. `get` alone does not tell
/// a session from a dict, and `open` needs a tree in which to show that it is rare.
fn is_recognisable(recipe: &Recipe, present: &Present) -> bool {
    let mut names = recipe.matched_names();
    names.any(|name| !is_built_in_method(name) && (present.is_known() || !is_builtin_name(name)))
}
