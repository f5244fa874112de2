//! Where a mutant is in its file's tree.

use mbhmpi_python::{Node, NodeId, Tree};
use mbhmpi_runtime::Mutation;

/// Where a mutant's change begins. The range of a removed statement takes in the space before it.
pub(crate) fn code_start(mutant: &Mutation) -> usize {
    match mutant.original.trim_start() {
        "" => mutant.range.start,
        code => mutant.range.end - code.len(),
    }
}

/// The statement or clause in which a mutant's change begins.
pub(crate) fn line_of<'t>(tree: &'t Tree, mutant: &Mutation) -> Node<'t> {
    // An insertion belongs to the code that ends where it is.
    let (offset, is_insertion) = (code_start(mutant), mutant.original.trim_start().is_empty());
    let is_before =
        |&child: &NodeId| tree.node(child).range().end < offset + usize::from(!is_insertion);
    let mut node = tree.root();
    loop {
        let children = node.child_ids();
        match children.get(children.partition_point(is_before)).map(|&id| tree.node(id)) {
            Some(child) if child.range().start <= offset || node.kind().holds_lines() => {
                node = child;
            }
            _ => return node.line(),
        }
    }
}

/// The names of the classes and functions that are or hold `node`, with dots between them.
pub(crate) fn qualified_name(node: Node<'_>) -> String {
    let mut names: Vec<_> = node.ancestors().filter_map(Node::defined_name).collect();
    names.reverse();
    names.join(".")
}
