//! The project as it is today: the healthy code that operators are tried on, and its own names.

use std::ops::Range;
use std::path::Path;

use mbhmpi_history::FilePair;
use mbhmpi_python::{Field, Kind, Model, ModuleName, Node, NodeId, Source, Tree, is_builtin_name};
use mbhmpi_runtime::{Match, Matcher};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::library::Suspect;
use crate::names::is_built_in_method;
use crate::undo::{FileEdit, Today};

#[derive(Default)]
pub(crate) struct CurrentTree {
    /// Each path with its code, a repository at a time.
    files: Vec<(String, Source)>,
    /// Which of the files each repository has.
    repositories: FxHashMap<String, Range<usize>>,
    /// The folders with an `__init__.py`, by repository.
    packages: FxHashMap<String, FxHashSet<String>>,
    /// The functions, classes, constants, fields and parameters that the project defines.
    defined: FxHashSet<String>,
}

/// One repository's files, each with its path.
type Files<'c> = &'c [(String, Source)];

/// Undoes fixes on the files of a [`CurrentTree`].
pub(crate) struct Undoer<'c>(FxHashMap<&'c str, (Files<'c>, Today<'c>)>);

impl Undoer<'_> {
    /// Today's files that still have some of a fix, each with and without it.
    pub(crate) fn undone(&self, repository: &str, fix: &[FilePair]) -> Vec<FilePair> {
        let Some((files, today)) = self.0.get(repository) else { return Vec::new() };
        let pair = |edits: &[FileEdit]| {
            let (path, source) = &files[edits[0].file];
            let buggy = FileEdit::applied(edits, source).into_bytes();
            FilePair::new(path.clone(), buggy, source.text().into())
        };
        today.undo(fix).whole.chunk_by(|a, b| a.file == b.file).map(pair).collect()
    }
}

impl CurrentTree {
    /// Files that do not parse are left out.
    pub(crate) fn add(&mut self, repository: &str, files: Vec<(String, Vec<u8>)>) {
        let packages = files.iter().filter_map(|(path, _)| path.strip_suffix("/__init__.py"));
        self.packages.entry(repository.into()).or_default().extend(packages.map(String::from));
        let read = files.into_par_iter().filter_map(|(path, bytes)| {
            let source = Source::decode_unchecked(bytes).ok()?;
            let source = source.in_module(self.module_name(repository, &path));
            Some((definitions(source.tree()), (path, source)))
        });
        let (defined, files): (Vec<_>, Vec<_>) = read.unzip();
        self.repositories
            .insert(repository.into(), self.files.len()..self.files.len() + files.len());
        self.files.extend(files);
        self.defined.extend(defined.into_iter().flatten());
    }

    pub(crate) fn undoer(&self) -> Undoer<'_> {
        let repositories =
            self.repositories.iter().map(|(name, own)| (&**name, &self.files[own.clone()]));
        Undoer(repositories.map(|(name, files)| (name, (files, Today::new(files)))).collect())
    }

    /// A node of the file with this index, as a place for a person to look at.
    pub(crate) fn suspect(&self, file: usize, node: NodeId) -> Suspect {
        let (path, source) = &self.files[file];
        let line = source.tree().position(source.tree().node(node).range().start).line;
        let code = source.text().lines().nth(line - 1).unwrap_or_default().trim();
        Suspect { path: path.clone(), line, code: code.into() }
    }

    /// Whether today's tree was given. A file of pairs has none.
    pub(crate) fn is_known(&self) -> bool {
        !self.files.is_empty()
    }

    pub(crate) fn module_name(&self, repository: &str, path: &str) -> ModuleName {
        let packages = self.packages.get(repository);
        let is_package = |folder: &Path| {
            packages.zip(folder.to_str()).is_some_and(|(all, folder)| all.contains(folder))
        };
        ModuleName::of(Path::new(path), is_package)
    }

    pub(crate) fn defines(&self, name: &str) -> bool {
        self.defined.contains(name)
            && !is_builtin_name(name)
            && !is_built_in_method(name)
            && !name.ends_with("__")
    }

    /// Whether a full dotted name lies in one of the project's packages.
    pub(crate) fn has_package_of(&self, name: &str) -> bool {
        let top = name.split('.').next();
        top == Some("")
            || self.packages.values().flatten().any(|folder| folder.rsplit('/').next() == top)
    }

    /// For each operator of `matcher`, the file and the `note` of each match in today's code that has one.
    pub(crate) fn places<T: Send>(
        &self,
        matcher: &Matcher,
        note: impl Fn(&Match<'_>) -> Option<T> + Sync,
    ) -> Vec<Vec<(usize, T)>> {
        let count = matcher.programs().map(|program| program.pack.operators.len()).sum();
        let in_files = self.files.par_iter().map(|(_, source)| {
            let (mut notes, mut last) = (Vec::new(), vec![None; count]);
            matcher.matches(source.tree(), |found| {
                let (operator, node) = (found.origin.operator, Some(found.site.first().id()));
                if let Some(note) = (last[operator] != node).then(|| note(&found)).flatten() {
                    last[operator] = node;
                    notes.push((operator, note));
                }
            });
            notes
        });
        let mut places: Vec<_> = (0..count).map(|_| Vec::new()).collect();
        for (file, notes) in in_files.collect::<Vec<_>>().into_iter().enumerate() {
            notes.into_iter().for_each(|(operator, note)| places[operator].push((file, note)));
        }
        places
    }
}

fn definitions(tree: &Tree) -> FxHashSet<String> {
    let model = Model::of(tree);
    let names = tree.root().descendants().filter(|node| node.kind() == Kind::Name);
    names.filter(|&name| is_definition(name, &model)).map(|name| name.label().into()).collect()
}

fn is_definition<'t>(name: Node<'t>, model: &Model<'t>) -> bool {
    match name.holder_as(Field::Name).map(|holder| (holder.kind(), holder)) {
        Some((Kind::Def | Kind::Class, _)) => true,
        Some((Kind::Attribute, field)) => field.is_target() && field.receiver().label() == "self",
        Some((Kind::Parameter, parameter)) => !parameter.default_value().is_absent(),
        Some(_) => false,
        None => {
            let is_shared = model.symbol(name).is_some_and(|symbol| !symbol.is_function_variable());
            is_shared && name.is_target() && !name.is(Field::Alias)
        }
    }
}
