//! Finding and reading the user's files.

use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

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

/// The files that `paths` name or hold, each once and in order of their paths. A directory's
/// hidden files, its virtualenvs and what .gitignore lists are left out.
pub(crate) fn python_files(paths: &[PathBuf]) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    for path in paths {
        if path.metadata().map_err(|error| unreadable(path, error, Severity::Error))?.is_dir() {
            found.extend(files_below(path).map(|path| Found { path, is_named: false }));
        } else {
            found.push(Found { path: without_dots(path), is_named: true });
        }
    }
    found.sort_by(|a, b| {
        a.path.as_os_str().cmp(b.path.as_os_str()).then(b.is_named.cmp(&a.is_named))
    });
    let mut seen = HashSet::new();
    found.retain(|file| {
        seen.insert(std::path::absolute(&file.path).unwrap_or_else(|_| file.path.clone()))
    });
    Ok(found)
}

fn files_below(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_environment =
        |path: &Path| path.join("pyvenv.cfg").exists() || path.join("conda-meta").exists();
    let is_foreign = move |entry: &ignore::DirEntry| {
        let is_directory = entry.file_type().is_some_and(|kind| kind.is_dir());
        is_directory
            && (["site-packages", "node_modules", "__pycache__"]
                .map(Some)
                .contains(&entry.file_name().to_str())
                || is_environment(entry.path()))
    };
    let mut walk = ignore::WalkBuilder::new(directory);
    // Outside a repository, as in an unpacked sdist, only the .gitignore files at or below count.
    let is_in_repository = directory
        .canonicalize()
        .is_ok_and(|path| path.ancestors().any(|folder| folder.join(".git").exists()));
    walk.require_git(is_in_repository)
        .parents(is_in_repository)
        .filter_entry(move |entry| !is_foreign(entry));
    walk.build().filter_map(|entry| match entry {
        Ok(entry) => {
            let is_python = entry.path().extension().is_some_and(|ending| ending == "py")
                && entry.path().is_file();
            is_python.then(|| without_dots(entry.path()))
        }
        Err(error) => {
            output::show(&miette!(severity = Severity::Warning, "{}", inert(&error.to_string())));
            None
        }
    })
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

/// A path as output shows it, and as mutant ids depend on it: with `/` on every system.
pub(crate) fn name_of(path: &Path) -> String {
    without_dots(path).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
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
