//! What a fault does in the tests that are nearest to it: nothing, a crash, or another value.

use super::infection::Comparer;
use super::job::Job;
use super::lab::{Lab, Version};
use super::material::Material;
use super::target::Target;
use crate::RunError;

/// The tests come in batches of these sizes, until one of them fails.
const BATCHES: [usize; 2] = [8, 24];
const RAISES: Trial = Trial { effect: Effect::Raises, is_caught: true, crashes: true };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trial {
    pub effect: Effect,
    /// One of the tests that were tried fails with it.
    pub is_caught: bool,
    /// One of them ends with an exception that is no failed assertion, or hangs.
    pub crashes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    NotRun,
    SameValue,
    ChangesValue,
    /// Each test that was tried crashes.
    Raises,
    Unknown,
}

pub(super) fn trial(
    lab: &mut Lab<'_>,
    material: &Material<'_>,
    target: &Target<'_>,
) -> Result<Trial, RunError> {
    let mut tests = material.reaching(target);
    let (imports, mutant) = (target.is_outside_functions(), target.mutant());
    if imports {
        tests = material.coverage.in_few_files(&tests);
    }
    tests.truncate(BATCHES.iter().sum());
    // Code that also runs at import may stop every test there, which a swapped function would not show.
    if target.reach.needs_import && !imports {
        let one_test = &tests[..tests.len().min(1)];
        let attempts = one_test.iter().map(|&test| lab.attempt(test, None)).collect();
        if lab.carry_out(&mutant, &Job { attempts, ..Job::default() }, true)?.is_none() {
            return Ok(RAISES);
        }
    }
    let (first, rest) = tests.split_at(tests.len().min(BATCHES[0]));
    for batch in [first, rest].into_iter().filter(|batch| !batch.is_empty()) {
        let attempts = batch.iter().map(|&test| lab.attempt(test, None)).collect();
        let job = Job { attempts, stops_at_overrun: true, ..Job::default() };
        let Some(findings) = lab.carry_out(&mutant, &job, imports)? else {
            return Ok(RAISES);
        };
        if findings.results.iter().all(|result| result.has_passed) {
            continue;
        }
        // A test that fails out of the suite's order says nothing of the fault.
        let control = lab.carry_out(&Version::default(), &job, imports)?.unwrap_or_default();
        let pairs = findings.results.iter().zip(&control.results);
        let results: Vec<_> =
            pairs.filter(|(_, clean)| clean.has_passed).map(|(result, _)| result).collect();
        if results.iter().any(|result| !result.has_passed) {
            let crashes = results.iter().filter(|result| result.has_crashed).count();
            let always = batch == first && crashes == results.len();
            let effect = if always { Effect::Raises } else { Effect::ChangesValue };
            return Ok(Trial { effect, is_caught: true, crashes: crashes > 0 });
        }
    }
    let missed = |effect| Ok(Trial { effect, is_caught: false, crashes: false });
    if tests.is_empty() {
        return missed(Effect::NotRun);
    }
    let clean = Target::marked_clean(&[target], Vec::new()).unwrap_or_default();
    let sites: Vec<_> = target.sites().map(|site| site.number).collect();
    let infection = Comparer::new(&clean).infection(lab, target, &tests, &sites)?;
    missed(match infection.count {
        _ if !infection.differences.is_empty() => Effect::ChangesValue,
        _ if infection.is_incomplete || target.is_definition() => Effect::Unknown,
        0 => Effect::NotRun,
        _ if infection.is_opaque || infection.compared == 0 => Effect::Unknown,
        _ => Effect::SameValue,
    })
}
