//! The operations of annotated code whose types a type checker may refuse.
//!
//! No types are inferred. An operation counts as safe if the clean file does the same to values
//! that are declared alike, or if the code plainly shows a number or a sequence. So `f(b, a)` may
//! stand for `f(a, b)` where both are `int`, and `a - b` may not stand for `a + b` between names of
//! which nothing is known.

use mbhmpi_python::{Field, Kind, Model, Node, Tree};
use rustc_hash::FxHashSet;

use crate::outline::mix;

const NUMBERS: [&str; 9] = ["int", "float", "len", "ord", "round", "abs", "count", "find", "rfind"];
#[rustfmt::skip]
const SEQUENCES: [&str; 11] = [
    "str", "bytes", "bytearray", "list", "List", "Sequence", "sorted", "split", "rsplit",
    "splitlines", "findall",
];

/// Whether a type checker looks into this node, as a function with an annotation.
pub(super) fn is_annotated(node: Node) -> bool {
    let has_annotation =
        |part: Node| part.get(Field::Annotation).is_some_and(|annotation| !annotation.is_absent());
    node.kind() == Kind::Def
        && (has_annotation(node) || node.parameters().children().any(has_annotation))
}

/// A hash of each operation that is not plainly safe, with what is known of its operands.
pub(super) fn operations<'t>(tree: &'t Tree, model: &Model<'t>) -> FxHashSet<u64> {
    let mut operations = FxHashSet::default();
    let functions = tree.root().walk(|node| !is_annotated(node)).filter(|&node| is_annotated(node));
    for function in functions {
        for node in function.descendants() {
            let mut note = |parts: [u64; 3]| {
                operations.insert(parts.into_iter().fold(function.name().hash(), mix));
            };
            match node.kind() {
                Kind::Call => {
                    let arguments = (0..).zip(node.arguments().children());
                    for (at, name) in
                        arguments.filter(|(_, argument)| argument.kind() == Kind::Name)
                    {
                        note([node.callee().hash(), at, type_of(name, model)]);
                    }
                }
                Kind::Def => {
                    for (at, parameter) in (0..).zip(node.parameters().children()) {
                        let annotation = parameter.get(Field::Annotation).map_or(0, Node::hash);
                        note([node.name().hash(), at, annotation]);
                    }
                }
                // Anything else may be a tuple, whose items differ, or may have no order.
                Kind::Subscript if !is_sequence(node.receiver(), model) => match node.index() {
                    index if index.kind() == Kind::Slice => note([node.receiver().hash(), 0, 0]),
                    index if matches!(index.kind(), Kind::Name | Kind::Int) => {
                        note([node.receiver().hash(), 0, type_of(index, model)]);
                    }
                    _ => {}
                },
                Kind::BinOp | Kind::AugAssign => {
                    let left = node.get(Field::Left).unwrap_or_else(|| node.target());
                    let right = node.get(Field::Right).unwrap_or_else(|| node.value());
                    if !is_number(left, model) && !is_number(right, model) {
                        note([node.operator().hash(), left.hash(), right.hash()]);
                    }
                }
                _ => {}
            }
        }
    }
    operations
}

/// Equal for names that are declared alike, or that are both plainly numbers.
fn type_of<'t>(value: Node<'t>, model: &Model<'t>) -> u64 {
    match declared(value, model) {
        _ if value.kind() == Kind::Name && is_number(value, model) => 1,
        annotation => annotation.unwrap_or(value).hash(),
    }
}

fn declared<'t>(name: Node<'t>, model: &Model<'t>) -> Option<Node<'t>> {
    let mut holders = model.symbol(name)?.bindings.iter().filter_map(|binding| binding.parent());
    holders.find_map(|holder| holder.get(Field::Annotation)?.get(Field::Value))
}

/// Whether a value, its annotation or something that is assigned to it passes the test.
fn shows<'t>(value: Node<'t>, model: &Model<'t>, test: fn(Node) -> bool) -> bool {
    let is_assigned =
        || model.symbol(value).is_some_and(|symbol| symbol.assigned_values().any(test));
    match value.kind() {
        Kind::Name => declared(value, model).map_or_else(is_assigned, test),
        _ => test(value),
    }
}

fn is_number<'t>(value: Node<'t>, model: &Model<'t>) -> bool {
    shows(value, model, |value| {
        // A sum is as deep as it is long, so only its last operand is looked at.
        let last = if value.kind() == Kind::BinOp { value.right() } else { value };
        matches!(last.kind(), Kind::Int | Kind::Float) || NUMBERS.contains(&head(last))
    })
}

fn is_sequence<'t>(value: Node<'t>, model: &Model<'t>) -> bool {
    shows(value, model, |value| {
        matches!(value.kind(), Kind::List | Kind::ListComp | Kind::Str)
            || SEQUENCES.contains(&head(value))
    })
}

/// The name of a type or of a function that is called: `list` for `list[int]` and for `list(xs)`.
fn head(node: Node<'_>) -> &str {
    let named = match node.kind() {
        Kind::Call => node.callee(),
        Kind::Subscript if node.is_frozen() => node.receiver(),
        _ if node.is_frozen() => node,
        _ => return "",
    };
    named.get(Field::Name).unwrap_or(named).label()
}
