//! The project's code, indexed for finding anchors in it. A file is read when it is first needed.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use mbhmpi_python::{
    BindingKind, Kind, Model, Node, NodeId, Source, Symbol, SymbolId, hash_bytes, parameters,
};
use mbhmpi_runtime::Mutation;
use rustc_hash::FxHashMap;

use super::guards::with_conditions;
use crate::places::{line_of, qualified_name};
use crate::shapes::{header, nameless};
use crate::{RunError, Store};

/// Each file as the last run listed it, or else as it is on the disk.
pub(super) struct Texts<'s> {
    root: &'s Path,
    store: &'s Store,
    files: BTreeMap<String, OnceCell<Option<Text>>>,
}

struct Text {
    source: Source,
    /// `None` unless the file is listed.
    mutants: Option<Vec<Mutation>>,
}

impl<'s> Texts<'s> {
    /// The project's sources, and the files of these further names.
    pub(super) fn new(
        root: &'s Path,
        store: &'s Store,
        further: impl Iterator<Item = String>,
    ) -> Result<Self, RunError> {
        let names = store.source_names()?.into_iter().chain(further);
        Ok(Self { root, store, files: names.map(|name| (name, OnceCell::new())).collect() })
    }

    /// Takes these files as they were last listed, even if they have changed since.
    pub(super) fn with_listings_of(mut self, names: &BTreeSet<String>) -> Result<Self, RunError> {
        for name in names {
            let (source, mutants) = self.store.listing(name)?;
            self.files.insert(name.clone(), Some(Text { source, mutants: Some(mutants) }).into());
        }
        Ok(self)
    }

    /// `None` for a file that cannot be read. No acceptance holds in that.
    fn text(&self, name: &str) -> Option<&Text> {
        let read = || {
            if self.store.is_listed(name).ok()? {
                let (source, mutants) = self.store.listing(name).ok()?;
                return Some(Text { source, mutants: Some(mutants) });
            }
            let path = Some(self.root.join(name)).filter(|path| path.is_file())?;
            let source = Source::decode_unchecked(std::fs::read(path).ok()?).ok()?;
            Some(Text { source, mutants: None })
        };
        self.files.get(name)?.get_or_init(read).as_ref()
    }
}

pub(super) struct Code<'t> {
    texts: &'t Texts<'t>,
    files: BTreeMap<&'t str, OnceCell<Option<File<'t>>>>,
    definitions: OnceCell<FxHashMap<String, Vec<Definition<'t>>>>,
}

/// Where a name that is no local variable gets its meaning.
pub(super) struct Definition<'t> {
    pub(super) file: &'t str,
    /// A digest that a new name would leave as it is.
    pub(super) origin: u64,
}

impl<'t> Code<'t> {
    pub(super) fn new(texts: &'t Texts<'t>) -> Self {
        let files = texts.files.keys().map(|name| (name.as_str(), OnceCell::new())).collect();
        Self { texts, files, definitions: OnceCell::new() }
    }

    pub(super) fn file(&self, name: &str) -> Option<&File<'t>> {
        let (&name, file) = self.files.get_key_value(name)?;
        file.get_or_init(|| self.texts.text(name).map(|text| File::new(name, text))).as_ref()
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &File<'t>> {
        self.files.keys().filter_map(|name| self.file(name))
    }

    pub(super) fn is_deleted(&self, name: &str) -> bool {
        self.file(name).is_none()
            && self.texts.root.join(name).try_exists().is_ok_and(|exists| !exists)
    }

    /// The modules, classes, functions, constants and attributes of this name. A parameter's name
    /// is followed by `=`.
    pub(super) fn definitions(&self, name: &str) -> &[Definition<'t>] {
        let all = self.definitions.get_or_init(|| {
            let mut all = FxHashMap::<_, Vec<_>>::default();
            for file in self.files() {
                for (name, origin) in file.definitions() {
                    all.entry(name).or_default().push(Definition { file: file.name, origin });
                }
            }
            all
        });
        all.get(name).map_or(&[], Vec::as_slice)
    }
}

pub(super) struct File<'t> {
    pub(super) name: &'t str,
    pub(super) source: &'t Source,
    /// The statements and clauses, in order.
    lines: Vec<Node<'t>>,
    by_outline: FxHashMap<String, Vec<Node<'t>>>,
    /// By name, the nodes that own lines. See [`owner`].
    owners: FxHashMap<String, Vec<Node<'t>>>,
    /// By owner, the nameless digests of its lines.
    sketches: FxHashMap<NodeId, BTreeSet<String>>,
    /// By line, the mutants that begin in it. `None` unless the file is listed.
    mutants: Option<FxHashMap<NodeId, Vec<&'t Mutation>>>,
    variables: OnceCell<(Model<'t>, FxHashMap<SymbolId, u64>)>,
}

impl<'t> File<'t> {
    fn new(name: &'t str, text: &'t Text) -> Self {
        let tree = text.source.tree();
        let lines: Vec<_> = tree.root().descendants().filter(|node| node.line() == *node).collect();
        let mut by_outline = FxHashMap::<_, Vec<_>>::default();
        let mut owners = FxHashMap::<_, Vec<_>>::default();
        let mut sketches = FxHashMap::<_, BTreeSet<_>>::default();
        for &line in &lines {
            by_outline.entry(outline(line)).or_default().push(line);
            let owner = owner(line);
            if owner == line {
                owners.entry(owner_name(line)).or_default().push(line);
            }
            if !line.kind().holds_lines() {
                sketches.entry(owner.id()).or_default().insert(short(nameless(header(line))));
            }
        }
        let mutants = text.mutants.as_ref().map(|mutants| {
            let mut by_line = FxHashMap::<_, Vec<_>>::default();
            for mutant in mutants {
                by_line.entry(line_of(tree, mutant).id()).or_default().push(mutant);
            }
            by_line
        });
        let (source, variables) = (&text.source, OnceCell::new());
        Self { name, source, lines, by_outline, owners, sketches, mutants, variables }
    }

    pub(super) fn is_listed(&self) -> bool {
        self.mutants.is_some()
    }

    pub(super) fn mutants(&self) -> impl Iterator<Item = &'t Mutation> {
        self.lines.iter().flat_map(|&line| self.mutants_in(line)).copied()
    }

    pub(super) fn mutants_in(&self, line: Node<'t>) -> &[&'t Mutation] {
        self.mutants.as_ref().and_then(|all| all.get(&line.id())).map_or(&[], Vec::as_slice)
    }

    /// The lines that have this [`outline`].
    pub(super) fn lines_like(&self, outline: &str) -> &[Node<'t>] {
        self.by_outline.get(outline).map_or(&[], Vec::as_slice)
    }

    pub(super) fn owners(&self, name: &str) -> &[Node<'t>] {
        self.owners.get(name).map_or(&[], Vec::as_slice)
    }

    /// The nameless digests of the lines that have the same owner as `line`, in order of value.
    pub(super) fn sketch(&self, line: Node<'t>) -> &BTreeSet<String> {
        static EMPTY: BTreeSet<String> = BTreeSet::new();
        self.sketches.get(&owner(line).id()).unwrap_or(&EMPTY)
    }

    /// The statement or clause before `line`, and the one after it.
    pub(super) fn neighbours(&self, line: Node<'t>) -> [Option<Node<'t>>; 2] {
        let at = self.lines.partition_point(|other| other.id() < line.id());
        let has_code = |other: &&Node<'t>| !other.kind().holds_lines();
        [self.lines[..at].iter().rfind(has_code), self.lines[at + 1..].iter().find(has_code)]
            .map(|neighbour| neighbour.copied())
    }

    /// The origin of the local variable that this identifier names, if it names one.
    pub(super) fn local(&self, name: Node<'t>) -> Option<u64> {
        let (model, origins) = self.variables();
        origins.get(&model.symbol(name)?.id).copied()
    }

    /// The same for a name that would be written in `line`.
    pub(super) fn local_named(&self, name: &str, line: Node<'t>) -> Option<u64> {
        let (model, origins) = self.variables();
        origins.get(&model.lookup(name, line)?.id).copied()
    }

    /// A local variable's origin is its place among the parameters, or what first binds it.
    fn variables(&self) -> &(Model<'t>, FxHashMap<SymbolId, u64>) {
        self.variables.get_or_init(|| {
            let model = Model::of(self.source.tree());
            let mut counts = FxHashMap::<_, u64>::default();
            let mut origin = |symbol: &Symbol<'t>| {
                let first = *symbol.bindings.first().filter(|_| symbol.is_function_variable())?;
                let origin = match BindingKind::of(first) {
                    // Another name there is another thing.
                    BindingKind::Import => return None,
                    BindingKind::Parameter => symbol.parameter()?.slot() as u64,
                    _ => nameless(header(first.line())),
                };
                let count = counts.entry((owner(first.line()).id(), origin)).or_default();
                *count += 1;
                Some((symbol.id, hash_bytes(origin, &count.to_le_bytes())))
            };
            let origins = model.symbols().iter().filter_map(&mut origin).collect();
            (model, origins)
        })
    }

    fn definitions(&self) -> Vec<(String, u64)> {
        let module = self.name.trim_end_matches(".py").trim_end_matches("/__init__");
        let module = module.rsplit('/').next().unwrap_or(module).to_owned();
        let mut found = vec![(module, nameless(self.source.tree().root().descendants()))];
        for &line in &self.lines {
            let at_slot = |seed, slot: usize| hash_bytes(seed, &(slot as u64).to_le_bytes());
            if let Some(name) = line.defined_name() {
                let origin = nameless(line.descendants());
                let keywords = parameters(line).map(|name| format!("{}=", name.label()));
                found.push((name.to_owned(), origin));
                found.extend(keywords.zip((0..).map(|slot| at_slot(origin, slot))));
            } else if let Some(name) = constant_name(line) {
                found.push((name.to_owned(), nameless(header(line))));
            } else if is_assignment(line) && line.target().kind() == Kind::Attribute {
                let origin = at_slot(nameless(header(line)), line.slot());
                found.push((line.target().name().label().to_owned(), origin));
            }
        }
        found
    }
}

/// A digest of a line and the conditions around it, in which all identifiers are alike.
pub(super) fn outline(line: Node<'_>) -> String {
    long(nameless(with_conditions(line)))
}

/// What moves with a line: its function, or else its constant, its class or its module.
pub(super) fn owner(line: Node<'_>) -> Node<'_> {
    let owns = |node: &Node<'_>| node.defined_name().is_some() || constant_name(*node).is_some();
    line.ancestors().find(owns).unwrap_or(line.tree().root())
}

pub(super) fn owner_name(line: Node<'_>) -> String {
    match (qualified_name(line), constant_name(line)) {
        (around, None) => around,
        (around, Some(name)) if around.is_empty() => name.to_owned(),
        (around, Some(name)) => format!("{around}.{name}"),
    }
}

fn is_assignment(line: Node<'_>) -> bool {
    matches!(line.kind(), Kind::Assign | Kind::AnnAssign)
}

/// The name to which a statement outside functions assigns.
fn constant_name(line: Node<'_>) -> Option<&str> {
    let is_constant =
        is_assignment(line) && line.target().kind() == Kind::Name && line.function().is_none();
    is_constant.then(|| line.target().label())
}

/// A digest as an anchor stores it, where it decides alone.
pub(super) fn long(digest: u64) -> String {
    format!("{:08x}", digest >> 32)
}

/// A digest as an anchor stores it, where it only tells a few things apart.
pub(super) fn short(digest: u64) -> String {
    format!("{:04x}", digest >> 48)
}
