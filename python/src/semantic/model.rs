//! A file's scopes and symbols, and Python's rule for looking a name up in them.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::symbol::{Symbol, SymbolId};
use crate::{Kind, Node};

/// The meaning of every name in one file. Building it takes one pass over the tree, so callers
/// keep it in a `OnceCell` and pay only when they first ask.
#[derive(Debug)]
pub struct Model<'t> {
    /// The module, or the one function that was analysed.
    pub(super) root: Node<'t>,
    /// The scopes, in order of the nodes that open them. The module is first.
    pub(super) scopes: Vec<Scope<'t>>,
    pub(super) symbols: Vec<Symbol<'t>>,
    /// For each node below the root, the scope in which it runs.
    pub(super) node_scopes: Vec<ScopeId>,
    /// For each node below the root, the symbol that it names.
    pub(super) node_symbols: Vec<Option<SymbolId>>,
    /// The [`Kind::Alias`] nodes of all imports.
    pub(super) aliases: Vec<Node<'t>>,
}

/// A scope's place in its model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ScopeId(pub(super) u32);

impl ScopeId {
    pub(super) const MODULE: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Module,
    Class,
    /// A `def` or a lambda.
    Function,
    Comprehension,
    /// The scope that `[T]` opens around a generic function, class or type alias.
    TypeParameters,
}

#[derive(Debug)]
pub struct Scope<'t> {
    pub id: ScopeId,
    pub kind: ScopeKind,
    /// The node that opens it.
    pub node: Node<'t>,
    pub parent: Option<ScopeId>,
    /// The innermost class that is or holds it, whose name CPython adds to private names.
    pub(super) class_name: Option<&'t str>,
    pub(super) names: FxHashMap<Cow<'t, str>, Entry>,
}

/// What a scope itself says of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Entry {
    Own(SymbolId),
    Global,
    Nonlocal,
}

impl Scope<'_> {
    /// The name under which this scope stores `name`.
    pub(crate) fn mangled<'n>(&self, name: &'n str) -> Cow<'n, str> {
        let class = self.class_name.map_or("", |class| class.trim_start_matches('_'));
        if name.starts_with("__") && !name.ends_with("__") && !class.is_empty() {
            format!("_{class}{name}").into()
        } else {
            name.into()
        }
    }
}

impl<'t> Model<'t> {
    pub fn scopes(&self) -> &[Scope<'t>] {
        &self.scopes
    }

    pub fn scope(&self, id: ScopeId) -> &Scope<'t> {
        &self.scopes[id.0 as usize]
    }

    /// The scope in which `node` runs. Decorators, defaults, bases and a comprehension's first
    /// iterable run in the scope outside.
    pub fn scope_of(&self, node: Node<'t>) -> &Scope<'t> {
        self.scope(self.node_scopes[self.offset(node)])
    }

    /// The scope in which `node` runs, then each that holds it.
    pub fn scopes_around(&self, node: Node<'t>) -> impl Iterator<Item = &Scope<'t>> {
        self.outwards(self.scope_of(node))
    }

    pub fn symbols(&self) -> &[Symbol<'t>] {
        &self.symbols
    }

    /// The symbol that a name reads, binds or declares. `None` for any other node, and for a name
    /// that is no variable, such as an attribute or a keyword.
    pub fn symbol(&self, name: Node<'t>) -> Option<&Symbol<'t>> {
        self.node_symbols[self.offset(name)].map(|id| &self.symbols[id.0 as usize])
    }

    /// The symbol that `name` would mean if it were written at `place`, if something binds it.
    pub fn lookup(&self, name: &str, place: Node<'t>) -> Option<&Symbol<'t>> {
        let scope = self.scope_of(place);
        let name = scope.mangled(name);
        match self.owner_of(&name, scope).names.get(&*name)? {
            Entry::Own(id) => {
                Some(&self.symbols[id.0 as usize]).filter(|symbol| !symbol.bindings.is_empty())
            }
            Entry::Global | Entry::Nonlocal => None,
        }
    }

    /// Whether `name` is a variable of the innermost `def` around it, or of a lambda or a
    /// comprehension in that. A global is not, nor is a variable of an enclosing function.
    pub fn is_local(&self, name: Node<'t>) -> bool {
        self.symbol(name).filter(|symbol| symbol.is_function_variable()).is_some_and(|symbol| {
            let mut around = self.scopes_around(name);
            let stop =
                around.find(|scope| scope.node == symbol.owner || scope.node.kind() == Kind::Def);
            stop.is_some_and(|scope| scope.node == symbol.owner)
        })
    }

    /// The symbols that a `def`, a lambda, a class or the module owns and binds, in order of their
    /// first bindings.
    pub(crate) fn symbols_of(&self, opener: Node<'t>) -> Vec<&Symbol<'t>> {
        let body = opener.get(crate::Field::Body).unwrap_or(opener);
        let own = self.scopes_around(body).filter(|scope| scope.node == opener).take(1);
        let entries = own.flat_map(|scope| scope.names.values());
        let mut symbols: Vec<_> = entries
            .filter_map(|entry| match entry {
                Entry::Own(id) => Some(&self.symbols[id.0 as usize]),
                Entry::Global | Entry::Nonlocal => None,
            })
            .filter(|symbol| !symbol.bindings.is_empty())
            .collect();
        symbols.sort_by_key(|symbol| symbol.id);
        symbols
    }

    /// Where each parameter and assigned name of a function is first bound, in source order. Names
    /// that are `global` or `nonlocal`, or that an import or a definition binds, are left out.
    pub fn locals(&self, function: Node<'t>) -> Vec<Node<'t>> {
        let symbols = self.symbols_of(function).into_iter();
        let mut names: Vec<_> = symbols.filter_map(Symbol::first_assignment).collect();
        names.sort_by_key(|name| name.id());
        names
    }

    pub(super) fn offset(&self, node: Node<'t>) -> usize {
        debug_assert!(self.root.contains(node), "the node is of another tree");
        node.id().index() - self.root.id().index()
    }

    fn outwards<'m>(&'m self, scope: &'m Scope<'t>) -> impl Iterator<Item = &'m Scope<'t>> {
        std::iter::successors(Some(scope), |scope| scope.parent.map(|id| self.scope(id)))
    }

    /// The scope that owns the (mangled) `name` for code that runs in `start`.
    pub(super) fn owner_of<'m>(&'m self, name: &str, start: &'m Scope<'t>) -> &'m Scope<'t> {
        // A class's variables are seen from its own body and from the type parameters of its
        // methods. Code further in sees only the class itself, as `__class__`.
        let mut sees_class = true;
        for scope in self.outwards(start) {
            if scope.kind == ScopeKind::Class && !sees_class {
                if name == "__class__" {
                    return scope;
                }
                continue;
            }
            match scope.names.get(name) {
                Some(Entry::Own(_)) => return scope,
                Some(Entry::Global) => break,
                Some(Entry::Nonlocal) | None => {}
            }
            sees_class &= scope.kind == ScopeKind::TypeParameters;
        }
        self.scope(ScopeId::MODULE)
    }
}
