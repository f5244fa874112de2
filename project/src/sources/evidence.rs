//! Weighs all that is known of each file.
//!
//! A file's place, name and contents give a first verdict. Where that is only a guess, an import
//! by the product overturns it, and the imports of that file count in their turn.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::django::Django;
use super::imports::Imports;
use super::layout::Layout;
use super::test_code::{TestCode, Tests};
use super::{Files, Reason, generated};
use crate::names::{join, split};

#[derive(Clone, Copy)]
struct Doubt {
    reason: Reason,
    /// Whether the reason gives way if the product imports the file.
    is_guess: bool,
}

type Doubts<'f> = BTreeMap<&'f str, Doubt>;

/// Each file, with the reason why it is no source if it is none.
pub(super) fn weigh(
    files: &Files,
    projects: &BTreeSet<String>,
) -> BTreeMap<String, Option<Reason>> {
    let django = Django::of(files);
    let layout = Layout::of(files, projects, django.sites().collect());
    let tests = Tests::of(files, &layout);
    let doubt = |name| Some((name, first_verdict(name, files, &layout, &tests, &django)?));
    let mut doubts: Doubts<'_> =
        files.names.par_iter().map(String::as_str).filter_map(doubt).collect();

    let pythonpath = tests.settings.iter().flat_map(|pytest| &pytest.pythonpath);
    let imports = Imports::new(files, &layout, pythonpath.map(String::as_str).collect());
    let mut imported = imported_by_product(files, &layout, &imports, &doubts);
    imported.extend(imported_by_tests(&imports, &doubts));
    while !imported.is_empty() {
        imported.retain(|name| {
            doubts.get(name).is_some_and(|doubt| doubt.is_guess) && doubts.remove(name).is_some()
        });
        imported = imported.par_iter().flat_map_iter(|name| imports.of(name)).collect();
    }
    files
        .names()
        .map(|name| (name.to_owned(), doubts.get(name).map(|doubt| doubt.reason)))
        .collect()
}

fn first_verdict(
    name: &str,
    files: &Files,
    layout: &Layout<'_>,
    tests: &Tests<'_>,
    django: &Django<'_>,
) -> Option<Doubt> {
    let certain = |reason| Some(Doubt { reason, is_guess: false });
    let guess = |reason| Some(Doubt { reason, is_guess: true });
    let (place, test) = (layout.reason(name), tests.kind_of(name));
    if files.root.join(name).is_symlink() {
        return certain(Reason::Link);
    }
    if let Some(reason @ (Reason::Vendored | Reason::Submodule)) = place {
        return certain(reason);
    }
    match test {
        Some(TestCode::Collected) => return certain(Reason::Test),
        Some(TestCode::Likely) => return guess(Reason::Test),
        Some(TestCode::Named) | None => {}
    }
    let is_alembic_script = |(folder, file)| {
        file == "env.py" && files.root.join(join(folder, "script.py.mako")).exists()
    };
    if django.is_set_up(files, name) {
        // An example's settings say nothing of the product.
        let is_own = test.is_none() && place != Some(Reason::Docs);
        return certain(if is_own { Reason::Settings } else { place.unwrap_or(Reason::Test) });
    }
    if is_alembic_script(split(name)) {
        return certain(Reason::Migration);
    }
    match generated::reason(name, &files.read(name)) {
        Some(reason) => certain(reason),
        None => test.map(|_| Reason::TestName).or(place).and_then(guess),
    }
}

/// What the undoubted files, the entry points and Django's settings lead to.
fn imported_by_product<'f>(
    files: &'f Files,
    layout: &Layout<'_>,
    imports: &Imports<'f>,
    doubts: &Doubts<'f>,
) -> Vec<&'f str> {
    let sources: Vec<_> = files.names().filter(|name| !doubts.contains_key(name)).collect();
    let mut imported = imported_by(imports, &sources, &having(doubts, |doubt| doubt.is_guess));
    for project in layout.projects() {
        let manifest = join(project.folder, "pyproject.toml");
        let is_own = matches!(layout.reason(&manifest), None | Some(Reason::Unpackaged))
            && !crate::names::is_test(&manifest);
        let modules = project.entry_modules().into_iter().filter(|_| is_own);
        imported.extend(modules.flat_map(|module| imports.resolve(&manifest, module)));
    }
    // Settings name an app for its tests too, and they may hold the name of any folder.
    let is_no_test =
        |name: &&str| doubts.get(name).is_some_and(|doubt| doubt.reason != Reason::Test);
    for settings in having(doubts, |doubt| doubt.reason == Reason::Settings) {
        let named = [imports.of(settings), imports.named_by_strings(settings)].concat();
        imported.extend(named.into_iter().filter(is_no_test));
    }
    imported
}

/// The scripts and unpackaged modules that tests import, and so are about.
fn imported_by_tests<'f>(imports: &Imports<'f>, doubts: &Doubts<'f>) -> Vec<&'f str> {
    let is_testable = |doubt: &Doubt| matches!(doubt.reason, Reason::Script | Reason::Unpackaged);
    let tests = having(doubts, |doubt| doubt.reason == Reason::Test);
    let mut imported = imported_by(imports, &tests, &having(doubts, is_testable));
    imported.retain(|name| doubts.get(name).is_some_and(is_testable));
    imported
}

/// Files that `importers` import, among which are all such `targets`.
fn imported_by<'f>(imports: &Imports<'f>, importers: &[&str], targets: &[&'f str]) -> Vec<&'f str> {
    if targets.is_empty() {
        return Vec::new();
    }
    let words = imports.words_leading_to(targets, importers);
    importers.par_iter().flat_map_iter(|name| imports.spelling(name, &words)).collect()
}

fn having<'f>(doubts: &Doubts<'f>, is_wanted: impl Fn(&Doubt) -> bool) -> Vec<&'f str> {
    doubts.iter().filter(|(_, doubt)| is_wanted(doubt)).map(|(&name, _)| name).collect()
}
