//! Tells, among the mistakes of a whole history, those that a maintainer would care to read.

use mbhmpi_python::term::{self, Term};
use mbhmpi_python::{Kind, is_builtin_name};

use super::example::Example;
use crate::current_tree::CurrentTree;
use crate::mistake::Detail;
use crate::mistake::Version;
use crate::names::is_prose;
use crate::rewrite::{Sides, SpecificRewrite};

/// A longer rewrite retells one fix.
const MAX_TERMS: usize = 56;
const MAX_PLACES: usize = 2;
/// Modules whose names are for type checkers, and change nothing that a program does.
const TYPING: [&str; 2] = ["typing", "typing_extensions"];

/// Further fixes make it no surer that a pattern is a mistake.
pub(super) const MAX_CONFIDENCE: f32 = 1.5;

// What is left of an operator's worth by each doubt.

/// Its pattern has left the function that was fixed, so where it fires may be mere likeness.
pub(super) const MOVED_ON: f32 = 0.7;
/// It is hard to take in at a glance.
const LONG: f32 = 0.7;
const MAX_SHORT_TERMS: usize = 40;
const SEVERAL_PLACES: f32 = 0.6;
/// It needs a variable that is told only by its use, and is most often half of a renaming.
const SOUGHT_VARIABLE: f32 = 0.45;
/// It brings back an old design and not a slip: this much for each term that it makes up, past a few.
const MADE_UP_TERM: f32 = 0.9;
const MAX_SLIP_TERMS: usize = 4;
/// It joins several mistakes, or is one of them, and any of those may be tidying.
const ONE_OF_SEVERAL: f32 = 0.6;
/// Nothing says what was wrong, as when an author mends their last commit.
const BARE_TITLE: f32 = 0.65;
const MIN_TITLE_WORDS: usize = 3;
/// It is in a script beside the project's packages, or in no function.
const PERIPHERAL: f32 = 0.3;

pub(super) fn is_worth_reading(version: &Version, Example { mistake, .. }: Example<'_>) -> bool {
    let Version { rewrite, detail, .. } = version;
    let is_typing = |(name, full): &(String, String)| {
        full.split('.').next().is_some_and(|top| TYPING.contains(&top))
            && rewrite.names().any(|it| it == name)
    };
    let is_definition = |it: &Term| matches!(it.kind(), Some(Kind::Def | Kind::Class));
    *detail <= Detail::Context
        && rewrite.matched_names().next().is_some()
        && rewrite.parts().count() <= MAX_TERMS
        && rewrite.places.len() <= MAX_PLACES
        && !rewrite.parts().any(is_definition)
        && !rewrite.strings().any(is_prose)
        && !mistake.is_undefined_name
        && !mistake.imports.iter().any(is_typing)
        && !only_names_a_value(rewrite)
        && !rewrite.places.iter().any(only_skips_a_field)
}

/// From 0 to 1: how well a rewrite reads as one mistake that could be made again.
pub(super) fn of_rewrite(rewrite: &SpecificRewrite) -> f32 {
    let (patterns, replacements) = (rewrite.patterns(), rewrite.replacements());
    let is_spelled = |it: &&Term| it.kind().is_some_and(|it| it != Kind::Absent && !it.is_list());
    let heads = |side| term::parts(side).filter(is_spelled).map(|it| (it.kind(), it.label()));
    let mut matched = Vec::from_iter(heads(&patterns));
    let is_made_up = |head: &(_, &str)| {
        matched.iter().position(|it| it == head).map(|at| matched.swap_remove(at)).is_none()
    };
    let made_up = heads(&replacements).filter(is_made_up).count();
    MADE_UP_TERM.powi(made_up.saturating_sub(MAX_SLIP_TERMS) as i32)
        * left_by([
            (rewrite.parts().count() > MAX_SHORT_TERMS, LONG),
            (rewrite.places.len() > 1, SEVERAL_PLACES),
            (!rewrite.variables.is_empty(), SOUGHT_VARIABLE),
        ])
}

/// The same for the fix, which has this `title`, apart from how sure it is.
pub(super) fn of_example(example: Example<'_>, title: &str, current: &CurrentTree) -> f32 {
    let Example { unit, mistake } = example;
    let is_bare = title.split_whitespace().count() < MIN_TITLE_WORDS && !title.contains('#');
    left_by([
        (mistake.is_sum || !example.is_whole(), ONE_OF_SEVERAL),
        (is_bare && current.is_known(), BARE_TITLE),
        (unit.is_module || current.is_outside_packages(&unit.path), PERIPHERAL),
    ])
}

fn left_by<const N: usize>(doubts: [(bool, f32); N]) -> f32 {
    doubts.into_iter().filter(|&(holds, _)| holds).map(|(_, factor)| factor).product()
}

/// Whether the buggy form says enough to be looked for in a whole project.
pub(super) fn is_plain_fix(Version { rewrite, detail, .. }: &Version) -> bool {
    let [Sides { pattern, replacement }] = &rewrite.places[..] else { return false };
    // A statement that is added next to another belongs with it only if they share a value.
    let added = Vec::from_iter(replacement.iter().filter(|it| !pattern.contains(it)).cloned());
    let is_addition = pattern.iter().all(|it| replacement.contains(it));
    let is_related = term::holes(&added).next().is_some();
    let is_deletion = added.is_empty();
    // No pattern shows that another class has this method, or that a value needs converting.
    let has_self = |side: &[Term]| term::parts(side).any(|it| it.label() == "self");
    let mut new_names = rewrite.names().filter(|&it| rewrite.matched_names().all(|old| old != it));
    let needs_types = has_self(replacement) && !has_self(pattern)
        || new_names.next().is_some_and(is_builtin_name) && new_names.all(is_builtin_name);
    *detail <= Detail::Context
        && rewrite.variables.is_empty()
        && !is_deletion
        && !needs_types
        && (is_related || !is_addition)
}

/// Whether the fix only put an expression in a variable, or took one out, as to shorten a line.
fn only_names_a_value(rewrite: &SpecificRewrite) -> bool {
    let [fixed, buggy] = [rewrite.patterns(), rewrite.replacements()].map(|side| {
        let is_counted = |it: &&Term| it.hole().is_none() && it.kind() != Some(Kind::Assign);
        let mut heads = Vec::from_iter(
            term::parts(&side).filter(is_counted).map(|it| (it.kind(), it.label().to_owned())),
        );
        heads.sort();
        (heads, side.len(), side.iter().any(|it| it.kind().is_some_and(Kind::is_compound)))
    });
    fixed.0 == buggy.0 && fixed.1 != buggy.1 && !fixed.2
}

/// `$obj.field` => `$obj` follows from a change of types, and fails at once wherever it is made.
fn only_skips_a_field(Sides { pattern, replacement }: &Sides) -> bool {
    matches!(&pattern[..], [field] if field.kind() == Some(Kind::Attribute) && field.children()[..1] == replacement[..])
}
