//! Putting survivors to the project's type checker, in a copy of the project.

mod copy;
mod errors;

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Mutex, mpsc};
use std::time::Instant;
use std::{env, thread};

use self::copy::ProjectCopy;
use self::errors::TypeError;
use crate::RunError;
use crate::listing::Due;

/// What a checker's word rests on, beside its command and the installed packages.
pub(crate) const INPUTS: [&str; 10] = [
    "ending:.py",
    "ending:.pyi",
    "ending:py.typed",
    "file:pyproject.toml",
    "file:setup.cfg",
    "file:mypy.ini",
    "file:.mypy.ini",
    "file:pyrightconfig.json",
    "file:pyrefly.toml",
    "file:ty.toml",
];

/// A checker's first run in a copy is slow, so a further copy must have this many survivors.
const SURVIVORS_PER_COPY: usize = 16;
const KEPT_OUTPUT_LINES: usize = 20;

pub(crate) struct TypeChecker<'a> {
    pub(crate) command: &'a str,
    pub(crate) root: &'a Path,
    /// The checker is looked for beside this Python first.
    pub(crate) python: &'a Path,
    /// An empty directory for the copies. It is outside the project, since checkers pass over what
    /// is hidden or ignored by git.
    pub(crate) scratch: &'a Path,
}

struct Answer {
    /// `None` if a signal ended the checker.
    code: Option<i32>,
    errors: Vec<TypeError>,
    output: String,
}

impl TypeChecker<'_> {
    /// Passes each survivor to `on_checked`, with the reason if the checker rejects it.
    pub(crate) fn check<'l>(
        &self,
        survivors: &[Due<'l>],
        jobs: usize,
        deadline: Option<Instant>,
        mut on_checked: impl FnMut(Due<'l>, Option<String>) -> Result<(), RunError>,
    ) -> Result<(), RunError> {
        let waiting = Mutex::new(survivors.iter().copied());
        let is_in_time = || deadline.is_none_or(|deadline| Instant::now() < deadline);
        let next = &|| waiting.lock().expect("no panic").next().filter(|_| is_in_time());
        thread::scope(|scope| {
            let (sender, checked) = mpsc::channel();
            for job in 0..jobs.min(survivors.len().div_ceil(SURVIVORS_PER_COPY)) {
                let sender = sender.clone();
                scope.spawn(move || {
                    let work = || {
                        let mut copy = self.copy(&job.to_string())?;
                        let clean = self.ask_about_clean(&copy)?;
                        while let Some(survivor) = next() {
                            let rejection = self.rejection(&mut copy, survivor, &clean)?;
                            if sender.send(Ok((survivor, rejection))).is_err() {
                                break;
                            }
                        }
                        Ok(())
                    };
                    work().unwrap_or_else(|error| drop(sender.send(Err(error))));
                });
            }
            drop(sender);
            checked.into_iter().try_for_each(|one| one.and_then(|(due, why)| on_checked(due, why)))
        })
    }

    /// Whether the checker says the same when the file `name` is not Python at all.
    pub(crate) fn ignores(&self, name: &str) -> Result<bool, RunError> {
        let mut copy = self.copy("broken")?;
        copy.write(name, b"def (\n").map_err(RunError::at(self.scratch))?;
        Ok(self.ask(&copy)?.code == Some(0))
    }

    fn copy(&self, name: &str) -> Result<ProjectCopy, RunError> {
        ProjectCopy::new(self.root, &self.scratch.join(name)).map_err(RunError::at(self.scratch))
    }

    fn ask_about_clean(&self, copy: &ProjectCopy) -> Result<Answer, RunError> {
        let answer = self.ask(copy)?;
        if answer.code != Some(0) && answer.errors.is_empty() {
            return Err(self.failure("fails with no mutant, and names no type error", &answer));
        }
        Ok(answer)
    }

    fn rejection(
        &self,
        copy: &mut ProjectCopy,
        survivor: Due<'_>,
        clean: &Answer,
    ) -> Result<Option<String>, RunError> {
        let (mutant, source) = (&survivor.candidate.mutant, &survivor.listing.source);
        let mutated = mutant.bytes_in(source).expect("a listed mutant fits its file");
        copy.write(&mutant.file, &mutated).map_err(RunError::at(self.scratch))?;
        let answer = self.ask(copy)?;
        copy.write(&mutant.file, source.bytes()).map_err(RunError::at(self.scratch))?;
        let error = match (answer.code, errors::first_new(&answer.errors, &clean.errors)) {
            (Some(0), _) => return Ok(None),
            (Some(_), Some(error)) => error.text.as_str(),
            (Some(_), None) if !answer.errors.is_empty() => return Ok(None),
            // It names no error, so it may have crashed or lost its disk, which must kill nothing.
            (Some(1), None) if clean.code == Some(0) && self.ask(copy)?.code == Some(0) => {
                answer.output.lines().find(|line| !line.trim().is_empty()).unwrap_or("it fails")
            }
            _ => return Err(self.failure(&format!("broke down on mutant {}", mutant.id), &answer)),
        };
        Ok(Some(format!("type check `{}`: {}", self.command, error.trim())))
    }

    fn ask(&self, copy: &ProjectCopy) -> Result<Answer, RunError> {
        let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
        let mut command = Command::new(shell);
        command.args([flag, self.command]).current_dir(&copy.root).stdin(Stdio::null());
        let scripts = self.python.parent().unwrap_or(self.root);
        let path = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([scripts.to_owned()].into_iter().chain(env::split_paths(&path)));
        command.envs(path.map(|path| ("PATH", path)));
        let virtualenv = scripts.parent().filter(|home| home.join("pyvenv.cfg").exists());
        // `uv run` would otherwise install the copy into the user's virtualenv.
        command.envs(virtualenv.map(|home| ("VIRTUAL_ENV", home))).env("UV_NO_SYNC", "1");
        // Ctrl-C must not reach the checker, whose failure would look like a rejection.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let result = command.output().map_err(RunError::at(Path::new(shell)))?;
        let output = String::from_utf8_lossy(&[result.stdout, result.stderr].join(&b'\n'))
            .replace(&format!("{}/", copy.root.display()), "");
        Ok(Answer { code: result.status.code(), errors: errors::read(&output), output })
    }

    fn failure(&self, what: &str, answer: &Answer) -> RunError {
        let lines: Vec<_> = answer.output.trim().lines().collect();
        let output = lines[lines.len().saturating_sub(KEPT_OUTPUT_LINES)..].join("\n");
        RunError::bad(
            format!("the type checker `{}`", self.command),
            format!("it {what}\n\n{output}"),
        )
    }
}
