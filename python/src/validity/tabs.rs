//! CPython refuses indentation whose meaning hangs on the width of a tab. The parser lets some by.

use super::{Checked, refuse_if};
use crate::{Node, Tree};

/// A line must compare with the one before it in its list, or else with the one that holds it, in
/// the same way whether a tab is 1 column or 8.
pub(super) fn check(tree: &Tree) -> Checked {
    if memchr::memchr(b'\t', tree.text().as_bytes()).is_none() {
        return Ok(());
    }
    let depth = |line: Node<'_>, tab| width(tree.indentation_at(line.range().start), tab);
    let is_line = |node: &Node<'_>| *node == node.line() && tree.starts_line(node.range().start);
    tree.root().descendants().filter(is_line).try_for_each(|line| {
        let Some(other) = line.previous_sibling().or(line.parent().map(Node::line)) else {
            return Ok(());
        };
        let [narrow, wide] = [1, 8].map(|tab| depth(line, tab).cmp(&depth(other, tab)));
        let is_wrong = narrow != wide && is_line(&other);
        refuse_if(is_wrong, line, "this indentation mixes tabs and spaces inconsistently")
    })
}

fn width(indentation: &str, tab: usize) -> usize {
    indentation.chars().fold(0, |column, c| match c {
        '\t' => (column / tab + 1) * tab,
        ' ' => column + 1,
        _ => 0,
    })
}
