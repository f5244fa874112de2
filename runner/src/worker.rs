//! A process of the Python package in `worker/`.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use include_dir::{Dir, include_dir};
use mbhmpi_project::sandbox::Sandbox;
use serde::de::DeserializeOwned;

use crate::RunError;
use crate::protocol::{Reply, Request};

static PACKAGE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/worker");

pub(crate) struct Worker {
    process: Child,
    replies: BufReader<ChildStdout>,
    log: PathBuf,
}

impl Worker {
    /// Starts a worker that tests in the sandbox.
    pub(crate) fn in_sandbox(sandbox: &Sandbox, python: &Path) -> Result<Self, RunError> {
        let spawn = |command: &mut Command| Ok(sandbox.spawn(command)?);
        Self::start(sandbox.command(python), sandbox.own_directory(), spawn)
    }

    /// Starts a worker in the project itself, which must be given no mutant. `home` is for its files.
    pub(crate) fn in_project(root: &Path, python: &Path, home: &Path) -> Result<Self, RunError> {
        let mut command = Command::new(python);
        command.current_dir(root);
        Self::start(command, home, |command| command.spawn().map_err(RunError::at(python)))
    }

    fn start(
        mut command: Command,
        home: &Path,
        spawn: impl FnOnce(&mut Command) -> Result<Child, RunError>,
    ) -> Result<Self, RunError> {
        let (package, log) = (home.join("worker"), home.join("stderr"));
        unpack(&PACKAGE, &package).map_err(RunError::at(&package))?;
        // Compiled tests are worth keeping between mutants, and they only ever land in the copy.
        command.arg(package).env_remove("PYTHONDONTWRITEBYTECODE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(File::create(&log).map_err(RunError::at(&log))?);
        let mut process = spawn(&mut command)?;
        let replies = BufReader::new(process.stdout.take().expect("stdout is piped"));
        Ok(Self { process, replies, log })
    }

    pub(crate) fn ask<T: DeserializeOwned>(
        &mut self,
        request: &Request<'_>,
    ) -> Result<T, RunError> {
        self.ask_with_progress(request, |_, _| {})
    }

    pub(crate) fn ask_with_progress<T: DeserializeOwned>(
        &mut self,
        request: &Request<'_>,
        mut on_progress: impl FnMut(usize, usize),
    ) -> Result<T, RunError> {
        self.send(request)?;
        loop {
            match serde_json::from_str(&self.next_line()) {
                Ok(Reply::Answer(answer)) => return Ok(answer),
                Ok(Reply::Refused(refusal)) => return Err(refusal.into()),
                Ok(Reply::Progress(done, count)) => on_progress(done, count),
                Err(_) => {
                    self.stop();
                    let log = fs::read(&self.log).unwrap_or_default();
                    return Err(RunError::WorkerDied(String::from_utf8_lossy(&log).into_owned()));
                }
            }
        }
    }

    /// Empty once the worker has gone.
    fn next_line(&mut self) -> String {
        let mut line = Vec::new();
        // A start-up file may have printed before the worker took over stdout.
        while !["{\"answer\"", "{\"refused\"", "{\"progress\""]
            .iter()
            .any(|start| line.starts_with(start.as_bytes()))
        {
            line.clear();
            if !self.replies.read_until(b'\n', &mut line).is_ok_and(|size| size > 0) {
                break;
            }
        }
        String::from_utf8(line).unwrap_or_default()
    }

    fn send(&mut self, message: &Request<'_>) -> Result<(), RunError> {
        let mut line =
            serde_json::to_vec(message).map_err(|error| RunError::bad("a path", error))?;
        line.push(b'\n');
        let requests = self.process.stdin.as_mut().expect("stdin is open until the drop");
        // If the worker has gone, so have its replies, and its log says why.
        let _ = requests.write_all(&line);
        Ok(())
    }

    /// The worker sees its stdin close, and ends all that it has started.
    fn stop(&mut self) {
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop();
    }
}

fn unpack(directory: &Dir<'_>, package: &Path) -> io::Result<()> {
    fs::create_dir_all(package.join(directory.path()))?;
    for file in directory.files() {
        fs::write(package.join(file.path()), file.contents())?;
    }
    let mut packages = directory.dirs().filter(|inner| !inner.path().ends_with("__pycache__"));
    packages.try_for_each(|inner| unpack(inner, package))
}
