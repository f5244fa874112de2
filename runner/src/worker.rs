//! A worker process, and the directory that holds its code and its copy of the project.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::RunError;
use crate::protocol::{Reply, Request};

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("../worker/", $name)))),*]
    };
}

const PACKAGE: &[(&str, &str)] = &embed![
    "__main__.py",
    "mbhmpi_worker/__init__.py",
    "mbhmpi_worker/baseline.py",
    "mbhmpi_worker/clocks.py",
    "mbhmpi_worker/environment.py",
    "mbhmpi_worker/findings.py",
    "mbhmpi_worker/hook.py",
    "mbhmpi_worker/judge.py",
    "mbhmpi_worker/links.py",
    "mbhmpi_worker/main.py",
    "mbhmpi_worker/new_process.py",
    "mbhmpi_worker/processes.py",
    "mbhmpi_worker/project_copy.py",
    "mbhmpi_worker/protocol.py",
    "mbhmpi_worker/redirect.py",
    "mbhmpi_worker/forks/__init__.py",
    "mbhmpi_worker/forks/blame.py",
    "mbhmpi_worker/forks/compiling.py",
    "mbhmpi_worker/forks/inputs.py",
    "mbhmpi_worker/forks/judge.py",
    "mbhmpi_worker/forks/messages.py",
    "mbhmpi_worker/forks/planning.py",
    "mbhmpi_worker/forks/recording.py",
    "mbhmpi_worker/forks/servers.py",
    "mbhmpi_worker/forks/starting.py",
    "mbhmpi_worker/forks/trials.py",
    "mbhmpi_worker/frameworks/__init__.py",
    "mbhmpi_worker/frameworks/databases.py",
    "mbhmpi_worker/frameworks/django_framework.py",
    "mbhmpi_worker/frameworks/interface.py",
    "mbhmpi_worker/frameworks/pytest_framework.py",
    "mbhmpi_worker/frameworks/pytest_options.py",
    "mbhmpi_worker/frameworks/pytest_plugin.py",
    "mbhmpi_worker/frameworks/pytest_suite.py",
    "mbhmpi_worker/frameworks/unittest_framework.py",
    "mbhmpi_worker/session/__init__.py",
    "mbhmpi_worker/session/driver.py",
    "mbhmpi_worker/session/effects.py",
    "mbhmpi_worker/session/forking.py",
    "mbhmpi_worker/session/ids.py",
    "mbhmpi_worker/session/objects.py",
    "mbhmpi_worker/session/preloading.py",
    "mbhmpi_worker/session/probes.py",
    "mbhmpi_worker/session/project.py",
    "mbhmpi_worker/session/recorder.py",
    "mbhmpi_worker/session/state.py",
    "mbhmpi_worker/session/swap.py",
];

/// Where workers are started from: `run/` in the state directory.
pub(crate) struct WorkDirectory {
    pub(crate) root: PathBuf,
    pub(crate) python: PathBuf,
    directory: PathBuf,
    _lock: File,
}

impl WorkDirectory {
    /// Claims the project for this run.
    pub(crate) fn claim(root: PathBuf, state: &Path, python: PathBuf) -> Result<Self, RunError> {
        let state = state.canonicalize().map_err(RunError::at(state))?;
        let (directory, lock) = (state.join("run"), state.join("run.lock"));
        let file = File::create(&lock).map_err(RunError::at(&lock))?;
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            return Err(RunError::Busy);
        }
        // What a killed run left. Its workers may still be going, so new ones get new names.
        let _ = fs::remove_dir_all(&directory);
        Ok(Self { root, python, directory, _lock: file })
    }

    /// Where the workers keep what the baseline showed, from one run to the next.
    pub(crate) fn recording(&self) -> PathBuf {
        self.directory.with_file_name("baseline.json")
    }

    pub(crate) fn start(&self) -> Result<Worker, RunError> {
        let home = self.unpack().map_err(RunError::at(&self.directory))?;
        let log = home.path().join("stderr");
        let mut command = Command::new(&self.python);
        command.arg(home.path().join("worker")).current_dir(&self.root);
        // Compiled tests are worth keeping between mutants, and they only ever land in the copy.
        command.env_remove("PYTHONDONTWRITEBYTECODE");
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(File::create(&log).map_err(RunError::at(&log))?);
        // In a group of its own it outlives a signal to ours, sees stdin close, and cleans up.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut process = command.spawn().map_err(RunError::at(&self.python))?;
        let replies = BufReader::new(process.stdout.take().expect("stdout is piped"));
        Ok(Worker { process, replies, home })
    }

    fn unpack(&self) -> std::io::Result<TempDir> {
        fs::create_dir_all(&self.directory)?;
        let home = tempfile::Builder::new().prefix("w").tempdir_in(&self.directory)?;
        for (name, text) in PACKAGE {
            let path = home.path().join("worker").join(name);
            fs::create_dir_all(path.parent().expect("it is in the package"))?;
            fs::write(path, text)?;
        }
        Ok(home)
    }
}

pub(crate) struct Worker {
    process: Child,
    replies: BufReader<ChildStdout>,
    home: TempDir,
}

impl Worker {
    pub(crate) fn home(&self) -> &Path {
        self.home.path()
    }

    /// Where its copy of the project goes, under the same names from `top` down.
    pub(crate) fn copy_of(&self, root: &Path, top: &Path) -> PathBuf {
        let below = root.strip_prefix(top).into_iter().flatten();
        let mut copy = self.home.path().join("copy");
        copy.push(top.file_name().unwrap_or("project".as_ref()));
        copy.extend(below);
        copy
    }

    pub(crate) fn ask<T: DeserializeOwned>(
        &mut self,
        request: &Request<'_>,
    ) -> Result<T, RunError> {
        let mut line =
            serde_json::to_vec(request).map_err(|error| RunError::bad("a path", error))?;
        line.push(b'\n');
        let requests = self.process.stdin.as_mut().expect("stdin is open until the drop");
        // If the worker has gone, so have its replies, and its log says why.
        let _ = requests.write_all(&line);
        self.next_reply()
    }

    pub(crate) fn next_reply<T: DeserializeOwned>(&mut self) -> Result<T, RunError> {
        let mut reply = String::new();
        // A start-up file may have printed before the worker took over stdout.
        while !reply.starts_with("{\"answer\"") && !reply.starts_with("{\"refused\"") {
            reply.clear();
            if !self.replies.read_line(&mut reply).is_ok_and(|size| size > 0) {
                break;
            }
        }
        match serde_json::from_str(&reply) {
            Ok(Reply::Answer(answer)) => Ok(answer),
            Ok(Reply::Refused(refusal)) => Err(refusal.into()),
            Err(_) => {
                self.stop();
                let log = fs::read(self.home.path().join("stderr")).unwrap_or_default();
                Err(RunError::WorkerDied(String::from_utf8_lossy(&log).into_owned()))
            }
        }
    }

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
