//! Cognitive complexity, as G. Ann Campbell defined it for SonarSource.
//!
//! Each break in the flow costs 1, and a branch or a loop 1 more for each that it is nested in.

use mbhmpi_python::{Kind, Node};

pub(crate) fn of(function: Node) -> u32 {
    let body = function.children().next_back().map_or(0, |body| cost(body, 0));
    body + u32::from(is_recursive(function))
}

fn cost(node: Node, nesting: u32) -> u32 {
    let (own, nests_body) = match node.kind() {
        Kind::IfClause if node.slot() > 0 => (1, true),
        Kind::ElseClause => (1, true),
        Kind::IfClause | Kind::ForClause | Kind::WhileClause | Kind::ExceptClause | Kind::Match => {
            (1 + nesting, true)
        }
        Kind::Def | Kind::Lambda => (0, true),
        Kind::Conditional => return 1 + nesting + children(node, nesting + 1),
        kind if kind.is_comprehension() => {
            // A loop for each `for`, and a break in the flow for each `if`.
            let clause = |clause: Node| 1 + nesting + clause.children().skip(3).len() as u32;
            return node.children().skip(1).map(clause).sum::<u32>() + children(node, nesting + 1);
        }
        Kind::BoolOp => {
            let operator = |node: Node| (node.kind() == Kind::BoolOp).then(|| node.child(1).hash());
            (u32::from(node.parent().and_then(operator) != operator(node)), false)
        }
        _ => (0, false),
    };
    let deeper = |child: Node| u32::from(nests_body && child.next_sibling().is_none());
    own + node.children().map(|child| cost(child, nesting + deeper(child))).sum::<u32>()
}

fn children(node: Node, nesting: u32) -> u32 {
    node.children().map(|child| cost(child, nesting)).sum()
}

/// Whether a function calls its own name, or a method calls itself on `self` or `cls`.
fn is_recursive(function: Node) -> bool {
    let is_method = function.ancestors().nth(2).is_some_and(|owner| owner.kind() == Kind::Class);
    let mut called =
        function.descendants().filter(|it| it.kind() == Kind::Call).map(|it| it.child(0));
    called.any(|callee| match callee.kind() {
        Kind::Name => !is_method && function.defined_name() == Some(callee.label()),
        Kind::Attribute => {
            is_method
                && matches!(callee.child(0).text(), "self" | "cls")
                && function.defined_name() == Some(callee.child(1).label())
        }
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use mbhmpi_python::Tree;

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
            ("return [a for a in b if c]", 2),
            ("def g():\n  if a: b", 2),
            ("return lambda: a if b else c", 2),
            ("with a:\n  if b: c", 1),
            ("match a:\n  case 1:\n   if b: c\n  case 2: d", 3),
            ("return f() + f()", 1),
        ];
        for (body, expected) in cases {
            let tree = Tree::parse(&format!("def f():\n {body}\n")).unwrap();
            assert_eq!(super::of(tree.root().child(0)), expected, "{body}");
        }
    }
}
