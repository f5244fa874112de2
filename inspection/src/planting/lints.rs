//! What a linter would report, or a reader see at a glance. A fault that adds any of it can be
//! found without understanding the code.

use mbhmpi_python::{BindingKind, Field, Kind, Model, Node, Symbol, Tree};

use super::narrowing::Narrowing;

const CHECKS: [fn(Node) -> bool; 8] = [
    has_constant_condition,
    is_self_reference,
    is_stray_tuple,
    is_needless_return,
    lacks_return,
    is_mutable_default,
    is_unused_value,
    |node| node.starts_dead_code(),
];

/// How often each kind of lint occurs in the clean file.
pub(super) struct Lints {
    narrowing: Narrowing,
    counts: Vec<usize>,
}

impl Lints {
    pub(super) fn of(clean: &Tree) -> Self {
        let narrowing = Narrowing::of(clean);
        Self { counts: counts(clean, &narrowing), narrowing }
    }

    pub(super) fn grow_in(&self, mutant: &Tree) -> bool {
        counts(mutant, &self.narrowing).iter().zip(&self.counts).any(|(now, before)| now > before)
    }
}

fn counts(tree: &Tree, narrowing: &Narrowing) -> Vec<usize> {
    let (model, nodes) = (Model::of(tree), tree.root().descendants());
    let unused = model.symbols().iter().filter(|symbol| is_unused(symbol)).count();
    let checks = CHECKS.map(|check| nodes.clone().filter(|&node| check(node)).count());
    [&checks[..], &[model.undefined_names().count(), unused], &narrowing.unchecked_uses(tree)]
        .concat()
}

/// An unused parameter is ordinary, and a linter lets it pass.
fn is_unused(symbol: &Symbol) -> bool {
    let is_reported = |&binding: &Node| match BindingKind::of(binding) {
        BindingKind::Import => true,
        BindingKind::Parameter | BindingKind::Update => false,
        _ => symbol.is_function_variable(),
    };
    symbol.reads.is_empty()
        && !symbol.bindings.is_empty()
        && symbol.bindings.iter().all(is_reported)
}

/// `if True:`, but not `while True:`.
fn has_constant_condition(node: Node) -> bool {
    matches!(node.kind(), Kind::IfClause | Kind::Conditional) && node.test().known_truth().is_some()
}

/// `x = x`, `x == x` and `a or a`.
fn is_self_reference(node: Node) -> bool {
    match node.kind() {
        Kind::Assign => node.target().hash() == node.value().hash(),
        Kind::Compare | Kind::BoolOp => node.left().hash() == node.right().hash(),
        _ => false,
    }
}

/// `except (OSError,):` and `assert (test, message)`.
fn is_stray_tuple(node: Node) -> bool {
    let holder = node.parent().map(Node::kind);
    node.kind() == Kind::Tuple
        && (holder == Some(Kind::ExceptClause) && node.children().len() < 2
            || holder == Some(Kind::Assert) && node.is(Field::Test))
}

/// A bare `return` that ends its function anyway, or whose function gives values elsewhere.
fn is_needless_return(node: Node) -> bool {
    let is_bare = node.kind() == Kind::Return && node.value().is_absent();
    is_bare && node.function().is_some_and(|it| gives_value(it) || is_last_in(it, node))
}

fn is_last_in(function: Node, statement: Node) -> bool {
    let mut around = statement.ancestors().take_while(|&node| node != function);
    around.all(|node| match node.kind() {
        Kind::For | Kind::While => false,
        kind => !kind.is_statement() || node.next_sibling().is_none(),
    })
}

fn gives_value(function: Node) -> bool {
    let mut own = function.body().walk(|node| !matches!(node.kind(), Kind::Def | Kind::Class));
    let annotation = function.annotation().get(Field::Value);
    let is_generator = own.any(|node| matches!(node.kind(), Kind::Yield | Kind::YieldFrom));
    let mut own = function.body().walk(|node| !matches!(node.kind(), Kind::Def | Kind::Class));
    !is_generator
        && (annotation.is_some_and(|it| it.kind() != Kind::None)
            || own.any(|node| node.kind() == Kind::Return && !node.value().is_absent()))
}

/// A function that is declared to return something, and can reach its end.
fn lacks_return(node: Node) -> bool {
    node.kind() == Kind::Def
        && !node.annotation().is_absent()
        && gives_value(node)
        && can_end(node.body())
}

fn can_end(block: Node) -> bool {
    block.children().all(|statement| match statement.kind() {
        Kind::With => can_end(statement.body()),
        Kind::If if statement.children().any(|it| it.kind() == Kind::ElseClause) => {
            statement.children().any(|clause| can_end(clause.body()))
        }
        Kind::Try => {
            let of_kind =
                |kind| statement.children().filter(move |it| it.kind() == kind).map(Node::body);
            of_kind(Kind::TryClause).chain(of_kind(Kind::ElseClause)).all(can_end)
                || of_kind(Kind::ExceptClause).any(can_end)
        }
        Kind::While if statement.first_clause().test().known_truth() == Some(true) => {
            statement.descendants().any(|node| node.kind() == Kind::Break)
        }
        _ => !statement.is_exit(),
    })
}

fn is_mutable_default(node: Node) -> bool {
    matches!(node.kind(), Kind::List | Kind::Dict | Kind::Set) && node.is(Field::Default)
}

/// A statement that only names a value or compares two.
fn is_unused_value(node: Node) -> bool {
    node.kind() == Kind::Expression
        && matches!(node.value().kind(), Kind::Name | Kind::Attribute | Kind::Compare | Kind::BinOp)
}
