//! The files that a run mutates.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use mbhmpi_project::{Listed, Search, Sources};
use mbhmpi_runner::{Scope, Settings, Store};
use miette::{Result, Severity, bail, miette};

use super::{ROOT, report};
use crate::files::{self, Found, name_of};
use crate::output::{self, inert};

/// `path` from the project's root.
pub(crate) fn relative(path: &Path) -> Result<PathBuf> {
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

/// The project's sources, with any further code in `asked`.
pub(super) fn find(settings: &Settings, asked: &[PathBuf]) -> Result<Sources> {
    let sources = settings.sources(ROOT.as_ref(), asked).map_err(report)?;
    if sources.names().next().is_none() {
        sources.summary(|_| true).iter().for_each(files::note_left_out);
        bail!(help = "name it, or set `paths` in [tool.mbhmpi]", "found no Python code to mutate");
    }
    Ok(sources)
}

/// The files that a run is about.
pub(super) struct InScope {
    pub(super) to_list: Vec<String>,
    /// The files and directories of which no mutant can be tested.
    pub(super) unreadable: Vec<String>,
}

/// Finds what is in `scope`, and tells the user what of that is left out.
pub(super) fn in_scope(
    sources: &Sources,
    settings: &Settings,
    scope: &Scope,
    store: &Store,
) -> Result<InScope> {
    let unreadable = sources.unreadable.iter().map(|place| place.name.as_str());
    let all: Vec<_> =
        sources.files().map(|(name, _)| name).chain(unreadable).map(String::from).collect();
    let needed = scope.files(&all, store).map_err(report)?;
    let needed: HashSet<_> = needed.into_iter().map(String::as_str).collect();
    sources.summary(|name| needed.contains(name)).iter().for_each(files::note_left_out);

    let places = sources.unreadable.iter().filter(|place| needed.contains(place.name.as_str()));
    let mut unreadable: Vec<_> =
        places.inspect(|place| files::warn_of(place)).map(|place| place.name.clone()).collect();
    let mut to_list: Vec<_> = sources.names().filter(|name| needed.contains(name)).collect();
    let compiled = settings.compiled_modules(ROOT.as_ref(), &to_list).map_err(report)?;
    to_list.retain(|name| !compiled.contains_key(*name));
    for (name, module) in compiled {
        output::show(&miette!(
            severity = Severity::Warning,
            help = "delete the compiled module to test its source, or put the source in `exclude`",
            "skipped {}: Python imports {} in its place",
            inert(&name),
            inert(&module)
        ));
        unreadable.push(name);
    }
    Ok(InScope { to_list: to_list.into_iter().map(String::from).collect(), unreadable })
}

fn is_at(paths: &[PathBuf], name: &str) -> bool {
    paths.iter().any(|path| Path::new(name).starts_with(path))
}

/// The files that `run` would meet at these paths. One outside the project is held to its own.
pub(crate) fn files_at(settings: &Settings, paths: &[PathBuf]) -> Result<Search> {
    let (mut inside, mut outside) = (Vec::new(), Vec::new());
    for path in paths {
        match relative(path) {
            Ok(relative) if path.exists() => inside.push(relative),
            _ => outside.push(path.clone()),
        }
    }
    let mut search = Search::for_sources(&outside).map_err(output::report)?;
    if !inside.is_empty() {
        let sources = find(settings, &inside)?;
        for (name, reason) in sources.files().filter(|(name, _)| is_at(&inside, name)) {
            let Found { path, is_named } = found(name, settings, &inside);
            search.files.push(Listed { path, name: name.to_owned(), is_named, reason });
        }
        search.left_out.extend(sources.summary(|name| is_at(&inside, name)));
        search
            .unreadable
            .extend(sources.unreadable.into_iter().filter(|place| is_at(&inside, &place.name)));
    }
    Ok(search)
}

/// The source of this name. A fault in it is an error if it was named, and else a warning.
pub(super) fn found(name: &str, settings: &Settings, asked: &[PathBuf]) -> Found {
    let is_named = asked.iter().chain(&settings.paths).any(|path| name_of(path) == name);
    Found { path: name.into(), is_named }
}
