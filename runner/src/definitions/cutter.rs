//! Cuts one file into its definitions.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, Hash, Hasher};
use std::path::Path;

use mbhmpi_python::{Field, Kind, Node, Source};
use rustc_hash::{FxBuildHasher, FxHasher};

use super::{Definition, EFFECTS, description_key};

/// A file's definitions: each class before its methods, and each description before what it describes.
pub(crate) fn of_file(file: &str, source: &Source) -> Vec<Definition> {
    let package = Path::new(file).parent().and_then(Path::file_name).and_then(|name| name.to_str());
    let mut cutter = Cutter { package: package.unwrap_or_default(), definitions: Vec::new() };
    // A feature from `__future__` changes all that follows it, as a condition would.
    let root = source.tree().root();
    let features: Vec<_> = root.children().filter(|one| one.is_future_import()).collect();
    cutter.add_block(root, &[], &features);
    cutter.definitions
}

/// A hash of a file's syntax tree, without the descriptions of its functions.
pub(crate) fn hash_of_code(source: &Source) -> u64 {
    hash_of(&nodes_of(&[source.tree().root()], is_description))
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

/// Whether a node in a function is a docstring or an annotation that only a reader of the function
/// sees. Those in the body of a class there are code, since they may make its fields.
fn is_description(node: Node<'_>) -> bool {
    let is_annotation = node.holder_as(Field::Annotation).is_some_and(|holder| {
        matches!(holder.kind(), Kind::Def | Kind::Parameter | Kind::AnnAssign)
    });
    let owner = || node.ancestors().find(|owner| matches!(owner.kind(), Kind::Def | Kind::Class));
    (is_annotation || node.is_docstring()) && owner().is_some_and(|owner| owner.kind() == Kind::Def)
}

/// The nodes of `parts` with their depths, but for those in and below any that `is_left_out`.
fn nodes_of<'t>(parts: &[Node<'t>], is_left_out: fn(Node<'_>) -> bool) -> Vec<(Node<'t>, usize)> {
    let (mut nodes, mut waiting): (_, Vec<_>) =
        (Vec::new(), parts.iter().map(|&part| (part, 0)).collect());
    while let Some((node, depth)) = waiting.pop() {
        nodes.push((node, depth));
        let children = node.children().filter(|child| !is_left_out(*child));
        waiting.extend(children.map(|child| (child, depth + 1)));
    }
    nodes
}

fn hash_of(nodes: &[(Node<'_>, usize)]) -> u64 {
    let mut hasher = FxHasher::default();
    for (node, depth) in nodes {
        (node.kind(), node.label(), depth).hash(&mut hasher);
    }
    hasher.finish()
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
        let key = [classes, &[name]].concat().join(".");
        let outside = function.walk(|node| !is_description(node));
        let description = outside.filter(|node| is_description(*node)).collect();
        let description = if function.is_overload() { vec![function] } else { description };
        let definition = self.push(Vec::new(), function, description);
        (definition.key, definition.is_function) = (description_key(&key), true);
        if function.is_overload() {
            return;
        }
        let code = nodes_of(&[&[function], guards].concat(), is_description);
        let definition = self.push_nodes(vec![name.to_owned()], function, code);
        (definition.key, definition.is_function) = (key, true);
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
            let docstring = class.body().try_child(0).filter(|first| first.is_docstring());
            let parts: Vec<_> = parts.filter(|part| Some(*part) != docstring).collect();
            self.push(Vec::new(), class, docstring.into_iter().collect()).key =
                description_key(name);
            let members = parts.iter().flat_map(|part| names_bound_by(*part)).collect();
            let definition = self.push(vec![name.to_owned()], class, [&parts, guards].concat());
            definition.members = members;
            // The baseline cannot show that a missing docstring is asked for.
            definition.hash = FxBuildHasher.hash_one((definition.hash, docstring.is_some()));
        }
        self.add_block(class.body(), &[classes, &[name]].concat(), guards);
    }

    fn add_imports<'t>(&mut self, statement: Node<'t>, guards: &[Node<'t>]) {
        let module = statement.get(Field::Module).map(Node::label);
        for alias in statement.aliases().children() {
            let name = alias.name().label();
            let bound = alias.get(Field::Alias).filter(|other| !other.is_absent());
            let bound = bound.map_or(name.split('.').next().unwrap_or(name), Node::label);
            let last = module.and_then(|module| module.rsplit('.').next());
            let from = last.map_or("", |last| if last.is_empty() { self.package } else { last });
            let import = Some((from.to_owned(), name.to_owned()));
            let definition = self.push(vec![bound.to_owned()], statement, guards.to_vec());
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
        self.push_nodes(names, statement, nodes_of(&parts, |_| false))
    }

    /// Like [`Self::push`], with each node of the content and its depth.
    fn push_nodes(
        &mut self,
        names: Vec<String>,
        statement: Node<'_>,
        nodes: Vec<(Node<'_>, usize)>,
    ) -> &mut Definition {
        let (mut variables_used, mut attributes_used) = (BTreeSet::new(), BTreeSet::new());
        for &(node, _) in &nodes {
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
        let data = nodes.iter().filter(|_| statement.kind() != Kind::Def);
        let reads = data.map(|(node, _)| *node).filter(is_read);
        let variables_read = reads.map(|name| name.label().to_owned()).collect();
        let line_of = |offset| statement.tree().position(offset).line;
        self.definitions.push(Definition {
            key: names.first().map_or(EFFECTS, String::as_str).to_owned(),
            lines: line_of(statement.range().start)..=line_of(statement.range().end),
            is_function: false,
            names,
            members: Vec::new(),
            import: None,
            hash: hash_of(&nodes),
            variables_used,
            variables_read,
            attributes_used,
        });
        self.definitions.last_mut().expect("one was just added")
    }
}
