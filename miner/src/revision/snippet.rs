//! Keeps a function as text, which is far smaller than its tree.

use mbhmpi_python::{Kind, Node, Source};

/// A function or a module as a file of its own, in which its nodes keep their order.
#[derive(Clone, Debug)]
pub(crate) struct Snippet(String);

impl Snippet {
    const CLASS: &str = "class _:\n";

    pub(crate) fn of(unit: Node<'_>) -> Self {
        if unit.kind() == Kind::Module {
            // Two blank lines put any coding line out of force: the text is already decoded.
            return Self(format!("\n\n{}", unit.tree().text().trim_start_matches('\u{feff}')));
        }
        let indentation = unit.tree().indentation_at(unit.range().start);
        let class = if indentation.is_empty() { "" } else { Self::CLASS };
        Self(format!("\n\n{class}{indentation}{}\n", unit.text()))
    }

    pub(crate) fn parse(&self) -> Option<Source> {
        Source::decode_unchecked(self.0.clone().into_bytes()).ok()
    }

    pub(crate) fn text(&self) -> &str {
        let text = self.0.trim_start_matches('\n');
        text.strip_prefix(Self::CLASS).unwrap_or(text)
    }
}
