//! Running the tests with no mutant, and so finding how this project's mutants can be tested.
//!
//! The first attempt is in a fork, with probes. If anything fails there, a plain run says whether
//! the tests are to blame or our shortcuts, which must never fail a suite that passes.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Report;
use super::executor::Stop;
use super::knowledge::Knowledge;
use super::subject::{Subject, files_of};
use super::tester::{Plain, Tester};
use crate::protocol::{Part, PlainRun};
use crate::recording::Recording;
use crate::{Refusal, RunError};

/// pytest's exit code, which the other frameworks are made to share.
const NO_TESTS: i32 = 5;
/// If more of the tests fail with probes, every mutant gets a new process.
const MOST_UNRECORDED_SHARE: f64 = 0.75;
const BROKEN_SOURCE: &[u8] =
    b"raise SystemExit('mbhmpi checks that the tests notice broken code')\n";
const VERSION: u32 = 5;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Baseline {
    version: u32,
    pub(crate) framework: String,
    /// The source files that had a probe for each statement.
    sources: Vec<String>,
    /// The failing tests that are left out, and those that failed only at times.
    pub(crate) left_out: Vec<String>,
    pub(crate) flaky: Vec<String>,
    /// What the tests do that two runs at once would fight over.
    pub(crate) conflict: Option<String>,
    /// Why every mutant needs a new process, if the tests are a framework's.
    pub(crate) obstacle: Option<String>,
    pub(crate) recording: Option<Recording>,
    /// The most memory that one process of the tests took.
    pub(crate) peak_bytes: u64,
}

impl Baseline {
    /// `None` unless the file has a recording of these sources that this release can read.
    pub(crate) fn read(path: &Path, sources: &[String]) -> Option<Self> {
        let baseline: Self = serde_json::from_slice(&std::fs::read(path).ok()?).ok()?;
        (baseline.version == VERSION && baseline.sources == sources && baseline.recording.is_some())
            .then_some(baseline)
    }

    /// Whether a new baseline would know no more about which tests run these mutants.
    pub(crate) fn covers(&self, subjects: &[Subject<'_>]) -> bool {
        let lacks = |file| self.recording.as_ref().is_some_and(|one| one.lacks_children_in(file));
        !files_of(subjects).into_iter().any(lacks)
    }
}

impl Tester<'_> {
    pub(super) fn take_baseline(&mut self) -> Result<Baseline, RunError> {
        // The sandbox has this done again if a refused write has made tests fail.
        *self.knowledge() = Knowledge::default();
        let mut baseline = self.take_with_any_framework()?;
        (baseline.version, baseline.sources) = (VERSION, self.session.suite.sources.to_vec());
        (baseline.framework, baseline.left_out) =
            (self.executor.framework.clone(), self.executor.left_out.clone());
        baseline.flaky = self.knowledge().flaky.iter().cloned().collect();
        if let Some(recording) = &mut baseline.recording {
            baseline.conflict = baseline.conflict.or(recording.conflict.take());
            self.follow_children(recording)?;
            self.name_outside_files(recording);
            self.check_for_other_copies(recording)?;
        }
        // The sandbox must see what these write, too.
        let commands: BTreeSet<_> =
            self.session.subjects.iter().filter_map(|one| one.command).collect();
        for command in commands {
            self.plain_seconds(Some(command))?;
        }
        if !self.runs_any_source(&baseline) {
            self.plain_seconds(None)?;
        }
        Ok(Baseline { peak_bytes: self.executor.memory.clean_peak(), ..baseline })
    }

    /// Runs the tests that start processes again, to see which of the mutants' lines those run.
    /// Otherwise each such test would have to meet every mutant.
    fn follow_children(&mut self, recording: &mut Recording) -> Result<(), RunError> {
        let on_disk: Vec<_> = files_of(self.session.subjects).into_iter().collect();
        if !on_disk.iter().any(|file| recording.lacks_children_in(file)) {
            return Ok(());
        }
        let opaque = recording.tests.iter().filter(|test| test.activity.is_opaque);
        let (tests, files): (Vec<_>, Vec<_>) = opaque
            .filter(|test| !recording.failed.contains(&test.id))
            .map(|test| (test.id.clone(), test.file.clone()))
            .unzip();
        let files = (!recording.start_up.is_opaque).then_some(&files[..]);
        // A recording needs a test, even if only collection starts processes.
        let tests = if tests.is_empty() { vec![recording.tests[0].id.clone()] } else { tests };
        let part = Part { files, tests: Some(&tests), seconds: None, on_disk: &on_disk };
        if let Ok(children) = self.try_to_record(part, Some(recording.suite_seconds()))? {
            recording.add_children(&children);
        }
        recording.followed = on_disk.into_iter().map(String::from).collect();
        Ok(())
    }

    fn take_with_any_framework(&mut self) -> Result<Baseline, RunError> {
        let mut frameworks = self.executor.facts.frameworks.clone().into_iter().peekable();
        loop {
            self.executor.framework = frameworks.next().unwrap_or_default();
            match self.take_with_framework() {
                Err(RunError::Refused(Refusal::NoTests(_))) if frameworks.peek().is_some() => {}
                // Tests that are written for pytest look like none to unittest, or fail to import it.
                Err(RunError::Refused(refusal))
                    if self.executor.framework == "unittest" && needs_pytest(&refusal) =>
                {
                    return Err(
                        Refusal::NoPytest(self.session.suite.python.display().to_string()).into()
                    );
                }
                result => return result,
            }
        }
    }

    fn take_with_framework(&mut self) -> Result<Baseline, RunError> {
        let with = |recording| Baseline { recording: Some(recording), ..Baseline::default() };
        if !self.executor.can_fork() {
            self.pass_plainly()?;
            return Ok(Baseline {
                obstacle: self.executor.facts.obstacle.clone(),
                ..Baseline::default()
            });
        }
        let first = self.try_to_record(Part::default(), None)?.ok();
        let failed = first.as_ref().map(|recording| recording.failed.clone()).unwrap_or_default();
        if let Some(recording) = &first
            && (failed.is_empty() || self.fail_only_with_probes(recording)?)
        {
            return Ok(with(as_opaque(recording.clone())));
        }
        // Other testers have been running tests meanwhile, which may be the cause.
        let had_company = self.session.stop_early_work();
        self.session.report(Report::PlainBaseline);
        let seconds = self.pass_plainly()?;
        let (flaky, left_out) = (self.knowledge().flaky.clone(), self.executor.left_out.clone());
        let is_explained = |test: &String| flaky.contains(test) || left_out.contains(test);
        let mut recording = match first.filter(|_| failed.iter().all(is_explained)) {
            Some(recording) => recording,
            None => match self.try_to_record(Part::default(), Some(seconds))? {
                Ok(recording) if !is_hopeless(&recording) => recording,
                Ok(recording) => {
                    return Ok(without_forks(format!("{} fails in a fork", recording.failed[0])));
                }
                Err(obstacle) => return Ok(without_forks(obstacle)),
            },
        };
        recording.tests.retain(|test| !left_out.contains(&test.id));
        let [before, now] = [&failed, &recording.failed]
            .map(|tests| tests.iter().filter(|test| !is_explained(test)).collect::<BTreeSet<_>>());
        let has_conflict = had_company && !before.is_subset(&now);
        let at_times =
            before.symmetric_difference(&now).filter(|test| !has_conflict || now.contains(*test));
        self.knowledge().flaky.extend(at_times.map(|test| test.to_string()));
        let conflict = has_conflict.then(|| "fail when run side by side".to_owned());
        Ok(Baseline { conflict, ..with(as_opaque(recording)) })
    }

    /// The inner error says why there is no recording.
    pub(super) fn try_to_record(
        &mut self,
        part: Part<'_>,
        plain_seconds: Option<f64>,
    ) -> Result<Result<Recording, String>, RunError> {
        match self.record(part, plain_seconds) {
            Ok(recording) => Ok(Ok(recording)),
            Err(Stop::Forks(obstacle)) => Ok(Err(obstacle)),
            Err(Stop::Run(error)) => Err(error),
        }
    }

    /// Whether the few tests that failed pass in a new process, and fail again in a recording of
    /// their own. This saves two runs of the suite.
    fn fail_only_with_probes(&mut self, recording: &Recording) -> Result<bool, RunError> {
        let only = Some(&recording.failed[..]);
        if is_hopeless(recording) || !self.plain(Plain { only, ..Plain::default() })?.has_passed() {
            return Ok(false);
        }
        let again = self.try_to_record(Part { tests: only, ..Part::default() }, None)?;
        Ok(again.is_ok_and(|again| again.failed == recording.failed))
    }

    /// Refuses a suite that fails, or leaves out its failing tests. Gives its time.
    fn pass_plainly(&mut self) -> Result<f64, RunError> {
        let ignores_failing = self.session.suite.settings.ignore_failing;
        let mut run = self.plain(Plain::default())?;
        if let [test] = &run.failed_tests[..]
            && !ignores_failing
        {
            // A test that fails by itself too is not worth a second run of all.
            let only = Some(&run.failed_tests[..]);
            if self.plain(Plain { only, ..Plain::default() })?.failed_tests == run.failed_tests {
                return Err(refusal_for(&run).into());
            }
            let (test, again) = (test.clone(), self.plain(Plain::default())?);
            self.knowledge().flaky.extend(again.has_passed().then_some(test));
            run = again;
        }
        while ignores_failing
            && !run.failed_tests.iter().all(|test| self.executor.left_out.contains(test))
        {
            self.executor.left_out.extend(run.failed_tests.iter().cloned());
            // The others have passed, unless a whole file or the session failed.
            if run.is_complete && run.code == Some(1) && self.executor.can_fork() {
                return Ok(run.seconds);
            }
            run = self.plain(Plain::default())?;
        }
        if !run.has_passed() {
            return Err(refusal_for(&run).into());
        }
        self.knowledge().plain_seconds.insert(None, run.seconds);
        Ok(run.seconds)
    }

    /// How long a command takes with no mutant. Its first use checks that it passes.
    pub(super) fn plain_seconds(&mut self, command: Option<&str>) -> Result<f64, RunError> {
        let key = command.map(str::to_owned);
        let known = self.knowledge().plain_seconds.get(&key).copied();
        if let Some(seconds) = known {
            return Ok(seconds);
        }
        let run = self.plain(Plain { command, ..Plain::default() })?;
        if !run.has_passed() {
            return Err(refusal_for(&run).into());
        }
        self.knowledge().plain_seconds.insert(key, run.seconds);
        Ok(run.seconds)
    }

    /// Refuses tests that pass although every source file is broken. It runs mutated code.
    pub(super) fn check_that_sources_are_used(
        &mut self,
        baseline: &Baseline,
    ) -> Result<(), RunError> {
        if self.runs_any_source(baseline) || self.session.suite.sources.is_empty() {
            return Ok(());
        }
        let limit = self.session.time_limit(self.plain_seconds(None)?);
        let broken =
            self.session.suite.sources.iter().map(|name| (name.into(), BROKEN_SOURCE.into()));
        let plain = Plain { max_failures: 1, limit: Some(limit), ..Plain::default() };
        match self.plain_on(broken.collect(), plain)?.has_passed() {
            true => Err(Refusal::CodeUnused(String::new()).into()),
            false => Ok(()),
        }
    }

    fn runs_any_source(&self, baseline: &Baseline) -> bool {
        let sources = self.session.suite.sources;
        baseline
            .recording
            .as_ref()
            .is_some_and(|recording| sources.iter().any(|file| has_imported(recording, file)))
    }

    /// Gives the libraries and the other outside files the paths that they have for the user. The
    /// standard library's modules get none.
    pub(super) fn name_outside_files(&self, recording: &mut Recording) {
        let tests = recording.tests.iter_mut().map(|test| &mut test.activity);
        for activity in tests.chain([&mut recording.start_up, &mut recording.wind_down]) {
            let for_user = |name: String| match Path::new(&name).is_absolute() {
                true => {
                    Some(self.executor.sandbox.original_of(name.as_ref())?.to_str()?.to_owned())
                }
                false => Some(name),
            };
            activity.files_read =
                std::mem::take(&mut activity.files_read).into_iter().filter_map(for_user).collect();
        }
        for (_, path) in &mut recording.libraries {
            let is_installed = path.iter().any(|part| part == "site-packages");
            let is_standard =
                path.starts_with(&self.executor.facts.standard_library) && !is_installed;
            *path = self
                .executor
                .sandbox
                .original_of(path)
                .filter(|path| path.is_absolute() && !is_standard)
                .unwrap_or_default();
        }
    }

    fn check_for_other_copies(&self, recording: &Recording) -> Result<(), Refusal> {
        let suite = self.session.suite;
        let runs_any = suite.sources.iter().any(|file| has_imported(recording, file));
        for file in suite.sources.iter().filter(|file| !has_imported(recording, file)) {
            let (name, is_in_package) = module_name(&suite.root.join(file));
            let other = recording
                .libraries
                .iter()
                .find(|(other, path)| *other == name && path.is_absolute());
            // A loose script may share its name with any library.
            if let Some((_, path)) = other.filter(|_| is_in_package || !runs_any) {
                return Err(Refusal::AnotherCopy(format!("{name} from {}", path.display())));
            }
        }
        Ok(())
    }
}

fn has_imported(recording: &Recording, file: &str) -> bool {
    recording.offsets.contains_key(file) || recording.unprobed.contains(file)
}

/// A test that probes break may run any code, for all that the recording shows.
fn as_opaque(mut recording: Recording) -> Recording {
    for test in recording.tests.iter_mut().filter(|test| recording.failed.contains(&test.id)) {
        test.activity.is_opaque = true;
    }
    recording
}

fn is_hopeless(recording: &Recording) -> bool {
    recording.failed.len() as f64 > MOST_UNRECORDED_SHARE * recording.tests.len() as f64
}

fn without_forks(obstacle: String) -> Baseline {
    Baseline { obstacle: Some(obstacle), ..Baseline::default() }
}

fn needs_pytest(refusal: &Refusal) -> bool {
    matches!(refusal, Refusal::NoTests(_)) || refusal.to_string().contains("named 'pytest'")
}

fn refusal_for(run: &PlainRun) -> Refusal {
    match run.code {
        Some(NO_TESTS) => Refusal::NoTests(run.output.clone()),
        _ => Refusal::RedBaseline(run.describe_failure()),
    }
}

/// The name by which a file is imported, and whether it is part of a package.
fn module_name(path: &Path) -> (String, bool) {
    let packages =
        path.ancestors().skip(1).take_while(|folder| folder.join("__init__.py").exists());
    let mut parts: Vec<_> = packages.filter_map(Path::file_name).collect();
    let is_in_package = !parts.is_empty();
    parts.reverse();
    parts.extend(path.file_stem().filter(|stem| *stem != "__init__"));
    (parts.join(".".as_ref()).to_string_lossy().into_owned(), is_in_package)
}
