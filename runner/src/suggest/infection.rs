//! Whether a mutant's code ever gives another value than the clean code, and in which tests.
//!
//! The same tests run in two forks, one for each version, and the values at the marks are compared.
//! So no expression is evaluated twice, and any change can be watched. A difference counts only
//! where a second clean fork agrees with the first.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::job::{Findings, Job, Noted, OperandValues, Trace, Traces};
use super::lab::{Lab, Version};
use super::target::Target;
use crate::RunError;

/// This many tests come first, with each evaluation listed.
const FIRST_TESTS: usize = 8;
/// Each later batch is this many times as large as the one before, so that most searches end early.
const GROWTH: usize = 6;
const ENOUGH_DIFFERENCES: usize = 2;

#[derive(Default)]
pub(super) struct Infection {
    /// The first difference in each test that has one.
    pub(super) differences: Vec<Difference>,
    /// How often the clean code ran, and how many of those runs were compared.
    pub(super) count: u64,
    pub(super) compared: u64,
    /// The changed code calls or makes something whose state cannot be read.
    pub(super) is_opaque: bool,
    /// A fork crashed or hung.
    pub(super) is_incomplete: bool,
    /// Whether the forks had to import the mutant.
    pub(super) imports: bool,
    /// The tests that ran the changed code.
    pub(super) tests: Vec<usize>,
    pub(super) operands: Vec<OperandValues>,
}

#[derive(Clone)]
pub(super) struct Difference {
    /// `None` at import.
    pub(super) test: Option<usize>,
    pub(super) site: usize,
    /// What each version noted there. One that noted nothing has raised an exception.
    pub(super) clean: Option<Noted>,
    pub(super) mutant: Option<Noted>,
}

/// Compares mutants that share one marked version of the clean code.
pub(super) struct Comparer<'c, 'a> {
    clean: &'c Version<'a>,
    clean_runs: FxHashMap<Run, Option<Rc<Findings>>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Run {
    tests: Vec<usize>,
    sites: Vec<usize>,
    lists_evaluations: bool,
    imports: bool,
    is_repeat: bool,
}

impl<'c, 'a> Comparer<'c, 'a> {
    pub(super) fn new(clean: &'c Version<'a>) -> Self {
        Self { clean, clean_runs: FxHashMap::default() }
    }

    /// `sites` has the target's, and those of others that will meet the same `tests`.
    pub(super) fn infection(
        &mut self,
        lab: &mut Lab<'_>,
        target: &Target<'a>,
        tests: &[usize],
        sites: &[usize],
    ) -> Result<Infection, RunError> {
        let imports = target.is_outside_functions();
        let mut found = Infection { imports, ..Infection::default() };
        let Some(mutant) = target.marked_mutant() else {
            return Ok(Infection { is_incomplete: true, ..found });
        };
        let run = |tests: &[usize], lists_evaluations, imports| Run {
            tests: tests.to_vec(),
            sites: sites.to_vec(),
            lists_evaluations,
            imports,
            is_repeat: false,
        };
        let (first, mut rest) = tests.split_at(tests.len().min(FIRST_TESTS));
        self.compare(lab, target, &mutant, run(first, true, imports), &mut found)?;
        let mut size = FIRST_TESTS;
        // A test may see what a first one hides, so a few differences are looked for.
        let wanted = |size| if size == FIRST_TESTS { ENOUGH_DIFFERENCES } else { 1 };
        while found.differences.len() < wanted(size)
            && !found.is_opaque
            && !imports
            && !rest.is_empty()
        {
            size *= GROWTH;
            let batch;
            (batch, rest) = rest.split_at(rest.len().min(size));
            let mut suspects =
                self.compare(lab, target, &mutant, run(batch, false, found.imports), &mut found)?;
            suspects.truncate(FIRST_TESTS);
            if !suspects.is_empty() {
                self.compare(
                    lab,
                    target,
                    &mutant,
                    run(&suspects, true, found.imports),
                    &mut found,
                )?;
            }
        }
        if found.differences.is_empty() && target.reach.needs_import && !found.imports {
            let mut at_import = Infection::default();
            let one_test = &first[..first.len().min(1)];
            self.compare(lab, target, &mutant, run(one_test, true, true), &mut at_import)?;
            if !at_import.differences.is_empty() || found.count == 0 {
                return Ok(at_import);
            }
        }
        Ok(found)
    }

    /// Adds to what is `found`. Without a list of evaluations, it gives the tests whose digests differ.
    fn compare(
        &mut self,
        lab: &mut Lab<'_>,
        target: &Target<'_>,
        mutant: &Version<'_>,
        mut run: Run,
        found: &mut Infection,
    ) -> Result<Vec<usize>, RunError> {
        let mut clean = self.clean_run(lab, &run)?;
        let mut mutated = run.on(lab, mutant)?;
        let is_imported =
            [clean.as_deref(), mutated.as_ref()].map(|one| one.map(|one| one.is_imported));
        if is_imported.contains(&Some(true)) && is_imported.contains(&Some(false)) {
            run.imports = true;
            (clean, mutated) = (self.clean_run(lab, &run)?, run.on(lab, mutant)?);
        }
        let (Some(clean), Some(mutated)) = (clean, mutated) else {
            found.is_incomplete = true;
            return Ok(Vec::new());
        };
        found.imports |= clean.is_imported;
        found.add_operands(&clean.operands);
        let (none, mut suspects) = (Trace::default(), Vec::new());
        let tests = std::iter::once(None).chain(run.tests.iter().copied().map(Some));
        for (position, test) in tests.enumerate() {
            for site in target.sites().map(|site| site.number) {
                let [own, other] = [&*clean, &mutated]
                    .map(|findings| traces(findings, position).get(&site).unwrap_or(&none));
                let is_same = (own.digest, own.count) == (other.digest, other.count);
                if !is_same && !run.lists_evaluations {
                    suspects.extend(test);
                    continue;
                }
                found.tests.extend(test.filter(|_| own.count > 0));
                found.is_opaque |= own.is_opaque || other.is_opaque;
                found.count += own.count;
                if is_same {
                    found.compared += own.count - own.uncompared;
                } else if let Some(again) =
                    self.clean_run(lab, &Run { is_repeat: true, ..run.clone() })?
                {
                    let again = traces(&again, position).get(&site).unwrap_or(&none);
                    found.add_first_difference(test, site, [own, again, other]);
                }
            }
        }
        Ok(suspects)
    }

    fn clean_run(
        &mut self,
        lab: &mut Lab<'_>,
        run: &Run,
    ) -> Result<Option<Rc<Findings>>, RunError> {
        if !self.clean_runs.contains_key(run) {
            self.clean_runs.insert(run.clone(), run.on(lab, self.clean)?.map(Rc::new));
        }
        Ok(self.clean_runs[run].clone())
    }
}

impl Run {
    fn on(&self, lab: &mut Lab<'_>, version: &Version<'_>) -> Result<Option<Findings>, RunError> {
        let job = Job {
            attempts: self.tests.iter().map(|&test| lab.attempt(test, None)).collect(),
            compared_sites: self.sites.clone(),
            lists_evaluations: self.lists_evaluations,
            ..Job::default()
        };
        lab.carry_out(version, &job, self.imports)
    }
}

/// Those of the start-up, and then of each test.
fn traces(findings: &Findings, position: usize) -> &Traces {
    position.checked_sub(1).map_or(&findings.start_up, |test| &findings.results[test].traces)
}

impl Infection {
    fn add_first_difference(&mut self, test: Option<usize>, site: usize, traces: [&Trace; 3]) {
        let [clean, again, mutant] = traces;
        let evaluations = clean.evaluations.iter().zip(&again.evaluations).zip(&mutant.evaluations);
        for ((own, repeated), other) in evaluations {
            self.compared += u64::from(own.first() == repeated.first());
            let differs =
                |&at: &usize| own.get(at) == repeated.get(at) && own.get(at) != other.get(at);
            if let Some(at) = (0..own.len().max(other.len())).find(differs) {
                let (clean, mutant) = (own.get(at).cloned(), other.get(at).cloned());
                return self.differences.push(Difference { test, site, clean, mutant });
            }
        }
        // The difference lies beyond the listed evaluations, or in their number.
        if (clean.digest, clean.count) == (again.digest, again.count) {
            self.differences.push(Difference { test, site, clean: None, mutant: None });
        }
    }

    fn add_operands(&mut self, operands: &[OperandValues]) {
        for new in operands {
            let is_same =
                |old: &&mut OperandValues| (old.site, old.number) == (new.site, new.number);
            match self.operands.iter_mut().find(is_same) {
                None => self.operands.push(new.clone()),
                Some(old) => {
                    old.has_more |= new.has_more;
                    for value in &new.values {
                        if !old.values.contains(value) {
                            old.values.push(value.clone());
                        }
                    }
                }
            }
        }
    }

    /// Only a test that was compared can be known to have no difference.
    pub(super) fn may_differ_in(&self, test: usize) -> bool {
        let is_in = |difference: &Difference| difference.test.is_none_or(|own| own == test);
        self.differences.is_empty()
            || self.differences.iter().any(is_in)
            || !self.tests.contains(&test)
    }

    pub(super) fn values_of(&self, site: usize, number: usize) -> Option<&OperandValues> {
        self.operands.iter().find(|operand| (operand.site, operand.number) == (site, number))
    }
}
