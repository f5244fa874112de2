//! A command that runs the user's tests, and so judges the repairs which scoring cannot.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use mbhmpi_project::repository_top;
use mbhmpi_project::sandbox::{Finished, Options, Sandbox, SandboxError};
use mbhmpi_python::Source;

use crate::paths::real_path;
use crate::{CopiedFile, RepairToTest};

/// A run that takes this many times as long as the clean code's, and a margin, is in a loop.
const SLOWDOWN: u32 = 5;
const MARGIN: Duration = Duration::from_secs(10);

/// A shell command, and the confined copy of the project in which it runs.
pub struct TestCommand<'a> {
    text: &'a str,
    sandbox: Sandbox,
    /// The user's working directory, from the sandbox's root like all paths here.
    directory: PathBuf,
    /// The files that take the sources under test.
    files: Vec<PathBuf>,
    import_roots: Vec<PathBuf>,
    /// The modules around files that lie outside the project, and that the copy therefore lacks.
    neighbours: Vec<(PathBuf, Vec<u8>)>,
}

#[derive(Debug, thiserror::Error)]
pub enum TestError {
    #[error(transparent)]
    Sandbox(#[from] SandboxError),
    #[error("cannot run the tests: {0}")]
    Run(#[from] io::Error),
    #[error("`{command}` fails on a copy of the clean code, so it judges nothing")]
    FailsOnClean { command: String, advice: Option<String> },
}

/// What the tests say of a repair.
#[derive(Clone, PartialEq, Eq)]
pub enum TestOutcome {
    /// The tests fail on the fault alone, and pass on the repair.
    Confirmed,
    /// The tests fail on the repair, perhaps because it was not allowed to write this path.
    Failed { refused: Option<PathBuf> },
    /// The tests pass with the fault too.
    Inconclusive,
}

impl<'a> TestCommand<'a> {
    /// The command runs in the copy of `here`, from which `options` name their paths too.
    pub fn new(
        text: &'a str,
        here: &Path,
        files: &[CopiedFile],
        mut options: Options,
    ) -> Result<Self, TestError> {
        let here = real_path(here);
        let root = root_of(&here, files);
        let directory = here.strip_prefix(root).unwrap_or(Path::new("")).to_owned();
        let (mut names, mut import_roots, mut neighbours) = (Vec::new(), Vec::new(), Vec::new());
        for file in files {
            let base = file.base.strip_prefix(root).unwrap_or(&directory);
            names.push(base.join(&file.relative));
            import_roots.push(file.import_root(base));
            if !file.base.starts_with(root) {
                let read =
                    |path| Some((base.join(&path), std::fs::read(file.base.join(path)).ok()?));
                neighbours.extend(file.neighbours().filter_map(read));
            }
        }
        neighbours.retain(|(path, _)| !names.contains(path));
        for path in options.writable.iter_mut().filter(|path| !path.starts_with("~")) {
            *path = directory.join(&path);
        }
        let sandbox = Sandbox::new(root, names.iter().map(PathBuf::as_path), &options)?;
        Ok(Self { text, sandbox, directory, files: names, import_roots, neighbours })
    }

    /// Tests each repair by itself. `done` is called after the clean code's run, and after each.
    pub fn judge(
        &self,
        clean: &[Source],
        repairs: &[&RepairToTest],
        done: impl Fn(),
    ) -> Result<Vec<TestOutcome>, TestError> {
        let baseline = self.run_clean(clean)?;
        done();
        if !baseline.has_passed() {
            let advice = self.sandbox.explain_failure();
            return Err(TestError::FailsOnClean { command: self.text.into(), advice });
        }
        let limit = Some(SLOWDOWN * baseline.duration + MARGIN);
        let passes = |sources: &[Source]| self.run(sources, limit).map(|run| run.has_passed());
        let outcome = |repair: &&RepairToTest| {
            // A write that was refused to an earlier run says nothing of this repair.
            self.take_refusal();
            Ok(if !repair.repaired.as_deref().map_or(Ok(false), passes)? {
                TestOutcome::Failed { refused: self.take_refusal() }
            } else if passes(&repair.faulty)? {
                TestOutcome::Inconclusive
            } else {
                TestOutcome::Confirmed
            })
        };
        repairs.iter().map(outcome).inspect(|_| done()).collect()
    }

    /// Runs the tests on sources without any fault. What they write, later runs may write too.
    pub fn run_clean(&self, clean: &[Source]) -> Result<Finished, TestError> {
        self.sandbox.learn(|| self.run(clean, None))?
    }

    /// Whether the tests pass on these sources. Their output goes to `stream` as it comes.
    pub fn run_into(&self, sources: &[Source], stream: fn() -> Stdio) -> Result<bool, TestError> {
        let mut child =
            self.sandbox.spawn(self.prepare(sources)?.stdout(stream()).stderr(stream()))?;
        // Closing the command's stdin, as `wait` would, ends its processes.
        let _stdin = child.stdin.take();
        Ok(child.wait()?.success())
    }

    /// The first path that the tests were not allowed to write, since the last call.
    pub fn take_refusal(&self) -> Option<PathBuf> {
        self.sandbox.take_refusal()
    }

    fn run(&self, sources: &[Source], limit: Option<Duration>) -> Result<Finished, TestError> {
        Ok(self.sandbox.run(self.prepare(sources)?, limit)?)
    }

    /// Gives the copy these sources and nothing of earlier runs, and returns the command to run.
    fn prepare(&self, sources: &[Source]) -> Result<Command, TestError> {
        let files = self.files.iter().zip(sources.iter().map(Source::bytes));
        let neighbours = self.neighbours.iter().map(|(path, bytes)| (path, &bytes[..]));
        self.sandbox.restore()?;
        self.sandbox.show(files.chain(neighbours).map(|(path, bytes)| (path.as_path(), bytes)))?;

        // The copy must come before an editable install of the original.
        let (mut command, copy) = (self.sandbox.shell(self.text), self.sandbox.directory());
        let moved = command.get_envs().find(|(name, _)| *name == "PYTHONPATH");
        let inherited = moved.and_then(|(_, value)| value.map(Into::into));
        let inherited = inherited.or_else(|| std::env::var_os("PYTHONPATH"));
        let roots = self.import_roots.iter().map(|root| copy.join(root));
        let path =
            std::env::join_paths(roots.chain(inherited.iter().flat_map(std::env::split_paths)));
        command.env("PYTHONPATH", path.map_err(io::Error::other)?);
        command.current_dir(copy.join(&self.directory));
        Ok(command)
    }
}

/// The nearest directory that holds `here` and the files' packages, if that is in the repository
/// or just above a package. Otherwise it is `here`.
fn root_of<'h>(here: &'h Path, files: &[CopiedFile]) -> &'h Path {
    let is_in_project = |folder: &Path| {
        repository_top(here).is_some_and(|top| folder.starts_with(top))
            || files.iter().any(|file| file.base == folder && file.is_in_package())
    };
    let holds_all = |folder: &&Path| files.iter().all(|file| file.base.starts_with(folder));
    here.ancestors().find(holds_all).filter(|folder| is_in_project(folder)).unwrap_or(here)
}
