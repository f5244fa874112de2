//! `--test`: a command that judges the repairs which scoring cannot.

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use mbhmpi_inspection::{Assessment, Key, Patch, Status};
use mbhmpi_python::Source;
use miette::{IntoDiagnostic, Result, miette};

use super::console;
use super::copies::{self, Placed};
use super::store::make_directory;
use crate::output::{self, inert};

/// A run that takes this many times as long as the clean code's, and a margin, is in a loop.
const SLOWDOWN: u32 = 5;
const MARGIN: Duration = Duration::from_secs(10);

/// It runs in a copy of the project, so that the user's files are never touched.
pub(super) struct TestCommand<'a> {
    command: &'a str,
    files: &'a [Placed],
    copy: tempfile::TempDir,
}

impl<'a> TestCommand<'a> {
    pub(super) fn new(command: &'a str, files: &'a [Placed]) -> Result<Self> {
        let (copy, here) = (tempfile::tempdir().into_diagnostic()?, Path::new("."));
        copies::write_copy(here, &copies::project_files(here), copy.path(), |_| None)?;
        // A package may need files that git ignores, such as a compiled module.
        files.iter().for_each(|file| file.copy_neighbours(copy.path()));
        Ok(Self { command, files, copy })
    }

    /// The repairs that it finds right, each as a file and a mutation. It must pass on the clean
    /// code, fail on the fault alone, and pass on the repair.
    pub(super) fn judge(
        &self,
        files: &[(&Key, &Source)],
        assessments: &[Assessment],
    ) -> Result<Vec<(usize, usize)>> {
        // A fault that looks missed may have been made up for elsewhere.
        let patch = Patch::of(files);
        let doubts = assessments.iter().enumerate().flat_map(|(file, assessment)| {
            let open = assessment
                .mutations
                .iter()
                .enumerate()
                .filter(|(_, it)| it.status != Status::Restored);
            open.map(move |(mutation, judged)| (file, mutation, judged))
        });
        let doubts = Vec::from_iter(
            doubts.filter(|&(file, mutation, _)| patch.has_edit_for(file, mutation)),
        );
        if doubts.is_empty() {
            return Ok(Vec::new());
        }
        let clean = Vec::from_iter(files.iter().map(|(key, _)| key.clean().clone()));
        let start = Instant::now();
        if !self.passes(&clean, None, false)? {
            let command = inert(self.command);
            output::note(format_args!(
                "`{command}` fails on a copy of the clean code, so it judges nothing."
            ));
            return Ok(Vec::new());
        }
        let (limit, mut right) = (Some(SLOWDOWN * start.elapsed() + MARGIN), Vec::new());
        for (file, mutation, judged) in doubts {
            let (key, mut faulty) = (files[file].0, clean.clone());
            faulty[file] = key.with_fault(mutation).unwrap_or_else(|| key.clean().clone());
            let is_passed = match Patch::trial(files, file, mutation) {
                Ok(repaired) => self.passes(&repaired, limit, false)?,
                Err(_) => false,
            };
            let outcome = if !is_passed {
                "fail on"
            } else if self.passes(&faulty, limit, false)? {
                "pass with the fault too, so they cannot judge"
            } else {
                right.push((file, mutation));
                "confirm"
            };
            // The place of a fault that is still missed must not be given away.
            if assessments[file].found[mutation] || right.last() == Some(&(file, mutation)) {
                let (name, line) = (inert(key.file()), judged.fixed_line);
                output::note(format_args!("The tests {outcome} your repair at {name}:{line}."));
            }
        }
        Ok(right)
    }

    /// Runs it with these sources in place of the files.
    pub(super) fn passes(
        &self,
        sources: &[Source],
        limit: Option<Duration>,
        is_shown: bool,
    ) -> Result<bool> {
        let copy = self.copy.path();
        for (file, source) in self.files.iter().zip(sources) {
            // It may be a link that leads out of the copy, so it is not written through.
            let path = copy.join(&file.relative);
            let _ = std::fs::remove_file(&path);
            make_directory(path.parent().unwrap_or(copy))?;
            output::write_file(&path, source.bytes())?;
        }
        // The copy must come before an editable install of the original.
        let inherited = std::env::var_os("PYTHONPATH");
        let roots = self.files.iter().map(|file| file.import_root(copy));
        let path =
            std::env::join_paths(roots.chain(inherited.iter().flat_map(std::env::split_paths)));
        let stream = || if is_shown { Stdio::from(std::io::stderr()) } else { Stdio::null() };
        let mut command = console::shell(self.command);
        command.current_dir(copy).stdin(Stdio::null()).stdout(stream()).stderr(stream());
        // Python would take the bytecode of one version for that of the next.
        command.env("PYTHONPATH", path.into_diagnostic()?).env("PYTHONDONTWRITEBYTECODE", "1");
        let failed = |error| miette!("cannot run `{}`: {error}", inert(self.command));
        let (mut child, start) = (command.spawn().map_err(failed)?, Instant::now());
        loop {
            if let Some(status) = child.try_wait().map_err(failed)? {
                return Ok(status.success());
            } else if limit.is_some_and(|limit| start.elapsed() > limit) {
                child.kill().map_err(failed)?;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}
