//! Tells, among the lessons of a whole history, those that a maintainer would care to read.

use mbhmpi_python::Kind;

use super::lesson::{Lesson, Version};
use super::speller::Detail;
use crate::recipe::{Recipe, Sides};
use crate::term::{self, Term};

/// A longer rewrite retells one fix.
const MAX_TERMS: usize = 48;
const MAX_PLACES: usize = 2;
/// Modules whose names are for type checkers, and change nothing that a program does.
const TYPING: [&str; 2] = ["typing", "typing_extensions"];

pub(super) fn is_worth_reading(Version { recipe, detail, .. }: &Version, lesson: &Lesson) -> bool {
    let is_typing = |(name, full): &(String, String)| {
        full.split('.').next().is_some_and(|top| TYPING.contains(&top))
            && recipe.names().any(|it| it == name)
    };
    let is_definition = |it: &Term| matches!(it.kind(), Some(Kind::Def | Kind::Class));
    *detail <= Detail::Context
        && recipe.matched_names().next().is_some()
        && recipe.parts().count() <= MAX_TERMS
        && recipe.places.len() <= MAX_PLACES
        && !recipe.parts().any(is_definition)
        && !lesson.imports.iter().any(is_typing)
        && !only_names_a_value(recipe)
        && !recipe.places.iter().any(only_skips_a_field)
}

/// Whether the buggy form says enough to be looked for in a whole project.
pub(super) fn is_plain_fix(Version { recipe, detail, .. }: &Version) -> bool {
    let [Sides { pattern, replacement }] = &recipe.places[..] else { return false };
    // A statement that is added next to another belongs with it only if they share a value.
    let added = Vec::from_iter(replacement.iter().filter(|it| !pattern.contains(it)).cloned());
    let is_addition = pattern.iter().all(|it| replacement.contains(it));
    let is_related = term::holes(&added).next().is_some();
    let is_deletion = added.is_empty();
    *detail <= Detail::Context
        && recipe.variables.is_empty()
        && !is_deletion
        && (is_related || !is_addition)
}

/// Whether the fix only put an expression in a variable, or took one out, as to shorten a line.
fn only_names_a_value(recipe: &Recipe) -> bool {
    let [fixed, buggy] = [recipe.patterns(), recipe.replacements()].map(|side| {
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
