//! Runs a batch of scenarios on the clean code and with a mutant, and drafts a test from the best.
//!
//! Listing the facts at a scenario's end costs more than running it. So new scenarios are first
//! screened by the values at the mutant's sites, unless those differ whatever the input is.

use std::rc::Rc;
use std::sync::Arc;

use mbhmpi_python::Kind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::check::{Check, Contrast, alternatives, contrasts};
use super::draft::Draft;
use super::hints::Hints;
use super::infection::Infection;
use super::job::{Attempted, Job, Observation, StandIn, Traces};
use super::lab::{Lab, Version};
use super::naming::topic;
use super::scenario::Scenario;
use super::sighting::Sighting;
use super::target::Target;
use crate::RunError;

/// Of the scenarios that pass the screening of one batch, this many have their facts listed.
const MOST_OBSERVED: usize = 32;
/// Of those whose facts differ, this many are run again and made into tests.
const MOST_LEADS: usize = 6;
const MOST_DRAFTS: usize = 6;
/// No maintainer would take a test that costs more.
const HIGHEST_COST: u32 = 56;

/// One mutant, with what is known of it so far.
pub(super) struct Suspect<'s, 'a> {
    pub(super) target: &'s Target<'a>,
    pub(super) infection: &'s Infection,
    pub(super) hints: Hints,
    mutant: Version<'a>,
    /// `None` if the values at its sites do not tell whether it has an effect.
    marked_mutant: Option<Version<'a>>,
}

/// How near a scenario comes to showing a mutant. Greater is nearer.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Nearness {
    /// A site gave another value, or may have.
    pub(super) differs: bool,
    pub(super) reaches: bool,
    /// How many of the statements around the site it came to.
    approach: usize,
}

/// A scenario that ended, on the clean code, in a way that a test could expect.
#[derive(Clone)]
pub(super) struct Tried<'a> {
    pub(super) scenario: Scenario<'a>,
    /// It has no facts if the scenario was only screened.
    pub(super) observation: Arc<Observation>,
    pub(super) nearness: Nearness,
    clean: Rc<CleanRun>,
}

/// What came of one batch.
#[derive(Default)]
pub(super) struct Round<'a> {
    pub(super) viable: Vec<Tried<'a>>,
    pub(super) sighting: Option<Sighting>,
    pub(super) draft: Option<Draft<'a>>,
    /// The shortest scenario whose end the mutant changes, even if it is too long for a test.
    pub(super) telling: Option<Scenario<'a>>,
}

/// What is read from the runs of scenarios.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reading {
    /// The facts, on the clean code alone.
    CleanFacts,
    /// The facts and the sites' values, of scenarios that each have their seed's run to themselves.
    Everything,
    Facts,
    /// The sites' values, and then the facts of the scenarios in which those differ.
    Values,
}

struct CleanRun {
    observation: Option<Arc<Observation>>,
    traces: Traces,
    has_facts: bool,
    compared_sites: Vec<usize>,
}

/// Holds the rounds of mutants that share one marked version of the clean code.
pub(super) struct Rounds<'s, 'a> {
    clean: &'s Version<'a>,
    clean_runs: FxHashMap<(usize, String), Rc<CleanRun>>,
    /// The scenarios that have told a mutant apart, and so may serve again.
    pub(super) successes: Vec<Scenario<'a>>,
}

impl<'s, 'a> Rounds<'s, 'a> {
    pub(super) fn new(clean: &'s Version<'a>) -> Self {
        Self { clean, clean_runs: FxHashMap::default(), successes: Vec::new() }
    }

    pub(super) fn hold(
        &mut self,
        lab: &mut Lab<'_>,
        suspect: &Suspect<'_, 'a>,
        scenarios: Vec<Scenario<'a>>,
        reading: Reading,
    ) -> Result<Round<'a>, RunError> {
        let reading = match reading {
            Reading::Values if suspect.marked_mutant.is_none() => Reading::Facts,
            _ => reading,
        };
        let mut viable = self.on_clean_code(lab, suspect, scenarios, reading)?;
        if reading == Reading::CleanFacts {
            return Ok(Round { viable, ..Round::default() });
        }
        let job = suspect.job(reading);
        let marked = suspect.marked_mutant.as_ref().filter(|_| !job.compared_sites.is_empty());
        let mut reaching: Vec<_> = viable.iter_mut().filter(|one| one.nearness.reaches).collect();
        let stand_ins = reaching.iter().map(|one| reading.of(&one.scenario));
        let version = marked.unwrap_or(&suspect.mutant);
        let mutated = attempt(lab, version, stand_ins, job, suspect.infection.imports)?;
        for (tried, mutated) in reaching.iter_mut().zip(&mutated) {
            tried.nearness.differs = !mutated.has_overrun
                && (marked.is_none() || suspect.differs(&tried.clean, mutated));
        }
        if reading == Reading::Values {
            reaching.retain(|one| one.nearness.differs);
            reaching.sort_by_key(|one| one.scenario.cost());
            let scenarios = reaching.iter().take(MOST_OBSERVED).map(|one| one.scenario.clone());
            let observed = self.hold(lab, suspect, scenarios.collect(), Reading::Facts)?;
            return Ok(Round { viable, ..observed });
        }
        let pairs = reaching.into_iter().zip(&mutated);
        let pairs = pairs.filter_map(|(tried, other)| Some((&*tried, other.observation.as_ref()?)));
        let pairs: Vec<_> = pairs.collect();
        let telling = pairs.iter().filter(|(tried, other)| tried.observation.facts != other.facts);
        let telling = telling.map(|(tried, _)| &tried.scenario).filter(|one| one.is_writable());
        let telling = telling.min_by_key(|one| one.cost()).cloned();
        let (sighting, draft) = self.conclude(lab, suspect, pairs)?;
        Ok(Round { viable, sighting, draft, telling })
    }

    /// Each scenario comes with its end under the mutant.
    fn conclude(
        &self,
        lab: &mut Lab<'_>,
        suspect: &Suspect<'_, 'a>,
        pairs: Vec<(&Tried<'a>, &Observation)>,
    ) -> Result<(Option<Sighting>, Option<Draft<'a>>), RunError> {
        let mut leads = Vec::new();
        for (tried, mutated) in pairs {
            let contrasts = contrasts([&tried.observation; 2], mutated);
            if contrasts.is_empty() {
                continue;
            }
            let cost = suspect.drafts(tried, mutated, &contrasts).first().map(|one| self.rank(one));
            if cost.is_some() || tried.scenario.change.is_none() {
                leads.push((cost.unwrap_or(u32::MAX), tried, mutated));
            }
        }
        leads.sort_by_key(|(cost, ..)| *cost);
        leads.truncate(MOST_LEADS);
        let repeats = leads.iter().map(|(_, tried, _)| Reading::Everything.of(&tried.scenario));
        let job = Job { looks_for_volatility: true, ..Job::default() };
        let repeated = attempt(lab, &Version::default(), repeats, job, false)?;
        // Where no value at a site was seen to differ, the tests may only have run in another order.
        let is_in_doubt = |tried: &Tried<'_>| {
            tried.scenario.change.is_none() && suspect.infection.differences.is_empty()
        };
        let doubted = leads.iter().filter(|(_, tried, _)| is_in_doubt(tried));
        let doubted = doubted.map(|(_, tried, _)| Reading::Everything.of(&tried.scenario));
        let mut confirmations =
            attempt(lab, &suspect.mutant, doubted, Job::default(), suspect.infection.imports)?
                .into_iter();
        let (mut sighting, mut drafts) = (None, Vec::new());
        for (&(_, tried, mutated), again) in leads.iter().zip(&repeated) {
            if is_in_doubt(tried)
                && confirmations
                    .next()
                    .and_then(|one| one.observation)
                    .is_none_or(|one| one.facts != mutated.facts)
            {
                continue;
            }
            let (clean, Some(repeat)) = (&*tried.observation, &again.observation) else { continue };
            let contrasts = contrasts([clean, repeat], mutated);
            sighting =
                sighting.or_else(|| Sighting::new(&tried.scenario, clean, mutated, &contrasts));
            if !again.is_volatile {
                drafts.extend(suspect.drafts(tried, mutated, &contrasts).into_iter().take(2));
            }
        }
        drafts.sort_by_key(|draft| self.rank(draft));
        drafts.truncate(MOST_DRAFTS);
        let best = suspect.killers(lab, drafts)?.into_iter().next();
        Ok((sighting, best))
    }

    /// One more assertion in a test is better than one more test.
    pub(super) fn rank(&self, draft: &Draft<'_>) -> u32 {
        let is_known = self.successes.iter().any(|known| known.code() == draft.scenario.code());
        if is_known { draft.cost() * 2 / 3 } else { draft.cost() }
    }

    fn on_clean_code(
        &mut self,
        lab: &mut Lab<'_>,
        suspect: &Suspect<'_, 'a>,
        mut scenarios: Vec<Scenario<'a>>,
        reading: Reading,
    ) -> Result<Vec<Tried<'a>>, RunError> {
        let mut keys = FxHashSet::default();
        scenarios.retain(|one| keys.insert(one.key()));
        let (job, has_facts) = (suspect.job(reading), reading != Reading::Values);
        let compared_sites = job.compared_sites.clone();
        let is_due = |scenario: &&Scenario<'_>| {
            let Some(run) = self.clean_runs.get(&scenario.key()) else { return true };
            let lacks_values = !compared_sites.is_empty()
                && run.compared_sites != compared_sites
                && suspect.nearness(&run.traces).reaches;
            run.observation.as_ref().is_some_and(|end| is_viable(scenario, end))
                && (has_facts && !run.has_facts || lacks_values)
        };
        let due: Vec<_> = scenarios.iter().filter(is_due).collect();
        // Marks outside functions would need an import, and tell nothing of a scenario.
        let unmarked = Version::default();
        let clean = if suspect.target.is_outside_functions() { &unmarked } else { self.clean };
        let results = attempt(lab, clean, due.iter().map(|one| reading.of(one)), job, false)?;
        for (scenario, Attempted { observation, traces, .. }) in due.iter().zip(results) {
            let (observation, compared_sites) = (observation.map(Arc::new), compared_sites.clone());
            let run = CleanRun { observation, traces, has_facts, compared_sites };
            self.clean_runs.insert(scenario.key(), Rc::new(run));
        }
        let tried = |scenario: Scenario<'a>| {
            let clean = Rc::clone(self.clean_runs.get(&scenario.key())?);
            let observation = clean.observation.clone().filter(|end| is_viable(&scenario, end))?;
            Some(Tried { scenario, observation, nearness: suspect.nearness(&clean.traces), clean })
        };
        Ok(scenarios.into_iter().filter_map(tried).collect())
    }
}

impl Tried<'_> {
    /// The digests of the sites' values on the clean code, if those were read.
    pub(super) fn values(&self) -> Option<Vec<i64>> {
        let CleanRun { traces, compared_sites, .. } = &*self.clean;
        let digests: Vec<_> =
            compared_sites.iter().filter_map(|site| Some(traces.get(site)?.digest)).collect();
        (!digests.is_empty()).then_some(digests)
    }
}

impl Reading {
    fn of(self, scenario: &Scenario<'_>) -> (usize, StandIn) {
        let may_share = self != Self::Everything;
        (scenario.seed.test, scenario.to_observe(self != Self::Values, may_share))
    }
}

impl<'s, 'a> Suspect<'s, 'a> {
    pub(super) fn new(target: &'s Target<'a>, infection: &'s Infection) -> Self {
        let is_readable = !infection.imports && !infection.is_opaque && !target.is_definition();
        Self {
            target,
            infection,
            hints: Hints::new(target, infection),
            mutant: target.mutant(),
            marked_mutant: is_readable.then(|| target.marked_mutant()).flatten(),
        }
    }

    /// Whether it may have had an effect in the tests as they are.
    pub(super) fn may_show(&self) -> bool {
        let Infection { differences, count, compared, is_opaque, .. } = self.infection;
        !differences.is_empty()
            || *count > 0 && (*is_opaque || compared < count || self.target.is_definition())
    }

    fn job(&self, reading: Reading) -> Job {
        let compares = matches!(reading, Reading::Everything | Reading::Values);
        let sites = self.target.sites().filter(|_| compares && self.marked_mutant.is_some());
        Job {
            compared_sites: sites.map(|site| site.number).collect(),
            // What these find is only a lead, which new forks then confirm.
            shares_fork: matches!(reading, Reading::Facts | Reading::Values),
            ..Job::default()
        }
    }

    fn nearness(&self, traces: &Traces) -> Nearness {
        let has_run = |number| traces.contains_key(&number);
        Nearness {
            differs: false,
            reaches: self.infection.imports || self.target.sites().any(|site| has_run(site.number)),
            approach: self.target.approach().filter(|(number, _)| has_run(*number)).count(),
        }
    }

    fn differs(&self, clean: &CleanRun, mutated: &Attempted) -> bool {
        let values = |traces: &Traces, site| {
            let trace = traces.get(&site)?;
            Some((trace.count, trace.digest, trace.is_opaque || trace.uncompared > 0))
        };
        self.target.sites().any(|site| {
            let own = values(&clean.traces, site.number);
            own != values(&mutated.traces, site.number) || own.is_some_and(|(.., hidden)| hidden)
        })
    }

    fn drafts(
        &self,
        tried: &Tried<'a>,
        mutated: &Observation,
        contrasts: &[Contrast<'_>],
    ) -> Vec<Draft<'a>> {
        let scenario = match &tried.observation.raised {
            Some(raised) => tried.scenario.ended_at(raised.line),
            None => Some(tried.scenario.clone()),
        };
        let Some(scenario) = scenario.filter(Scenario::is_writable) else { return Vec::new() };
        let lists = alternatives(&scenario, [&tried.observation, mutated], contrasts, &self.hints);
        let draft = |checks| Draft { scenario: scenario.clone(), checks, topic: String::new() };
        let drafts = lists.into_iter().map(draft);
        drafts.take_while(|draft| draft.cost() <= HIGHEST_COST).take(MOST_DRAFTS).collect()
    }

    /// Those of `drafts` that pass on the clean code and fail with the mutant. A hang is no failure.
    fn killers(
        &self,
        lab: &mut Lab<'_>,
        mut drafts: Vec<Draft<'a>>,
    ) -> Result<Vec<Draft<'a>>, RunError> {
        for (version, imports, passes) in
            [(&Version::default(), false, true), (&self.mutant, self.infection.imports, false)]
        {
            let tests = drafts.iter().map(|draft| (draft.scenario.seed.test, draft.to_try()));
            let mut results = attempt(lab, version, tests, Job::default(), imports)?.into_iter();
            let is_as_wanted = |one: Attempted| one.has_passed == passes && !one.has_overrun;
            drafts.retain(|_| results.next().is_some_and(is_as_wanted));
        }
        Ok(drafts)
    }

    /// The draft without the statements that it can do without, and with its topic.
    pub(super) fn finished(
        &self,
        lab: &mut Lab<'_>,
        draft: &Draft<'a>,
    ) -> Result<Draft<'a>, RunError> {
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
        let shortest = shortest.unwrap_or(draft.clone());
        Ok(Draft { topic: topic(self.target, &shortest.scenario), ..shortest })
    }
}

/// Whether a test could expect this end. An error that nobody meant is not behaviour to pin.
fn is_viable(scenario: &Scenario<'_>, observation: &Observation) -> bool {
    match (&observation.raised, &scenario.change) {
        (None, change) => change.as_ref().is_none_or(|change| !change.must_raise),
        (Some(raised), _) if ["AssertionError", "NameError"].contains(&&*raised.class) => false,
        (Some(_), Some(change)) if change.must_work => false,
        (Some(raised), change) => raised.is_deliberate || change.is_none() && scenario.is_asserted,
    }
}

/// Runs code in the place of tests, as `job` says. It gives nothing if the fork crashed or hung.
fn attempt(
    lab: &mut Lab<'_>,
    version: &Version<'_>,
    stand_ins: impl Iterator<Item = (usize, StandIn)>,
    job: Job,
    imports: bool,
) -> Result<Vec<Attempted>, RunError> {
    let attempts: Vec<_> =
        stand_ins.map(|(test, stand_in)| lab.attempt(test, Some(stand_in))).collect();
    if attempts.is_empty() {
        return Ok(Vec::new());
    }
    Ok(lab.carry_out(version, &Job { attempts, ..job }, imports)?.unwrap_or_default().results)
}
