//! A file's functions, ranked by how hard they are to follow.

use std::cmp::Reverse;
use std::ops::Range;

use mbhmpi_python::{Kind, Node, Tree};

use crate::complexity::Complexity;

/// An outermost function or method. What it defines inside counts towards it.
#[derive(Clone, Debug)]
pub struct Hotspot {
    /// The qualified name, such as `Stack.pop`.
    pub name: String,
    pub line: usize,
    pub complexity: u32,
    /// The range in the source's text.
    pub range: Range<usize>,
}

/// The functions with the most complex first, and in order of position among equals.
pub fn hotspots(tree: &Tree) -> Vec<Hotspot> {
    let complexity = Complexity::new(tree);
    let is_function = |node: Node| node.kind() == Kind::Def;
    let hotspot = |function: Node| Hotspot {
        name: qualified_name(function),
        line: tree.position(function.name().range().start).line,
        complexity: complexity.of(function),
        range: function.range(),
    };
    let functions = tree.root().walk(|node| !is_function(node)).filter(|&node| is_function(node));
    let mut hotspots: Vec<_> = functions.map(hotspot).collect();
    hotspots.sort_by_key(|hotspot| Reverse(hotspot.complexity));
    hotspots
}

pub(crate) fn qualified_name(definition: Node) -> String {
    let mut names: Vec<_> = definition.ancestors().filter_map(Node::defined_name).collect();
    names.reverse();
    names.join(".")
}
