//! One use of `suggest`: from the missed mutants to their stored studies.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;

use mbhmpi_project::sandbox::{self, Sandbox};
use mbhmpi_python::Source;
use mbhmpi_runtime::Mutation;
use rayon::prelude::*;

use super::inquiry::inquire;
use super::lab::Lab;
use super::material::Material;
use super::parallel::in_parallel;
use super::target::Target;
use super::test_file::TestFile;
use super::verification::verified;
use super::{Study, Why, explanation};
use crate::definitions::{self, Definitions};
use crate::judging::executor::{Executor, FIRST_TEST_SECONDS, Files, Stop};
use crate::judging::{Baseline, Coverage, Subject, Suite};
use crate::protocol::{Part, PlainOrder};
use crate::recording::Recording;
use crate::{Judged, LastRun, Refusal, RunError, Settings, Status, interpreter};

pub struct Session<'a> {
    /// The directory that the tests run in.
    pub root: &'a Path,
    /// The state directory of `last`.
    pub state: &'a Path,
    pub last: &'a LastRun,
    pub settings: &'a Settings,
    pub sandbox: &'a sandbox::Options,
    /// The names of all the project's source files.
    pub sources: &'a [String],
}

#[derive(Clone, Copy)]
pub enum Progress {
    /// This many more mutants have been studied.
    Studied(usize),
    /// This many drafts are being verified.
    Verifying(usize),
}

impl Session<'_> {
    /// Studies missed mutants whose verdicts are current, and stores the studies with those.
    pub fn study(
        &self,
        missed: &[&Judged],
        report: impl Fn(Progress) + Sync,
    ) -> Result<Vec<Study>, RunError> {
        let root = &self.root.canonicalize().map_err(RunError::at(self.root))?;
        let interpreter = interpreter::choose(root, self.settings.python.as_deref())?;
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let suite = Suite {
            root,
            python: &interpreter.path,
            settings: self.settings,
            sandbox: self.sandbox,
            sources: self.sources,
            jobs: self.settings.jobs.unwrap_or_else(cores).min(missed.len()),
            confirm: false,
            deadline: None,
        };
        let name_python = || Some(format!("The tests ran with {interpreter}."));
        let studies = self
            .study_in(&suite, missed, &report)
            .map_err(|error| error.with_note_on_failure(name_python))?;
        for (judged, study) in missed.iter().zip(&studies) {
            self.last.store.record_study(&judged.mutant.id, study)?;
        }
        Ok(studies)
    }

    fn study_in(
        &self,
        suite: &Suite<'_>,
        missed: &[&Judged],
        report: &(impl Fn(Progress) + Sync),
    ) -> Result<Vec<Study>, RunError> {
        let stored = Baseline::read(&self.state.join("baseline.json"), self.sources);
        let stored = stored.filter(|_| self.last.store.has_baseline().unwrap_or(false));
        let has_conflict = stored.as_ref().is_some_and(|baseline| baseline.conflict.is_some());
        let jobs: Vec<_> = (0..if has_conflict { 1 } else { suite.jobs.max(1) }).collect();
        let copy = |_| Sandbox::new(suite.root, self.sources.iter().map(Path::new), suite.sandbox);
        let sandboxes: Vec<_> = jobs.par_iter().map(copy).collect::<Result<_, _>>()?;
        let (executors, recording) = match start(suite, &sandboxes, stored)? {
            Ok(started) => started,
            Err(obstacle) => {
                return Ok(missed.iter().map(|judged| unstudied(judged, &obstacle)).collect());
            }
        };
        let read = |name: &String| {
            Some((
                name.clone(),
                Source::decode_unchecked(std::fs::read(suite.root.join(name)).ok()?).ok()?,
            ))
        };
        let sources: BTreeMap<_, _> = self.sources.par_iter().filter_map(read).collect();
        let test_names: BTreeSet<_> = recording.tests.iter().map(|test| &test.file).collect();
        let test_file = |(name, source): (String, Source)| {
            (name.clone(), TestFile::new(name.clone(), source.saved_at(&suite.root.join(name))))
        };
        let test_files: BTreeMap<_, _> =
            test_names.into_par_iter().filter_map(read).map(test_file).collect();
        let all_files =
            sources.iter().chain(test_files.iter().map(|(name, file)| (name, &file.source)));
        let definitions =
            all_files.map(|(name, source)| (name.clone(), definitions::of_file(name, source)));
        let coverage = Arc::new(Coverage::new(
            recording,
            Arc::new(Definitions::new(definitions.collect())),
            false,
        ));
        let lab = |executor| Lab { executor, coverage: Arc::clone(&coverage) };
        let mut labs: Vec<_> = executors.into_iter().map(lab).collect();

        let edits = missed.iter().map(|judged| self.last.store.edits_of(&judged.mutant));
        let edits: Vec<_> = edits.collect::<Result<_, _>>()?;
        let target = |(number, (judged, edits)): (usize, (_, _))| {
            target(judged, number, edits, &sources, &coverage)
        };
        let pairs: Vec<(&Judged, &[Mutation])> =
            missed.iter().copied().zip(edits.iter().map(Vec::as_slice)).collect();
        let targets: Vec<_> =
            pairs.into_par_iter().enumerate().map(target).collect::<Result<_, _>>()?;
        let material = Material::new(suite.root, &sources, &test_files, &coverage);
        studies(&mut labs, &material, &targets, report)
    }
}

fn target<'a>(
    judged: &'a Judged,
    number: usize,
    edits: &'a [Mutation],
    sources: &'a BTreeMap<String, Source>,
    coverage: &Coverage,
) -> Result<Target<'a>, RunError> {
    let with_source = |edit: &'a Mutation| {
        let source = sources
            .get(&edit.file)
            .filter(|source| source.text().get(edit.range.clone()) == Some(&edit.original));
        Ok((
            edit,
            source.ok_or_else(|| {
                RunError::bad(
                    &edit.file,
                    "it has changed since the run, or is no longer among the sources",
                )
            })?,
        ))
    };
    let with_sources = edits.iter().map(with_source).collect::<Result<_, RunError>>()?;
    let subject = Subject::of_edits(edits, |file| &sources[file]);
    let reach = coverage.reach(&subject);
    Ok(Target::new(judged, number, with_sources, subject, reach))
}

fn studies<'a>(
    labs: &mut [Lab<'_>],
    material: &'a Material<'a>,
    targets: &[Target<'a>],
    report: &(impl Fn(Progress) + Sync),
) -> Result<Vec<Study>, RunError> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for (number, target) in targets.iter().enumerate() {
        groups.entry(target.sharing_key()).or_default().push(number);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    // The workers then end at about the same time.
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let conclusions = in_parallel(labs, &groups, |lab, group| {
        let members: Vec<_> = group.iter().map(|&number| &targets[number]).collect();
        inquire(lab, material, &members).inspect(|_| report(Progress::Studied(group.len())))
    })?;
    let by_target: BTreeMap<_, _> =
        groups.into_iter().flatten().zip(conclusions.into_iter().flatten()).collect();
    let (studies, drafts): (Vec<_>, Vec<_>) =
        by_target.into_values().map(|one| (one.study, one.draft)).unzip();
    report(Progress::Verifying(drafts.iter().flatten().count()));
    let suggestions = verified(labs, targets, drafts)?;
    Ok(studies
        .into_iter()
        .zip(suggestions)
        .map(|(study, suggestion)| Study { suggestion, ..study })
        .collect())
}

type Started<'a> = (Vec<Executor<'a>>, Recording);

/// Starts a worker in each sandbox. The inner error says why the tests cannot run in forks.
fn start<'a>(
    suite: &Suite<'_>,
    sandboxes: &'a [Sandbox],
    stored: Option<Baseline>,
) -> Result<Result<Started<'a>, String>, RunError> {
    let prepared = |(number, sandbox): (usize, &'a Sandbox)| {
        let start = || {
            let mut executor = Executor::start(suite, sandbox, number)?;
            let recording = prepare(&mut executor, stored.as_ref(), number == 0)?;
            Ok::<_, RunError>((executor, recording))
        };
        sandbox.learn(start)?.map_err(|error| error.explained_by(sandbox))
    };
    let started: Vec<_> =
        sandboxes.par_iter().enumerate().map(prepared).collect::<Result<_, _>>()?;
    let (mut executors, recordings): (Vec<_>, Vec<_>) = started.into_iter().unzip();
    let mut recording = match recordings.into_iter().next().expect("there is a sandbox") {
        Ok(own) => own.or(stored.and_then(|baseline| baseline.recording)).unwrap_or_default(),
        Err(obstacle) => return Ok(Err(obstacle)),
    };
    if recording.conflict.is_some() {
        executors.truncate(1);
    }
    let (framework, learned) = (executors[0].framework.clone(), sandboxes[0].learned());
    for executor in &mut executors[1..] {
        executor.framework.clone_from(&framework);
        if executor.sandbox.adopt(&learned)? {
            executor.stop_servers()?;
        }
    }
    let failed = std::mem::take(&mut recording.failed);
    recording.tests.retain(|test| !failed.contains(&test.id));
    Ok(Ok((executors, recording)))
}

/// Runs only the clean code, from which the sandbox learns. It gives a recording if it took one.
fn prepare(
    executor: &mut Executor<'_>,
    stored: Option<&Baseline>,
    is_first: bool,
) -> Result<Result<Option<Recording>, String>, RunError> {
    if !executor.can_fork() {
        let obstacle = executor.facts.obstacle.clone();
        return Ok(Err(obstacle.unwrap_or("the tests are run by a command".to_owned())));
    }
    if let Some(baseline) = stored {
        executor.framework.clone_from(&baseline.framework);
        executor.left_out = [&baseline.left_out[..], &baseline.flaky].concat();
    }
    // What tests write outside the project is learned only from running them.
    let known = stored
        .filter(|baseline| baseline.conflict.is_none())
        .and_then(|baseline| baseline.recording.as_ref());
    let outcome = match known {
        Some(recording) => executor.serve(!recording.start_up.acts_outside).map(|()| None),
        None if is_first => {
            executor.record(Part::default(), FIRST_TEST_SECONDS, |_, _| {}).map(Some)
        }
        None => Ok(None),
    };
    match outcome {
        Ok(recording) => Ok(Ok(recording)),
        Err(Stop::Run(error)) => Err(error),
        Err(Stop::Forks(obstacle)) => {
            let plain = executor
                .plain(Files::new(), PlainOrder { max_failures: 1, ..PlainOrder::default() })?;
            if plain.has_passed() {
                Ok(Err(obstacle))
            } else {
                Err(Refusal::RedBaseline(plain.describe_failure()).into())
            }
        }
    }
}

fn unstudied(judged: &Judged, obstacle: &str) -> Study {
    match judged.status {
        Status::NoCoverage => explanation::study(Why::NotRun, "No test runs this code."),
        _ => explanation::study(
            Why::Unknown,
            format!("Its values cannot be watched, since {obstacle}."),
        ),
    }
}
