//! Adds the import that new code needs to a file's own.

use crate::layout::{is_line_break, line_end, line_start};
use crate::{Edit, Kind, Model, Node, SyntaxError, Tree};

/// An import statement that binds one name.
#[derive(Clone, Debug)]
pub struct NeededImport {
    tree: Tree,
    variable: String,
}

impl NeededImport {
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let tree = Tree::parse(text)?;
        let imports: Vec<_> =
            Model::of(&tree).imports().map(|import| import.bound.to_owned()).collect();
        let is_one_line = tree.root().child_ids().len() == 1 && !text.contains(is_line_break);
        match <[_; 1]>::try_from(imports) {
            Ok([variable])
                if variable != "*" && is_one_line && tree.root().children().all(is_import) =>
            {
                Ok(Self { tree, variable })
            }
            _ => Err(SyntaxError::new("expected an import of one name, such as `import math`", 0)),
        }
    }

    /// The variable that the statement binds: `import a.b` binds `a`.
    pub fn variable(&self) -> &str {
        &self.variable
    }

    /// Whether code at `place` lacks this import. `None` if the variable means something else there.
    pub fn is_lacking<'t>(&self, model: &Model<'t>, place: Node<'t>) -> Option<bool> {
        let Some(symbol) = model.lookup(&self.variable, place) else { return Some(true) };
        let own = Model::of(&self.tree).imports().next()?;
        let agreeing: Vec<_> =
            symbol.imports().filter(|import| import.meaning == own.meaning).collect();
        (agreeing.len() == symbol.bindings.len())
            .then(|| agreeing.iter().all(|import| import.path != own.path))
    }

    /// The edit that puts the statement among the imports at the top of the file, in their order as
    /// far as they have one. Its `result` is unknown until it is [combined](crate::Rewriter::combine).
    pub fn insertion(&self, tree: &Tree) -> Edit {
        let (source, newline) = (tree.text(), tree.newline());
        let own = self.tree.root().children().next().expect("an import is one statement");
        let head: Vec<_> = tree
            .root()
            .children()
            .take_while(|&statement| statement.is_docstring() || is_import(statement))
            .collect();
        let is_movable =
            |&statement: &Node<'_>| is_import(statement) && !statement.is_future_import();
        let key = |statement: Node<'_>| (statement.kind(), statement.text().to_lowercase());
        let comes_later = |statement: &Node<'_>| {
            is_movable(statement)
                && tree.starts_line(statement.range().start)
                && key(*statement) > key(own)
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
