//! Which files `run` mutates, and with which rules.

use std::path::{Path, PathBuf};

use mbhmpi_runner::{Listing, Settings};
use mbhmpi_runtime::Matcher;
use miette::{Result, bail};
use rayon::prelude::*;

use super::{ROOT, report};
use crate::files::{Found, name_of, python_files};
use crate::output::inert;
use crate::packs::{self, Rules};
use crate::workbench::diagnostics;

/// The mutants of the project's sources, and of any further code in `asked`.
pub(super) fn list(settings: &Settings, rules: &Rules, asked: &[PathBuf]) -> Result<Vec<Listing>> {
    let (files, matchers) = rayon::join(|| files(settings, asked), || matchers(settings, rules));
    let (files, matchers) = (files?, matchers?);
    let list = |file: &Found| {
        let listing = |source| Listing::new(name_of(&file.path), source, &matchers, settings);
        file.load()?.map(listing).transpose().map_err(report)
    };
    files.par_iter().filter_map(|file| list(file).transpose()).collect()
}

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

fn files(settings: &Settings, asked: &[PathBuf]) -> Result<Vec<Found>> {
    let found_in = |paths: &[PathBuf]| {
        let paths = paths.iter().map(|path| Ok(Path::new(ROOT).join(relative(path)?)));
        let mut found = python_files(&paths.collect::<Result<Vec<_>>>()?)?;
        // A link's target is mutated under its own name, if it is in the project.
        found.retain(|file| !file.path.is_symlink());
        Result::<_>::Ok(found)
    };
    let whole = [PathBuf::from(ROOT)];
    let found = found_in(if settings.paths.is_empty() { &whole } else { &settings.paths })?;
    let names: Vec<_> = found.iter().map(|file| name_of(&file.path)).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let sources = settings.sources(&names).map_err(report)?;
    let is_source = |file: &Found| sources.binary_search(&name_of(&file.path).as_str()).is_ok();
    let mut files: Vec<_> = found.into_iter().filter(is_source).collect();
    // A path that holds none of the project's sources is taken to hold more of them.
    for path in asked {
        if path.is_file() || !files.iter().any(|file| file.path.starts_with(path)) {
            let mut more = found_in(std::slice::from_ref(path))?;
            more.retain(|file| file.is_named || !Settings::is_test(&name_of(&file.path)));
            files.splice(..0, more);
        }
    }
    files.sort_by_cached_key(|file| name_of(&file.path));
    files.dedup_by(|a, b| a.path == b.path);
    if files.is_empty() {
        bail!(help = "name it, or set `paths` in [tool.mbhmpi]", "found no Python code to mutate");
    }
    Ok(files)
}

/// Each with its limit for a function.
fn matchers(settings: &Settings, rules: &Rules) -> Result<Vec<(Matcher, Option<usize>)>> {
    let asked = if rules.packs.is_empty() { &settings.rules } else { &rules.packs };
    let classic = [PathBuf::from("std:classic")];
    let packs = if asked.is_empty() { &classic[..] } else { asked };
    let mut programs = packs.iter().map(|pack| packs::load(pack)).collect::<Result<Vec<_>>>()?;
    if !settings.dict_synonyms.is_empty() {
        let program = mbhmpi_compiler::compile("dict_synonyms", &synonyms(&settings.dict_synonyms));
        programs.push(program.map_err(|errors| diagnostics::report(&errors))?);
    }
    let mut matchers = vec![(Matcher::new(programs), None)];
    if asked.is_empty() && settings.mined_per_function > 0 {
        let mined = Matcher::new(vec![packs::load("std:mined".as_ref())?]);
        matchers.push((mined, Some(settings.mined_per_function)));
    }
    Ok(matchers)
}

/// Rules that do to these callables what std:classic does to `dict`.
fn synonyms(names: &[String]) -> String {
    let rewrite =
        |name| format!(r#"`{name}($$a, $k=$v, $$b)` => `{name}($$a, ${{k + "XX"}}=$v, $$b)`"#);
    format!(
        r#"operator any.rename_synonym_key {{
             doc "Misspells a key of something that works like a dict."
             ask "Does anything read this key?"
             tags argument, argument-keyword
             {}
           }}
           rule dict_synonyms {{ match k: _  apply any.rename_synonym_key at k }}"#,
        names.iter().map(rewrite).collect::<Vec<_>>().join("\n")
    )
}
