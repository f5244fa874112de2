//! Builds the model: first the scope of every node, then the symbol of every name.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::model::{Entry, Model, Scope, ScopeId, ScopeKind};
use super::symbol::{Symbol, SymbolId};
use crate::scopes::parameters;
use crate::{Field, Kind, Node, Tree};

/// Marks a node that runs where its parent does, until the pass reaches it.
const INHERITED: ScopeId = ScopeId(u32::MAX);

/// What a name does to its variable.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Read,
    Bind,
    Declare(Entry),
}

impl<'t> Model<'t> {
    pub fn of(tree: &'t Tree) -> Self {
        Self::within(tree.root())
    }

    /// The model of `root` as if it stood alone in its module.
    pub(crate) fn within(root: Node<'t>) -> Self {
        let mut model = Self {
            root,
            scopes: Vec::new(),
            symbols: Vec::new(),
            node_scopes: vec![INHERITED; root.size()],
            node_symbols: vec![None; root.size()],
            aliases: Vec::new(),
        };
        model.node_scopes[0] = model.open(ScopeKind::Module, root.tree().root(), None);
        let mut names = Vec::new();
        for node in root.descendants() {
            let scope = model.place(node);
            match node.kind() {
                Kind::Name => names.extend(access(node).map(|access| (node, access))),
                Kind::Alias => model.aliases.push(node),
                _ => model.place_children(node, scope),
            }
        }
        // A binding or a declaration holds for its whole scope, so all come before any lookup.
        names.iter().for_each(|&(name, access)| model.declare(name, access));
        names.iter().for_each(|&(name, access)| model.resolve(name, access));
        model
    }

    fn open(&mut self, kind: ScopeKind, node: Node<'t>, parent: Option<ScopeId>) -> ScopeId {
        let id = ScopeId(self.scopes.len() as u32);
        let class_name = match kind {
            ScopeKind::Class => node.defined_name(),
            _ => parent.and_then(|parent| self.scope(parent).class_name),
        };
        self.scopes.push(Scope { id, kind, node, parent, class_name, names: FxHashMap::default() });
        id
    }

    /// Settles the scope of `node`, whose parent has its own already.
    fn place(&mut self, node: Node<'t>) -> ScopeId {
        let offset = self.offset(node);
        if let (INHERITED, Some(parent)) = (self.node_scopes[offset], node.parent()) {
            self.node_scopes[offset] = self.node_scopes[self.offset(parent)];
        }
        self.node_scopes[offset]
    }

    fn put(&mut self, nodes: impl IntoIterator<Item = Node<'t>>, scope: ScopeId) {
        for node in nodes {
            let offset = self.offset(node);
            self.node_scopes[offset] = scope;
        }
    }

    /// Opens the scopes of `node`, and puts into them the parts that do not run where it does.
    fn place_children(&mut self, node: Node<'t>, outer: ScopeId) {
        match node.kind() {
            Kind::Def | Kind::Lambda | Kind::Class => {
                let header = self.place_type_parameters(node, outer);
                let kind =
                    if node.kind() == Kind::Class { ScopeKind::Class } else { ScopeKind::Function };
                let inner = self.open(kind, node, Some(header));
                self.put(parameters(node).chain([node.body()]), inner);
            }
            Kind::TypeAlias => _ = self.place_type_parameters(node, outer),
            Kind::Walrus => {
                let binder =
                    self.scopes_around(node).find(|scope| scope.kind != ScopeKind::Comprehension);
                self.put([node.target()], binder.map_or(outer, |scope| scope.id));
            }
            kind if kind.is_comprehension() => {
                let inner = self.open(ScopeKind::Comprehension, node, Some(outer));
                self.put(node.children(), inner);
                self.put([node.first_clause().iterable()], outer);
            }
            _ => {}
        }
    }

    /// Gives the scope in which the annotations and bases of a definition run.
    fn place_type_parameters(&mut self, definition: Node<'t>, outer: ScopeId) -> ScopeId {
        let Some(list) = definition.get(Field::TypeParameters).filter(|list| !list.is_absent())
        else {
            return outer;
        };
        let scope = self.open(ScopeKind::TypeParameters, list, Some(outer));
        let parameters = definition.get(Field::Parameters).into_iter().flat_map(Node::children);
        let annotations =
            parameters.chain([definition]).filter_map(|part| part.get(Field::Annotation));
        self.put(annotations.chain(definition.get(Field::Arguments)).chain([list]), scope);
        scope
    }

    /// The name as its scope stores it. `import a.b` binds `a`.
    fn stored_name(&self, name: Node<'t>) -> Cow<'t, str> {
        let label = name.label();
        self.scope_of(name).mangled(label.split_once('.').map_or(label, |(first, _)| first))
    }

    fn declare(&mut self, name: Node<'t>, access: Access) {
        let scope = self.scope_of(name).id;
        match access {
            Access::Declare(entry) if scope != ScopeId::MODULE => {
                let name = self.stored_name(name);
                self.scopes[scope.0 as usize].names.insert(name, entry);
            }
            Access::Bind => _ = self.entry(scope, self.stored_name(name)),
            _ => {}
        }
    }

    /// What `scope` says of `name`. If it says nothing yet, it gains that symbol.
    fn entry(&mut self, scope: ScopeId, name: Cow<'t, str>) -> Entry {
        let Scope { node: owner, names, .. } = &mut self.scopes[scope.0 as usize];
        *names.entry(name).or_insert_with_key(|name| {
            let id = SymbolId(self.symbols.len() as u32);
            let (name, owner) = (name.clone(), *owner);
            self.symbols.push(Symbol { id, name, owner, bindings: Vec::new(), reads: Vec::new() });
            Entry::Own(id)
        })
    }

    fn resolve(&mut self, name: Node<'t>, access: Access) {
        let stored = self.stored_name(name);
        let owner = self.owner_of(&stored, self.scope_of(name)).id;
        let Entry::Own(id) = self.entry(owner, stored) else { return };
        let offset = self.offset(name);
        self.node_symbols[offset] = Some(id);
        let symbol = &mut self.symbols[id.0 as usize];
        match access {
            Access::Read => symbol.reads.push(name),
            Access::Bind => symbol.bindings.push(name),
            Access::Declare(_) => {}
        }
    }
}

/// `None` for a name that is no variable.
fn access(name: Node<'_>) -> Option<Access> {
    if name.is_value() {
        return Some(Access::Read);
    }
    if name.is_target() {
        return (name.label() != "*").then_some(Access::Bind);
    }
    let parent = name.parent()?;
    match parent.kind() {
        Kind::Global => Some(Access::Declare(Entry::Global)),
        Kind::Nonlocal => Some(Access::Declare(Entry::Nonlocal)),
        // The tree marks nothing in a `case` pattern as a value, but these names are read.
        Kind::Attribute | Kind::ClassPattern if !name.is(Field::Name) => Some(Access::Read),
        _ => {
            let mut holders = name.ancestors().skip(1).take(2);
            holders.any(|holder| holder.kind() == Kind::TypeParameter).then_some(Access::Bind)
        }
    }
}
