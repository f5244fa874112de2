//! What a linter would report, or a reader see at a glance. A fault that adds any of it can be
//! found without understanding the code.

use mbhmpi_python::{BindingKind, Field, Kind, Model, Node, Symbol, Tree};
use rustc_hash::FxHashSet;

use super::narrowing::Narrowing;
use super::types;

const CHECKS: [fn(Node) -> bool; 8] = [
    has_constant_condition,
    is_self_reference,
    is_stray_tuple,
    is_bare_return,
    lacks_return,
    is_mutable_default,
    is_unused_value,
    |node| node.starts_dead_code(),
];
const SYMBOL_CHECKS: [fn(&Symbol) -> bool; 3] = [is_unused, is_read_too_early, is_never_filled];

/// How easily a fault is found without understanding the code.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exposure {
    #[default]
    Hidden,
    /// A type checker may report the fault.
    TypeChecked,
    Obvious,
}

/// What the clean file has.
pub(super) struct Lints {
    /// How often each kind of lint occurs.
    counts: Vec<usize>,
    narrowing: Narrowing,
    unchecked_uses: Vec<usize>,
    operations: FxHashSet<u64>,
}

impl Lints {
    pub(super) fn of(clean: &Tree) -> Self {
        let (model, narrowing) = (Model::of(clean), Narrowing::of(clean));
        Self {
            counts: counts(clean, &model),
            unchecked_uses: narrowing.unchecked_uses(clean),
            narrowing,
            operations: types::operations(clean, &model),
        }
    }

    pub(super) fn exposure_of(&self, mutant: &Tree) -> Exposure {
        let model = Model::of(mutant);
        let grow = |now: &[usize], before: &[usize]| now.iter().zip(before).any(|(a, b)| a > b);
        if grow(&counts(mutant, &model), &self.counts) {
            Exposure::Obvious
        } else if grow(&self.narrowing.unchecked_uses(mutant), &self.unchecked_uses)
            || !types::operations(mutant, &model).is_subset(&self.operations)
        {
            Exposure::TypeChecked
        } else {
            Exposure::Hidden
        }
    }
}

fn counts(tree: &Tree, model: &Model) -> Vec<usize> {
    let (nodes, symbols) = (tree.root().descendants(), model.symbols());
    let of_nodes = CHECKS.map(|check| nodes.clone().filter(|&node| check(node)).count());
    let of_symbols =
        SYMBOL_CHECKS.map(|check| symbols.iter().filter(|symbol| check(symbol)).count());
    let idle_loops = symbols.iter().map(idle_loops).sum();
    [&of_nodes[..], &of_symbols, &[idle_loops, model.undefined_names().count()]].concat()
}

/// A local that its function reads before any statement has given it a value.
fn is_read_too_early(symbol: &Symbol) -> bool {
    let is_bound_at = |binding: &Node| match binding.line().kind() {
        Kind::Assign | Kind::AnnAssign if !binding.parent().is_some_and(is_walrus) => {
            binding.line().range().end
        }
        _ => binding.range().start,
    };
    let values =
        symbol.bindings.iter().filter(|&&binding| BindingKind::of(binding) != BindingKind::Update);
    let first = values.map(is_bound_at).min().unwrap_or(usize::MAX);
    let is_early =
        |read: &Node| read.range().start < first && read.function() == Some(symbol.owner);
    symbol.owner.kind() == Kind::Def && (first == usize::MAX || symbol.reads.iter().any(is_early))
}

fn is_walrus(node: Node) -> bool {
    node.kind() == Kind::Walrus
}

/// A local that starts as `[]` or `{}`, and into which nothing is put.
fn is_never_filled(symbol: &Symbol) -> bool {
    let is_empty = |value: Node| {
        matches!(value.kind(), Kind::List | Kind::Dict) && value.children().len() == 0
    };
    let is_filled = |read: &Node| {
        let holder = read.holder_as(Field::Receiver);
        holder.is_some_and(|holder| holder.is_target() || holder.is(Field::Callee))
    };
    symbol.is_function_variable()
        && symbol.bindings.len() == 1
        && symbol.assigned_values().any(is_empty)
        && !symbol.reads.iter().any(is_filled)
}

/// How many loops have this symbol for their variable, and do not read it in their body.
fn idle_loops(symbol: &Symbol) -> usize {
    let variables =
        symbol.bindings.iter().filter(|&&binding| BindingKind::of(binding) == BindingKind::Loop);
    let loops =
        variables.map(|variable| variable.line()).filter(|line| line.kind() == Kind::ForClause);
    let is_read_in =
        |body: Node| symbol.reads.iter().any(|read| body.range().contains(&read.range().start));
    loops.filter(|line| !is_read_in(line.body())).count()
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

fn is_bare_return(node: Node) -> bool {
    node.kind() == Kind::Return && node.value().is_absent()
}

fn gives_value(function: Node) -> bool {
    let mut own = function.body().walk(|node| !matches!(node.kind(), Kind::Def | Kind::Class));
    let annotation = function.annotation().get(Field::Value);
    let is_generator = own.any(|node| matches!(node.kind(), Kind::Yield | Kind::YieldFrom));
    !is_generator && annotation.is_some_and(|annotation| annotation.kind() != Kind::None)
}

/// A function that is declared to return something, and can reach its end.
fn lacks_return(node: Node) -> bool {
    node.kind() == Kind::Def && gives_value(node) && can_end(node.body())
}

fn can_end(block: Node) -> bool {
    block.children().all(|statement| match statement.kind() {
        Kind::With => can_end(statement.body()),
        Kind::If if statement.children().any(|clause| clause.kind() == Kind::ElseClause) => {
            statement.children().any(|clause| can_end(clause.body()))
        }
        Kind::Try => {
            let of_kind = |kind| {
                statement.children().filter(move |clause| clause.kind() == kind).map(Node::body)
            };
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
