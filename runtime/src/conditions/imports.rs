//! What a file's imports make its names mean.

use mbhmpi_python::{Keyword, Kind, Nesting, Node, Tree};

/// One name that an import binds.
struct Import<'a> {
    statement: Node<'a>,
    /// `np`, or `*`.
    bound: &'a str,
    /// What the name stands for: `numpy`, or for a `*` its module.
    meaning: String,
    /// The whole of what was imported: `os.path`, where `import os.path` binds only `os`.
    path: String,
}

pub(crate) struct Imports<'a> {
    imports: Vec<Import<'a>>,
}

/// What is left of a dotted `name` after `prefix`, with its dot.
fn after<'n>(name: &'n str, prefix: &str) -> Option<&'n str> {
    name.strip_prefix(prefix).filter(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// `a.b.c` as text, whatever its layout. `None` for any other expression.
pub(super) fn dotted(node: Node<'_>) -> Option<String> {
    match node.kind() {
        Kind::Name => Some(node.label().into()),
        Kind::Attribute => Some(dotted(node.child(0))? + "." + node.child(1).label()),
        _ => None,
    }
}

impl<'a> Imports<'a> {
    pub(crate) fn of(tree: &'a Tree, nesting: &Nesting) -> Self {
        let mut imports = Vec::new();
        for nest in nesting.nests().iter().filter(|nest| nest.keyword == Keyword::Import) {
            let statement = tree.node(nest.node);
            let module = (statement.kind() == Kind::ImportFrom).then(|| statement.child(0).label());
            for alias in statement.children().next_back().into_iter().flat_map(Node::children) {
                let (name, other) = (alias.child(0).label(), alias.child(1));
                let path = match module {
                    Some(module) if name == "*" => module.to_owned(),
                    Some(module) => {
                        format!("{}.{name}", module.strip_suffix('.').unwrap_or(module))
                    }
                    None => name.to_owned(),
                };
                let bound = if other.is_absent() {
                    name.split('.').next().unwrap_or(name)
                } else {
                    other.label()
                };
                let meaning = if module.is_none() && other.is_absent() {
                    bound.to_owned()
                } else {
                    path.clone()
                };
                imports.push(Import { statement, bound, meaning, path });
            }
        }
        Self { imports }
    }

    /// The imports that code at `place` can see: the file's and those of the functions around it.
    fn seen_from(&self, place: Node<'a>) -> impl Iterator<Item = &Import<'a>> + Clone {
        self.imports.iter().filter(move |import| {
            import.statement.function().is_none_or(|function| function.contains(place))
        })
    }

    /// Whether the file imports `name` or something in it, or binds it by an import.
    pub(super) fn has(&self, name: &str, place: Node<'a>) -> bool {
        self.seen_from(place)
            .any(|import| import.bound == name || after(&import.path, name).is_some())
    }

    /// Whether `spelling` can mean `name`. What no import binds means itself, as a builtin does.
    pub(super) fn means(&self, spelling: &str, name: &str, place: Node<'a>) -> bool {
        let is_imported =
            self.seen_from(place).any(|import| after(spelling, import.bound).is_some());
        let is_starred = |import: &Import<'_>| {
            import.bound == "*"
                && after(name, &import.meaning).and_then(|rest| rest.strip_prefix('.'))
                    == Some(spelling)
        };
        if is_imported {
            self.seen_from(place).any(|import| {
                after(spelling, import.bound)
                    .is_some_and(|rest| after(name, &import.meaning) == Some(rest))
            })
        } else {
            spelling == name || self.seen_from(place).any(is_starred)
        }
    }

    /// The shortest way to write `name` at `place`, if the imports allow one.
    pub(super) fn spelling_of(&self, name: &str, place: Node<'a>) -> Option<String> {
        let spellings = self.seen_from(place).filter_map(|import| {
            match (import.bound, after(name, &import.meaning)?) {
                ("*", rest) => rest.strip_prefix('.').map(str::to_owned),
                (bound, rest) => Some(format!("{bound}{rest}")),
            }
        });
        let builtin =
            (!name.contains('.') && self.means(name, name, place)).then(|| name.to_owned());
        spellings.chain(builtin).min_by_key(String::len)
    }
}
