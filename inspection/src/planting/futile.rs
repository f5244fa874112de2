//! Code in which a fault would not matter: logging, and what can never run.

use std::ops::Range;

use mbhmpi_python::{Kind, Node, Tree};

use crate::Key;

const LEVELS: [&str; 9] =
    ["debug", "info", "warn", "warning", "error", "exception", "critical", "fatal", "log"];

/// Ranges of the text, in order and apart.
pub(super) struct Regions(Vec<Range<usize>>);

impl Regions {
    pub(super) fn of(tree: &Tree) -> Self {
        Self::marked(tree, only_logs)
    }

    /// Dead code, and the nodes that `is_futile` names.
    fn marked(tree: &Tree, is_futile: fn(Node) -> bool) -> Self {
        let mut regions: Vec<Range<usize>> = Vec::new();
        for node in tree.root().descendants() {
            if regions.last().is_some_and(|last| node.range().start < last.end) {
                continue;
            }
            if let Some(parent) = node.parent().filter(|_| starts_dead_code(node)) {
                let end = if never_runs(node) { node.range().end } else { parent.range().end };
                regions.push(node.range().start..end);
            } else if is_futile(node) {
                regions.push(node.range());
            }
        }
        Self(regions)
    }

    pub(super) fn holds(&self, offset: usize) -> bool {
        let next = self.0.partition_point(|region| region.end <= offset);
        self.0.get(next).is_some_and(|region| region.start <= offset)
    }
}

/// Whether one mutation lies in code that another has cut off, as `if True:` does an `else`.
pub(super) fn one_hides_another(key: &Key) -> bool {
    let (dead, planted) = (Regions::marked(key.mutant().tree(), |_| false), key.planted_ranges());
    let text = key.mutant().text();
    dead.0.iter().any(|region| {
        let first = planted.partition_point(|range| range.start < region.start);
        let inside = planted[first..].iter().take_while(|range| range.start <= region.end);
        // The mutation that made a clause dead lies in its header.
        let header_end = crate::text::line_end(text, region.start);
        let is_header = text[region.start..header_end].trim_end().ends_with(':');
        inside.into_iter().any(|range| !is_header || range.start > header_end)
    })
}

fn starts_dead_code(node: Node) -> bool {
    let previous = node.previous_sibling();
    match node.kind() {
        Kind::IfClause | Kind::ElseClause | Kind::WhileClause => {
            never_runs(node) || previous.and_then(test).and_then(truth) == Some(true)
        }
        kind => kind.is_statement() && previous.is_some_and(always_leaves),
    }
}

fn never_runs(clause: Node) -> bool {
    test(clause).and_then(truth) == Some(false)
}

fn test(clause: Node<'_>) -> Option<Node<'_>> {
    match clause.kind() {
        Kind::IfClause => Some(clause.child(1)),
        Kind::WhileClause => Some(clause.child(0)),
        _ => None,
    }
}

/// A condition's value, if that is known without running it.
fn truth(test: Node) -> Option<bool> {
    match test.kind() {
        Kind::Bool | Kind::Int | Kind::None => {
            Some(!matches!(test.label(), "False" | "0" | "None"))
        }
        Kind::Name | Kind::Attribute => (last_name(test) == "TYPE_CHECKING").then_some(false),
        Kind::UnaryOp if test.child(0).label() == "not" => truth(test.child(1)).map(|value| !value),
        Kind::BoolOp => {
            let decisive = Some(test.child(1).label() == "or");
            [truth(test.child(0)), truth(test.child(2))].into_iter().find(|&it| it == decisive)?
        }
        _ => None,
    }
}

fn always_leaves(statement: Node) -> bool {
    let leaves = |clause: Node| statements(clause).any(always_leaves);
    let is_certain = |clause: Node| {
        clause.kind() == Kind::ElseClause || test(clause).and_then(truth) == Some(true)
    };
    match statement.kind() {
        Kind::Return | Kind::Raise | Kind::Break | Kind::Continue => true,
        Kind::If => statement
            .children()
            .position(is_certain)
            .is_some_and(|last| statement.children().take(last + 1).all(leaves)),
        _ => false,
    }
}

fn statements(clause: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    clause.children().next_back().into_iter().flat_map(Node::children)
}

/// A call that writes a log or a warning, or a branch or a loop with nothing else in it.
fn only_logs(node: Node) -> bool {
    match node.kind() {
        Kind::Expression => only_logs(node.child(0)),
        Kind::If | Kind::For => node.children().flat_map(statements).all(only_logs),
        Kind::Call => is_log_call(node),
        _ => false,
    }
}

fn is_log_call(call: Node) -> bool {
    let callee = call.child(0);
    let name = last_name(callee).trim_start_matches('_');
    let is_statement = call.parent().is_some_and(|it| it.kind() == Kind::Expression);
    let owner = callee.try_child(0).map_or(String::new(), |owner| last_name(owner).to_lowercase());
    let is_logger = owner.split('_').any(|word| word == "log" || word.ends_with("logger"))
        || matches!(&*owner, "logging" | "warnings");
    match name {
        "print" => call
            .child(1)
            .children()
            .any(|it| it.kind() == Kind::Keyword && last_name(it.child(1)) == "stderr"),
        "getLogger" => true,
        // `math.log(x)` is no statement.
        "log" | "debug" | "warn" => is_statement,
        _ => {
            is_statement
                && (is_logger && LEVELS.contains(&name)
                    || name.starts_with("log_") && !matches!(name, "log_in" | "log_out"))
        }
    }
}

/// `c` of `a.b.c` and of `a.c()`.
fn last_name(node: Node<'_>) -> &str {
    match node.kind() {
        Kind::Name => node.label(),
        Kind::Attribute => node.child(1).label(),
        Kind::Call => last_name(node.child(0)),
        _ => "",
    }
}
