//! Puts the drafts into their files, and keeps those that prove themselves there.
//!
//! A new test must pass among the old tests of its file, before and after them, and by itself in
//! new processes. Then each mutant meets the new tests that reach it, and the fewest tests that kill
//! them all are chosen. Last, each mutant meets its test alone.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use mbhmpi_python::Source;
use rustc_hash::FxHashSet;

use super::Suggestion;
use super::check::{Check, Relation};
use super::draft::Draft;
use super::job::Job;
use super::lab::{Lab, Version};
use super::naming::names_of;
use super::parallel::in_parallel;
use super::seed::function_of;
use super::target::Target;
use crate::RunError;
use crate::judging::Coverage;
use crate::judging::executor::{FIRST_TEST_SECONDS, Files, Stop};
use crate::protocol::{Part, PlainOrder};
use crate::recording::Recording;

const MOST_CHECKS: usize = 4;
const PLAIN_RUNS: usize = 2;
/// Each process orders a set of strings anew, and a test that pins such an order passes by luck in
/// at most half of them.
const PLAIN_RUNS_FOR_ORDERS: usize = 7;

struct NewTest {
    suggestion: Suggestion,
    /// The targets that it was drafted for.
    targets: Vec<usize>,
    may_pin_order: bool,
    /// Its cases in the recording. It has none once it is rejected.
    cases: Vec<usize>,
}

/// A verified test for each of the `targets` that has one. `drafts` has an entry for each.
pub(super) fn verified(
    labs: &mut [Lab<'_>],
    targets: &[Target<'_>],
    drafts: Vec<Option<Draft<'_>>>,
) -> Result<Vec<Option<Suggestion>>, RunError> {
    let (mut tests, files) = written(merged(drafts));
    if tests.is_empty() || !record(labs, &files, &mut tests)? {
        return Ok(vec![None; targets.len()]);
    }
    reject_unsteady(labs, &mut tests)?;
    reject_unsociable(&mut labs[0], &mut tests)?;
    tests.retain(|test| !test.cases.is_empty());

    let numbered: Vec<_> = targets.iter().enumerate().collect();
    let killers = in_parallel(labs, &numbered, |lab, &(number, target)| {
        killers(lab, target, number, &tests)
    })?;
    let chosen: Vec<_> = targets.iter().zip(fewest(&killers, tests.len())).collect();
    in_parallel(labs, &chosen, |lab, &(target, test)| {
        let Some(test) = test.map(|test| &tests[test]) else { return Ok(None) };
        let imports = target.is_outside_functions() || target.reach.needs_import;
        let alone = lab.trial(&target.mutant(), &test.cases, imports)?;
        Ok((alone.test.is_some() && !alone.has_timed_out).then(|| test.suggestion.clone()))
    })
}

/// A test with a name of its own for each of the `drafts`.
pub(super) fn named(drafts: Vec<Option<Draft<'_>>>) -> Vec<Option<Suggestion>> {
    let mut suggestions = vec![None; drafts.len()];
    let own = drafts.into_iter().zip(0..).filter_map(|(draft, at)| Some((draft?, vec![at])));
    for test in written(own.collect()).0 {
        suggestions[test.targets[0]] = Some(test.suggestion);
    }
    suggestions
}

/// Drafts of one scenario become one test, with the targets that it is for.
fn merged(drafts: Vec<Option<Draft<'_>>>) -> Vec<(Draft<'_>, Vec<usize>)> {
    let mut tests: Vec<(Draft<'_>, Vec<usize>)> = Vec::new();
    for (target, draft) in drafts.into_iter().enumerate() {
        let Some(draft) = draft else { continue };
        let joined = |other: &Draft<'_>| {
            let mut checks = other.checks.clone();
            let is_new = |check: &&Check| {
                other.checks.iter().all(|old| {
                    (old.relation, &old.expression, &old.value)
                        != (check.relation, &check.expression, &check.value)
                })
            };
            checks.extend(draft.checks.iter().filter(is_new).cloned());
            checks
        };
        let takes = |(other, _): &&mut (Draft<'_>, _)| {
            let is_same_place = other.scenario.seed.id_start == draft.scenario.seed.id_start;
            is_same_place
                && other.scenario.code() == draft.scenario.code()
                && joined(other).len() <= MOST_CHECKS
        };
        match tests.iter_mut().find(takes) {
            Some((other, targets)) => {
                other.checks = joined(other);
                targets.push(target);
            }
            None => tests.push((draft, vec![target])),
        }
    }
    tests
}

/// Gives each test a name that is free, and each file its new content.
fn written(drafts: Vec<(Draft<'_>, Vec<usize>)>) -> (Vec<NewTest>, BTreeMap<String, Source>) {
    let (mut tests, mut files) = (Vec::new(), BTreeMap::<String, Source>::new());
    for (draft, targets) in drafts {
        let (file, names) = (draft.scenario.seed.file, names_of(&draft));
        let source = files.get(&file.name).unwrap_or(&file.source);
        let is_free = |name: &String| !source.text().contains(&format!("def {name}("));
        let numbered = (2..).map(|number| format!("{}_{number}", names[0]));
        let name = names.iter().cloned().chain(numbered).find(is_free);
        let Some(suggestion) = name.and_then(|name| draft.suggestion(&name)) else { continue };
        let Some(source) = suggestion.added_to(source) else { continue };
        files.insert(file.name.clone(), source);
        let has_several_words = |value: &str| {
            value
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| word.starts_with(char::is_alphabetic))
                .count()
                > 1
        };
        let may_pin_order = draft.checks.iter().any(|check| {
            check.expression.contains('[')
                || matches!(check.relation, Relation::Equals | Relation::Contains)
                    && has_several_words(&check.value)
        });
        tests.push(NewTest { suggestion, targets, may_pin_order, cases: Vec::new() });
    }
    (tests, files)
}

/// Runs the changed files, and has the labs know the tests by that recording. Gives whether it could.
fn record(
    labs: &mut [Lab<'_>],
    files: &BTreeMap<String, Source>,
    tests: &mut [NewTest],
) -> Result<bool, RunError> {
    for lab in labs.iter_mut() {
        lab.executor.overlay.extend(overlay_of(files));
        lab.executor.stop_servers()?;
    }
    let names: Vec<_> = files.keys().cloned().collect();
    let part = Part { files: Some(&names), ..Part::default() };
    let recording = match labs[0].executor.record(part, FIRST_TEST_SECONDS, |_, _| {}) {
        Ok(recording) => recording,
        Err(Stop::Forks(_)) => return Ok(false),
        Err(Stop::Run(error)) => return Err(error),
    };
    for test in tests {
        test.cases = cases_of(&test.suggestion, &recording);
    }
    let coverage =
        Arc::new(Coverage::new(recording, Arc::clone(&labs[0].coverage.definitions), true));
    labs.iter_mut().for_each(|lab| lab.coverage = Arc::clone(&coverage));
    Ok(true)
}

pub(super) fn overlay_of(files: &BTreeMap<String, Source>) -> Files {
    files.iter().map(|(name, file)| (PathBuf::from(name), file.bytes().to_vec())).collect()
}

/// The numbers of a new test's cases. It has none if one has failed.
pub(super) fn cases_of(test: &Suggestion, recording: &Recording) -> Vec<usize> {
    let is_own = |id: &String| function_of(id) == test.test;
    let has_passed = !recording.failed.iter().any(is_own);
    let cases = 0..recording.tests.len();
    cases.filter(|&case| has_passed && is_own(&recording.tests[case].id)).collect()
}

/// Rejects the tests that fail in a new process, where no old test runs before them.
fn reject_unsteady(labs: &mut [Lab<'_>], tests: &mut [NewTest]) -> Result<(), RunError> {
    let coverage = Arc::clone(&labs[0].coverage);
    let ids = |run: usize| {
        let chosen = tests.iter().filter(|test| run < PLAIN_RUNS || test.may_pin_order);
        chosen
            .flat_map(|test| &test.cases)
            .map(|&case| coverage.id(case).to_owned())
            .collect::<Vec<_>>()
    };
    let runs: Vec<_> = (0..PLAIN_RUNS_FOR_ORDERS).map(ids).filter(|ids| !ids.is_empty()).collect();
    let limit = Some(FIRST_TEST_SECONDS + 10.0 * coverage.recording.suite_seconds());
    let failed = in_parallel(labs, &runs, |lab, ids| {
        let run = lab
            .executor
            .plain(Files::new(), PlainOrder { only: Some(ids), limit, ..PlainOrder::default() })?;
        // A run that did not end has shown nothing.
        Ok(if run.is_complete && run.code.is_some() { run.failed_tests } else { ids.clone() })
    })?;
    let failed: FxHashSet<_> = failed.iter().flatten().map(|id| function_of(id)).collect();
    tests
        .iter_mut()
        .filter(|test| failed.contains(test.suggestion.test.as_str()))
        .for_each(|test| test.cases.clear());
    Ok(())
}

/// Rejects the tests that leave a state in which another fails, or that fail in the others' state.
fn reject_unsociable(lab: &mut Lab<'_>, tests: &mut [NewTest]) -> Result<(), RunError> {
    let coverage = Arc::clone(&lab.coverage);
    let is_new = |case: &usize| {
        tests.iter().any(|test| test.suggestion.test == function_of(coverage.id(*case)))
    };
    let mut old: Vec<_> = coverage.all().into_iter().filter(|case| !is_new(case)).collect();
    loop {
        let new: Vec<_> = tests.iter().flat_map(|test| &test.cases).copied().collect();
        let order: Vec<_> = new.iter().chain(&old).chain(new.iter().rev()).copied().collect();
        let outcome = lab.trial(&Version::default(), &order, false)?;
        let Some(failed) = outcome.test else {
            if !outcome.has_passed {
                tests.iter_mut().for_each(|test| test.cases.clear());
            }
            return Ok(());
        };
        let culprit = match old.iter().position(|&case| case == failed) {
            None => Some(failed),
            Some(position) => {
                let culprit = first_to_break(lab, &new, &old[..=position])?;
                // It fails in this order by itself.
                old.retain(|&case| case != failed || culprit.is_some());
                culprit
            }
        };
        tests
            .iter_mut()
            .filter(|test| culprit.is_some_and(|case| test.cases.contains(&case)))
            .for_each(|test| test.cases.clear());
    }
}

/// The first of the `new` tests after which the `old` ones fail. `None` if they fail anyway.
fn first_to_break(
    lab: &mut Lab<'_>,
    new: &[usize],
    old: &[usize],
) -> Result<Option<usize>, RunError> {
    let (mut least, mut most) = (0, new.len());
    while least < most {
        let count = if least == 0 && most == new.len() { 0 } else { (least + most) / 2 };
        match lab.trial(&Version::default(), &[&new[..count], old].concat(), false)?.has_passed {
            true => least = count + 1,
            false => most = count,
        }
    }
    Ok(least.checked_sub(1).map(|position| new[position]))
}

/// The positions of the `tests` that seem to kill the mutant with this number.
fn killers(
    lab: &mut Lab<'_>,
    target: &Target<'_>,
    number: usize,
    tests: &[NewTest],
) -> Result<Vec<usize>, RunError> {
    let is_own = |test: &usize| tests[*test].targets.contains(&number);
    let reach = lab.coverage.reach(&target.subject);
    let reaches = |test: &usize| {
        is_own(test)
            || tests[*test].cases.iter().any(|case| reach.tests.binary_search(case).is_ok())
    };
    let mut candidates: Vec<_> = (0..tests.len()).filter(reaches).collect();
    // Every test may reach code that runs at import, and a fork for that is dear.
    if target.is_outside_functions() || candidates.iter().all(is_own) {
        candidates.retain(is_own);
        return Ok(candidates);
    }
    let attempts = candidates.iter().map(|&test| lab.attempt(tests[test].cases[0], None)).collect();
    let findings = lab.carry_out(&target.mutant(), &Job { attempts, ..Job::default() }, false)?;
    let mut results = findings.unwrap_or_default().results.into_iter();
    candidates
        .retain(|test| results.next().is_some_and(|result| !result.has_passed) || is_own(test));
    Ok(candidates)
}

/// For each mutant, one of its `killers`. The test that kills the most of those left is taken first.
fn fewest(killers: &[Vec<usize>], tests: usize) -> Vec<Option<usize>> {
    let (mut chosen, mut kills) = (vec![None; killers.len()], vec![Vec::new(); tests]);
    for (mutant, own) in killers.iter().enumerate() {
        own.iter().for_each(|&test| kills[test].push(mutant));
    }
    loop {
        let Some(best) = (0..tests).rev().max_by_key(|&test| kills[test].len()) else {
            return chosen;
        };
        if kills[best].is_empty() {
            return chosen;
        }
        kills[best].iter().for_each(|&mutant| chosen[mutant] = Some(best));
        kills.iter_mut().for_each(|mutants| mutants.retain(|&mutant| chosen[mutant].is_none()));
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_test_that_another_makes_needless_is_not_chosen() {
        let killers = [vec![0, 1], vec![1], vec![], vec![2]];
        assert_eq!(super::fewest(&killers, 3), [Some(1), Some(1), None, Some(2)]);
    }
}
