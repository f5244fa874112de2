//! Chooses the lessons that become operators, and how much detail each one gets.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lesson::{Lesson, Version, distinct};
use super::speller::Detail;
use super::trial::{AtHome, Place, Trial};
use super::worth::{is_plain_fix, is_worth_reading};
use crate::cluster::Location;
use crate::corpus::{Corpus, Specimen};
use crate::present::Present;
use crate::recipe::Recipe;

/// A pattern is rare if it fires at no more places than this, or at one in so many nodes.
const RARE_PLACES: usize = 25;
const RARE_NODES_PER_PLACE: usize = 10_000;
/// A pattern with more mutants in its own function does not tell the mistake from healthy code.
const MAX_MUTANTS_AT_HOME: usize = 3;
/// The credit at which one fix is enough: that of a sure fix with two mistakes.
const MIN_CREDIT: f32 = 0.45;
/// More would be more than anyone reviews.
const MAX_OPERATORS: usize = 120;
/// A buggy form that today's tree has more often is most likely right there.
const MAX_FINDINGS: usize = 2;

/// What a lesson needs to become an operator.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    /// Whether every lesson is wanted, because the fixes are few or the user named them.
    pub(crate) keeps_all: bool,
    pub(crate) min_support: usize,
}

/// A lesson where it was learned.
#[derive(Clone, Copy)]
pub(crate) struct Witness<'c> {
    pub(crate) specimen: &'c Specimen,
    pub(crate) lesson: &'c Lesson,
}

/// A specific operator, before it is put into words.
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
}

impl Specific<'_> {
    fn fixes(&self) -> impl Iterator<Item = &[Witness<'_>]> {
        self.witnesses.chunk_by(|a, b| a.specimen.origin == b.specimen.origin)
    }

    /// How sure it is that this is a mistake, counted in plain fixes.
    pub(crate) fn credit(&self) -> f32 {
        self.fixes().map(|fix| fix.iter().map(|it| it.credit()).fold(0.0, f32::max)).sum()
    }

    /// How much it would tell a maintainer: it is surely a mistake, it is short, and there are
    /// several places at which to make it.
    fn merit(&self) -> f32 {
        let reach = (1.0 + self.places.min(RARE_PLACES / 3) as f32).ln() + 0.5;
        self.credit() * reach / (self.recipe.parts().count() as f32 + 40.0)
    }
}

impl Witness<'_> {
    /// How many different mistakes the fix repaired in this function.
    fn mistakes(&self) -> usize {
        distinct(self.specimen.lessons.iter().map(|lesson| &**lesson))
    }

    pub(crate) fn credit(&self) -> f32 {
        let share = if self.lesson.is_sum { self.mistakes() } else { 1 };
        (self.specimen.mistake_credit * share as f32).min(1.0)
    }

    /// Whether it is all that was wrong with its function. Of several changes there, any one alone
    /// is as likely to be tidying.
    fn is_whole(&self) -> bool {
        self.lesson.is_sum == (self.mistakes() > 1)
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
            (it.own_names.is_empty(), terms.keeps_all && !it.first.lesson.is_sum)
        };
        rank(a).cmp(&rank(b)).then(b.merit().total_cmp(&a.merit()))
    });
    let (mut taught, mut taken) = (FxHashSet::default(), FxHashSet::default());
    chosen.retain(|it| {
        let is_new = !taught.contains(&std::ptr::from_ref(it.first.lesson))
            && (terms.keeps_all || taken.insert(it.first.specimen.origin));
        taught
            .extend(it.witnesses.iter().filter(|_| is_new).map(|it| std::ptr::from_ref(it.lesson)));
        is_new
    });
    chosen.truncate(if terms.keeps_all { usize::MAX } else { MAX_OPERATORS });
    chooser.add_fixes(&mut chosen);
    chosen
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
            let fixes = witnesses.chunk_by(|a, b| a.specimen.origin == b.specimen.origin);
            let credit: f32 = fixes.clone().map(|fix| fix[0].credit()).sum();
            // With no healthy code to show that a pattern is rare, only a second fix speaks for it.
            let is_attested = match self.present.is_known() {
                true => credit >= MIN_CREDIT && recipe.names().all(|it| self.present.mentions(it)),
                false => credit >= 2.0 * MIN_CREDIT && fixes.clone().count() > 1,
            };
            let is_plain = witness.is_whole()
                && !witness.specimen.is_module
                && is_worth_reading(version, witness.lesson);
            fixes.count() >= self.terms.min_support
                && (self.terms.keeps_all || is_attested && is_plain)
        };
        witness.lesson.makers.iter().filter(is_candidate).collect()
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
            let is_nameless = version.recipe.matched_names().next().is_none();
            let excess = home.mutants.len().saturating_sub(MAX_MUTANTS_AT_HOME);
            (
                excess,
                places.len() > most,
                !is_own,
                is_nameless && version.detail <= Detail::Fields,
                version.detail,
            )
        };
        let working = live.into_iter().zip(homes).filter(|(_, home)| home.bug.is_some());
        let ((version, places), home) = working.min_by_key(rank)?;
        let ((bug, location), recipe) = (home.bug?, &version.recipe);
        let witnesses = self.by_recipe[recipe].clone();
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

    /// Gives each operator the plainest statement of its buggy form that says little of today's
    /// tree, since most of that is right.
    fn add_fixes(&self, chosen: &mut [Specific<'c>]) {
        let versions = |operator: &Specific<'c>| {
            let spelled = FxHashSet::from_iter(operator.recipe.strings());
            let is_safe = |it: &&Version| {
                it.recipe.matched_names().next().is_some()
                    && (self.terms.keeps_all || is_plain_fix(it))
                    && it.recipe.strings().all(|it| spelled.contains(it))
            };
            Vec::from_iter(operator.first.lesson.fixes.iter().filter(is_safe))
        };
        let recipes = chosen
            .iter()
            .flat_map(|it| versions(it).into_iter().map(|fix| (&fix.recipe, Some(it.recipe))));
        let trial = Trial::of(recipes, self.present);
        chosen.par_iter_mut().for_each(|operator| {
            // The right form must be the rule today, and by more where the buggy form says little.
            let most =
                |recipe: &Recipe| match (self.terms.keeps_all, recipe.matched_names().count()) {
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
            let works =
                |home: &AtHome| home.bug.is_some() && home.mutants.len() <= MAX_MUTANTS_AT_HOME;
            operator.fix =
                rare.iter().zip(&homes).find(|(_, home)| works(home)).map(|(it, _)| &it.recipe);
        });
    }
}
