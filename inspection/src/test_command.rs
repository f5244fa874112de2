//! A command that runs the user's tests, and so judges the repairs which scoring cannot.

use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use mbhmpi_python::Source;

use crate::copied_file::files_below;
use crate::{CopiedFile, FileError, FileKey, Patch, ReviewerCopy, Score, Status};

/// A run that takes this many times as long as the clean code's, and a margin, is in a loop.
const SLOWDOWN: u32 = 5;
const MARGIN: Duration = Duration::from_secs(10);

/// It runs in a copy of the current directory, so that the user's files are never touched.
pub struct TestCommand<'a> {
    command: &'a str,
    files: &'a [CopiedFile],
    copy: tempfile::TempDir,
}

#[derive(Debug, thiserror::Error)]
pub enum TestError {
    #[error(transparent)]
    Copy(#[from] FileError),
    #[error("cannot run the tests: {0}")]
    Run(#[from] io::Error),
    #[error("`{0}` fails on a copy of the clean code, so it judges nothing")]
    FailsOnClean(String),
}

/// What the tests say of the repair of one mutation of one file.
pub struct Tested {
    pub file: usize,
    pub mutation: usize,
    pub outcome: TestOutcome,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TestOutcome {
    /// They fail on the fault alone, and pass on the repair.
    Confirmed,
    Failed,
    /// They pass with the fault too.
    Inconclusive,
}

impl<'a> TestCommand<'a> {
    pub fn new(command: &'a str, files: &'a [CopiedFile]) -> Result<Self, TestError> {
        let (copy, here) = (tempfile::tempdir()?, Path::new("."));
        let listed =
            files_below(ignore::WalkBuilder::new(here).hidden(false).require_git(false), here);
        let project = ReviewerCopy::new(here, here, listed);
        project.write(&project.key(Vec::new()), copy.path())?;
        // A package may need files that git ignores, such as a compiled module.
        files.iter().for_each(|file| file.copy_neighbours(copy.path()));
        Ok(Self { command, files, copy })
    }

    /// Tests each fault that is not restored, and that one of the author's edits may repair. That
    /// can be a fault which looks missed, if it was made up for elsewhere.
    pub fn judge(
        &self,
        files: &[(&FileKey, &Source)],
        scores: &[Score],
    ) -> Result<Vec<Tested>, TestError> {
        let (patch, mut unrestored) = (Patch::of(files), Vec::new());
        for (file, Score { mutations, .. }) in scores.iter().enumerate() {
            let may_be_repaired = |&fault: &usize| {
                mutations[fault].status != Status::Restored && patch.has_edit_for(file, fault)
            };
            unrestored
                .extend((0..mutations.len()).filter(may_be_repaired).map(|fault| (file, fault)));
        }
        let clean: Vec<_> = files.iter().map(|(key, _)| key.clean().clone()).collect();
        let start = Instant::now();
        if !unrestored.is_empty() && !self.run(&clean, None, Stdio::null)? {
            return Err(TestError::FailsOnClean(self.command.into()));
        }
        let limit = Some(SLOWDOWN * start.elapsed() + MARGIN);
        let passes = |sources: &[Source]| self.run(sources, limit, Stdio::null);
        let tested = |(file, mutation): (usize, usize)| {
            let (key, mut faulty) = (files[file].0, clean.clone());
            faulty[file] = key.with_fault(mutation).unwrap_or_else(|| key.clean().clone());
            let repaired = Patch::trial(files, file, mutation);
            let outcome = if !repaired.map_or(Ok(false), |repaired| passes(&repaired))? {
                TestOutcome::Failed
            } else if passes(&faulty)? {
                TestOutcome::Inconclusive
            } else {
                TestOutcome::Confirmed
            };
            Ok(Tested { file, mutation, outcome })
        };
        unrestored.into_iter().map(tested).collect()
    }

    /// Whether it passes with these sources in place of the files. Its output goes to `stream`.
    pub fn run(
        &self,
        sources: &[Source],
        limit: Option<Duration>,
        stream: fn() -> Stdio,
    ) -> Result<bool, TestError> {
        let copy = self.copy.path();
        for (file, source) in self.files.iter().zip(sources) {
            // It may be a link that leads out of the copy, so it is not written through.
            let path = copy.join(&file.relative);
            let _ = std::fs::remove_file(&path);
            std::fs::create_dir_all(path.parent().unwrap_or(copy))?;
            std::fs::write(&path, source.bytes())?;
        }
        // The copy must come before an editable install of the original.
        let inherited = std::env::var_os("PYTHONPATH");
        let roots = self.files.iter().map(|file| file.import_root(copy));
        let path =
            std::env::join_paths(roots.chain(inherited.iter().flat_map(std::env::split_paths)));
        let mut command = shell(self.command);
        command.current_dir(copy).stdout(stream()).stderr(stream());
        // Python would take the bytecode of one version for that of the next.
        command.env("PYTHONPATH", path.map_err(io::Error::other)?);
        let (mut child, start) =
            (command.env("PYTHONDONTWRITEBYTECODE", "1").spawn()?, Instant::now());
        loop {
            if let Some(status) = child.try_wait()? {
                return Ok(status.success());
            } else if limit.is_some_and(|limit| start.elapsed() > limit) {
                child.kill()?;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

/// A wrong repair may loop for ever, in any process that the command starts. So those get a process
/// group of their own, with a watcher that ends the group once our end of its pipe is closed. That
/// happens when the child is dropped, and also when we are interrupted or killed.
#[cfg(unix)]
fn shell(command: &str) -> Command {
    use std::os::unix::process::CommandExt;

    const WATCHED: &str =
        r#"exec 3<&0 </dev/null; { read -r line <&3; kill -s KILL 0; } & sh -c "$1" 3<&-"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", WATCHED, "sh", command]).stdin(Stdio::piped()).process_group(0);
    shell
}

#[cfg(not(unix))]
fn shell(command: &str) -> Command {
    let mut shell = Command::new("cmd");
    shell.arg("/C").args(command.split_whitespace()).stdin(Stdio::null());
    shell
}
