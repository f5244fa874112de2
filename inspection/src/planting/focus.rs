//! The part of a file in which to plant.

use std::ops::{Range, RangeInclusive};

use mbhmpi_python::{Kind, Node, Tree};
use serde::{Deserialize, Serialize};

use crate::hotspots::qualified_name;

/// It names code and not lines, so it still holds after the file is edited.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Focus {
    WholeFile,
    /// Functions or classes by qualified name, and statements outside functions by their text.
    Only {
        definitions: Vec<String>,
        statements: Vec<String>,
    },
}

impl Focus {
    /// The definitions called `name`, in full or else at their end. `None` if there is none.
    pub fn named(tree: &Tree, name: &str) -> Option<Self> {
        let name = name.replace("::", ".");
        let mut definitions: Vec<_> = definitions(tree).map(qualified_name).collect();
        let (is_exact, ending) = (definitions.contains(&name), format!(".{name}"));
        definitions
            .retain(|other| if is_exact { *other == name } else { other.ends_with(&ending) });
        (!definitions.is_empty()).then_some(Self::Only { definitions, statements: Vec::new() })
    }

    /// The functions, and the simple statements outside them, that hold any of these lines.
    pub fn touching(tree: &Tree, lines: &[RangeInclusive<usize>]) -> Self {
        let is_touched = |node: &Node| {
            let [first, last] =
                [node.range().start, node.range().end].map(|at| tree.position(at).line);
            lines.iter().any(|lines| *lines.start() <= last && first <= *lines.end())
        };
        let (functions, statements): (Vec<_>, Vec<_>) =
            pieces(tree).filter(is_touched).partition(|it| it.kind() == Kind::Def);
        Self::Only {
            definitions: functions.into_iter().map(qualified_name).collect(),
            statements: statements.into_iter().map(|it| it.text().to_owned()).collect(),
        }
    }

    pub(super) fn ranges(&self, tree: &Tree) -> Vec<Range<usize>> {
        let Self::Only { definitions: names, statements } = self else {
            return std::iter::once(0..tree.text().len()).collect();
        };
        let named = definitions(tree).filter(|&node| names.contains(&qualified_name(node)));
        let quoted = pieces(tree).filter(|node| statements.iter().any(|text| text == node.text()));
        named.chain(quoted).map(Node::range).collect()
    }
}

fn definitions(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    tree.root().descendants().filter(|node| node.defined_name().is_some())
}

fn pieces(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    let is_piece = |node: Node| {
        node.kind() == Kind::Def || node.kind().is_statement() && !node.kind().is_compound()
    };
    tree.root().walk(move |node| !is_piece(node)).filter(move |&node| is_piece(node))
}
