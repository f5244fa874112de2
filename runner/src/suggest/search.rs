//! Looks for a scenario whose end tells a mutant from the clean code, and makes a test of it.
//!
//! The scenarios of existing tests come first, as they are. Then come variations of those that get
//! near the mutant, and calls of its function; and last, variations of the ones that got nearer.

use std::rc::Rc;
use std::sync::Arc;

use mbhmpi_python::Kind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::{Caller, Observed};
use super::catalogue::initialiser;
use super::check::{Check, alternatives, contrasts, raised_class};
use super::draft::Draft;
use super::hints::Hints;
use super::infection::Infection;
use super::job::{Attempted, Job, Observation, StandIn};
use super::lab::{Lab, Version};
use super::material::Material;
use super::naming::topic;
use super::scenario::Scenario;
use super::sighting::{Sighting, Visibility};
use super::syntax::distinct;
use super::target::Target;
use super::variation::Varier;
use crate::RunError;

const MOST_SEEDS: usize = 6;
const MOST_FURTHER_SEEDS: usize = 20;
const MOST_PARENTS: usize = 5;
/// The variations are tried in batches of these sizes, the likeliest first.
const BATCHES: [usize; 2] = [30, 50];
/// A batch is cut short where its tests usually take this long for each of its places.
const SECONDS_A_VARIATION: f64 = 0.01;
/// Of the scenarios that differ in one batch, this many are run again and made into tests.
const MOST_LEADS: usize = 8;
const MOST_DRAFTS: usize = 6;
/// No maintainer would take a test that costs more.
const HIGHEST_COST: u32 = 56;
/// With a test that costs no more, the search ends.
const GOOD_COST: u32 = 32;

/// The search for mutants that share one marked version of the clean code.
pub(super) struct Search<'s, 'a> {
    material: &'a Material<'a>,
    clean: &'s Version<'a>,
    clean_runs: FxHashMap<(usize, String), Rc<Attempted>>,
    /// The scenarios that have told other mutants apart, and so may serve again.
    winners: Vec<Scenario<'a>>,
}

/// One mutant, with what is known of it so far.
struct Quarry<'q, 'a> {
    target: &'q Target<'a>,
    infection: &'q Infection,
    mutant: Version<'a>,
    hints: Hints,
}

/// What came of one batch of scenarios.
#[derive(Default)]
struct Round<'a> {
    /// The scenarios that ended in a way that a test could expect.
    viable: Vec<Tried<'a>>,
    sighting: Option<Sighting>,
    draft: Option<Draft<'a>>,
}

#[derive(Clone)]
struct Tried<'a> {
    scenario: Scenario<'a>,
    clean: Rc<Attempted>,
    reaches: bool,
}

impl Tried<'_> {
    fn observation(&self) -> &Observation {
        self.clean.observation.as_ref().expect("a viable scenario has been observed")
    }
}

impl<'s, 'a> Search<'s, 'a> {
    pub(super) fn new(material: &'a Material<'a>, clean: &'s Version<'a>) -> Self {
        Self { material, clean, clean_runs: FxHashMap::default(), winners: Vec::new() }
    }

    /// `tests` are those that come nearest to the mutant, the best first.
    pub(super) fn run(
        &mut self,
        lab: &mut Lab<'_>,
        target: &Target<'a>,
        infection: &Infection,
        tests: &[usize],
    ) -> Result<(Visibility, Option<Draft<'a>>), RunError> {
        let material = self.material;
        let quarry = &Quarry {
            target,
            infection,
            mutant: target.mutant(),
            hints: Hints::new(target, infection),
        };
        let seeds: Vec<_> = tests
            .iter()
            .filter_map(|&test| material.seed(test))
            .take(MOST_SEEDS)
            .map(Arc::clone)
            .collect();
        let unchanged = seeds.iter().flat_map(Scenario::all_of).collect();
        // Where no value differed, nothing can show in the tests as they are.
        let may_show =
            !infection.differences.is_empty() || infection.count > 0 && quarry.is_hidden();
        let first = self.round(lab, quarry, unchanged, may_show)?;
        let mut examined = examined_tests(&first.viable, infection);
        let (mut sighting, mut draft) = (first.sighting, first.draft);
        if may_show && draft.is_none() && !infection.imports {
            // What the nearest tests hide, another may show at its end.
            let others = tests.iter().filter_map(|&test| material.seed(test)).skip(MOST_SEEDS);
            let ends =
                others.take(MOST_FURTHER_SEEDS).filter_map(|seed| Scenario::all_of(seed).pop());
            let further = self.round(lab, quarry, ends.collect(), true)?;
            examined += examined_tests(&further.viable, infection);
            (sighting, draft) = (sighting.or(further.sighting), further.draft);
        }
        let visibility = match (sighting, examined) {
            (Some(sighting), _) => Visibility::Seen(sighting),
            (None, 0) => Visibility::Unexamined,
            (None, tests) => Visibility::Unseen(tests),
        };

        if draft.as_ref().is_none_or(|draft| draft.cost() > GOOD_COST) {
            let is_whole =
                |one: &&Tried<'a>| one.observation().raised.is_none() && one.scenario.is_writable();
            let observed: Vec<Observed<'_, 'a>> = first
                .viable
                .iter()
                .filter(is_whole)
                .map(|one| (&one.scenario, one.observation()))
                .collect();
            let Material { root, sources, catalogue, .. } = material;
            let caller =
                Caller { root, sources, catalogue, target, hints: &quarry.hints, infection };
            let calls = caller.scenarios(&seeds, &observed);
            let changed = self.among_changes(lab, quarry, &first.viable, calls)?;
            draft = draft.into_iter().chain(changed).min_by_key(Draft::cost);
        }
        if let Some(draft) = &draft
            && self.winners.iter().all(|known| known.key() != draft.scenario.key())
        {
            self.winners.push(draft.scenario.clone());
        }
        Ok((visibility, draft))
    }

    fn among_changes(
        &mut self,
        lab: &mut Lab<'_>,
        quarry: &Quarry<'_, 'a>,
        unchanged: &[Tried<'a>],
        calls: Vec<Scenario<'a>>,
    ) -> Result<Option<Draft<'a>>, RunError> {
        let imports = quarry.infection.imports;
        let reaches = unchanged.iter().any(|one| one.reaches);
        let mut batches = self
            .variations(quarry, &parents(unchanged), if imports { &BATCHES[1..] } else { &BATCHES })
            .into_iter();
        let call_keys: Vec<_> = calls.iter().map(Scenario::key).collect();
        let first = [self.winners.clone(), calls, batches.next().unwrap_or_default()].concat();
        let mut nearer = Vec::new();
        for batch in [first].into_iter().chain(batches) {
            let round = self.round(lab, quarry, batch, true)?;
            if round.draft.is_some() {
                return Ok(round.draft);
            }
            let is_nearer = |one: &Tried<'_>| {
                one.reaches
                    && (!reaches
                        || one.scenario.change.as_ref().is_some_and(|change| change.sets_option))
                    || call_keys.contains(&one.scenario.key())
            };
            nearer.extend(round.viable.into_iter().filter(is_nearer));
        }
        match self.variations(quarry, &parents(&nearer), &BATCHES[..1]).pop() {
            Some(batch) => Ok(self.round(lab, quarry, batch, true)?.draft),
            None => Ok(None),
        }
    }

    fn variations(
        &self,
        quarry: &Quarry<'_, 'a>,
        parents: &[&Scenario<'a>],
        sizes: &[usize],
    ) -> Vec<Vec<Scenario<'a>>> {
        let functions =
            quarry.target.function().into_iter().chain(quarry.target.class().and_then(initialiser));
        let varier = Varier {
            catalogue: &self.material.catalogue,
            hints: &quarry.hints,
            functions: functions.collect(),
        };
        let mut all = Vec::new();
        for (parent, rank) in parents.iter().zip(0..) {
            all.extend(
                varier.variations(parent).into_iter().map(|one| (one.change.cost + rank, one)),
            );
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
            scenarios.by_ref().take(size).filter(is_in_time).collect::<Vec<_>>()
        };
        sizes.iter().map(batch).filter(|batch| !batch.is_empty()).collect()
    }

    /// Runs scenarios on the clean code and, if `compares`, those that reach the mutant with it.
    fn round(
        &mut self,
        lab: &mut Lab<'_>,
        quarry: &Quarry<'_, 'a>,
        scenarios: Vec<Scenario<'a>>,
        compares: bool,
    ) -> Result<Round<'a>, RunError> {
        let viable = self.on_clean_code(lab, quarry, scenarios)?;
        let reaching: Vec<_> = viable.iter().filter(|one| one.reaches && compares).collect();
        let imports = quarry.infection.imports;
        let mutated = attempt(
            lab,
            &quarry.mutant,
            reaching.iter().map(|one| observing(&one.scenario)),
            imports,
            false,
        )?;
        let mut leads = Vec::new();
        for (tried, mutated) in reaching.into_iter().zip(&mutated) {
            let clean = tried.observation();
            let Some(mutated) =
                mutated.observation.as_ref().filter(|other| other.facts != clean.facts)
            else {
                continue;
            };
            let contrasts = contrasts([clean; 2], mutated);
            let cost = quarry
                .drafts(tried, alternatives(&tried.scenario, clean, &contrasts, &quarry.hints))
                .first()
                .map(Draft::cost);
            if !contrasts.is_empty() && (cost.is_some() || tried.scenario.change.is_none()) {
                leads.push((
                    cost.map_or(u32::MAX, |cost| self.discounted(&tried.scenario, cost)),
                    tried,
                    mutated,
                ));
            }
        }
        leads.sort_by_key(|(cost, ..)| *cost);
        leads.truncate(MOST_LEADS);
        let repeats = leads.iter().map(|(_, tried, _)| observing(&tried.scenario));
        let repeated = attempt(lab, &Version::default(), repeats, imports, true)?;
        let (mut sighting, mut drafts) = (None, Vec::new());
        for (&(_, tried, mutated), again) in leads.iter().zip(&repeated) {
            let (clean, Some(repeat)) = (tried.observation(), &again.observation) else { continue };
            let contrasts = contrasts([clean, repeat], mutated);
            sighting =
                sighting.or_else(|| Sighting::new(&tried.scenario, clean, mutated, &contrasts));
            if !again.is_volatile {
                let alternatives = alternatives(&tried.scenario, clean, &contrasts, &quarry.hints);
                drafts.extend(quarry.drafts(tried, alternatives).into_iter().take(2));
            }
        }
        drafts.sort_by_key(|draft| self.discounted(&draft.scenario, draft.cost()));
        drafts.truncate(MOST_DRAFTS);
        let draft = match quarry.killers(lab, drafts)?.into_iter().next() {
            Some(draft) => Some(quarry.shortened(lab, draft)?),
            None => None,
        };
        Ok(Round { viable, sighting, draft })
    }

    /// One more assertion in a test is better than one more test.
    fn discounted(&self, scenario: &Scenario<'_>, cost: u32) -> u32 {
        let is_known = self.winners.iter().any(|known| known.code() == scenario.code());
        if is_known { cost / 2 } else { cost }
    }

    fn on_clean_code(
        &mut self,
        lab: &mut Lab<'_>,
        quarry: &Quarry<'_, 'a>,
        scenarios: Vec<Scenario<'a>>,
    ) -> Result<Vec<Tried<'a>>, RunError> {
        let mut keys = FxHashSet::default();
        let scenarios: Vec<_> =
            scenarios.into_iter().filter(|one| keys.insert(one.key())).collect();
        let new: Vec<_> =
            scenarios.iter().filter(|one| !self.clean_runs.contains_key(&one.key())).collect();
        // Marks outside functions would need an import, and tell nothing of a scenario.
        let unmarked = Version::default();
        let clean = if quarry.target.is_outside_functions() { &unmarked } else { self.clean };
        let results = attempt(lab, clean, new.iter().map(|one| observing(one)), false, false)?;
        self.clean_runs
            .extend(new.iter().map(|one| one.key()).zip(results.into_iter().map(Rc::new)));
        let tried = |scenario: Scenario<'a>| {
            let clean = Rc::clone(self.clean_runs.get(&scenario.key())?);
            let reaches = quarry.infection.imports
                || quarry.target.sites().any(|site| clean.traces.contains_key(&site.number));
            is_viable(&scenario, clean.observation.as_ref()?).then_some(Tried {
                scenario,
                clean,
                reaches,
            })
        };
        Ok(scenarios.into_iter().filter_map(tried).collect())
    }
}

impl<'a> Quarry<'_, 'a> {
    fn is_hidden(&self) -> bool {
        self.infection.is_opaque
            || self.infection.compared < self.infection.count
            || self.target.is_definition()
    }

    fn drafts(&self, tried: &Tried<'a>, alternatives: Vec<Vec<Check>>) -> Vec<Draft<'a>> {
        let scenario = match &tried.observation().raised {
            Some(raised) => tried.scenario.ended_at(raised.line),
            None => Some(tried.scenario.clone()),
        };
        let Some(scenario) = scenario.filter(Scenario::is_writable) else { return Vec::new() };
        let topic = topic(self.target, &scenario);
        let drafts = alternatives.into_iter().map(|checks| Draft {
            scenario: scenario.clone(),
            checks,
            topic: topic.clone(),
        });
        drafts.take_while(|draft| draft.cost() <= HIGHEST_COST).take(MOST_DRAFTS).collect()
    }

    /// Those of `drafts` that pass on the clean code and fail with the mutant.
    fn killers(
        &self,
        lab: &mut Lab<'_>,
        mut drafts: Vec<Draft<'a>>,
    ) -> Result<Vec<Draft<'a>>, RunError> {
        for (version, imports, passes) in
            [(&Version::default(), false, true), (&self.mutant, self.infection.imports, false)]
        {
            let tests = drafts.iter().map(|draft| (draft.scenario.seed.test, draft.to_try()));
            let mut results = attempt(lab, version, tests, imports, false)?.into_iter();
            drafts.retain(|_| results.next().is_some_and(|result| result.has_passed == passes));
        }
        Ok(drafts)
    }

    /// The draft without the statements that it can do without.
    fn shortened(&self, lab: &mut Lab<'_>, draft: Draft<'a>) -> Result<Draft<'a>, RunError> {
        let scenario = &draft.scenario;
        let mut statements = scenario.statements();
        // The last statement may have been there only for the seed's own assertion.
        if draft.checks.iter().any(Check::needs_last_statement) {
            statements.pop();
        }
        // What binds a name goes by itself once nothing reads it.
        statements.retain(|&statement| {
            statement.kind() != Kind::With
                && (statement == scenario.last() || !scenario.only_binds(statement))
        });
        let without = |statements: &[_]| {
            Some(Draft { scenario: scenario.without(statements)?.tidied()?, ..draft.clone() })
        };
        let singles: Vec<_> = statements
            .iter()
            .filter_map(|&statement| Some((statement, without(&[statement])?)))
            .collect();
        let shorter =
            self.killers(lab, singles.iter().map(|(_, draft)| draft.clone()).collect())?;
        let is_needless = |(_, single): &&(_, Draft<'_>)| {
            shorter.iter().any(|one| one.scenario.code() == single.scenario.code())
        };
        let needless: Vec<_> =
            singles.iter().filter(is_needless).map(|(statement, _)| *statement).collect();
        let together =
            (2..=needless.len()).rev().filter_map(|count| without(&needless[..count])).collect();
        let shortest = self.killers(lab, together)?.into_iter().chain(shorter).next();
        Ok(shortest.unwrap_or(draft.clone()))
    }
}

/// How many tests have a scenario among these in which a value may have differed.
fn examined_tests(tried: &[Tried<'_>], infection: &Infection) -> usize {
    let tests = tried.iter().filter(|one| one.reaches).map(|one| one.scenario.seed.test);
    distinct(tests.filter(|&test| infection.may_differ_in(test))).len()
}

/// Whether a test could expect this end. An error that nobody meant is not behaviour to pin.
fn is_viable(scenario: &Scenario<'_>, observation: &Observation) -> bool {
    let class = raised_class(observation).map(|class| class.value.as_str());
    match (&observation.raised, &scenario.change) {
        (None, change) => change.as_ref().is_none_or(|change| !change.must_raise),
        (Some(_), _) if matches!(class, Some("AssertionError" | "NameError")) => false,
        (Some(raised), change) => raised.is_deliberate || change.is_none() && scenario.is_asserted,
    }
}

/// The scenarios to vary: short ones that reach the mutant, and at first one from each seed.
fn parents<'t, 'a>(tried: &'t [Tried<'a>]) -> Vec<&'t Scenario<'a>> {
    let mut fit: Vec<_> = tried.iter().filter(|one| one.scenario.is_writable()).collect();
    let reaches = fit.iter().any(|one| one.reaches);
    fit.retain(|one| one.reaches == reaches);
    fit.sort_by_key(|one| (!one.scenario.is_asserted, one.scenario.cost()));
    let mut counts = FxHashMap::<usize, usize>::default();
    let rank = |one: &&Tried<'_>| {
        *counts.entry(one.scenario.seed.test).and_modify(|count| *count += 1).or_default()
    };
    let mut ranked: Vec<_> = fit.iter().map(rank).zip(&fit).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().take(MOST_PARENTS).map(|(_, one)| &one.scenario).collect()
}

fn observing(scenario: &Scenario<'_>) -> (usize, StandIn) {
    (scenario.seed.test, scenario.to_observe())
}

/// Runs code in the place of tests. It gives nothing if the fork crashed or hung.
fn attempt(
    lab: &mut Lab<'_>,
    version: &Version<'_>,
    stand_ins: impl Iterator<Item = (usize, StandIn)>,
    imports: bool,
    looks_for_volatility: bool,
) -> Result<Vec<Attempted>, RunError> {
    let attempts: Vec<_> =
        stand_ins.map(|(test, stand_in)| lab.attempt(test, Some(stand_in))).collect();
    if attempts.is_empty() {
        return Ok(Vec::new());
    }
    let job = Job { attempts, looks_for_volatility, ..Job::default() };
    Ok(lab.carry_out(version, &job, imports)?.unwrap_or_default().results)
}
