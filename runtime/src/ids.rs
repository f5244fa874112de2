//! Mutant ids, which survive edits elsewhere in the file.
//!
//! An id hashes the file's name, the names of the definitions around the match, the statement or
//! clause line that holds it, which of its equals there that is, the place in it, and the new code.

use mbhmpi_python::{Kind, Node, NodeId, Site, hash_bytes};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

pub(crate) struct Ids {
    file: u64,
    /// The hash of each line of the file, in order.
    lines: Vec<(NodeId, u64)>,
    given: FxHashSet<u64>,
}

fn mix(hash: u64, value: u64) -> u64 {
    hash_bytes(hash, &value.to_le_bytes())
}

/// A simple statement, a clause, or a statement that is its own only clause.
fn is_line(node: Node<'_>) -> bool {
    node.kind().is_clause() || node.kind().is_statement() && !node.kind().holds_lines()
}

impl Ids {
    pub(crate) fn new(file_name: &str) -> Self {
        Self {
            file: hash_bytes(0, file_name.as_bytes()),
            lines: Vec::new(),
            given: FxHashSet::default(),
        }
    }

    /// `fingerprint` tells what is made of the site from all else that could be.
    pub(crate) fn next(&mut self, site: &Site<'_>, fingerprint: u64) -> String {
        let node = site.first();
        let start =
            if node.kind().holds_lines() { node.children().next().unwrap_or(node) } else { node };
        let line = start.line().ancestors().find(|&node| is_line(node)).unwrap_or(start);
        if self.lines.is_empty() {
            let root = node.tree().root();
            let mut counts = FxHashMap::with_capacity_and_hasher(root.size() / 8, FxBuildHasher);
            self.name_lines(root, self.file, &mut counts);
        }
        let index = self.lines.binary_search_by_key(&line.id(), |&(id, _)| id);
        let place = mix(
            index.map_or(self.file, |index| self.lines[index].1),
            node.id().index().wrapping_sub(line.id().index()) as i32 as u64,
        );
        let mut id = mix(place, fingerprint) >> 16;
        while !self.given.insert(id) {
            id = mix(id, 0) >> 16;
        }
        format!("{id:012x}")
    }

    /// `counts` has how often each line has been seen in its scope.
    fn name_lines(&mut self, node: Node<'_>, scope: u64, counts: &mut FxHashMap<u64, u64>) {
        let is_body = |child: &Node<'_>| {
            child.kind().holds_lines() || child.kind().is_statement() || child.kind().is_clause()
        };
        if is_line(node) {
            let parts =
                node.children().filter(|child| !matches!(child.kind(), Kind::Block | Kind::Cases));
            let line =
                parts.fold(mix(scope, node.kind() as u64), |hash, part| mix(hash, part.hash()));
            let count = counts.entry(line).or_default();
            *count += 1;
            self.lines.push((node.id(), mix(line, *count)));
        }
        if node.kind().is_statement() && !node.kind().is_compound() {
            return;
        }
        let scope = node.defined_name().map_or(scope, |name| hash_bytes(scope, name.as_bytes()));
        node.children().filter(is_body).for_each(|child| self.name_lines(child, scope, counts));
    }
}
