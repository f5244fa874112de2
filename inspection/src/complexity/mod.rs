//! Cognitive complexity, as G. Ann Campbell defined it for SonarSource.
//!
//! Each break in the flow costs 1, and a branch or a loop 1 more for each that it is nested in.

mod recursion;

use mbhmpi_python::{Kind, Node, NodeId, Tree};
use rustc_hash::FxHashSet;

/// The measure for the functions of one file.
pub(crate) struct Complexity {
    recursive: FxHashSet<NodeId>,
}

impl Complexity {
    pub(crate) fn new(tree: &Tree) -> Self {
        Self { recursive: recursion::recursive_functions(tree) }
    }

    pub(crate) fn of(&self, function: Node) -> u32 {
        let recursions = function.descendants().filter(|node| self.recursive.contains(&node.id()));
        cost(function.body(), 0) + recursions.count() as u32
    }
}

fn cost(node: Node, nesting: u32) -> u32 {
    let (own, nests_body) = match node.kind() {
        Kind::IfClause if node.slot() > 0 => (1, true),
        Kind::ElseClause => (1, true),
        Kind::IfClause | Kind::ForClause | Kind::WhileClause | Kind::ExceptClause | Kind::Match => {
            (1 + nesting, true)
        }
        Kind::Def => (0, !is_only_wrapped(node)),
        Kind::Lambda => (0, true),
        Kind::Conditional => (1 + nesting, false),
        Kind::BoolOp if !node.parent().is_some_and(is_logical) => (runs_of_operators(node), false),
        _ => (0, false),
    };
    let is_deeper = |child: Node| {
        node.kind() == Kind::Conditional || nests_body && child.next_sibling().is_none()
    };
    own + node
        .children()
        .map(|child| cost(child, nesting + u32::from(is_deeper(child))))
        .sum::<u32>()
}

fn is_logical(node: Node) -> bool {
    node.kind() == Kind::BoolOp
}

/// The runs of one boolean operator: `a and b and c or d` has two.
fn runs_of_operators(expression: Node) -> u32 {
    let operators = expression.walk(is_logical).filter(|node| node.kind() == Kind::Operator);
    let mut operators: Vec<_> = operators.map(Node::label).collect();
    operators.dedup();
    operators.len() as u32
}

/// Whether the function around this one does nothing but return it, as a decorator does.
fn is_only_wrapped(function: Node) -> bool {
    let is_trivial = |statement: Node| match statement.kind() {
        Kind::Return => statement.value().kind() == Kind::Name,
        Kind::Expression => statement.value().kind() == Kind::Str,
        _ => statement.id() == function.id(),
    };
    function.parent().is_some_and(|block| {
        block.parent().is_some_and(|outer| outer.kind() == Kind::Def)
            && function.next_sibling().is_some()
            && block.children().all(is_trivial)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_construct_costs_what_the_definition_says() {
        let cases = [
            ("return a", 0),
            ("if a: b\n elif c: d\n else: e", 3),
            ("for a in b:\n  for c in d:\n   if e: break", 6),
            ("while a:\n  try: b\n  except E: c\n  finally: d", 3),
            ("return a and b and c or d", 2),
            ("return a and not (b and c)", 2),
            ("return a if b else (c if d else e)", 3),
            ("return a or b and c or d", 3),
            ("return [a for a in b if c]", 0),
            ("def g():\n  if a: b\n return g", 1),
            ("def g():\n  if a: b", 2),
            ("return lambda: a if b else c", 2),
            ("with a:\n  if b: c", 1),
            ("match a:\n  case 1:\n   if b: c\n  case 2: d", 3),
            ("return f() + f()", 1),
            ("g()\ndef g(): h()\ndef h(): f()", 1),
            ("g()\ndef g(): h()\ndef h(): g()", 0),
            ("from a import f\n return f()", 0),
            ("def g(): g()\n self.f()", 1),
        ];
        for (body, expected) in cases {
            let tree = Tree::parse(&format!("def f():\n {body}\n")).unwrap();
            assert_eq!(
                Complexity::new(&tree).of(tree.root().children().next().unwrap()),
                expected,
                "{body}"
            );
        }
    }
}
