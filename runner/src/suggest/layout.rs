//! Lays a new test out as Black and Ruff would: long lines are broken, and definitions set apart.

use std::ops::Range;

use mbhmpi_python::{Kind, Node, Tree};

use super::syntax::replaced;

pub(super) const WIDTH: usize = 88;
const MOST_CHANGES: usize = 24;

/// `margin` is the width of the indentation that the code will get, and `indentation` one level.
pub(super) fn wrapped(mut tree: Tree, margin: usize, indentation: &str) -> Tree {
    for _ in 0..MOST_CHANGES {
        let change = |node| {
            broken(node, WIDTH.saturating_sub(margin), indentation).or_else(|| set_apart(node))
        };
        let Some((range, new)) = tree.root().descendants().find_map(change) else { break };
        match Tree::parse(&replaced(tree.text(), range, &new)) {
            Ok(changed) => tree = changed,
            Err(_) => break,
        }
    }
    tree
}

/// Puts the items between a pair of brackets on lines of their own, if the line is too long.
fn broken(node: Node<'_>, width: usize, indentation: &str) -> Option<(Range<usize>, String)> {
    let (tree, items) = match node.kind() {
        Kind::Call => (node.tree(), node.arguments()),
        Kind::List | Kind::Set | Kind::Dict => (node.tree(), node),
        Kind::Tuple if node.text().starts_with('(') => (node.tree(), node),
        _ => return None,
    };
    let (first, end) = (items.try_child(0)?, node.range().end - 1);
    let is_in_text = node.ancestors().any(|holder| holder.kind() == Kind::FString);
    if tree.position(end).column <= width || node.text().contains('\n') || is_in_text {
        return None;
    }
    let margin = tree.indentation_at(node.range().start);
    let inner = format!("{margin}{indentation}");
    let texts: Vec<_> = items.children().map(|item| &tree.text()[item.extent()]).collect();
    let is_one_line = node.kind() == Kind::Call && inner.len() + texts.join(", ").len() <= width;
    let lines = match is_one_line {
        true => format!("{inner}{}\n", texts.join(", ")),
        false => texts.iter().map(|text| format!("{inner}{text},\n")).collect(),
    };
    Some((first.extent().start..end, format!("\n{lines}{margin}")))
}

/// Puts an empty line between an inner function or class and the statement before or after it.
fn set_apart(statement: Node<'_>) -> Option<(Range<usize>, String)> {
    let previous = statement.previous_sibling().filter(|_| statement.kind().is_statement())?;
    let gap = previous.range().end..statement.range().start;
    let is_import = |node: Node<'_>| matches!(node.kind(), Kind::Import | Kind::ImportFrom);
    let needs_line = [previous, statement].iter().any(|one| one.defined_name().is_some())
        || is_import(previous) && !is_import(statement);
    let is_close = statement.tree().text()[gap.clone()].matches('\n').count() == 1;
    (needs_line && is_close).then(|| (gap.start..gap.start, "\n".to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_line_is_broken_and_a_definition_set_apart() {
        let long = "a".repeat(40);
        let code = format!("def t():\n    class C: pass\n    assert f(1) == [{long}, {long}]\n");
        let expected = format!(
            "def t():\n    class C: pass\n\n    assert f(1) == [\n        {long},\n        {long},\n    ]\n"
        );
        assert_eq!(wrapped(Tree::parse(&code).unwrap(), 0, "    ").text(), expected);
    }
}
