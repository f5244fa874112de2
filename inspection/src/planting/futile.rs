//! Code in which a fault would not matter: logging, and what can never run.

use std::ops::Range;

use mbhmpi_python::{Logging, Model, Node, Tree};

use crate::FileKey;

/// Ranges of the text, in order and apart.
pub(super) struct Regions(Vec<Range<usize>>);

impl Regions {
    pub(super) fn of(tree: &Tree) -> Self {
        let model = Model::of(tree);
        let is_logging = |node| model.logging(node).is_some_and(|kind| kind != Logging::Print);
        Self::marked(tree, |node| model.only_logs(node) || is_logging(node))
    }

    /// Dead code, and the nodes that `is_futile` names.
    fn marked<'t>(tree: &'t Tree, is_futile: impl Fn(Node<'t>) -> bool) -> Self {
        let mut regions: Vec<Range<usize>> = Vec::new();
        for node in tree.root().descendants() {
            if regions.last().is_some_and(|last| node.range().start < last.end) {
                continue;
            }
            if let Some(parent) = node.parent().filter(|_| node.starts_dead_code()) {
                let end = if node.is_never_taken() { node.range().end } else { parent.range().end };
                regions.push(node.range().start..end);
            } else if is_futile(node) {
                regions.push(node.range());
            }
        }
        Self(regions)
    }

    pub(super) fn holds(&self, offset: usize) -> bool {
        let next = self.0.partition_point(|region| region.end <= offset);
        self.0.get(next).is_some_and(|region| region.start <= offset)
    }
}

/// Whether one mutation lies in code that another has cut off, as `if True:` does an `else`.
pub(super) fn one_hides_another(key: &FileKey) -> bool {
    let (dead, planted) = (Regions::marked(key.mutant().tree(), |_| false), key.planted_ranges());
    let text = key.mutant().text();
    dead.0.iter().any(|region| {
        let first = planted.partition_point(|range| range.start < region.start);
        let inside = planted[first..].iter().take_while(|range| range.start <= region.end);
        // The mutation that made a clause dead lies in its header.
        let header_end = crate::text::line_end(text, region.start);
        let is_header = text[region.start..header_end].trim_end().ends_with(':');
        inside.into_iter().any(|range| !is_header || range.start > header_end)
    })
}
