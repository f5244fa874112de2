//! The flags of every command that runs the user's tests.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use mbhmpi_project::sandbox;
use mbhmpi_runner::Settings;
use miette::Result;

use crate::confinement::Confinement;
use crate::output;

#[derive(Clone, clap::Args)]
pub(crate) struct TestFlags {
    /// How many mutants to test at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Further arguments for pytest, quoted as in a shell; may be repeated
    #[arg(long, value_name = "ARGS", allow_hyphen_values = true, value_parser = words)]
    pytest_args: Vec<Words>,
    /// Leave out the tests that fail with no mutant
    #[arg(long)]
    ignore_failing: bool,
    /// A shell command to run in place of pytest; it fails to kill a mutant
    #[arg(long, value_name = "COMMAND")]
    test_command: Option<String>,
    /// The Python to test with [default: that of the active, the project's or the workspace's virtualenv]
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    #[command(flatten)]
    confinement: Confinement,
}

/// With those that say how sure a verdict must be, for the commands that give verdicts.
#[derive(Clone, clap::Args)]
pub(crate) struct VerdictFlags {
    /// Put each survivor to the whole suite in a new process as well
    #[arg(long)]
    pub(crate) confirm: bool,
    /// Find every test that kills each mutant, for `results --tests` and the JSON report
    #[arg(long)]
    all_killers: bool,
    /// A shell command, such as "mypy src"; a survivor that it rejects is killed
    #[arg(long, value_name = "COMMAND")]
    type_check: Option<String>,
    #[command(flatten)]
    pub(crate) tests: TestFlags,
}

#[derive(Clone)]
struct Words(Vec<String>);

fn words(text: &str) -> Result<Words, &'static str> {
    shlex::split(text).map(Words).ok_or("a quote is not closed")
}

pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= 1e9);
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds above 0")
}

impl TestFlags {
    /// The project's settings, with the flags in their place.
    pub(crate) fn settings(&self) -> Result<Settings> {
        let mut settings = super::settings()?;
        settings.jobs = self.jobs.map(NonZero::get).or(settings.jobs);
        settings.test_command = self.test_command.clone().or(settings.test_command);
        settings.python = self.python.clone().or(settings.python);
        settings.pytest_args.extend(self.pytest_args.iter().flat_map(|words| words.0.clone()));
        settings.ignore_failing |= self.ignore_failing;
        if settings.test_command.is_some() && !self.pytest_args.is_empty() {
            miette::bail!(
                help = "put them in the command",
                "a test command takes no --pytest-args"
            );
        }
        Ok(settings)
    }

    /// These flags as they would be typed, for another process of this program.
    pub(super) fn arguments(&self) -> Result<Vec<OsString>> {
        let words = self.pytest_args.iter().flat_map(|words| &words.0).map(String::as_str);
        let words = shlex::try_join(words).map_err(output::report)?;
        let values = [
            ("--jobs=", self.jobs.map(|jobs| jobs.to_string().into())),
            ("--pytest-args=", (!words.is_empty()).then(|| words.into())),
            ("--test-command=", self.test_command.clone().map(OsString::from)),
            ("--python=", self.python.clone().map(OsString::from)),
        ];
        let switches = [
            ("--ignore-failing", self.ignore_failing),
            ("--unconfined", self.sandbox(super::ROOT.as_ref())?.unconfined),
        ];
        Ok(typed(values, switches))
    }

    /// How to confine the tests of the project at `root`.
    pub(crate) fn sandbox(&self, root: &Path) -> Result<sandbox::Options> {
        self.confinement.options(root)
    }
}

impl VerdictFlags {
    /// The project's settings, with the flags in their place.
    pub(crate) fn settings(&self) -> Result<Settings> {
        let mut settings = self.tests.settings()?;
        let type_check = self.type_check.clone().or(settings.type_check);
        settings.type_check = type_check.filter(|command| !command.trim().is_empty());
        settings.all_killers |= self.all_killers;
        if settings.test_command.is_some() && self.all_killers {
            miette::bail!(
                "--all-killers needs the names of tests, which a test command does not give"
            );
        }
        Ok(settings)
    }

    /// These flags as they would be typed, for another process of this program.
    pub(super) fn arguments(&self) -> Result<Vec<OsString>> {
        let values = [("--type-check=", self.type_check.clone().map(OsString::from))];
        let switches = [("--confirm", self.confirm), ("--all-killers", self.all_killers)];
        Ok([typed(values, switches), self.tests.arguments()?].concat())
    }

    /// How to confine the tests of the project at `root`.
    pub(crate) fn sandbox(&self, root: &Path) -> Result<sandbox::Options> {
        self.tests.sandbox(root)
    }
}

/// The flags that have a value, and the switches that are set.
fn typed(
    values: impl IntoIterator<Item = (&'static str, Option<OsString>)>,
    switches: [(&'static str, bool); 2],
) -> Vec<OsString> {
    let switches = switches.map(|(flag, is_set)| (flag, is_set.then(OsString::new)));
    let joined =
        |(flag, value): (&str, Option<OsString>)| Some([flag.into(), value?].into_iter().collect());
    values.into_iter().chain(switches).filter_map(joined).collect()
}
