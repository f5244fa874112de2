//! Which scope a node runs in, and the names that a scope binds.

use rustc_hash::FxHashSet;

use crate::{Kind, Node};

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
        let is_scope = match holder.kind() {
            Kind::Module => true,
            Kind::Def | Kind::Class | Kind::Lambda => slot + 1 == holder.child_ids().len(),
            kind => kind.is_comprehension() && !(through_iterable && slot == 1),
        };
        through_iterable = holder.kind() == Kind::Comprehension && slot == 2;
        is_scope.then_some(holder)
    })
}

/// The nodes whose names belong to `scope`, a module, class or function, in source order. Those
/// of its lambdas and comprehensions are left out, but for the targets of `:=`.
pub(crate) fn own_nodes(scope: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let body = if scope.kind() == Kind::Module {
        scope
    } else {
        scope.children().next_back().unwrap_or(scope)
    };
    let is_inner_body = |node: Node<'_>| {
        let holder = node.parent().map(Node::kind);
        matches!(holder, Some(Kind::Def | Kind::Class | Kind::Lambda))
            && node.next_sibling().is_none()
    };
    let mut comprehension: Option<Node<'_>> = None;
    body.walk(move |node| !is_inner_body(node)).filter(move |&node| {
        if !comprehension.is_some_and(|outer| outer.contains(node)) {
            comprehension = node.kind().is_comprehension().then_some(node);
            return node == body || !(is_inner_body(node) || is_parameter_name(node));
        }
        let in_first_iterable =
            comprehension.is_some_and(|outer| outer.child(1).child(2).contains(node));
        let is_walrus_target =
            node.is_target() && node.parent().is_some_and(|parent| parent.kind() == Kind::Walrus);
        is_walrus_target || in_first_iterable && !node.is_target()
    })
}

fn is_parameter_name(node: Node<'_>) -> bool {
    node.is_target() && node.ancestors().take(3).any(|holder| holder.kind() == Kind::Parameter)
}

/// The variable that a name binds: `import a.b` binds `a`.
pub(crate) fn bound_name(name: Node<'_>) -> Option<&str> {
    (name.kind() == Kind::Name && name.is_target())
        .then(|| name.label().split('.').next().unwrap_or_default())
}

/// The names of a [`Kind::Parameters`] node.
pub(crate) fn parameter_names(parameters: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let names = parameters.children().filter_map(|parameter| parameter.try_child(0));
    names.map(|name| name.try_child(0).unwrap_or(name))
}

/// The names of a function's parameters.
pub fn parameters(function: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    function.children().filter(|child| child.kind() == Kind::Parameters).flat_map(parameter_names)
}

/// Where each parameter and assigned name of a function is first bound, in source order. Names
/// that are `global` or `nonlocal`, or that an import or a definition binds, are left out.
pub fn locals(function: Node<'_>) -> Vec<Node<'_>> {
    let mut seen = FxHashSet::default();
    let mut names: Vec<_> = parameters(function).filter(|name| seen.insert(name.label())).collect();
    for node in own_nodes(function).filter(|node| node.kind() == Kind::Name) {
        match node.parent().map(Node::kind) {
            Some(Kind::Global | Kind::Nonlocal) => _ = seen.insert(node.label()),
            Some(Kind::Alias | Kind::Def | Kind::Class | Kind::TypeAlias) => {}
            _ if node.is_target() && seen.insert(node.label()) => names.push(node),
            _ => {}
        }
    }
    names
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
        match self.kind() {
            Kind::Def => Some(self.child(2).label()),
            Kind::Class => Some(self.child(1).label()),
            _ => None,
        }
    }
}
