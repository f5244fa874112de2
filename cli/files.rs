//! Finding and reading the user's files.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

pub(crate) use mbhmpi_project::names::name_of;
use mbhmpi_project::{Listed, Search, Summary, Unreadable};
use mbhmpi_python::{MAX_SOURCE_BYTES, Source, SourceError};
use miette::{Report, Result, Severity, miette};

use crate::output::{self, inert};
use crate::snippet::Snippet;

/// A Python file to work on.
#[derive(Clone, Debug)]
pub(crate) struct Found {
    pub(crate) path: PathBuf,
    /// Named as an argument, not met in a directory.
    pub(crate) is_named: bool,
}

impl Found {
    /// The file's source. A fault in a named file is an error; one in any other file is shown as
    /// a warning, and gives `None`.
    pub(crate) fn load(&self) -> Result<Option<Source>> {
        let severity = if self.is_named { Severity::Error } else { Severity::Warning };
        match load_as(&self.path, severity) {
            Err(warning) if !self.is_named => {
                output::show(&warning);
                Ok(None)
            }
            loaded => loaded.map(Some),
        }
    }
}

impl From<&Listed> for Found {
    fn from(file: &Listed) -> Self {
        Self { path: file.path.clone(), is_named: file.is_named }
    }
}

/// The files that `paths` name, and the product's files in the directories that they name: each
/// once, in order of their paths.
pub(crate) fn python_files(paths: &[PathBuf]) -> Result<Vec<Found>> {
    let search = Search::for_sources(paths).map_err(output::report)?;
    Ok(taken(search).iter().map(Found::from).collect())
}

/// A file's name in its project, however its path was typed.
pub(crate) fn name_in_project(path: &Path) -> String {
    let listed = Search::for_all_files(&[path.to_owned()]).ok();
    listed.and_then(|mut search| search.files.pop()).map_or_else(|| name_of(path), |file| file.name)
}

/// The files that a search takes. The user is told of the others.
pub(crate) fn taken(Search { mut files, left_out, unreadable }: Search) -> Vec<Listed> {
    unreadable.iter().for_each(warn_of);
    left_out.iter().for_each(note_left_out);
    files.retain(|file| file.reason.is_none());
    files
}

pub(crate) fn warn_of(Unreadable { name, cause }: &Unreadable) {
    output::show(&miette!(severity = Severity::Warning, "skipped {}: {cause}", inert(name)));
}

pub(crate) fn note_left_out(summary: &Summary) {
    let advice = if summary.is_cut_short { " `mbhmpi mutants . --files` lists all." } else { "" };
    // A line break in a name would let that name begin a line of a CI log.
    output::note(format_args!("Left out: {}.{advice}", inert(&summary.text).replace('\n', "\\n")));
}

/// Reads a file, but no more than one byte past `limit`, which the caller then refuses.
pub(crate) fn read(path: &Path, limit: usize) -> Result<Vec<u8>> {
    read_bounded(path, limit).map_err(|error| unreadable(path, error, Severity::Error))
}

fn read_bounded(path: &Path, limit: usize) -> std::io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::with_capacity(limit.min(file.metadata()?.len() as usize) + 1);
    file.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn unreadable(path: &Path, error: std::io::Error, severity: Severity) -> Report {
    miette!(severity = severity, "cannot read {}: {error}", inert(&path.to_string_lossy()))
}

/// Reads a Python file. The error shows the place and the cause.
pub(crate) fn load_source(path: &Path) -> Result<Source> {
    load_as(path, Severity::Error)
}

fn load_as(path: &Path, severity: Severity) -> Result<Source> {
    if path.extension().is_some_and(|ending| ending == "ipynb") {
        return Err(miette!(
            help = "export its code, as `jupyter nbconvert --to script` does, and name that file",
            "{}: notebooks are not read",
            inert(&name_of(path))
        ));
    }
    let bytes =
        read_bounded(path, MAX_SOURCE_BYTES).map_err(|error| unreadable(path, error, severity))?;
    let source =
        Source::decode(bytes).map_err(|error| source_report(&name_of(path), &error, severity))?;
    Ok(source.saved_at(path))
}

/// Shows a fault in the Python file `name`, with its line.
pub(crate) fn source_report(name: &str, error: &SourceError, severity: Severity) -> Report {
    let skipped = if severity == Severity::Warning { "skipped " } else { "" };
    Snippet::new(format!("{skipped}{name}:{error}"), &error.line, error.position, severity).into()
}

/// The project's `.mbhmpi` directory, made on first use and hidden from git.
pub(crate) fn state_directory(root: &Path) -> Result<PathBuf> {
    mbhmpi_project::state_directory(root).map_err(output::report)
}
