//! Follows `use` from one file to all that it needs, each read once.

use std::collections::BTreeSet;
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
    /// The units whose names this one may mention: itself and those that it uses, at any remove.
    pub(crate) sees: BTreeSet<usize>,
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
        self.errors.extend(syntax.errors.iter().map(|it| Diagnostic::of_syntax(&document, it)));
        self.open.push(identity(document.path()));
        let used: Vec<_> = syntax.uses.iter().map(|it| self.follow(it, &document)).collect();
        let index = self.units.len();
        self.finished.extend(self.open.pop().map(|path| (path, index)));
        let inherited = used.iter().flatten().flat_map(|&unit| &self.units[unit].sees);
        let sees = inherited.copied().chain([index]).collect();
        let used = used.iter().map(|it| it.map(|unit| self.units[unit].document.clone())).collect();
        self.units.push(Unit { document, syntax, used, sees });
        index
    }

    fn follow(&mut self, import: &Use, user: &Arc<Document>) -> Option<usize> {
        let (path, place) = match import {
            Use::Standard(name) => (PathBuf::from(&name.text), user.at(&name.span)),
            Use::File(name) => (
                user.path().parent().unwrap_or(Path::new("")).join(&name.text),
                user.at(&name.span),
            ),
        };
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
        } else if let Some(document) = self.unsaved.iter().find(|it| identity(it.path()) == file) {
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
