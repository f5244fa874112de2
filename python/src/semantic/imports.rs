//! Full dotted names: what an expression means through the file's imports, and how to spell one.

use super::builtins::is_builtin_name;
use super::model::{Model, ScopeKind};
use super::symbol::{BindingKind, Symbol};
use crate::{Field, Kind, Node};

/// One name that an import statement lists.
#[derive(Clone, Debug)]
pub struct Import<'t> {
    /// The [`Kind::Alias`] node.
    pub alias: Node<'t>,
    /// The name that it binds: `np`, or `*`.
    pub bound: &'t str,
    /// What that name stands for: `numpy`, or for a `*` its module. It begins with a dot if the
    /// import is relative and the file's package is not known.
    pub meaning: String,
    /// The whole of what is imported: `os.path`, where `import os.path` binds only `os`.
    pub path: String,
}

impl<'t> Import<'t> {
    fn of(alias: Node<'t>) -> Self {
        let name = alias.name().label();
        let module = alias.line().get(Field::Module).map(|module| {
            let file = alias.tree().module_name().filter(|_| module.label().starts_with('.'));
            file.and_then(|file| file.resolve(module.label())).unwrap_or(module.label().into())
        });
        let path = match &module {
            Some(module) if name == "*" => module.clone(),
            Some(module) => format!("{}.{name}", module.strip_suffix('.').unwrap_or(module)),
            None => name.to_owned(),
        };
        let is_renamed = !alias.alias().is_absent();
        let bound = if is_renamed { alias.alias().label() } else { split_head(name).0 };
        let meaning = if module.is_none() && !is_renamed { bound.to_owned() } else { path.clone() };
        Self { alias, bound, meaning, path }
    }
}

/// The first word of a dotted name, and the rest with its dot.
fn split_head(name: &str) -> (&str, &str) {
    name.split_at(name.find('.').unwrap_or(name.len()))
}

/// What is left of a dotted `name` after `prefix`, with its dot.
fn after<'n>(name: &'n str, prefix: &str) -> Option<&'n str> {
    name.strip_prefix(prefix).filter(|rest| rest.is_empty() || rest.starts_with('.'))
}

impl Node<'_> {
    /// `a.b.c` as text, whatever its layout. `None` for any other expression.
    pub fn dotted(self) -> Option<String> {
        let (mut words, mut node) = (Vec::new(), self);
        while node.kind() == Kind::Attribute {
            words.push(node.name().label());
            node = node.receiver();
        }
        words.push(Some(node).filter(|head| head.kind() == Kind::Name)?.label());
        words.reverse();
        Some(words.join("."))
    }
}

impl<'t> Symbol<'t> {
    /// The imports that bind this symbol.
    pub fn imports(&self) -> impl Iterator<Item = Import<'t>> {
        let binders = self.bindings.iter().filter_map(|name| name.parent());
        binders.filter(|binder| binder.kind() == Kind::Alias).map(Import::of)
    }
}

impl<'t> Model<'t> {
    /// Every import of the file, in source order.
    pub fn imports(&self) -> impl Iterator<Item = Import<'t>> {
        self.aliases.iter().copied().map(Import::of)
    }

    /// The modules of `from … import *`.
    pub(super) fn starred_modules(&self) -> impl Iterator<Item = String> {
        let starred = self.aliases.iter().filter(|alias| alias.name().label() == "*");
        starred.map(|&alias| Import::of(alias).meaning)
    }

    /// The imports of the module and of the scopes around `place`.
    fn imports_around(&self, place: Node<'t>) -> impl Iterator<Item = Import<'t>> {
        let is_around = move |alias: &&Node<'t>| {
            let scope = self.scope_of(**alias);
            scope.kind == ScopeKind::Module || scope.node.contains(place)
        };
        self.aliases.iter().filter(is_around).copied().map(Import::of)
    }

    /// Whether code at `place` has `name` or something in it imported, or has it bound by an import.
    pub fn has_import(&self, name: &str, place: Node<'t>) -> bool {
        self.imports_around(place)
            .any(|import| import.bound == name || after(&import.path, name).is_some())
    }

    /// The full names that a name or a chain of attributes can mean, the likeliest first.
    pub fn qualified_names(&self, expression: Node<'t>) -> Vec<String> {
        expression.dotted().map_or_else(Vec::new, |spelling| self.meanings(&spelling, expression))
    }

    /// The full names that a dotted `spelling` can mean at `place`. There are several where
    /// imports in different branches bind one name, and none for a function's variable.
    pub fn meanings(&self, spelling: &str, place: Node<'t>) -> Vec<String> {
        let (head, rest) = split_head(spelling);
        let Some(symbol) = self.lookup(head, place) else {
            let starred = self.starred_modules().map(|module| format!("{module}.{spelling}"));
            let builtin = is_builtin_name(head).then(|| format!("builtins.{spelling}"));
            return std::iter::once(spelling.to_owned()).chain(starred).chain(builtin).collect();
        };
        let mut meanings: Vec<_> = symbol.imports().map(|import| import.meaning + rest).collect();
        if meanings.is_empty() && symbol.is_global() {
            let module = place.tree().module_name();
            meanings.extend(module.map(|module| format!("{}.{spelling}", module.as_str())));
            // The file's own function or class also goes by its bare name, unless a builtin does.
            let is_defined = |&name: &Node<'_>| BindingKind::of(name) == BindingKind::Definition;
            if symbol.bindings.iter().any(is_defined) && !is_builtin_name(head) {
                meanings.push(spelling.to_owned());
            }
        }
        meanings
    }

    /// Whether `spelling` can mean `name` at `place`.
    pub(crate) fn means(&self, spelling: &str, name: &str, place: Node<'t>) -> bool {
        self.meanings(spelling, place).iter().any(|meaning| meaning == name)
    }

    /// The shortest way to write `name` at `place`, if the file has one.
    pub fn spelling_of(&self, name: &str, place: Node<'t>) -> Option<String> {
        let imported = self.imports_around(place).filter_map(|import| {
            match (import.bound, after(name, &import.meaning)?) {
                ("*", rest) => rest.strip_prefix('.').map(str::to_owned),
                (bound, rest) => Some(format!("{bound}{rest}")),
            }
        });
        let module = place.tree().module_name();
        let own = module.and_then(|module| after(name, module.as_str())?.strip_prefix('.'));
        let bare = Some(name).filter(|name| !name.contains('.') && self.is_defined(name, place));
        let spellings = imported.chain(own.into_iter().chain(bare).map(str::to_owned));
        spellings.filter(|spelling| self.means(spelling, name, place)).min_by_key(String::len)
    }

    /// Whether code at `place` could read the plain `name`: the file binds it where that code can
    /// see it, Python provides it, or an `import *` may.
    pub fn is_defined(&self, name: &str, place: Node<'t>) -> bool {
        let is_implicit = || match self.scope_of(place).kind {
            ScopeKind::Class => matches!(name, "__module__" | "__qualname__"),
            _ => name == "__class__" && self.scope_of(place).class_name.is_some(),
        };
        self.lookup(name, place).is_some()
            || is_builtin_name(name)
            || is_implicit()
            || self.starred_modules().next().is_some()
    }

    /// The names that are read although nothing defines them, in no particular order.
    pub fn undefined_names(&self) -> impl Iterator<Item = Node<'t>> {
        let unbound = self.symbols.iter().filter(|symbol| symbol.bindings.is_empty());
        let reads = unbound.flat_map(|symbol| symbol.reads.iter().copied());
        reads.filter(|&name| !self.is_defined(name.label(), name))
    }
}
