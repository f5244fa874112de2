//! Looks for a scenario whose end tells a mutant from the clean code.
//!
//! The scenarios of existing tests come first, as they are. Then come variations of those that get
//! nearest to the mutant, and calls of its function. Each later generation varies the ones that got
//! nearer: into a block around the mutant, to the mutant, or to another value there.

use std::cmp::Reverse;
use std::sync::Arc;

use mbhmpi_python::Kind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::{Caller, Observed};
use super::catalogue::initialiser;
use super::draft::Draft;
use super::embedded;
use super::infection::Infection;
use super::lab::{Lab, Version};
use super::material::Material;
use super::round::{Nearness, Reading, Rounds, Suspect, Tried};
use super::scenario::{Change, Scenario};
use super::seed::Seed;
use super::siblings::siblings;
use super::sighting::Visibility;
use super::syntax::distinct;
use super::target::Target;
use super::variation::Varier;
use crate::RunError;

const MOST_SEEDS: usize = 6;
/// Further tests are only run to their ends: more of them if the mutant may show there.
const MOST_FURTHER_SEEDS: [usize; 2] = [6, 14];
const MOST_PARENTS: usize = 8;
const MOST_CUTS: usize = 24;
/// For each generation, the sizes of the batches in which its variations are tried, the likeliest
/// first. There are fewer where they cannot be screened.
const SCREENED_BATCHES: &[&[usize]] = &[&[40, 70], &[50], &[30]];
const OBSERVED_BATCHES: &[&[usize]] = &[&[24, 20], &[20]];
/// No variation is likely to enter a function that no scenario enters, but a call does.
const UNENTERED_BATCHES: &[&[usize]] = &[&[12], &[40], &[30]];
const IMPORTED_BATCHES: &[&[usize]] = &[&[60]];
/// A batch is cut short where its tests usually take this long for each of its places.
const SECONDS_A_VARIATION: f64 = 0.006;
/// With a test that costs no more, the search ends.
const GOOD_COST: u32 = 30;

/// The search for mutants that share one marked version of the clean code.
pub(super) struct Search<'s, 'a> {
    material: &'a Material<'a>,
    rounds: Rounds<'s, 'a>,
}

impl<'s, 'a> Search<'s, 'a> {
    pub(super) fn new(material: &'a Material<'a>, clean: &'s Version<'a>) -> Self {
        Self { material, rounds: Rounds::new(clean) }
    }

    /// `tests` are those that come nearest to the mutant, the best first.
    pub(super) fn run(
        &mut self,
        lab: &mut Lab<'_>,
        target: &Target<'a>,
        infection: &Infection,
        tests: &[usize],
    ) -> Result<(Visibility, Option<Draft<'a>>), RunError> {
        let (material, suspect) = (self.material, &Suspect::new(target, infection));
        let mut all_seeds = tests.iter().filter_map(|&test| material.seed(test));
        let seeds: Vec<_> = all_seeds.by_ref().take(MOST_SEEDS).map(Arc::clone).collect();
        let may_show = suspect.may_show();
        let reading = if may_show { Reading::Everything } else { Reading::CleanFacts };
        let unchanged = seeds.iter().flat_map(Scenario::all_of).collect();
        let mut found = self.rounds.hold(lab, suspect, unchanged, reading)?;
        if found.draft.is_none() && !infection.imports {
            // What the nearest tests hide, another may show at its end.
            let others = all_seeds.take(MOST_FURTHER_SEEDS[usize::from(may_show)]);
            let ends = others.filter_map(Scenario::last_of);
            let further = self.rounds.hold(lab, suspect, ends.collect(), reading)?;
            found.viable.extend(further.viable);
            found.telling = found.telling.or(further.telling);
            (found.sighting, found.draft) = (found.sighting.or(further.sighting), further.draft);
        }
        if found.draft.is_none() {
            found.draft = self.with_less_text(lab, suspect, found.telling)?;
        }
        let visibility = match (found.sighting, examined_tests(&found.viable, infection)) {
            (Some(sighting), _) => Visibility::Seen(sighting),
            (None, 0) => Visibility::Unexamined,
            (None, tests) => Visibility::Unseen(tests),
        };
        let draft = self.among_changes(lab, suspect, &seeds, &found.viable, found.draft)?;
        Ok((visibility, draft.map(|draft| self.keep(lab, suspect, &draft)).transpose()?))
    }

    /// How many scenarios have told a mutant apart so far.
    pub(super) fn successes(&self) -> usize {
        self.rounds.successes.len()
    }

    /// Tries the scenarios that have served other mutants, but for the first `known` ones.
    pub(super) fn retry(
        &mut self,
        lab: &mut Lab<'_>,
        target: &Target<'a>,
        infection: &Infection,
        known: usize,
    ) -> Result<Option<Draft<'a>>, RunError> {
        let scenarios = self.rounds.successes[known..].to_vec();
        if scenarios.is_empty() {
            return Ok(None);
        }
        let suspect = &Suspect::new(target, infection);
        let draft = self.rounds.hold(lab, suspect, scenarios, Reading::Facts)?.draft;
        draft.map(|draft| self.keep(lab, suspect, &draft)).transpose()
    }

    fn keep(
        &mut self,
        lab: &mut Lab<'_>,
        suspect: &Suspect<'_, 'a>,
        draft: &Draft<'a>,
    ) -> Result<Draft<'a>, RunError> {
        let (draft, successes) = (suspect.finished(lab, draft)?, &mut self.rounds.successes);
        if successes.iter().all(|known| known.key() != draft.scenario.key()) {
            successes.push(draft.scenario.clone());
        }
        Ok(draft)
    }

    /// Cuts lines out of a long document, for as long as the mutant still shows.
    fn with_less_text(
        &mut self,
        lab: &mut Lab<'_>,
        suspect: &Suspect<'_, 'a>,
        mut telling: Option<Scenario<'a>>,
    ) -> Result<Option<Draft<'a>>, RunError> {
        while let Some(scenario) = telling {
            let texts = scenario.body().descendants().filter(|node| node.kind() == Kind::Str);
            let cuts = texts.flat_map(embedded::cuts).take(MOST_CUTS);
            let shorter = cuts.filter_map(|cut| scenario.edited(cut, ""));
            let changed = |one| Scenario { change: Some(Change::default()), ..one };
            let round =
                self.rounds.hold(lab, suspect, shorter.map(changed).collect(), Reading::Facts)?;
            if round.draft.is_some() {
                return Ok(round.draft);
            }
            telling = round.telling;
        }
        Ok(None)
    }

    /// Gives `best`, unless a change leads to a better test.
    fn among_changes(
        &mut self,
        lab: &mut Lab<'_>,
        suspect: &Suspect<'_, 'a>,
        seeds: &[Arc<Seed<'a>>],
        unchanged: &[Tried<'a>],
        mut best: Option<Draft<'a>>,
    ) -> Result<Option<Draft<'a>>, RunError> {
        if best.as_ref().is_some_and(|draft| draft.cost() <= GOOD_COST) {
            return Ok(best);
        }
        let mut level = unchanged.iter().map(|one| one.nearness).max().unwrap_or_default();
        let always_differs = level.differs
            && unchanged.iter().all(|one| one.nearness.differs == one.nearness.reaches);
        let (reading, generations) = match always_differs {
            _ if suspect.infection.imports => (Reading::Facts, IMPORTED_BATCHES),
            true => (Reading::Facts, OBSERVED_BATCHES),
            false if level == Nearness::default() => (Reading::Values, UNENTERED_BATCHES),
            false => (Reading::Values, SCREENED_BATCHES),
        };
        let mut given =
            [self.rounds.successes.clone(), self.calls(suspect, seeds, unchanged)].concat();
        let mut nearest = unchanged.to_vec();
        for (generation, sizes) in generations.iter().enumerate() {
            let mut batches = self.variations(suspect, &parents(&nearest), sizes);
            batches[0].splice(..0, std::mem::take(&mut given));
            nearest.clear();
            for batch in batches {
                let round = self.rounds.hold(lab, suspect, batch, reading)?;
                best = best.into_iter().chain(round.draft).min_by_key(|one| self.rounds.rank(one));
                if best.is_some() {
                    return Ok(best);
                }
                // A new call or option may need another input to matter.
                let is_nearer = |one: &Tried<'_>| {
                    let change = one.scenario.change.as_ref().filter(|_| generation == 0);
                    one.nearness > level
                        || change.is_some_and(|change| {
                            change.is_call && one.nearness > Nearness::default()
                                || change.sets_option && one.nearness.reaches
                        })
                };
                nearest.extend(round.viable.into_iter().filter(is_nearer));
            }
            level = nearest.iter().map(|one| one.nearness).fold(level, Ord::max);
        }
        Ok(None)
    }

    fn calls(
        &self,
        suspect: &Suspect<'_, 'a>,
        seeds: &[Arc<Seed<'a>>],
        unchanged: &[Tried<'a>],
    ) -> Vec<Scenario<'a>> {
        let is_whole =
            |one: &&Tried<'a>| one.observation.raised.is_none() && one.scenario.is_writable();
        let observed: Vec<Observed<'_, 'a>> = unchanged
            .iter()
            .filter(is_whole)
            .map(|one| (&one.scenario, &one.observation))
            .collect();
        let Material { root, sources, catalogue, .. } = self.material;
        let Suspect { target, infection, hints, .. } = suspect;
        Caller { root, sources, catalogue, target, hints, infection }.scenarios(seeds, &observed)
    }

    /// A batch for each of the `sizes`.
    fn variations(
        &self,
        suspect: &Suspect<'_, 'a>,
        parents: &[&Tried<'a>],
        sizes: &[usize],
    ) -> Vec<Vec<Scenario<'a>>> {
        let target = suspect.target;
        let functions = target.function().into_iter().chain(target.class().and_then(initialiser));
        let varier = Varier {
            catalogue: &self.material.catalogue,
            hints: &suspect.hints,
            functions: functions.collect(),
            siblings: target.function().map(siblings).unwrap_or_default(),
        };
        let mut all = Vec::new();
        for (parent, rank) in parents.iter().zip(0..) {
            let variations = varier.variations(&parent.scenario, &parent.observation);
            all.extend(variations.into_iter().map(|one| (one.change.cost + rank / 2, one)));
        }
        all.sort_by_key(|(cost, _)| *cost);
        let mut scenarios = all.iter().filter_map(|(_, variation)| variation.made());
        let recording = &self.material.coverage.recording;
        let batch = |&size: &usize| {
            let mut seconds = SECONDS_A_VARIATION * size as f64;
            let is_in_time = |scenario: &Scenario<'_>| {
                let has_time = seconds > 0.0;
                seconds -= recording.tests[scenario.seed.test].activity.seconds;
                has_time
            };
            scenarios.by_ref().take(size).take_while(is_in_time).collect()
        };
        sizes.iter().map(batch).collect()
    }
}

/// How many tests have a scenario among these in which a value may have differed.
fn examined_tests(tried: &[Tried<'_>], infection: &Infection) -> usize {
    let tests = tried.iter().filter(|one| one.nearness.reaches).map(|one| one.scenario.seed.test);
    distinct(tests.filter(|&test| infection.may_differ_in(test))).len()
}

/// The scenarios to vary: the nearest and shortest, and at first one from each seed.
fn parents<'t, 'a>(tried: &'t [Tried<'a>]) -> Vec<&'t Tried<'a>> {
    let mut fit: Vec<_> = tried.iter().filter(|one| one.scenario.is_writable()).collect();
    let reaches = fit.iter().any(|one| one.nearness.reaches);
    let is_call = |one: &Tried<'_>| one.scenario.change.as_ref().is_some_and(|one| one.is_call);
    fit.retain(|one| one.nearness.reaches == reaches || is_call(one));
    fit.sort_by_key(|one| (Reverse(one.nearness), !one.scenario.is_asserted, one.scenario.cost()));
    // Changes that gave the sites the same values are one lead.
    let mut leads = FxHashSet::default();
    fit.retain(|one| {
        one.scenario.change.is_none() || one.values().is_none_or(|values| leads.insert(values))
    });
    let mut counts = FxHashMap::<usize, usize>::default();

    let rank = |one: &&Tried<'_>| {
        let count =
            *counts.entry(one.scenario.seed.test).and_modify(|count| *count += 1).or_default();
        (count.min(2) / 2, Reverse(one.nearness), count)
    };
    let mut ranked: Vec<_> = fit.iter().map(rank).zip(&fit).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().take(MOST_PARENTS).map(|(_, one)| *one).collect()
}
