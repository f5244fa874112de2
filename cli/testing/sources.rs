//! Finding the project's Python files, for the runner to choose its sources from.

use std::path::{Path, PathBuf};

use mbhmpi_runner::Settings;
use miette::{Result, Severity, bail, miette};

use super::{ROOT, report};
use crate::files::{Found, name_of, python_files};
use crate::output::{self, inert};

/// `path` from the project's root.
pub(super) fn relative(path: &Path) -> Result<PathBuf> {
    if let (Ok(root), Ok(whole)) = (Path::new(ROOT).canonicalize(), path.canonicalize()) {
        let Ok(inside) = whole.strip_prefix(root) else {
            bail!(
                help = "run this in the directory where you run the tests",
                "{} is outside this project",
                inert(&path.to_string_lossy())
            );
        };
        return Ok(inside.to_owned());
    }
    Ok(path.to_owned())
}

/// The names of the project's sources, and of any further code in `asked`, in order.
pub(super) fn names(settings: &Settings, asked: &[PathBuf]) -> Result<Vec<String>> {
    let own = own_sources(settings)?;
    let mut names = own.clone();
    for path in asked {
        names.extend(Settings::sources_at(path, names_at(std::slice::from_ref(path))?, &own));
    }
    names.sort();
    names.dedup();
    if names.is_empty() {
        bail!(help = "name it, or set `paths` in [tool.mbhmpi]", "found no Python code to mutate");
    }
    Ok(names)
}

/// The files that `run` would mutate for these arguments. One outside the project counts whole.
pub(crate) fn files_at(settings: &Settings, paths: &[PathBuf]) -> Result<Vec<Found>> {
    let (mut inside, mut outside) = (Vec::new(), Vec::new());
    for path in paths {
        match relative(path) {
            Ok(relative) => inside.push(relative),
            Err(_) => outside.push(path.clone()),
        }
    }
    let mut files = python_files(&outside)?;
    if !inside.is_empty() {
        let names = names(settings, &inside)?;
        let is_asked = |name: &&String| inside.iter().any(|path| Path::new(name).starts_with(path));
        files.extend(names.iter().filter(is_asked).map(|name| found(name, settings, &inside)));
    }
    Ok(files)
}

/// The source of this name. A fault in it is an error if it was named, and else a warning.
pub(super) fn found(name: &str, settings: &Settings, asked: &[PathBuf]) -> Found {
    let is_named = asked.iter().chain(&settings.paths).any(|path| name_of(path) == name);
    Found { path: name.into(), is_named }
}

fn own_sources(settings: &Settings) -> Result<Vec<String>> {
    let whole = [PathBuf::from(ROOT)];
    let names = names_at(if settings.paths.is_empty() { &whole } else { &settings.paths })?;
    settings.sources_in(ROOT.as_ref(), &names).map_err(report)
}

fn names_at(paths: &[PathBuf]) -> Result<Vec<String>> {
    let paths = paths.iter().map(|path| Ok(Path::new(ROOT).join(relative(path)?)));
    let mut names = Vec::new();
    for Found { path, .. } in python_files(&paths.collect::<Result<Vec<_>>>()?)? {
        if path.to_str().is_none() {
            let name = inert(&name_of(&path)).into_owned();
            output::show(&miette!(
                severity = Severity::Warning,
                "skipped {name}: its name is not UTF-8"
            ));
        // A link's target is mutated under its own name, if it is in the project.
        } else if !path.is_symlink() {
            names.push(name_of(&path));
        }
    }
    Ok(names)
}
