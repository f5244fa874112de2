//! Chooses the lessons that become operators, and how much detail each one gets.

use mbhmpi_python::is_builtin_name;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::fixes::add_fixes;
use super::lesson::Version;
use super::speller::Detail;
use super::trial::{AtHome, Place, Trial};
use super::witness::{Witness, by_fix, credit};
use super::worth::{self, is_worth_reading};
use crate::cluster::Location;
use crate::corpus::Corpus;
use crate::names::is_built_in_method;
use crate::present::Present;
use crate::recipe::Recipe;
use crate::writing::Spelling;

/// A pattern is rare if it fires at no more places than this, or at one in so many nodes.
pub(super) const RARE_PLACES: usize = 25;
const RARE_NODES_PER_PLACE: usize = 10_000;
/// A pattern with more mutants in its own function does not tell the mistake from healthy code.
pub(super) const MAX_MUTANTS_AT_HOME: usize = 3;
/// The worth from which an operator is kept: that of a sure fix with two plain mistakes.
const GOOD_WORTH: f32 = 0.48;
/// A pack with fewer operators in the project's own names also gets the next best, down to a worth.
const MIN_OWN_OPERATORS: usize = 22;
/// A short history is not asked for as many.
const FIXES_PER_OWN_OPERATOR: usize = 9;
const LEAST_WORTH: f32 = 0.12;
/// With no healthy code to show that a pattern is rare, only a second fix speaks for it.
const MIN_CREDIT_WITHOUT_TREE: f32 = 0.9;
/// More would be more than anyone reviews.
const MAX_OWN_OPERATORS: usize = 40;
const MAX_OTHER_OPERATORS: usize = 20;

/// What a lesson needs to become an operator.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    /// Whether every lesson is wanted, because the fixes are few or the user named them.
    pub(crate) keeps_all: bool,
    pub(crate) min_support: usize,
}

/// A specific operator, before it is put into words.
#[derive(Clone)]
pub(crate) struct Specific<'c> {
    pub(crate) recipe: &'c Recipe,
    /// Finds the buggy form and repairs it.
    pub(crate) fix: Option<&'c Recipe>,
    /// The lesson that it is written from, and the hash of its function with the bug back in it.
    pub(crate) first: Witness<'c>,
    pub(crate) bug: u64,
    /// All the lessons that it makes, in the order of their fixes.
    pub(crate) witnesses: Vec<Witness<'c>>,
    pub(crate) location: Location,
    pub(crate) places: usize,
    pub(crate) own_names: Vec<String>,
    /// The imported names that it spells by what they mean, each with its full name.
    pub(crate) resolved: Vec<(String, String)>,
    /// Whether it only repeats another with any of a module's variables for the one that was there.
    pub(crate) is_loose: bool,
    /// The version that it is written from.
    version: &'c Version,
    /// How likely a maintainer is to keep it; 1 for one plain mistake of one sure fix.
    worth: f32,
}

impl Specific<'_> {
    /// How much it would tell a maintainer: it is surely a mistake, it is short, and there are
    /// several places at which to make it.
    fn merit(&self) -> f32 {
        let reach = (1.0 + self.places.min(RARE_PLACES / 3) as f32).ln() + 1.0;
        self.worth * reach / (self.recipe.parts().count() as f32 + 40.0)
    }

    fn loosened(&self) -> Option<Self> {
        let recipe = self.version.loose.as_ref()?;
        Some(Self { recipe, fix: None, is_loose: true, ..self.clone() })
    }
}

/// The most telling first, and those that spell a name of the project's own before all others.
pub(crate) fn specific_operators<'c>(
    corpus: &'c Corpus,
    present: &Present,
    terms: Terms,
) -> Vec<Specific<'c>> {
    let witnesses = corpus.specimens.iter().flat_map(|specimen| {
        specimen.lessons.iter().map(move |lesson| Witness { specimen, lesson })
    });
    let witnesses = Vec::from_iter(witnesses.filter(|it| terms.keeps_all || !it.lesson.is_wording));
    let mut by_recipe: FxHashMap<&Recipe, Vec<Witness<'_>>> = FxHashMap::default();
    for &witness in &witnesses {
        witness
            .lesson
            .makers
            .iter()
            .for_each(|it| by_recipe.entry(&it.recipe).or_default().push(witness));
    }
    let chooser = Chooser { corpus, present, terms, by_recipe };
    let candidates = witnesses.iter().map(|&witness| (witness, chooser.candidates(witness)));
    let candidates = Vec::from_iter(candidates.filter(|(_, versions)| !versions.is_empty()));
    let recipes = candidates.iter().flat_map(|(_, versions)| versions).map(|it| (&it.recipe, None));
    let trial = Trial::of(recipes, present);
    let mut chosen: Vec<_> = candidates
        .par_iter()
        .filter_map(|(witness, versions)| chooser.choose(*witness, versions, &trial))
        .collect();
    chosen.sort_by(|a, b| {
        let rank = |it: &Specific<'_>| {
            let is_special = |name| !is_builtin_name(name) && !is_built_in_method(name);
            let is_part = terms.keeps_all && !it.first.lesson.is_sum;
            let is_plain_python = terms.keeps_all && !it.recipe.names().any(is_special);
            (it.own_names.is_empty(), is_plain_python, is_part)
        };
        rank(a).cmp(&rank(b)).then(b.merit().total_cmp(&a.merit()))
    });
    let mut chosen = without_repeats(chosen, terms.keeps_all);
    if !terms.keeps_all {
        keep_the_best(&mut chosen, corpus.origins.len());
    }
    add_fixes(&mut chosen, present, terms.keeps_all);
    let loose = chosen.iter().filter(|_| terms.keeps_all).filter_map(Specific::loosened);
    chosen.extend(Vec::from_iter(loose));
    chosen
}

/// The first operator for each lesson, for each text and, unless it `keeps_all`, for each fix.
fn without_repeats(all: Vec<Specific<'_>>, keeps_all: bool) -> Vec<Specific<'_>> {
    let (mut taught, mut origins) = (FxHashSet::default(), FxHashSet::default());
    let (mut kept, mut by_text) = (Vec::<Specific<'_>>::new(), FxHashMap::default());
    for operator in all {
        if taught.contains(&std::ptr::from_ref(operator.first.lesson))
            || !keeps_all && !origins.insert(operator.first.specimen.origin)
        {
            continue;
        }
        taught.extend(operator.witnesses.iter().map(|it| std::ptr::from_ref(it.lesson)));
        // Two files may spell one import in two ways.
        let text = Spelling::resolving(operator.recipe, &operator.resolved).text(None);
        let index = *by_text.entry(text).or_insert(kept.len());
        match kept.get_mut(index) {
            Some(earlier) => {
                earlier.witnesses.extend(operator.witnesses);
                earlier.witnesses.sort_by_key(|it| it.specimen.origin);
            }
            None => kept.push(operator),
        }
    }
    kept
}

fn keep_the_best(chosen: &mut Vec<Specific<'_>>, fixes: usize) {
    let own = chosen.iter().filter(|it| !it.own_names.is_empty());
    let mut worths = Vec::from_iter(own.map(|it| it.worth));
    worths.sort_by(|a, b| b.total_cmp(a));
    let wanted = (fixes / FIXES_PER_OWN_OPERATOR).clamp(1, MIN_OWN_OPERATORS);
    let least = worths.get(wanted - 1).map_or(LEAST_WORTH, |it| it.min(GOOD_WORTH));
    let mut rooms = [MAX_OTHER_OPERATORS, MAX_OWN_OPERATORS];
    chosen.retain(|it| {
        let is_own = !it.own_names.is_empty();
        let room = &mut rooms[usize::from(is_own)];
        let is_kept = *room > 0 && it.worth >= if is_own { least } else { GOOD_WORTH };
        *room -= usize::from(is_kept);
        is_kept
    });
}

struct Chooser<'c, 'p> {
    corpus: &'c Corpus,
    present: &'p Present,
    terms: Terms,
    by_recipe: FxHashMap<&'c Recipe, Vec<Witness<'c>>>,
}

impl<'c> Chooser<'c, '_> {
    /// The versions of a lesson that are worth a trial.
    fn candidates(&self, witness: Witness<'c>) -> Vec<&'c Version> {
        let is_candidate = |version: &&Version| {
            let (recipe, witnesses) = (&version.recipe, &self.by_recipe[&version.recipe]);
            let fixes = by_fix(witnesses).count();
            let is_attested = || match self.present.is_known() {
                true => recipe.names().all(|it| self.present.mentions(it)),
                false => credit(witnesses) >= MIN_CREDIT_WITHOUT_TREE && fixes > 1,
            };
            fixes >= self.terms.min_support
                && (self.terms.keeps_all
                    || is_worth_reading(version, witness)
                        && is_attested()
                        && self.worth(witness, recipe) >= LEAST_WORTH)
        };
        witness.lesson.makers.iter().filter(is_candidate).collect()
    }

    /// As far as it can be told without a trial.
    fn worth(&self, witness: Witness<'c>, recipe: &Recipe) -> f32 {
        let title = &self.corpus.origins[witness.specimen.origin].title;
        credit(&self.by_recipe[recipe]).min(worth::MAX_CREDIT)
            * worth::of_recipe(recipe)
            * worth::of_witness(witness, title, self.present)
    }

    fn choose(
        &self,
        first: Witness<'c>,
        versions: &[&'c Version],
        trial: &Trial<'_>,
    ) -> Option<Specific<'c>> {
        let most = RARE_PLACES.max(self.present.nodes() / RARE_NODES_PER_PLACE);
        let is_live = |places: &[Place]| {
            self.terms.keeps_all || !self.present.is_known() || (1..=most).contains(&places.len())
        };
        let tried = versions.iter().filter_map(|&it| Some((it, trial.places(&it.recipe)?)));
        let live = Vec::from_iter(tried.filter(|(_, places)| is_live(places)));
        let starts = Vec::from_iter(live.iter().map(|(it, _)| (&it.recipe, it.start)));
        let homes = trial.at_home(&first.specimen.fixed, first.specimen.is_module, &starts);
        let rank = |((version, places), home): &((&Version, &[Place]), AtHome)| {
            let is_own =
                !self.terms.keeps_all && !self.own_names(first, &version.recipe).is_empty();
            let has_name = version.recipe.matched_names().next().is_some();
            let excess = home.mutants.len().saturating_sub(MAX_MUTANTS_AT_HOME);
            (
                excess,
                places.len() > most,
                !is_own,
                !has_name || version.detail > Detail::Context,
                version.detail,
            )
        };
        let working = live.into_iter().zip(homes).filter(|(_, home)| home.bug.is_some());
        let ((version, places), home) = working.min_by_key(rank)?;
        let ((bug, location), recipe) = (home.bug?, &version.recipe);
        let witnesses = self.by_recipe[recipe].clone();
        let has_lasted = places.is_empty() || places.iter().any(|it| it.function == home.function);
        Some(Specific {
            recipe,
            fix: None,
            first,
            bug,
            location: self.location(location, &witnesses, places),
            witnesses,
            places: places.len(),
            own_names: self.own_names(first, recipe),
            resolved: self.resolved(first, places),
            is_loose: false,
            version,
            worth: self.worth(first, recipe) * if has_lasted { 1.0 } else { worth::MOVED_ON },
        })
    }

    /// Where the fixes made their edits, unless most of today's places lie elsewhere.
    fn location(&self, first: Location, witnesses: &[Witness<'_>], places: &[Place]) -> Location {
        let others = witnesses.iter().map(|it| &it.lesson.location);
        let common = Location::common(std::iter::once(&first).chain(others));
        let is_repeated =
            witnesses.iter().any(|it| it.specimen.origin != witnesses[0].specimen.origin);
        let depth = if is_repeated { common.keywords.len() } else { 1 };
        let holds_most = |location: &Location| {
            2 * places.iter().filter(|it| location.covers(&it.location)).count() >= places.len()
        };
        // A function's own body is no particular place, unless today's tree bears that out.
        let says_little = |location: &Location| places.is_empty() && location.is_plain_body();
        let mut wider = (1..=depth).rev().map(|depth| common.innermost(depth));
        wider.find(|it| holds_most(it) && !says_little(it)).unwrap_or_default()
    }

    fn own_names(&self, witness: Witness<'_>, recipe: &Recipe) -> Vec<String> {
        let is_foreign = |head: &str| {
            witness
                .lesson
                .imports
                .iter()
                .any(|(name, full)| name == head && !self.present.has_package_of(full))
        };
        let mut names = recipe.names_not_from(&is_foreign);
        names.retain(|name| self.present.defines(name));
        names
    }

    /// An import is resolved if it means the same wherever the pattern fires today. A name that
    /// has moved to another module, or that some files define themselves, stays as it is spelled.
    fn resolved(&self, witness: Witness<'_>, places: &[Place]) -> Vec<(String, String)> {
        let repository = &self.corpus.origins[witness.specimen.origin].repository;
        let module = self.present.module_name(repository, &witness.specimen.path);
        let full_names = witness.lesson.imports.iter().filter_map(|(name, full)| {
            let full = if full.starts_with('.') { module.resolve(full)? } else { full.clone() };
            let agrees = |it: &Place| self.present.files[it.file].imports.get(name) == Some(&full);
            places.iter().all(agrees).then(|| (name.clone(), full.clone()))
        });
        full_names.collect()
    }
}
