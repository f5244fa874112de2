//! The functions and other scopes around a node, for questions that need no semantic model.

use crate::{Field, Kind, Node};

/// Each ancestor of `node` with the slot through which it holds `node`, innermost first.
pub(crate) fn holders(node: Node<'_>) -> impl Iterator<Item = (Node<'_>, usize)> + Clone {
    node.ancestors().filter_map(|node| Some((node.parent()?, node.slot())))
}

/// The scopes among `holders`: modules, classes, functions, lambdas and comprehensions.
///
/// Decorators, defaults, bases and a comprehension's first iterable run in the scope outside.
pub(crate) fn scopes<'t>(
    holders: impl Iterator<Item = (Node<'t>, usize)>,
) -> impl Iterator<Item = Node<'t>> {
    let mut through_iterable = false;
    holders.filter_map(move |(holder, slot)| {
        let is_through = |field| holder.get(field).is_some_and(|part| part.slot() == slot);
        let is_scope = match holder.kind() {
            Kind::Module => true,
            Kind::Def | Kind::Class | Kind::Lambda => is_through(Field::Body),
            kind => {
                kind.is_comprehension() && !(through_iterable && is_through(Field::FirstClause))
            }
        };
        through_iterable = holder.kind() == Kind::Comprehension && is_through(Field::Iterable);
        is_scope.then_some(holder)
    })
}

/// The names in a list of parameters or of type parameters.
pub(crate) fn parameter_names(list: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    list.children().filter_map(|parameter| parameter.get(Field::Name)).map(Node::unstarred)
}

/// The names of a function's parameters.
pub fn parameters(function: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    function.get(Field::Parameters).into_iter().flat_map(parameter_names)
}

impl<'t> Node<'t> {
    /// The innermost `def` whose body holds this node.
    pub fn function(self) -> Option<Node<'t>> {
        // A body's line is its own `def`; all else there is the header, which runs outside.
        let start = if self.kind() == Kind::Block { self } else { self.line() };
        scopes(holders(start)).find(|scope| scope.kind() == Kind::Def)
    }

    /// The outermost `def` that is or holds this node.
    pub fn outermost_function(self) -> Option<Node<'t>> {
        self.line().ancestors().filter(|node| node.kind() == Kind::Def).last()
    }

    /// The name that a `def` or a `class` binds.
    pub fn defined_name(self) -> Option<&'t str> {
        matches!(self.kind(), Kind::Def | Kind::Class).then(|| self.name().label())
    }

    /// Whether this is the docstring of a module, a class or a function.
    pub fn is_docstring(self) -> bool {
        let owner = || self.ancestors().nth(2).map_or(Kind::Module, Node::kind);
        self.kind() == Kind::Expression
            && self.is_frozen()
            && self.slot() == 0
            && matches!(owner(), Kind::Module | Kind::Def | Kind::Class)
    }

    pub fn is_future_import(self) -> bool {
        self.kind() == Kind::ImportFrom && self.module().label() == "__future__"
    }

    /// Whether this is a `def` under `typing.overload`. numba's decorator of that name is a call.
    pub fn is_overload(self) -> bool {
        let is_overload = |decorator: Self| {
            let is_dotted = decorator.kind() == Kind::Attribute;
            if is_dotted { decorator.name() } else { decorator }.label() == "overload"
        };
        self.kind() == Kind::Def && self.decorators().children().map(Self::value).any(is_overload)
    }
}
