//! What running workers can find out about mutants.

use std::collections::BTreeMap;

use mbhmpi_runtime::Mutation;
use rayon::prelude::*;

use super::effect::{Trial, trial};
use super::inquiry::{Conclusion, inquire};
use super::job::Job;
use super::lab::Lab;
use super::material::Material;
use super::parallel::in_parallel;
use super::replay::replay;
use super::target::Target;
use super::verification::{named, verified};
use super::{Progress, Study, Suggestion};
use crate::RunError;

/// Workers that know the tests. A fault is one edit to a source file.
pub struct Trials<'w, 'a> {
    pub(super) labs: Vec<Lab<'w>>,
    pub(super) material: &'a Material<'a>,
}

impl Trials<'_, '_> {
    /// What each fault does in the tests that are nearest to it. `done` is called once for each.
    pub fn try_all(
        &mut self,
        faults: &[&Mutation],
        done: impl Fn() + Sync,
    ) -> Result<Vec<Trial>, RunError> {
        let material = self.material;
        let targets = targets(material, faults.iter().copied().map(std::slice::from_ref))?;
        in_parallel(&mut self.labs, &targets, |lab, target| {
            trial(lab, material, target).inspect(|_| done())
        })
    }

    /// For each fault, a test that passes on the clean code and whose assertion fails with the fault,
    /// if one is found. It is for [`Self::replay`], and is not verified as one for a person is.
    pub fn witnesses(
        &mut self,
        faults: &[&Mutation],
        done: impl Fn() + Sync,
    ) -> Result<Vec<Option<Suggestion>>, RunError> {
        let targets = targets(self.material, faults.iter().copied().map(std::slice::from_ref))?;
        let report = |count| (0..count).for_each(|_| done());
        let conclusions = conclusions(&mut self.labs, self.material, &targets, report)?;
        let drafts: Vec<_> = targets.iter().zip(conclusions).collect();
        let drafts = in_parallel(&mut self.labs, &drafts, |lab, (target, conclusion)| {
            let Some(draft) = &conclusion.draft else { return Ok(None) };
            let attempts = vec![lab.attempt(draft.scenario.seed.test, Some(draft.to_try()))];
            let job = Job { attempts, ..Job::default() };
            let findings = lab.carry_out(&target.mutant(), &job, target.reach.needs_import)?;
            Ok(findings.filter(|one| !one.results[0].has_crashed).map(|_| draft.clone()))
        })?;
        Ok(named(drafts))
    }

    /// Whether each of the `witnesses` passes while the `files` have these contents. It is `None` for
    /// one that does not pass without them either.
    pub fn replay(
        &mut self,
        files: &[(&str, &[u8])],
        witnesses: &[&Suggestion],
    ) -> Result<Vec<Option<bool>>, RunError> {
        if witnesses.is_empty() {
            return Ok(Vec::new());
        }
        let files = files.iter().map(|(name, content)| (name.into(), content.to_vec())).collect();
        replay(&mut self.labs[0].executor, self.material.test_files, &files, witnesses)
    }

    /// Each mutant is a list of edits. The workers know other tests afterwards.
    pub(super) fn studies(
        &mut self,
        mutants: &[Vec<Mutation>],
        report: &(impl Fn(Progress) + Sync),
    ) -> Result<Vec<Study>, RunError> {
        let targets = targets(self.material, mutants.iter().map(Vec::as_slice))?;
        let studied = |count| report(Progress::Studied(count));
        let conclusions = conclusions(&mut self.labs, self.material, &targets, studied)?;
        let (studies, drafts): (Vec<_>, Vec<_>) =
            conclusions.into_iter().map(|one| (one.study, one.draft)).unzip();
        report(Progress::Verifying(drafts.iter().flatten().count()));
        let suggestions = verified(&mut self.labs, &targets, drafts)?;
        let completed = |(study, suggestion)| Study { suggestion, ..study };
        Ok(studies.into_iter().zip(suggestions).map(completed).collect())
    }
}

fn targets<'a>(
    material: &Material<'a>,
    mutants: impl Iterator<Item = &'a [Mutation]>,
) -> Result<Vec<Target<'a>>, RunError> {
    let target = |(number, edits)| Target::new(number, edits, material.sources, material.coverage);
    mutants.collect::<Vec<_>>().into_par_iter().enumerate().map(target).collect()
}

/// `report` is told how many more targets have been studied.
fn conclusions<'a>(
    labs: &mut [Lab<'_>],
    material: &'a Material<'a>,
    targets: &[Target<'a>],
    report: impl Fn(usize) + Sync,
) -> Result<Vec<Conclusion<'a>>, RunError> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for (number, target) in targets.iter().enumerate() {
        groups.entry(target.sharing_key()).or_default().push(number);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    // The workers then end at about the same time.
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let conclusions = in_parallel(labs, &groups, |lab, group| {
        let members: Vec<_> = group.iter().map(|&number| &targets[number]).collect();
        inquire(lab, material, &members).inspect(|_| report(group.len()))
    })?;
    let by_target: BTreeMap<_, _> =
        groups.into_iter().flatten().zip(conclusions.into_iter().flatten()).collect();
    Ok(by_target.into_values().collect())
}
