//! How a piece of code uses its function's variables: what tells a likely omission from code that
//! could never have been missing.

use mbhmpi_python::{Field, Kind, Model, Node, Symbol};

/// How many of a subject's nodes are looked at, so that a huge one costs no more than a large one.
pub(super) const MAX_NODES: usize = 400;

/// The nodes of `code`, in order.
pub(super) fn inside<'t>(code: &[Node<'t>]) -> impl Iterator<Item = Node<'t>> + Clone {
    code.iter().flat_map(|node| node.descendants()).take(MAX_NODES)
}

pub(super) fn is_read(node: Node<'_>) -> bool {
    node.kind() == Kind::Name && node.is_value() && !node.is_frozen()
}

/// Each distinct name, with how often it comes.
pub(super) fn counted<'t>(
    names: impl Iterator<Item = Node<'t>>,
) -> impl Iterator<Item = (Node<'t>, usize)> {
    let mut counts: Vec<(Node<'t>, usize)> = Vec::new();
    for name in names {
        match counts.iter_mut().find(|(known, _)| known.hash() == name.hash()) {
            Some((_, count)) => *count += 1,
            None => counts.push((name, 1)),
        }
    }
    counts.into_iter()
}

/// The variable that `name` stands for, if that is a function's. Outside all functions, the
/// module's and the classes' variables count too.
pub(super) fn variable<'m, 't>(model: &'m Model<'t>, name: Node<'t>) -> Option<&'m Symbol<'t>> {
    let symbol = model.symbol(name).filter(|symbol| !symbol.bindings.is_empty())?;
    (symbol.is_function_variable() || name.outermost_function().is_none()).then_some(symbol)
}

/// The variables that are bound elsewhere and read only in `code`.
pub(super) fn read_only_in<'m, 't>(
    model: &'m Model<'t>,
    code: &[Node<'t>],
) -> impl Iterator<Item = &'m Symbol<'t>> {
    let read = inside(code).filter(|&node| is_read(node)).filter_map(|name| variable(model, name));
    read.filter(|symbol| {
        symbol.name != "self" && holds_reads(code, symbol) && !holds(code, symbol.bindings[0])
    })
}

/// Whether `code` gives its first value to a variable that other code reads.
pub(super) fn defines<'t>(model: &Model<'t>, code: &[Node<'t>]) -> bool {
    inside(code).filter(|node| node.is_target()).any(|name| {
        variable(model, name)
            .is_some_and(|symbol| symbol.bindings[0] == name && !holds_reads(code, symbol))
    })
}

/// Whether an assignment or a loop gives `target` a value that mentions `source`.
pub(super) fn derives_from<'t>(model: &Model<'t>, target: Node<'t>, source: Node<'t>) -> bool {
    let takes_from_source = |assigned: Node<'t>| {
        let line = assigned.line();
        let value = match line.kind() {
            Kind::Assign => line.get(Field::Value),
            _ => line.get(Field::Iterable),
        };
        inside(value.as_slice()).any(|node| node.hash() == source.hash())
    };
    match model.symbol(target) {
        Some(symbol) => symbol.bindings.iter().copied().take(MAX_NODES).any(takes_from_source),
        // An attribute or an item is known only by its spelling.
        None => inside(target.function().as_slice())
            .filter(|node| node.is_target() && node.hash() == target.hash())
            .any(takes_from_source),
    }
}

fn holds(code: &[Node<'_>], node: Node<'_>) -> bool {
    let ends = code.first().zip(code.last());
    ends.is_some_and(|(first, last)| {
        first.id() <= node.id() && (node.id() < last.id() || last.contains(node))
    })
}

/// The reads are in source order and `code` has no gaps, so the first and the last tell.
fn holds_reads(code: &[Node<'_>], symbol: &Symbol<'_>) -> bool {
    symbol.reads.first().into_iter().chain(symbol.reads.last()).all(|&read| holds(code, read))
}
