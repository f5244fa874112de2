//! Adds the import that new code needs to a file's own.

use super::draft::is_docstring;
use crate::layout::{line_end, line_start};
use crate::{Edit, Kind, Node, SyntaxError, Tree};

/// An import statement that binds one name.
#[derive(Clone, Debug)]
pub struct NeededImport {
    tree: Tree,
}

impl NeededImport {
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let tree = Tree::parse(text)?;
        let is_single = |statement: Node<'_>| {
            is_import(statement)
                && matches!(aliases(statement).collect::<Vec<_>>()[..], [only] if only.text() != "*")
        };
        if tree.root().child_ids().len() != 1
            || !tree.root().children().all(is_single)
            || text.contains('\n')
        {
            return Err(SyntaxError::new(
                "expected an import of one name, such as `import math`",
                0,
            ));
        }
        Ok(Self { tree })
    }

    fn statement(&self) -> Node<'_> {
        self.tree.root().child(0)
    }

    /// Whether `other` is an import statement that does all that this one does.
    pub fn is_part_of(&self, other: Node<'_>) -> bool {
        let own = self.statement();
        other.kind() == own.kind()
            && module(other) == module(own)
            && aliases(own).all(|alias| aliases(other).any(|it| it.hash() == alias.hash()))
    }

    /// The variable that the statement binds: `import a.b` binds `a`.
    pub fn variable(&self) -> &str {
        let names = self.statement().descendants().filter(|node| node.is_target());
        names.last().and_then(|name| name.label().split('.').next()).unwrap_or_default()
    }

    /// Whether the variable means the same after `other` binds it, as after `import a.c` for `import a.b`.
    pub fn agrees_with(&self, other: Node<'_>) -> bool {
        let is_package = |statement: Node<'_>| {
            statement.kind() == Kind::Import
                && aliases(statement).any(|alias| {
                    alias.children().any(Node::is_absent)
                        && alias.text().split('.').next() == Some(self.variable())
                })
        };
        self.is_part_of(other) || is_package(self.statement()) && is_package(other)
    }

    /// The edit that puts the statement among the imports at the top of the file, in their order as
    /// far as they have one. Its `result` is unknown until it is [combined](crate::Rewriter::combine).
    pub fn insertion(&self, tree: &Tree) -> Edit {
        let (source, newline, own) = (tree.text(), tree.newline(), self.statement());
        let head: Vec<_> =
            tree.root().children().take_while(|&it| is_docstring(it) || is_import(it)).collect();
        let is_movable = |&it: &Node<'_>| is_import(it) && module(it) != "__future__";
        let key = |it: Node<'_>| (it.kind(), it.text().to_lowercase());
        let comes_later = |it: &Node<'_>| {
            is_movable(it) && tree.starts_line(it.range().start) && key(*it) > key(own)
        };
        let (at, text) = match (head.iter().copied().find(comes_later), head.last()) {
            (Some(later), _) => {
                (line_start(source, later.range().start), format!("{}{newline}", own.text()))
            }
            (None, Some(last)) => {
                let gap = newline.repeat(if is_movable(last) { 1 } else { 2 });
                (line_end(source, last.range().end), format!("{gap}{}", own.text()))
            }
            (None, None) => {
                let first = tree.root().try_child(0).map_or(0, |first| first.range().start);
                (line_start(source, first), format!("{}{newline}{newline}", own.text()))
            }
        };
        Edit { range: at..at, text, result: 0 }
    }
}

fn is_import(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Import | Kind::ImportFrom)
}

fn module(statement: Node<'_>) -> &str {
    statement.children().next().map_or("", Node::label)
}

fn aliases(statement: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    statement.children().next_back().into_iter().flat_map(Node::children)
}
