//! Keeps a function as text, which is far smaller than its tree.

use std::sync::Arc;

use mbhmpi_python::{Kind, Node, Source};

use crate::diff::Edit;

/// A function or a module as a file of its own, in which its nodes keep their order.
#[derive(Clone, Debug)]
pub(crate) struct Snippet(Arc<str>);

impl Snippet {
    const CLASS: &str = "class _:\n";

    pub(crate) fn of(unit: Node<'_>) -> Self {
        if unit.kind() == Kind::Module {
            // Two blank lines put any coding line out of force: the text is already decoded.
            let text = unit.tree().text().trim_start_matches('\u{feff}');
            return Self(format!("\n\n{text}").into());
        }
        let indentation = unit.tree().indentation_at(unit.range().start);
        let class = if indentation.is_empty() { "" } else { Self::CLASS };
        Self(format!("\n\n{class}{indentation}{}\n", unit.text()).into())
    }

    pub(crate) fn parse(&self) -> Option<Source> {
        // A function has lost its file's imports, and a star lets it reach any name that it did.
        Source::decode_unchecked(format!("{}\nfrom _ import *\n", self.0).into_bytes()).ok()
    }

    pub(crate) fn text(&self) -> &str {
        let text = &self.0["\n\n".len()..];
        text.strip_prefix(Self::CLASS).unwrap_or(text)
    }
}

/// The lines that hold some edits in each version of their unit, counted from 0.
#[derive(Clone, Debug, Default)]
pub(crate) struct EditedLines {
    pub(crate) buggy: Vec<usize>,
    pub(crate) fixed: Vec<usize>,
}

impl EditedLines {
    pub(crate) fn of<'e, 't: 'e>(edits: impl IntoIterator<Item = &'e Edit<'t>>) -> Self {
        let mut lines = Self::default();
        for edit in edits {
            let holder = Some(edit.parent)
                .filter(|parent| edit.slots.is_empty() && !parent.kind().holds_lines());
            let fixed = edit.fixed().into_iter().chain(holder);
            lines.fixed.extend(fixed.flat_map(|node| lines_of(node, edit.unit.fixed)));
            lines.buggy.extend(edit.buggy.iter().flat_map(|&node| lines_of(node, edit.unit.buggy)));
        }
        lines
    }
}

fn lines_of(node: Node<'_>, unit: Node<'_>) -> impl Iterator<Item = usize> {
    let line = |offset| unit.tree().position(offset).line;
    let first = if unit.kind() == Kind::Module { 1 } else { line(unit.range().start) };
    line(node.range().start) - first..=line(node.range().end) - first
}
