//! The project as it is today: the healthy code that operators are tried on, and its own names.

use std::path::Path;

use mbhmpi_python::{Field, Kind, Model, ModuleName, Node, Source, Tree, is_builtin_name};
use mbhmpi_runtime::{Match, Matcher};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::names::is_built_in_method;

#[derive(Default)]
pub(crate) struct CurrentTree {
    pub(crate) files: Vec<CurrentFile>,
    /// The folders with an `__init__.py`, by repository.
    packages: FxHashMap<String, FxHashSet<String>>,
    /// Every identifier.
    names: FxHashSet<String>,
    /// The functions, classes, constants, fields and parameters that the project defines.
    defined: FxHashSet<String>,
}

pub(crate) struct CurrentFile {
    pub(crate) source: Source,
    /// The full name of each name that its imports bind.
    pub(crate) imports: FxHashMap<String, String>,
}

impl CurrentTree {
    /// Files that do not parse are left out.
    pub(crate) fn add(&mut self, repository: &str, files: Vec<(String, Vec<u8>)>) {
        let packages = files.iter().filter_map(|(path, _)| path.strip_suffix("/__init__.py"));
        self.packages.entry(repository.into()).or_default().extend(packages.map(String::from));
        let read = files.into_par_iter().filter_map(|(path, bytes)| {
            let source = Source::decode_unchecked(bytes).ok()?;
            let source = source.in_module(self.module_name(repository, &path));
            let (imports, [defined, names]) = words_of(source.tree());
            Some((CurrentFile { source, imports }, names, defined))
        });
        for (file, names, defined) in read.collect::<Vec<_>>() {
            self.files.push(file);
            self.names.extend(names);
            self.defined.extend(defined);
        }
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

    pub(crate) fn mentions(&self, name: &str) -> bool {
        self.names.contains(name)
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

    /// Whether a file, of today or of any earlier day, lies beside the packages that there are.
    pub(crate) fn is_outside_packages(&self, path: &str) -> bool {
        let has_packages = self.packages.values().any(|folders| !folders.is_empty());
        has_packages && !path.rsplit('/').skip(1).any(|folder| self.has_package_of(folder))
    }

    /// For each operator of `matcher`, the file and a note of each place where it fires today.
    pub(crate) fn places<T: Send>(
        &self,
        matcher: &Matcher,
        note: impl Fn(&Match<'_>) -> T + Sync,
    ) -> Vec<Vec<(usize, T)>> {
        let count = matcher.programs().map(|program| program.pack.operators.len()).sum();
        let in_files = self.files.par_iter().map(|file| {
            let (mut notes, mut last) = (Vec::new(), vec![None; count]);
            matcher.matches(file.source.tree(), |found| {
                let (operator, node) = (found.origin.operator, Some(found.site.first().id()));
                if last[operator] != node && found.change().is_some() {
                    last[operator] = node;
                    notes.push((operator, note(&found)));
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

    pub(crate) fn nodes(&self) -> usize {
        self.files.iter().map(|file| file.source.tree().root().size()).sum()
    }
}

/// A file's imports, the names that it defines, and all of its names.
fn words_of(tree: &Tree) -> (FxHashMap<String, String>, [Vec<String>; 2]) {
    let model = Model::of(tree);
    let names = tree.root().descendants().filter(|node| node.kind() == Kind::Name);
    let lists = [true, false].map(|must_define| {
        let wanted = names.clone().filter(|&node| !must_define || is_definition(node, &model));
        wanted.map(Node::label).collect::<FxHashSet<_>>().into_iter().map(String::from).collect()
    });
    (model.imports().map(|import| (import.bound.to_owned(), import.meaning)).collect(), lists)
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
