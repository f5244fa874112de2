//! Marks each name in a function with its variable, as the semantic model resolves it.

use mbhmpi_python::{Kind, Model, NodeId, ScopeKind, leaf_hash};

use super::{Outline, Part, mix};

/// A name in a scope. A name that no function binds belongs to the outermost function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Variable {
    pub(crate) scope: NodeId,
    /// The symbol of the name as the file spells it.
    pub(crate) name: u64,
}

impl Part<'_> {
    pub(crate) fn variable(self) -> Option<Variable> {
        Some(Variable { scope: self.record().scope?, name: self.syntax().hash() })
    }

    /// Whether this names a variable that a function, lambda or comprehension binds.
    pub(crate) fn is_local(self) -> bool {
        self.record().is_local
    }

    /// Like [`Part::hash`], but equal whatever the locals are called.
    pub(crate) fn blind_hash(self) -> u64 {
        let symbol =
            |part: Self| if part.is_local() { leaf_hash(Kind::Name, "") } else { part.symbol() };
        self.header_parts()
            .fold(0, |hash, part| mix(hash ^ part.header_size() as u64, symbol(part)))
    }
}

impl Outline<'_> {
    pub(super) fn resolve_variables(&mut self) {
        let model = Model::of(self.tree);
        for record in self.records.iter_mut().filter(|record| record.kind == Kind::Name) {
            let name = self.tree.node(record.syntax);
            let Some(symbol) = model.symbol(name) else { continue };
            // What a module or a class binds is seen from outside, so renaming it is a real change.
            record.is_local = symbol.is_function_variable();
            let functions = model.scopes_around(name).filter(|scope| {
                matches!(scope.kind, ScopeKind::Function | ScopeKind::Comprehension)
            });
            record.scope = match record.is_local {
                true => Some(symbol.owner.id()),
                false => functions.last().map(|scope| scope.node.id()),
            };
        }
    }
}
