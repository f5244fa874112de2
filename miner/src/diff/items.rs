//! What counts as code in a list.

use mbhmpi_python::{Kind, Node};

/// The children of a list that do something.
pub(crate) fn items(list: Node<'_>) -> Vec<Node<'_>> {
    let does_nothing = |item: Node<'_>| match item.kind() {
        Kind::Pass => true,
        Kind::Expression => item.value().kind().is_leaf() && item.value().kind() != Kind::Name,
        Kind::AnnAssign => item.value().is_absent(),
        _ => false,
    };
    list.children().filter(|&item| !does_nothing(item)).collect()
}
