//! The project's tests, as the inspection's commands find and start them.

use std::path::{Path, PathBuf};

use mbhmpi_project::{is_project_root, names, sandbox};
use mbhmpi_python::Source;
use mbhmpi_runner::suggest::{Session, Trials};
use mbhmpi_runner::{RunError, Settings};
use miette::Result;

use crate::confinement::Confinement;
use crate::files::name_of;
use crate::testing::{ROOT, relative, settings};

#[derive(clap::Args)]
pub(super) struct Testing {
    /// A shell command that runs the tests [default: as for `run`, if this directory has any]
    #[arg(long, value_name = "COMMAND")]
    pub(super) test: Option<String>,
    /// Run no test, and so none of the code
    #[arg(long, conflicts_with_all = ["test", "python"])]
    no_tests: bool,
    /// The Python to test with [default: that of the active, the project's or the workspace's virtualenv]
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    #[command(flatten)]
    confinement: Confinement,
}

/// The tests of the working directory, with some versions of its files.
pub(super) struct Suite {
    settings: Settings,
    sandbox: sandbox::Options,
    sources: Vec<String>,
    /// The files under inspection, by their names from the root.
    pub(super) files: Vec<(String, Source)>,
}

impl Testing {
    pub(super) fn sandbox(&self) -> Result<sandbox::Options> {
        self.confinement.options(ROOT.as_ref())
    }

    pub(super) fn is_off(&self) -> bool {
        self.no_tests
    }

    /// Whether there are plainly no tests to run, which is quick to tell.
    pub(super) fn are_none(&self) -> bool {
        self.no_tests || self.test.is_none() && !may_have_tests()
    }

    /// `None` if no tests are at hand for these files, each a path and a content.
    pub(super) fn suite<'f>(
        &self,
        files: impl Iterator<Item = (&'f Path, &'f Source)>,
    ) -> Result<Option<Suite>> {
        let named = |(path, source): (&Path, &Source)| {
            Some((name_of(&relative(path).ok().filter(|_| path.is_file())?), source.clone()))
        };
        let Some(files): Option<Vec<_>> = files.map(named).collect() else { return Ok(None) };
        if self.are_none() {
            return Ok(None);
        }
        let mut settings = settings()?;
        if let Some((python, arguments)) = self.test.as_deref().and_then(pytest_call) {
            (settings.pytest_args, settings.test_command) = (arguments, None);
            settings.python = python.or(settings.python);
        }
        settings.python = self.python.clone().or(settings.python);
        let asked: Vec<_> = files.iter().map(|(name, _)| name.into()).collect();
        let found = settings.sources(ROOT.as_ref(), &asked).map_err(crate::testing::report)?;
        if !found.files().any(|(name, _)| names::is_test(name)) {
            return Ok(None);
        }
        let sources = found.names().map(String::from).collect();
        Ok(Some(Suite { settings, sandbox: self.sandbox()?, sources, files }))
    }
}

impl Suite {
    /// Runs the tests once, and lets `work` try faults. The error says why that could not be done.
    pub(super) fn with_trials<T>(
        &self,
        work: impl FnOnce(&mut Trials) -> Result<T, RunError>,
    ) -> Result<T, String> {
        let Self { settings, sandbox, sources, files } = self;
        let session = Session { root: ROOT.as_ref(), settings, sandbox, sources, overlay: files };
        // The rest of an error is the output of the tests.
        let first_line = |error: RunError| error.to_string().lines().take(1).collect::<String>();
        session.with_trials(None, work).map_err(first_line)?
    }
}

/// A folder such as the home directory has tests somewhere below it, which are not its own.
fn may_have_tests() -> bool {
    let here = std::path::absolute(ROOT).unwrap_or_default();
    let is_test = |entry: std::fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        names::is_test(&if entry.path().is_dir() { name + "/" } else { name })
    };
    is_project_root(&here) || here.read_dir().into_iter().flatten().flatten().any(is_test)
}

/// The Python and the arguments of a command that does nothing but call pytest.
fn pytest_call(command: &str) -> Option<(Option<PathBuf>, Vec<String>)> {
    let words =
        shlex::split(command).filter(|_| !command.contains(['&', '|', ';', '>', '$', '*']))?;
    match &words[..] {
        [python, flag, module, arguments @ ..] if flag == "-m" && module == "pytest" => {
            Some((Some(python.into()), arguments.into()))
        }
        [program, arguments @ ..] if Path::new(program).ends_with("pytest") => {
            let python = program.contains('/').then(|| Path::new(program).with_file_name("python"));
            Some((python, arguments.into()))
        }
        _ => None,
    }
}
