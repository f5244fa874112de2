//! The project's code as it is today, indexed for finding where old code has gone.

use mbhmpi_python::{Kind, Model, Node, Source};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::mapping::MIN_TELLING_SIZE;
use super::shapes::Shapes;
use super::unit::{
    is_awaited, is_bound_here, is_member_name, is_variable, lines, names, nodes_of, units,
};

/// A shape that more units have says nothing of where code went.
const MAX_HOLDERS: usize = 8;

/// The files on which fixes are undone.
pub struct Today<'t> {
    pub(super) files: Vec<File<'t>>,
    units: Vec<Unit<'t>>,
    /// The indices of the units, by their own names. A module has its file's.
    by_name: FxHashMap<&'t str, Vec<usize>>,
    /// Each telling shape with a unit that has it, sorted.
    shapes: Vec<(u64, usize)>,
    /// The files that define each global, other than by an import.
    homes: FxHashMap<&'t str, Vec<usize>>,
    members: FxHashMap<&'t str, Uses>,
    awaited_methods: FxHashSet<&'t str>,
    /// The first words of all that is imported.
    imported: FxHashSet<String>,
}

pub(super) struct File<'t> {
    pub(super) path: &'t str,
    pub(super) source: &'t Source,
    pub(super) model: Model<'t>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Unit<'t> {
    pub(super) file: usize,
    pub(super) node: Node<'t>,
}

/// How often a name is given a value, and how often it is read.
#[derive(Clone, Copy, Default)]
pub(super) struct Uses {
    pub(super) bindings: usize,
    pub(super) reads: usize,
}

impl Uses {
    pub(super) fn count(&mut self, name: Node<'_>) {
        *(if is_bound_here(name) { &mut self.bindings } else { &mut self.reads }) += 1;
    }
}

impl<'t> Today<'t> {
    /// The paths have `/` between their names. An edit names its file by its index here.
    pub fn new(files: &'t [(String, Source)]) -> Self {
        let file = |(path, source): &'t (String, Source)| File {
            path,
            source,
            model: Model::of(source.tree()),
        };
        let files: Vec<_> = files.par_iter().map(file).collect();
        let mut today = Self {
            files: Vec::new(),
            units: Vec::new(),
            by_name: FxHashMap::default(),
            shapes: Vec::new(),
            homes: FxHashMap::default(),
            members: FxHashMap::default(),
            awaited_methods: FxHashSet::default(),
            imported: FxHashSet::default(),
        };
        files.into_iter().for_each(|file| today.add(file));
        let shapes = today.units.par_iter().enumerate().flat_map_iter(|(index, unit)| {
            telling_shapes(unit.node).into_iter().map(move |shape| (shape, index))
        });
        today.shapes = shapes.collect();
        today.shapes.par_sort_unstable();
        today
    }

    fn add(&mut self, file: File<'t>) {
        let (index, tree) = (self.files.len(), file.source.tree());
        for node in units(tree) {
            let name = node.defined_name().unwrap_or_else(|| module_word(file.path));
            self.by_name.entry(name).or_default().push(self.units.len());
            self.units.push(Unit { file: index, node });
        }
        for symbol in file.model.symbols() {
            let Some(&name) = symbol.bindings.first() else { continue };
            if symbol.is_global() && symbol.imports().next().is_none() {
                self.homes.entry(name.label()).or_default().push(index);
            }
            // What a class defines is an attribute. What a module does, and a parameter, can at least
            // be named as one, or as a keyword.
            if symbol.owner.kind() == Kind::Class {
                self.members.entry(name.label()).or_default().count(name);
            } else if symbol.is_global() || symbol.parameter().is_some() {
                self.members.entry(name.label()).or_default();
            }
        }
        for name in names(tree.root()).filter(|&name| is_member_name(name)) {
            self.awaited_methods.extend(is_awaited(name).then(|| name.label()));
            let uses = self.members.entry(name.label()).or_default();
            if name.parent().is_some_and(|holder| holder.kind() == Kind::Attribute) {
                uses.count(name);
            }
        }
        self.imported.extend(file.model.imports().map(|import| first_word(&import.path).into()));
        self.files.push(file);
    }

    /// The units of this name.
    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = Unit<'t>> {
        self.by_name.get(name).into_iter().flatten().map(|&index| self.units[index])
    }

    /// The units that share the most rare code with `unit`, the likest first.
    pub(super) fn like(&self, unit: Node<'_>) -> impl Iterator<Item = Unit<'t>> {
        let mut votes: FxHashMap<usize, usize> = FxHashMap::default();
        for shape in telling_shapes(unit) {
            let start = self.shapes.partition_point(|other| other.0 < shape);
            let end = self.shapes.partition_point(|other| other.0 <= shape);
            for &(_, holder) in
                self.shapes[start..end].iter().filter(|_| end - start <= MAX_HOLDERS)
            {
                *votes.entry(holder).or_default() += MAX_HOLDERS / (end - start);
            }
        }
        let mut votes: Vec<_> = votes.into_iter().collect();
        votes.sort_unstable_by_key(|&(holder, votes)| (std::cmp::Reverse(votes), holder));
        votes.into_iter().map(|(holder, _)| self.units[holder])
    }

    /// The modules that define a global of this name.
    pub(super) fn homes_of(&self, name: &str) -> impl Iterator<Item = Unit<'t>> {
        let files = self.homes.get(name).into_iter().flatten();
        files.map(|&file| Unit { file, node: self.files[file].source.tree().root() })
    }

    /// The uses of `name` as an attribute, in all files. `None` if it is no keyword or global either.
    pub(super) fn member(&self, name: &str) -> Option<Uses> {
        self.members.get(name).copied()
    }

    /// Whether methods of this name are used, but never awaited.
    pub(super) fn is_synchronous(&self, name: &str) -> bool {
        self.member(name).is_some_and(|uses| uses.reads > 0) && !self.awaited_methods.contains(name)
    }

    /// Whether some file imports from this top-level module, which is then installed.
    pub(super) fn imports(&self, module: &str) -> bool {
        self.imported.contains(module)
    }

    /// Whether this is one of the project's own top-level modules or packages.
    pub(super) fn has_module(&self, module: &str) -> bool {
        self.named(module)
            .filter(|unit| unit.node.kind() == Kind::Module)
            .any(|unit| unit.node.tree().module_name().is_none_or(|name| name.as_str() == module))
    }
}

pub(super) fn first_word(dotted: &str) -> &str {
    dotted.split('.').next().unwrap_or(dotted)
}

/// The last word of the name of the module at `path`.
pub(super) fn module_word(path: &str) -> &str {
    let mut names = path.trim_end_matches(".py").rsplit('/');
    names.find(|&name| name != "__init__").unwrap_or_default()
}

/// The shapes of a function's larger pieces, whatever its variables are called.
fn telling_shapes(unit: Node<'_>) -> Vec<u64> {
    let lines = if unit.kind() == Kind::Module { Vec::new() } else { lines(unit) };
    let nodes: Vec<_> = lines.iter().flat_map(|&line| nodes_of(line)).collect();
    let bound = nodes.iter().filter(|&&node| node.is_target() && is_variable(node));
    let bound: FxHashSet<_> = bound.map(|name| name.label()).collect();
    let shapes =
        Shapes::new(unit, &lines, &|name| is_variable(name) && bound.contains(name.label()));
    let telling =
        nodes.iter().filter(|&&node| node.line() != unit && node.size() >= MIN_TELLING_SIZE);
    let mut telling: Vec<_> = telling.map(|&node| shapes.of(node)).collect();
    telling.sort_unstable();
    telling.dedup();
    telling
}
