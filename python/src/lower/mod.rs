//! From the parser's tree to ours. This module and `parse` alone know the parser's types.
//!
//! Besides the shape, lowering finds the places that the parser leaves out, such as operators,
//! colons and `else` keywords, by scanning the gaps between nodes.

mod case_patterns;
mod definitions;
mod expressions;
mod statements;
mod strings;

use std::ops::Range;

use ruff_python_ast as ast;
use ruff_text_size::Ranged;

use crate::digest::Digest;
use crate::layout::{marks, skip_trivia, with_parentheses};
use crate::limits::MAX_DEPTH;
use crate::tree::{Record, flag};
use crate::{Kind, NodeId, Tree};

fn span(node: &impl Ranged) -> Range<usize> {
    node.range().into()
}

/// Builds a module's tree from runs of its top-level statements, each parsed by itself.
pub(crate) struct Builder<'s> {
    module: &'s str,
    /// The text of the current run. The parser's offsets, and the cursor, count from its start.
    text: &'s str,
    /// Where that text starts in the module.
    base: usize,
    tree: Tree,
    open: Vec<Open>,
    finished: Vec<NodeId>,
    digest: Digest,
    /// Flags that every new node gets.
    inherited: u8,
    /// The end of the last finished node.
    cursor: usize,
    too_deep: Option<usize>,
}

/// A node that is being built.
#[derive(Clone, Copy, Default)]
struct Open {
    id: u32,
    /// The place in [`Builder::finished`] where its children begin.
    first_child: u32,
    line: u32,
}

impl<'s> Builder<'s> {
    pub(crate) fn new(module: &'s str) -> Self {
        let mut tree = Tree { text: module.to_owned(), ..Tree::default() };
        tree.records.reserve(module.len() / 4 + 8);
        tree.edges.reserve(module.len() / 4 + 8);
        tree.labels.reserve(module.len());
        let mut builder = Self {
            module,
            text: module,
            base: 0,
            tree,
            open: Vec::with_capacity(32),
            finished: Vec::with_capacity(32),
            digest: Digest::default(),
            inherited: 0,
            cursor: 0,
            too_deep: None,
        };
        builder.open(Kind::Module, 0, 0);
        builder
    }

    /// Adds the statements that were parsed from this range of the module.
    pub(crate) fn add(&mut self, range: Range<usize>, body: &[ast::Stmt]) {
        (self.base, self.text, self.cursor) = (range.start, &self.module[range], 0);
        self.statements(body);
    }

    /// Fails with the offset of a node that lies too deep.
    pub(crate) fn finish(mut self) -> Result<Tree, usize> {
        self.close(self.module.len() - self.base);
        self.too_deep.map_or(Ok(self.tree), Err)
    }

    /// The record of a node that begins here, as if it had no text and no children.
    #[inline(always)]
    fn record(&self, kind: Kind, start: usize, flags: u8) -> Record {
        let Open { id: parent, first_child, line } = self.open.last().copied().unwrap_or_default();
        let is_line = kind.is_statement() || kind.is_clause();
        Record {
            kind,
            flags: flags | self.inherited,
            start: (self.base + start) as u32,
            end: (self.base + start) as u32,
            parent,
            slot: self.finished.len() as u32 - first_child,
            line: if is_line { self.tree.records.len() as u32 } else { line },
            size: 1,
            content: 0..0,
            hash: 0,
            before: self.digest,
        }
    }

    fn open(&mut self, kind: Kind, start: usize, flags: u8) {
        let (id, record) = (self.tree.records.len() as u32, self.record(kind, start, flags));
        self.open.push(Open { id, first_child: self.finished.len() as u32, line: record.line });
        self.tree.records.push(record);
        self.digest = self.digest.then(Digest::enter(kind, ""));
        self.cursor = start;
        if self.open.len() > MAX_DEPTH {
            self.too_deep.get_or_insert(self.base + start);
        }
    }

    fn close(&mut self, end: usize) {
        let Open { id, first_child, .. } = self.open.pop().expect("every close has its open");
        let first_edge = self.tree.edges.len() as u32;
        self.tree.edges.extend_from_slice(&self.finished[first_child as usize..]);
        self.finished.truncate(first_child as usize);
        self.finished.push(NodeId(id));
        self.digest = self.digest.then(Digest::leave());
        self.cursor = end;
        let size = self.tree.records.len() as u32 - id;
        let record = &mut self.tree.records[id as usize];
        record.end = (self.base + end) as u32;
        record.size = size;
        record.content = first_edge..self.tree.edges.len() as u32;
        record.hash = self.digest.after(record.before).hash;
    }

    fn node(
        &mut self,
        kind: Kind,
        range: Range<usize>,
        flags: u8,
        children: impl FnOnce(&mut Self),
    ) {
        self.open(kind, range.start, flags);
        if self.too_deep.is_none() {
            children(self);
        }
        self.close(range.end);
    }

    /// A node that ends where its children leave the cursor.
    fn node_from(&mut self, kind: Kind, start: usize, children: impl FnOnce(&mut Self)) {
        self.open(kind, start, 0);
        children(self);
        self.close(self.cursor);
    }

    fn leaf(&mut self, kind: Kind, range: Range<usize>, flags: u8, label: &str) {
        let (digest, first) =
            (Digest::enter(kind, label).then(Digest::leave()), self.tree.labels.len());
        let record = Record {
            end: (self.base + range.end) as u32,
            content: first as u32..(first + label.len()) as u32,
            hash: digest.hash,
            ..self.record(kind, range.start, flags)
        };
        self.finished.push(NodeId(self.tree.records.len() as u32));
        self.tree.records.push(record);
        self.tree.labels.push_str(label);
        self.digest = self.digest.then(digest);
        self.cursor = range.end;
    }

    fn absent(&mut self) {
        self.leaf(Kind::Absent, self.cursor..self.cursor, 0, "");
    }

    fn optional<T>(&mut self, child: Option<T>, present: impl FnOnce(&mut Self, T)) {
        match child {
            Some(child) => present(self, child),
            None => self.absent(),
        }
    }

    fn identifier(&mut self, name: &ast::Identifier, flags: u8) {
        self.leaf(Kind::Name, span(name), flags, name.as_str());
    }

    fn frozen(&mut self, build: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.inherited, flag::FROZEN);
        build(self);
        self.inherited = outer;
    }

    /// The `async` at the cursor with the space after it, or the empty place where it would be.
    fn async_marker(&mut self, is_async: bool) {
        if is_async {
            let end = skip_trivia(self.text, self.cursor + "async".len());
            self.leaf(Kind::Marker, self.cursor..end, 0, "async");
        } else {
            self.absent();
        }
    }

    /// The offset of the next `mark` after the cursor.
    fn find(&self, mark: u8) -> usize {
        let mut ahead = marks(self.text, self.cursor..self.text.len());
        ahead.find(|&(_, found)| found == mark).map_or(self.cursor, |(at, _)| at)
    }

    /// The offset of the next token after the cursor that is none of `passed`.
    fn next_token(&self, passed: &[u8]) -> usize {
        let mut ahead = marks(self.text, self.cursor..self.text.len());
        ahead.find(|(_, mark)| !passed.contains(mark)).map_or(self.cursor, |(at, _)| at)
    }

    /// Builds the node that has `range`, and leaves the cursor after its parentheses.
    fn grouped(&mut self, range: Range<usize>, build: impl FnOnce(&mut Self)) {
        let from = self.cursor;
        build(self);
        self.cursor = with_parentheses(self.text, range, from..self.text.len()).end;
    }
}
