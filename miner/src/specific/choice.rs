//! Chooses the mistakes that become operators, and how much detail each one gets.

use mbhmpi_python::is_builtin_name;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::candidate::{MAX_MUTANTS_IN_OWN_FUNCTION, RARE_PLACES, Specific};
use super::example::{Example, by_fix, confidence};
use super::fixes::add_fixes;
use super::trial::{OwnMatches, Place, Trial};
use super::worth::{self, is_worth_reading};
use crate::corpus::Corpus;
use crate::current_tree::CurrentTree;
use crate::location::Location;
use crate::mistake::Detail;
use crate::mistake::Version;
use crate::names::is_built_in_method;
use crate::rewrite::SpecificRewrite;
use crate::writing::Spelling;

/// In a large tree, a pattern is also rare if it fires at one place in so many nodes.
const RARE_NODES_PER_PLACE: usize = 10_000;
/// The worth from which an operator is kept: that of a sure fix with two plain mistakes.
const GOOD_WORTH: f32 = 0.48;
/// A pack with fewer operators in the project's own names also gets the next best, down to a worth.
const MIN_OWN_OPERATORS: usize = 22;
/// A short history is not asked for as many.
const FIXES_PER_OWN_OPERATOR: usize = 9;
const LEAST_WORTH: f32 = 0.12;
/// With no healthy code to show that a pattern is rare, only a second fix speaks for it.
const MIN_CONFIDENCE_WITHOUT_TREE: f32 = 0.9;
/// More would be more than anyone reviews.
const MAX_OWN_OPERATORS: usize = 40;
const MAX_OTHER_OPERATORS: usize = 20;

/// What a mistake needs to become an operator.
#[derive(Clone, Copy)]
pub(crate) struct SpecificOptions {
    /// Whether every mistake is wanted, because the fixes are few or the user named them.
    pub(crate) keeps_all: bool,
    pub(crate) min_support: usize,
}

/// The most telling first, and those that spell a name of the project's own before all others.
pub(crate) fn specific_operators<'c>(
    corpus: &'c Corpus,
    current: &CurrentTree,
    options: SpecificOptions,
) -> Vec<Specific<'c>> {
    let examples = corpus
        .units
        .iter()
        .flat_map(|unit| unit.mistakes.iter().map(move |mistake| Example { unit, mistake }));
    let examples =
        Vec::from_iter(examples.filter(|it| options.keeps_all || !it.mistake.is_wording));
    let mut by_rewrite: FxHashMap<&SpecificRewrite, Vec<Example<'_>>> = FxHashMap::default();
    for &example in &examples {
        example
            .mistake
            .makers
            .iter()
            .for_each(|it| by_rewrite.entry(&it.rewrite).or_default().push(example));
    }
    let chooser = Chooser { corpus, current, options, by_rewrite };
    let candidates = examples.iter().map(|&example| (example, chooser.candidates(example)));
    let candidates = Vec::from_iter(candidates.filter(|(_, versions)| !versions.is_empty()));
    let rewrites =
        candidates.iter().flat_map(|(_, versions)| versions).map(|it| (&it.rewrite, None));
    let trial = Trial::of(rewrites, current);
    let mut chosen: Vec<_> = candidates
        .par_iter()
        .filter_map(|(example, versions)| chooser.choose(*example, versions, &trial))
        .collect();
    chosen.sort_by(|a, b| {
        let rank = |it: &Specific<'_>| {
            let is_special = |name| !is_builtin_name(name) && !is_built_in_method(name);
            let is_part = options.keeps_all && !it.first.mistake.is_sum;
            let is_plain_python = options.keeps_all && !it.rewrite.names().any(is_special);
            (it.own_names.is_empty(), is_plain_python, is_part)
        };
        rank(a).cmp(&rank(b)).then(b.merit().total_cmp(&a.merit()))
    });
    let mut chosen = without_repeats(chosen, options.keeps_all);
    if !options.keeps_all {
        keep_the_best(&mut chosen, corpus.origins.len());
    }
    add_fixes(&mut chosen, current, options.keeps_all);
    let loose = chosen.iter().filter(|_| options.keeps_all).filter_map(Specific::loosened);
    chosen.extend(Vec::from_iter(loose));
    chosen
}

/// The first operator for each mistake, for each text and, unless it `keeps_all`, for each fix.
fn without_repeats(all: Vec<Specific<'_>>, keeps_all: bool) -> Vec<Specific<'_>> {
    let (mut taught, mut origins) = (FxHashSet::default(), FxHashSet::default());
    let (mut kept, mut by_text) = (Vec::<Specific<'_>>::new(), FxHashMap::default());
    for operator in all {
        if taught.contains(&std::ptr::from_ref(operator.first.mistake))
            || !keeps_all && !origins.insert(operator.first.unit.origin)
        {
            continue;
        }
        taught.extend(operator.examples.iter().map(|it| std::ptr::from_ref(it.mistake)));
        // Two files may spell one import in two ways.
        let text = Spelling::resolving(operator.rewrite, &operator.resolved).text(None);
        let index = *by_text.entry(text).or_insert(kept.len());
        match kept.get_mut(index) {
            Some(earlier) => {
                earlier.examples.extend(operator.examples);
                earlier.examples.sort_by_key(|it| it.unit.origin);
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
    current: &'p CurrentTree,
    options: SpecificOptions,
    by_rewrite: FxHashMap<&'c SpecificRewrite, Vec<Example<'c>>>,
}

impl<'c> Chooser<'c, '_> {
    /// The versions of a mistake that are worth a trial.
    fn candidates(&self, example: Example<'c>) -> Vec<&'c Version> {
        let is_candidate = |version: &&Version| {
            let (rewrite, examples) = (&version.rewrite, &self.by_rewrite[&version.rewrite]);
            let fixes = by_fix(examples).count();
            let is_attested = || match self.current.is_known() {
                true => rewrite.names().all(|it| self.current.mentions(it)),
                false => confidence(examples) >= MIN_CONFIDENCE_WITHOUT_TREE && fixes > 1,
            };
            fixes >= self.options.min_support
                && (self.options.keeps_all
                    || is_worth_reading(version, example)
                        && is_attested()
                        && self.worth(example, rewrite) >= LEAST_WORTH)
        };
        example.mistake.makers.iter().filter(is_candidate).collect()
    }

    /// As far as it can be told without a trial.
    fn worth(&self, example: Example<'c>, rewrite: &SpecificRewrite) -> f32 {
        let title = &self.corpus.origins[example.unit.origin].title;
        confidence(&self.by_rewrite[rewrite]).min(worth::MAX_CONFIDENCE)
            * worth::of_rewrite(rewrite)
            * worth::of_example(example, title, self.current)
    }

    fn choose(
        &self,
        first: Example<'c>,
        versions: &[&'c Version],
        trial: &Trial<'_>,
    ) -> Option<Specific<'c>> {
        let most = RARE_PLACES.max(self.current.nodes() / RARE_NODES_PER_PLACE);
        let is_live = |places: &[Place]| {
            self.options.keeps_all || !self.current.is_known() || (1..=most).contains(&places.len())
        };
        let tried = versions.iter().filter_map(|&it| Some((it, trial.places(&it.rewrite)?)));
        let live = Vec::from_iter(tried.filter(|(_, places)| is_live(places)));
        let starts = Vec::from_iter(live.iter().map(|(it, _)| (&it.rewrite, it.start)));
        let homes = trial.in_own_function(&first.unit.fixed, first.unit.is_module, &starts);
        let rank = |((version, places), home): &((&Version, &[Place]), OwnMatches)| {
            let is_own =
                !self.options.keeps_all && !self.own_names(first, &version.rewrite).is_empty();
            let has_name = version.rewrite.matched_names().next().is_some();
            let excess = home.mutants.len().saturating_sub(MAX_MUTANTS_IN_OWN_FUNCTION);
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
        let ((bug, location), rewrite) = (home.bug?, &version.rewrite);
        let examples = self.by_rewrite[rewrite].clone();
        let has_lasted = places.is_empty() || places.iter().any(|it| it.function == home.function);
        Some(Specific {
            rewrite,
            fix: None,
            first,
            bug,
            location: self.location(location, &examples, places),
            examples,
            places: places.len(),
            own_names: self.own_names(first, rewrite),
            resolved: self.resolved(first, places),
            is_loose: false,
            version,
            worth: self.worth(first, rewrite) * if has_lasted { 1.0 } else { worth::MOVED_ON },
        })
    }

    /// Where the fixes made their edits, unless most of today's places lie elsewhere.
    fn location(&self, first: Location, examples: &[Example<'_>], places: &[Place]) -> Location {
        let others = examples.iter().map(|it| &it.mistake.location);
        let common = Location::common(std::iter::once(&first).chain(others));
        let is_repeated = examples.iter().any(|it| it.unit.origin != examples[0].unit.origin);
        let depth = if is_repeated { common.keywords.len() } else { 1 };
        let holds_most = |location: &Location| {
            2 * places.iter().filter(|it| location.covers(&it.location)).count() >= places.len()
        };
        // A function's own body is no particular place, unless today's tree bears that out.
        let says_little = |location: &Location| places.is_empty() && location.is_plain_body();
        let mut wider = (1..=depth).rev().map(|depth| common.innermost(depth));
        wider.find(|it| holds_most(it) && !says_little(it)).unwrap_or_default()
    }

    fn own_names(&self, example: Example<'_>, rewrite: &SpecificRewrite) -> Vec<String> {
        let is_foreign = |head: &str| {
            example
                .mistake
                .imports
                .iter()
                .any(|(name, full)| name == head && !self.current.has_package_of(full))
        };
        let mut names = rewrite.names_not_from(&is_foreign);
        names.retain(|name| self.current.defines(name));
        names
    }

    /// An import is resolved if it means the same wherever the pattern fires today. A name that
    /// has moved to another module, or that some files define themselves, stays as it is spelled.
    fn resolved(&self, example: Example<'_>, places: &[Place]) -> Vec<(String, String)> {
        let repository = &self.corpus.origins[example.unit.origin].repository;
        let module = self.current.module_name(repository, &example.unit.path);
        let full_names = example.mistake.imports.iter().filter_map(|(name, full)| {
            let full = if full.starts_with('.') { module.resolve(full)? } else { full.clone() };
            let agrees = |it: &Place| self.current.files[it.file].imports.get(name) == Some(&full);
            places.iter().all(agrees).then(|| (name.clone(), full.clone()))
        });
        full_names.collect()
    }
}
