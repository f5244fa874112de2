//! Putting survivors to the project's type checker, in a copy of the project.

mod errors;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, mpsc};
use std::time::Instant;
use std::{env, thread};

use mbhmpi_project::sandbox::{self, Finished, Sandbox};

use self::errors::TypeError;
use crate::RunError;
use crate::listing::Pending;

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
    pub(crate) sandbox: &'a sandbox::Options,
}

struct Answer {
    /// `None` if a signal ended the checker.
    code: Option<i32>,
    errors: Vec<TypeError>,
    output: String,
}

impl Answer {
    /// Whether the checker has done its work and found no error.
    fn is_clean(&self) -> bool {
        let only_warns = self.errors.is_empty() && errors::has_warning(&self.output);
        self.code == Some(0) || self.code == Some(1) && only_warns
    }
}

impl TypeChecker<'_> {
    /// Passes each survivor to `on_checked`, with the reason if the checker rejects it.
    pub(crate) fn check<'l>(
        &self,
        survivors: &[Pending<'l>],
        jobs: usize,
        deadline: Option<Instant>,
        mut on_checked: impl FnMut(Pending<'l>, Option<String>) -> Result<(), RunError>,
    ) -> Result<(), RunError> {
        let waiting = Mutex::new(survivors.iter().copied());
        let is_in_time = || deadline.is_none_or(|deadline| Instant::now() < deadline);
        let next = &|| waiting.lock().expect("no panic").next().filter(|_| is_in_time());
        thread::scope(|scope| {
            let (sender, checked) = mpsc::channel();
            for _ in 0..jobs.min(survivors.len().div_ceil(SURVIVORS_PER_COPY)) {
                let sender = sender.clone();
                scope.spawn(move || {
                    let work = || {
                        let copy = self.sandbox(survivors.iter().map(|one| &*one.listing.name))?;
                        let clean = self.ask_about_clean(&copy)?;
                        while let Some(survivor) = next() {
                            let rejection = self.rejection(&copy, survivor, &clean)?;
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
        let copy = self.sandbox([name])?;
        self.ask_about_clean(&copy)?;
        copy.show([(Path::new(name), &b"def (\n"[..])])?;
        Ok(self.ask(&copy)?.is_clean())
    }

    fn sandbox<'n>(&self, files: impl IntoIterator<Item = &'n str>) -> Result<Sandbox, RunError> {
        let files: BTreeSet<_> = files.into_iter().map(Path::new).collect();
        Ok(Sandbox::new(self.root, files, self.sandbox)?)
    }

    fn ask_about_clean(&self, copy: &Sandbox) -> Result<Answer, RunError> {
        let mut answer = copy.learn(|| self.ask(copy))??;
        if !answer.is_clean() && answer.errors.is_empty() {
            answer.output.extend(copy.explain_failure());
            return Err(self.failure("fails with no mutant, and names no type error", &answer));
        }
        Ok(answer)
    }

    fn rejection(
        &self,
        copy: &Sandbox,
        survivor: Pending<'_>,
        clean: &Answer,
    ) -> Result<Option<String>, RunError> {
        let (mutant, source) = (&survivor.candidate.mutant, &survivor.listing.source);
        let mutated = mutant.bytes_in(source).expect("a listed mutant fits its file");
        copy.show([(Path::new(&mutant.file), &mutated[..])])?;
        let answer = self.ask(copy)?;
        copy.show([])?;
        let error = match (answer.code, errors::first_new(&answer.errors, &clean.errors)) {
            _ if answer.is_clean() => return Ok(None),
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

    fn ask(&self, copy: &Sandbox) -> Result<Answer, RunError> {
        let mut command = copy.shell(self.command);
        let scripts = self.python.parent().unwrap_or(self.root);
        let path = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([scripts.to_owned()].into_iter().chain(env::split_paths(&path)));
        command.envs(path.map(|path| ("PATH", path)));
        let virtualenv = scripts.parent().filter(|home| home.join("pyvenv.cfg").exists());
        command.envs(virtualenv.map(|home| ("VIRTUAL_ENV", home)));
        // The copy is not restored, so the checker keeps its cache.
        let Finished { code, output, .. } = copy.run(command, None)?;
        let output = output.replace(&format!("{}/", copy.directory().display()), "");
        Ok(Answer { code, errors: errors::read(&output), output })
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
