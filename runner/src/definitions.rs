//! The project's Python files, cut into the definitions that a verdict can rest on.
//!
//! A function rests on its own code, and on the data that it names: the assignments, classes and
//! imports of those names, and what these name in turn. It does not rest on the functions that it
//! calls, since the baseline shows which of those ran. So a new definition disturbs only the code
//! that uses its name.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::ops::RangeInclusive;
use std::path::Path;

use mbhmpi_python::{Field, Kind, Node, Source};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// The key of the statements outside functions that define no name, such as calls.
pub(crate) const EFFECTS: &str = "";

#[derive(Default)]
pub(crate) struct Definitions {
    files: BTreeMap<String, Vec<Definition>>,
    /// The data that any file can reach as an attribute.
    attributes: FxHashMap<String, Vec<Reference>>,
    /// The files that an import can mean by the last part of a module's name.
    modules: FxHashMap<String, Vec<String>>,
}

/// A file, and the position of one of its definitions.
type Reference = (String, usize);

pub(crate) struct Definition {
    /// What it is known by in its file. A method's key has the names of its classes.
    pub(crate) key: String,
    pub(crate) lines: RangeInclusive<usize>,
    pub(crate) is_function: bool,
    /// The name that it binds in its module or class.
    names: Vec<String>,
    /// The attributes that a class's body assigns.
    members: Vec<String>,
    /// The last part of the module and the name there, for a `from` import.
    import: Option<(String, String)>,
    hash: u64,
    variables_used: BTreeSet<String>,
    /// For data, those of them that it does more than assign.
    variables_read: BTreeSet<String>,
    attributes_used: BTreeSet<String>,
}

impl Definition {
    /// The last parts of the names of the modules that it may import, or import from.
    pub(crate) fn imported_modules(&self) -> impl Iterator<Item = &str> {
        self.import.iter().flat_map(|(from, name)| [from, name.rsplit('.').next().unwrap_or(name)])
    }

    pub(crate) fn is_import(&self) -> bool {
        self.import.is_some()
    }

    pub(crate) fn uses(&self, name: &str) -> bool {
        self.variables_used.contains(name) || self.attributes_used.contains(name)
    }
}

impl Definitions {
    /// `files` has what [`of_file`] gave for each of the project's Python files.
    pub(crate) fn new(files: BTreeMap<String, Vec<Definition>>) -> Self {
        let mut index = Self::default();
        for (file, definitions) in &files {
            let is_package = file.ends_with("__init__.py");
            index.modules.entry(module_of(file).to_owned()).or_default().push(file.clone());
            // Many test files have their own `app` or `client`, which no other file reads.
            let data = definitions.iter().enumerate().filter(|_| !is_test_module(file));
            for (position, definition) in data.filter(|(_, one)| !one.is_function) {
                let names =
                    definition.names.iter().filter(|_| is_package || definition.import.is_none());
                for name in names.chain(&definition.members) {
                    index
                        .attributes
                        .entry(name.clone())
                        .or_default()
                        .push((file.clone(), position));
                }
            }
        }
        Self { files, ..index }
    }

    pub(crate) fn has(&self, file: &str) -> bool {
        self.files.contains_key(file)
    }

    pub(crate) fn of(&self, file: &str) -> &[Definition] {
        self.files.get(file).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = (&str, &[Definition])> {
        self.files.iter().map(|(file, definitions)| (file.as_str(), definitions.as_slice()))
    }

    /// The innermost definition that has this line.
    pub(crate) fn at(&self, file: &str, line: usize) -> Option<&Definition> {
        self.of(file).iter().rev().find(|definition| definition.lines.contains(&line))
    }

    /// The functions outside tests that `caller` names.
    pub(crate) fn functions_named_by<'d>(
        &'d self,
        caller: &'d Definition,
    ) -> impl Iterator<Item = (&'d str, &'d Definition)> {
        let files = self.files().filter(|(file, _)| !is_test_module(file));
        let all =
            files.flat_map(|(file, definitions)| definitions.iter().map(move |one| (file, one)));
        all.filter(|(_, one)| one.is_function && one.names.iter().any(|name| caller.uses(name)))
    }

    /// These names, and those of the data of `file` that is made from them.
    pub(crate) fn with_derived(&self, file: &str, names: &[String]) -> Vec<String> {
        let mut names = names.to_vec();
        // Data can only be made from what is above it.
        for data in self.of(file).iter().filter(|one| !one.is_function) {
            if names.iter().any(|name| data.variables_read.contains(name)) {
                names.extend(data.names.iter().chain(&data.members).cloned());
            }
        }
        names
    }

    /// The strings in the definitions of this key that look like names of environment variables.
    pub(crate) fn variables_named_by(&self, file: &str, key: &str) -> Vec<&str> {
        let names = self
            .of(file)
            .iter()
            .filter(move |one| one.key == key)
            .flat_map(|one| &one.attributes_used);
        names.map(String::as_str).filter(|name| !name.contains(char::is_lowercase)).collect()
    }

    /// A digest of the definitions of `file` that have this key, and of all the data that they use.
    pub(crate) fn digest(&self, file: &str, key: &str) -> Vec<u8> {
        let own = self.of(file).iter().enumerate().filter(|(_, one)| one.key == key);
        let mut waiting: Vec<_> = own.map(|(position, _)| (file, position)).collect();
        let mut seen: FxHashSet<_> = waiting.iter().copied().collect();
        while let Some((file, position)) = waiting.pop() {
            let used = self.data_used_by(file, &self.of(file)[position]);
            waiting.extend(used.into_iter().filter(|reference| seen.insert(*reference)));
        }
        let in_order: BTreeSet<_> = seen.into_iter().collect();
        in_order.iter().flat_map(|(file, at)| self.of(file)[*at].hash.to_le_bytes()).collect()
    }

    fn data_used_by<'d>(&'d self, file: &'d str, user: &Definition) -> Vec<(&'d str, usize)> {
        let mut used = Vec::new();
        let mut add_from = |file: &'d str, is_used: &dyn Fn(&Definition) -> bool| {
            let data = self.of(file).iter().enumerate().filter(|(_, one)| !one.is_function);
            used.extend(data.filter(|(_, one)| is_used(one)).map(|(position, _)| (file, position)));
        };
        add_from(file, &|data| {
            data.names.iter().any(|name| user.variables_used.contains(name))
                || data.members.iter().any(|name| user.attributes_used.contains(name))
        });
        if let Some((module, name)) = &user.import {
            for other in self.modules.get(module).into_iter().flatten() {
                add_from(other, &|data| data.names.iter().any(|own| own == name || own == "*"));
            }
        }
        // After `import *`, a bare name may be that of any module.
        let has_star = self.of(file).iter().any(|one| one.names == ["*"]);
        let unknown = user.variables_used.iter().filter(|_| has_star);
        let elsewhere =
            user.attributes_used.iter().chain(unknown).filter_map(|name| self.attributes.get(name));
        used.extend(elsewhere.flatten().map(|(file, position)| (file.as_str(), *position)));
        used
    }
}

/// Whether a file holds tests, and so is no helper of other tests.
pub(crate) fn is_test_module(file: &str) -> bool {
    let name = file.rsplit('/').next().unwrap_or(file);
    name != "conftest.py" && mbhmpi_project::names::is_test(name)
}

/// The last part of the name by which a file is imported.
pub(crate) fn module_of(file: &str) -> &str {
    let path = Path::new(file.strip_suffix("/__init__.py").unwrap_or(file));
    path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// A file's definitions, each class before its methods.
pub(crate) fn of_file(file: &str, source: &Source) -> Vec<Definition> {
    let package = Path::new(file).parent().and_then(Path::file_name).and_then(|name| name.to_str());
    let mut cutter = Cutter { package: package.unwrap_or_default(), definitions: Vec::new() };
    cutter.add_block(source.tree().root(), &[], &[]);
    cutter.definitions
}

/// The variables that a statement assigns, or the function or class that it defines.
pub(crate) fn names_bound_by(statement: Node<'_>) -> Vec<String> {
    let targets = match statement.kind() {
        Kind::Assign => statement.children().len() - 1,
        Kind::AnnAssign | Kind::AugAssign | Kind::TypeAlias => 1,
        _ => return statement.defined_name().into_iter().map(str::to_owned).collect(),
    };
    let is_unpacked =
        |node: Node<'_>| matches!(node.kind(), Kind::Tuple | Kind::List | Kind::Starred);
    let parts = statement.children().take(targets).flat_map(|target| target.walk(is_unpacked));
    let parts: Vec<_> = parts.filter(|part| !is_unpacked(*part)).collect();
    // `table[key] = value` changes what another statement has made.
    let binds_only = parts.iter().all(|part| part.kind() == Kind::Name);
    parts.iter().filter(|_| binds_only).map(|name| name.label().to_owned()).collect()
}

struct Cutter<'a> {
    package: &'a str,
    definitions: Vec<Definition>,
}

impl Cutter<'_> {
    /// `guards` are the headers of the `if` and `try` statements around the block.
    fn add_block<'t>(&mut self, block: Node<'t>, classes: &[&'t str], guards: &[Node<'t>]) {
        for statement in block.children() {
            match statement.kind() {
                Kind::Def => self.add_function(statement, classes, guards),
                Kind::Class => self.add_class(statement, classes, guards),
                Kind::If | Kind::Try => {
                    let mut guards = guards.to_vec();
                    for clause in statement.children() {
                        guards.extend(clause.children().filter(|part| part.kind() != Kind::Block));
                        self.add_block(clause.body(), classes, &guards);
                    }
                }
                // The rest of a class's body is part of the class.
                _ if !classes.is_empty() => {}
                Kind::Import | Kind::ImportFrom => self.add_imports(statement, guards),
                _ => {
                    let is_text =
                        statement.get(Field::Value).is_some_and(|value| value.kind() == Kind::Str);
                    let names = match statement.kind() {
                        Kind::Expression if is_text => vec!["__doc__".to_owned()],
                        _ => names_bound_by(statement),
                    };
                    self.push(names, statement, [&[statement], guards].concat());
                }
            }
        }
    }

    fn add_function<'t>(&mut self, function: Node<'t>, classes: &[&str], guards: &[Node<'t>]) {
        let name = function.name().label();
        let definition = self.push(vec![name.to_owned()], function, [&[function], guards].concat());
        (definition.key, definition.is_function) = ([classes, &[name]].concat().join("."), true);
        // A method reaches its class through `self`.
        definition.variables_used.extend(classes.first().map(|class| class.to_string()));
    }

    fn add_class<'t>(&mut self, class: Node<'t>, classes: &[&'t str], guards: &[Node<'t>]) {
        let name = class.name().label();
        if classes.is_empty() {
            let is_open = |node: Node<'_>| {
                matches!(node.kind(), Kind::Class | Kind::Block | Kind::If | Kind::Try)
                    || node.get(Field::Body).is_some() && node.kind() != Kind::Def
            };
            let parts =
                class.walk(is_open).filter(|part| !is_open(*part) && part.kind() != Kind::Def);
            let parts: Vec<_> = parts.collect();
            let members = parts.iter().flat_map(|part| names_bound_by(*part)).collect();
            self.push(vec![name.to_owned()], class, [&parts, guards].concat()).members = members;
        }
        self.add_block(class.body(), &[classes, &[name]].concat(), guards);
    }

    fn add_imports<'t>(&mut self, statement: Node<'t>, guards: &[Node<'t>]) {
        let module = statement.get(Field::Module).map(Node::label);
        for alias in statement.aliases().children() {
            let name = alias.name().label();
            let bound = alias.get(Field::Alias).filter(|other| !other.is_absent());
            let bound = bound.map_or(name.split('.').next().unwrap_or(name), Node::label);
            // A feature from `__future__` changes the whole file.
            let names =
                if module == Some("__future__") { Vec::new() } else { vec![bound.to_owned()] };
            let last = module.and_then(|module| module.rsplit('.').next());
            let from = last.map_or("", |last| if last.is_empty() { self.package } else { last });
            let import = Some((from.to_owned(), name.to_owned()));
            let definition = self.push(names, statement, guards.to_vec());
            definition.hash = FxBuildHasher.hash_one((definition.hash, module, name, bound));
            definition.import = import;
        }
    }

    /// Adds data that stands at `statement`, and whose content is `parts`.
    fn push(
        &mut self,
        names: Vec<String>,
        statement: Node<'_>,
        parts: Vec<Node<'_>>,
    ) -> &mut Definition {
        let (mut variables_used, mut attributes_used) = (BTreeSet::new(), BTreeSet::new());
        for node in parts.iter().flat_map(|part| part.walk(|_| true)) {
            let is_attribute = || {
                node.parent()
                    .is_some_and(|parent| parent.kind() == Kind::Attribute && node.slot() == 1)
            };
            // `getattr`, `mock.patch` and many libraries take a name as a string.
            let is_name = |text: &str| {
                !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_')
            };
            let (used, name) = match node.kind() {
                Kind::Name if is_attribute() => (&mut attributes_used, node.label()),
                Kind::Name => (&mut variables_used, node.label()),
                Kind::Str => (
                    &mut attributes_used,
                    node.label().rsplit(['.', ':']).next().unwrap_or_default(),
                ),
                _ => continue,
            };
            if is_name(name) && !used.contains(name) {
                used.insert(name.to_owned());
            }
        }
        let is_read = |node: &Node<'_>| {
            node.kind() == Kind::Name
                && variables_used.contains(node.label())
                && (!node.is_target() || node.line().kind() == Kind::AugAssign)
        };
        let data = parts.iter().filter(|_| statement.kind() != Kind::Def);
        let reads = data.flat_map(|part| part.walk(|_| true)).filter(is_read);
        let variables_read = reads.map(|name| name.label().to_owned()).collect();
        let line_of = |offset| statement.tree().position(offset).line;
        let hashes: Vec<_> = parts.iter().map(|part| part.hash()).collect();
        self.definitions.push(Definition {
            key: names.first().map_or(EFFECTS, String::as_str).to_owned(),
            lines: line_of(statement.range().start)..=line_of(statement.range().end),
            is_function: false,
            names,
            members: Vec::new(),
            import: None,
            hash: FxBuildHasher.hash_one(hashes),
            variables_used,
            variables_read,
            attributes_used,
        });
        self.definitions.last_mut().expect("one was just added")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATES: &str = "BASE = 1\nRATE = BASE * 2\nOTHER = 3\nclass Tax:\n    floor = 4\n    def of(self): return 5\n";
    const SHOP: &str = "from .rates import RATE\nimport os\ndef fee(tax):\n    return RATE + tax.floor + len(os.sep)\n";

    fn digest(rates: &str, shop: &str) -> Vec<u8> {
        let cut = |(file, text): (&str, &str)| {
            (file.to_owned(), of_file(file, &Source::from_text(text.to_owned()).unwrap()))
        };
        let files = [("pack/rates.py", rates), ("pack/shop.py", shop)].map(cut);
        Definitions::new(files.into()).digest("pack/shop.py", "fee")
    }

    #[test]
    fn a_function_rests_on_the_data_that_it_names() {
        let clean = digest(RATES, SHOP);
        for (old, new) in
            [("BASE = 1", "BASE = 0"), ("floor = 4", "floor = 0"), ("Tax:", "Tax(Exception):")]
        {
            assert_ne!(digest(&RATES.replace(old, new), SHOP), clean, "{new}");
        }
        for (old, new) in [
            ("import RATE", "import OTHER as RATE"),
            ("import os", "import ntpath as os\n"),
            ("import os", "import os\nlen = id"),
        ] {
            assert_ne!(digest(RATES, &SHOP.replace(old, new)), clean, "{new}");
        }
    }

    #[test]
    fn other_definitions_do_not_disturb_it() {
        let rates = RATES
            .replace("OTHER = 3", "import os\nOTHER = 0")
            .replace("return 5", "return 6\n    def new(self): pass");
        let shop =
            format!("import math\nfrom .rates import OTHER\n{SHOP}def new(): return math.pi\n");
        assert_eq!(digest(&rates, &shop), digest(RATES, SHOP));
    }

    #[test]
    fn data_derives_from_what_it_reads_and_not_from_what_it_assigns() {
        let cut = of_file("rates.py", &Source::from_text(RATES.to_owned()).unwrap());
        let definitions = Definitions::new([("rates.py".to_owned(), cut)].into());
        let derived = |name: &str| definitions.with_derived("rates.py", &[name.to_owned()]);
        assert_eq!(derived("BASE"), ["BASE", "RATE"]);
        assert_eq!(derived("floor"), ["floor"]);
    }

    #[test]
    fn a_line_belongs_to_its_outermost_function() {
        let text = "class A:\n    size = 1\n    @patch(lambda: 0)\n    def f(self):\n        def g(): pass\nrun()\n";
        let files =
            [("a.py".to_owned(), of_file("a.py", &Source::from_text(text.to_owned()).unwrap()))];
        let definitions = Definitions::new(files.into());
        let keys: Vec<_> =
            (1..=6).map(|line| &*definitions.at("a.py", line).unwrap().key).collect();
        assert_eq!(keys, ["A", "A", "A.f", "A.f", "A.f", EFFECTS]);
    }
}
