//! A variable, and the ways in which code can bind one.

use std::borrow::Cow;

use crate::{Field, Kind, Node};

/// A symbol's place in its model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(pub(super) u32);

/// One variable: a name in the scope that owns it. A name that nothing binds, such as a builtin,
/// is a symbol of the module with no bindings.
#[derive(Debug)]
pub struct Symbol<'t> {
    pub id: SymbolId,
    /// The name as CPython stores it, so `__x` in class `C` is `_C__x`.
    pub name: Cow<'t, str>,
    /// The module, class, function, lambda or comprehension that owns it. For a type parameter,
    /// it is the list of type parameters.
    pub owner: Node<'t>,
    /// The names that bind or delete it, in source order, from whichever scope.
    pub bindings: Vec<Node<'t>>,
    /// The names that read it, in source order, those in annotations too. The `x` of `x += 1` is
    /// listed as a binding alone.
    pub reads: Vec<Node<'t>>,
}

impl<'t> Symbol<'t> {
    /// Whether a function, a lambda or a comprehension owns it, so that no other file can see it.
    pub fn is_function_variable(&self) -> bool {
        matches!(self.owner.kind(), Kind::Def | Kind::Lambda)
            || self.owner.kind().is_comprehension()
    }

    pub fn is_global(&self) -> bool {
        self.owner.kind() == Kind::Module
    }

    /// The [`Kind::Parameter`] that binds it, if it is a parameter.
    pub fn parameter(&self) -> Option<Node<'t>> {
        let name =
            self.bindings.first().filter(|&&name| BindingKind::of(name) == BindingKind::Parameter);
        name?.ancestors().find(|holder| holder.kind() == Kind::Parameter)
    }

    /// Where it first gets a value other than by an import or a definition.
    pub fn first_assignment(&self) -> Option<Node<'t>> {
        self.bindings.iter().copied().find(|&name| {
            !matches!(BindingKind::of(name), BindingKind::Import | BindingKind::Definition)
        })
    }

    /// The values of the assignments that have it alone as a target, as in `x = f()`.
    pub fn assigned_values(&self) -> impl Iterator<Item = Node<'t>> {
        let assignments = self.bindings.iter().filter_map(|name| name.parent());
        assignments
            .filter(|assignment| {
                matches!(assignment.kind(), Kind::Assign | Kind::AnnAssign | Kind::Walrus)
            })
            .map(Node::value)
            .filter(|value| !value.is_absent())
    }
}

/// The construct that binds a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    Parameter,
    /// `=` or `:=`, also by unpacking.
    Assignment,
    /// `+=` and the like, which read the name too.
    Update,
    /// `x: int`, which makes the name local and gives it no value.
    Annotation,
    /// The target of a loop or of a comprehension.
    Loop,
    With,
    /// `except … as name`
    Handler,
    /// A name in a `case` pattern.
    Capture,
    Import,
    /// A `def`, a `class`, a type alias or a type parameter.
    Definition,
    Deletion,
}

impl BindingKind {
    /// How `name`, one of a symbol's bindings, is bound.
    pub fn of(name: Node<'_>) -> Self {
        let only_groups = |holder: &Node<'_>| {
            matches!(holder.kind(), Kind::Tuple | Kind::List | Kind::Starred | Kind::DoubleStarred)
        };
        let binder = name.ancestors().skip(1).find(|holder| !only_groups(holder)).unwrap_or(name);
        match binder.kind() {
            Kind::Parameter => Self::Parameter,
            Kind::AnnAssign if binder.get(Field::Value).is_some_and(Node::is_absent) => {
                Self::Annotation
            }
            Kind::Assign | Kind::AnnAssign | Kind::Walrus => Self::Assignment,
            Kind::AugAssign => Self::Update,
            Kind::ForClause | Kind::Comprehension => Self::Loop,
            Kind::WithItem => Self::With,
            Kind::ExceptClause => Self::Handler,
            Kind::Alias => Self::Import,
            Kind::Def | Kind::Class | Kind::TypeAlias | Kind::TypeParameter => Self::Definition,
            Kind::Delete => Self::Deletion,
            _ => Self::Capture,
        }
    }
}
