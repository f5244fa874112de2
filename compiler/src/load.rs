//! Follows `use` from one file to all that it needs, each read once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mbhmpi_grammar::syntax::{File, Use};
use mbhmpi_grammar::{MAX_NESTING, parse};
use rustc_hash::FxHashMap;

use crate::{Diagnostic, Document, Errors, Location};

/// A parsed file.
#[derive(Debug)]
pub struct Unit {
    pub document: Arc<Document>,
    pub syntax: File,
    /// What each `use` led to.
    pub used: Vec<Option<Arc<Document>>>,
    /// The units that this one uses itself.
    pub(crate) uses: BTreeSet<usize>,
    /// The units whose names this one may mention bare: itself and those that it uses without
    /// `as`, at any remove.
    pub(crate) sees: BTreeSet<usize>,
    /// This unit and those that it uses in any way, at any remove.
    pub(crate) reaches: BTreeSet<usize>,
    /// The unit that each word before a `::` stands for.
    pub(crate) namespaces: BTreeMap<String, usize>,
}

impl Unit {
    /// The namespace that a `use` without `as` gives this unit.
    fn name(&self) -> Option<&str> {
        let stated = self.syntax.about.as_ref().map(|about| about.name.text.as_str());
        self.document.standard_name().or(stated)
    }
}

/// The units, each after those that it uses, and the errors of reading and parsing them.
pub(crate) fn load(root: Arc<Document>, unsaved: &[Arc<Document>]) -> (Vec<Unit>, Vec<Diagnostic>) {
    let mut loader = Loader { unsaved, ..Loader::default() };
    loader.add(root);
    (loader.units, loader.errors)
}

#[derive(Default)]
struct Loader<'a> {
    unsaved: &'a [Arc<Document>],
    units: Vec<Unit>,
    finished: FxHashMap<PathBuf, usize>,
    /// The files being loaded, from the root down.
    open: Vec<PathBuf>,
    errors: Vec<Diagnostic>,
}

impl Loader<'_> {
    fn add(&mut self, document: Arc<Document>) -> usize {
        let syntax = parse(document.text());
        self.errors
            .extend(syntax.errors.iter().map(|error| Diagnostic::of_syntax(&document, error)));
        self.open.push(identity(document.path()));
        let used: Vec<_> =
            syntax.uses.iter().map(|import| self.follow(import, &document)).collect();
        let index = self.units.len();
        self.finished.extend(self.open.pop().map(|path| (path, index)));
        let (mut sees, mut reaches) = (BTreeSet::from([index]), BTreeSet::from([index]));
        let (mut namespaces, mut aliased) = (BTreeMap::new(), BTreeMap::new());
        for (unit, Use { alias, .. }) in used.iter().zip(&syntax.uses) {
            let Some(unit) = *unit else { continue };
            let inner = &self.units[unit];
            reaches.extend(&inner.reaches);
            let Some(alias) = alias else {
                sees.extend(&inner.sees);
                namespaces.extend(inner.namespaces.clone());
                namespaces.extend(inner.name().map(|name| (name.to_owned(), unit)));
                continue;
            };
            if aliased.insert(alias.text.clone(), unit).is_some() {
                let message = format!("two packs are used as `{}`", alias.text);
                self.errors.push(document.at(&alias.span).error(message));
            }
        }
        namespaces.append(&mut aliased);
        let uses = used.iter().flatten().copied().collect();
        let used =
            used.iter().map(|unit| unit.map(|unit| self.units[unit].document.clone())).collect();
        self.units.push(Unit { document, syntax, used, uses, sees, reaches, namespaces });
        index
    }

    fn follow(&mut self, import: &Use, user: &Arc<Document>) -> Option<usize> {
        let folder = user.path().parent().filter(|_| !import.is_standard);
        let path = folder.unwrap_or(Path::new("")).join(&import.source.text);
        let place = user.at(&import.source.span);
        if let Some(&unit) = self.finished.get(&identity(&path)) {
            return Some(unit);
        }
        match self.read(&path, place) {
            Ok(document) => return Some(self.add(document)),
            Err(Errors(errors)) => self.errors.extend(errors),
        }
        None
    }

    fn read(&self, path: &Path, place: Location) -> Result<Arc<Document>, Errors> {
        let refusal = |reason: &str| {
            place.clone().error(format!("cannot use `{}`: {reason}", path.display()))
        };
        let file = identity(path);
        let reason = if self.open.contains(&file) {
            "it uses this file in turn".to_owned()
        } else if self.open.len() > MAX_NESTING {
            format!("files may use one another at most {MAX_NESTING} deep")
        } else if let Some(document) =
            self.unsaved.iter().find(|document| identity(document.path()) == file)
        {
            return Ok(document.clone());
        } else if path.exists() && !path.is_file() {
            // Reading a pipe or a terminal could wait for ever.
            "it is no regular file".to_owned()
        } else {
            let at_use = |error: Diagnostic| match error.location.document.text() {
                "" => refusal(&error.message).help(error.help),
                _ => error,
            };
            return Document::open(path)
                .map_err(|Errors(errors)| Errors(errors.into_iter().map(at_use).collect()));
        };
        Err(Errors(vec![refusal(&reason)]))
    }
}

/// The same for every way to spell the path of one file.
fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
