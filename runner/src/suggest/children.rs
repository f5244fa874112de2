//! Which mutants are run by child processes of the tests, where the baseline cannot see.
//!
//! A child has no watch, so a mark that it comes to raises a `NameError`. Hence, if those tests pass
//! with the marks on disk, no child runs the marked code.

use super::job::Job;
use super::lab::Lab;
use super::material::Material;
use super::target::Target;
use crate::RunError;

/// Each split costs a run of those tests. Mutants that are not cleared by then count as run.
const MOST_SPLITS: u32 = 3;

/// The ids of those among `targets` that only a child process may run.
pub(super) fn run_by_children<'a>(
    lab: &mut Lab<'_>,
    material: &Material<'_>,
    targets: &[Target<'a>],
) -> Result<Vec<&'a str>, RunError> {
    let is_doubtful =
        |target: &&Target<'_>| target.reach.is_run && material.own_tests(target).is_empty();
    let doubtful: Vec<_> = targets.iter().filter(is_doubtful).collect();
    let mut ids = Vec::new();
    sift(lab, &doubtful, MOST_SPLITS, &mut ids)?;
    Ok(ids)
}

fn sift<'a>(
    lab: &mut Lab<'_>,
    targets: &[&Target<'a>],
    splits: u32,
    ids: &mut Vec<&'a str>,
) -> Result<(), RunError> {
    let Some(marked) = Target::marked_clean(targets, Vec::new()) else { return Ok(()) };
    let mut tests: Vec<_> =
        targets.iter().flat_map(|target| &target.reach.tests).copied().collect();
    tests.sort_unstable();
    tests.dedup();
    let job = Job {
        attempts: tests.iter().map(|&test| lab.attempt(test, None)).collect(),
        ..Job::default()
    };
    let findings = lab.carry_out(&marked, &job, true)?;
    if findings.is_some_and(|findings| findings.results.iter().all(|result| result.has_passed)) {
        return Ok(());
    }
    if splits == 0 || targets.len() == 1 {
        ids.extend(targets.iter().map(|target| target.judged.mutant.id.as_str()));
        return Ok(());
    }
    let (first, second) = targets.split_at(targets.len() / 2);
    sift(lab, first, splits - 1, ids)?;
    sift(lab, second, splits - 1, ids)
}
