//! Which variable each name in a function stands for.

use mbhmpi_python::{Kind, leaf_hash};
use rustc_hash::FxHashSet;

use super::{Outline, Part, Role, mix};

/// A name in a scope. A name that no function binds belongs to the outermost function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Variable {
    pub(crate) scope: u32,
    /// The symbol of the name as the file spells it.
    pub(crate) name: u64,
}

impl Part<'_> {
    pub(crate) fn variable(self) -> Option<Variable> {
        Some(Variable { scope: self.record().scope?, name: self.syntax().hash() })
    }

    /// Whether this names a variable that a function, lambda or comprehension binds.
    pub(crate) fn is_local(self) -> bool {
        self.variable().is_some_and(|variable| self.outline.bound.contains(&variable))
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
        let scopes = enclosing_scopes(self);
        let innermost =
            |name: Part| owner_of_parameter(name).map_or(scopes[name.index()], Part::index);
        let names = || self.root().descendants().filter(|&part| names_a_variable(part));
        let (mut bound, mut declared) = (FxHashSet::default(), FxHashSet::default());
        for name in names() {
            let holder = name.parent().map(Part::kind);
            let mut scope = innermost(name);
            while holder == Some(Kind::Walrus) && self.part(scope).kind().is_comprehension() {
                scope = scopes[scope];
            }
            let variable = Variable { scope: scope as u32, name: name.symbol() };
            if matches!(holder, Some(Kind::Global | Kind::Nonlocal)) {
                declared.insert(variable);
            } else if name.syntax().is_target() && !is_namespace(self.part(scope)) {
                bound.insert(variable);
            }
        }
        bound.retain(|variable| !declared.contains(variable));

        let scope_of = |name: Part| {
            let outwards =
                std::iter::successors(Some(innermost(name)), |&it| (it > 0).then(|| scopes[it]))
                    .filter(|&scope| !is_namespace(self.part(scope)))
                    .map(|scope| scope as u32);
            let binds = |&scope: &u32| bound.contains(&Variable { scope, name: name.symbol() });
            outwards.clone().find(binds).or_else(|| outwards.last())
        };
        let resolved: Vec<_> = names().map(|name| (name.index(), scope_of(name))).collect();
        resolved.into_iter().for_each(|(index, scope)| self.records[index].scope = scope);
        self.bound = bound;
    }
}

/// For each part, the scope in which it runs. Decorators, defaults and a comprehension's first
/// iterable run in the scope outside.
fn enclosing_scopes(outline: &Outline) -> Vec<usize> {
    let mut scopes = vec![0; outline.len()];
    for part in outline.root().descendants() {
        let Some(parent) = part.parent() else { continue };
        let is_first_iterable = parent.kind() == Kind::Comprehension
            && (parent.syntax().slot(), part.syntax().slot()) == (1, 2);
        scopes[part.index()] = match parent.kind() {
            Kind::Def | Kind::Class if part.is_line() => parent.index(),
            Kind::Lambda if part.role() == Role::Slot(1) => parent.index(),
            kind if kind.is_comprehension() => parent.index(),
            _ if is_first_iterable => scopes[scopes[parent.index()]],
            _ => scopes[parent.index()],
        };
    }
    scopes
}

/// What a module or a class binds is seen from outside, so renaming it is a real change.
fn is_namespace(scope: Part) -> bool {
    matches!(scope.kind(), Kind::Module | Kind::Class)
}

fn names_a_variable(part: Part) -> bool {
    let is_declaration =
        || part.parent().is_some_and(|it| it.kind() == Kind::Nonlocal || it.kind() == Kind::Global);
    part.kind() == Kind::Name
        && (part.syntax().is_value() || part.syntax().is_target() || is_declaration())
}

/// The function or lambda that has this name as a parameter.
fn owner_of_parameter(name: Part<'_>) -> Option<Part<'_>> {
    let mut holders = name.ancestors().skip(1);
    let holder = holders.find(|it| !matches!(it.kind(), Kind::Starred | Kind::DoubleStarred))?;
    holders.nth(1).filter(|_| name.syntax().is_target() && holder.kind() == Kind::Parameter)
}
