//! A handle on one node of an outline.

use std::iter::successors;
use std::ops::Range;

use mbhmpi_python::{Field, Kind, Node};

use super::{Outline, Record, Role};

#[derive(Clone, Copy)]
pub(crate) struct Part<'o> {
    pub(super) outline: &'o Outline<'o>,
    index: usize,
}

impl PartialEq for Part<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && std::ptr::addr_eq(self.outline, other.outline)
    }
}

impl<'o> Part<'o> {
    pub(super) fn new(outline: &'o Outline<'o>, index: usize) -> Self {
        Self { outline, index }
    }

    pub(super) fn record(self) -> &'o Record {
        &self.outline.records[self.index]
    }

    fn parts(self, indexes: Range<usize>) -> impl DoubleEndedIterator<Item = Self> + Clone {
        indexes.map(move |index| self.outline.part(index))
    }

    fn siblings(self, indexes: Range<usize>) -> impl Iterator<Item = Self> + Clone {
        let at = move |index| (index < indexes.end).then(|| self.outline.part(index));
        successors(at(indexes.start), move |part| at(part.index + part.size()))
    }

    /// The place in preorder.
    pub(crate) fn index(self) -> usize {
        self.index
    }

    pub(crate) fn kind(self) -> Kind {
        self.record().kind
    }

    pub(crate) fn role(self) -> Role {
        self.record().role
    }

    pub(crate) fn syntax(self) -> Node<'o> {
        self.outline.tree.node(self.record().syntax)
    }

    /// Equal for parts of the same kind and label.
    pub(crate) fn symbol(self) -> u64 {
        self.record().symbol
    }

    /// Equal for equal code, leaving a line's body aside.
    pub(crate) fn hash(self) -> u64 {
        self.record().hash
    }

    pub(crate) fn deep_hash(self) -> u64 {
        self.record().deep_hash
    }

    pub(crate) fn size(self) -> usize {
        self.record().size as usize
    }

    pub(crate) fn header_size(self) -> usize {
        self.record().header_size as usize
    }

    pub(crate) fn is_line(self) -> bool {
        matches!(self.role(), Role::Body | Role::Else | Role::Finally)
    }

    pub(crate) fn is_definition(self) -> bool {
        matches!(self.kind(), Kind::Def | Kind::Class)
    }

    pub(crate) fn is_exit(self) -> bool {
        self.syntax().is_exit()
    }

    /// A named child in the header. It panics for a kind of part without that field.
    #[track_caller]
    pub(crate) fn field(self, field: Field) -> Self {
        let node = self.syntax().get(field);
        self.header()
            .find(|child| Some(child.syntax()) == node)
            .expect("a part of this kind has it")
    }

    /// The text of its operator, or else nothing.
    pub(crate) fn operator(self) -> &'o str {
        self.syntax().get(Field::Operator).map_or("", Node::label)
    }

    /// The lines of its body that have this role.
    pub(crate) fn branch(self, role: Role) -> Vec<Self> {
        self.body().filter(|line| line.role() == role).collect()
    }

    /// The outermost function that is or holds this part, or else its statement in a module or a
    /// class.
    pub(crate) fn unit(self) -> Self {
        let is_outermost = |part: &Self| {
            part.is_line()
                && part
                    .parent()
                    .is_none_or(|parent| matches!(parent.kind(), Kind::Module | Kind::Class))
        };
        self.function().or_else(|| self.ancestors().find(is_outermost)).unwrap_or(self)
    }

    /// A name, a literal or an operator.
    pub(crate) fn is_word(self) -> bool {
        self.kind().is_leaf() && self.kind() != Kind::Absent
    }

    pub(crate) fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.outline.part(self.record().parent as usize))
    }

    /// This part, its parent, and so on.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> + Clone {
        successors(Some(self), |part| part.parent())
    }

    /// This part and its ancestors below its line.
    pub(crate) fn ancestors_in_line(self) -> impl Iterator<Item = Self> {
        self.ancestors().take_while(|part| !part.is_line())
    }

    /// The line that is or holds this part.
    pub(crate) fn line(self) -> Self {
        self.ancestors().find(|part| part.is_line()).unwrap_or(self)
    }

    /// The outermost function that is or holds this part.
    pub(crate) fn function(self) -> Option<Self> {
        self.ancestors().filter(|part| part.kind() == Kind::Def).last()
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        (self.index..self.index + self.size()).contains(&other.index)
    }

    /// The children that are no lines.
    pub(crate) fn header(self) -> impl Iterator<Item = Self> + Clone {
        self.siblings(self.index + 1..self.index + self.header_size())
    }

    /// The children that are lines.
    pub(crate) fn body(self) -> impl Iterator<Item = Self> + Clone {
        self.siblings(self.index + self.header_size()..self.index + self.size())
    }

    /// This part and all in its header, in preorder.
    pub(crate) fn header_parts(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        self.parts(self.index..self.index + self.header_size())
    }

    /// This part and all below it, in preorder.
    pub(crate) fn descendants(self) -> impl DoubleEndedIterator<Item = Self> + Clone {
        self.parts(self.index..self.index + self.size())
    }

    /// This line and those below it, in order.
    pub(crate) fn lines(self) -> impl Iterator<Item = Self> + Clone {
        self.lines_outside(|_| false)
    }

    /// Like [`Part::lines`], but passes over the body of each closed line below this one.
    pub(crate) fn lines_outside(
        self,
        is_closed: fn(Self) -> bool,
    ) -> impl Iterator<Item = Self> + Clone {
        successors(Some(self), move |&line| {
            let step =
                if line != self && is_closed(line) { line.size() } else { line.header_size() };
            let next = line.index + step;
            (next < self.index + self.size()).then(|| self.outline.part(next))
        })
    }

    /// The siblings before this part in the same role, nearest first.
    pub(crate) fn earlier(self) -> impl Iterator<Item = Self> {
        let previous =
            |part: &Self| Some(part.outline.part(part.record().previous_sibling? as usize));
        successors(previous(&self), previous).take_while(move |part| part.role() == self.role())
    }

    /// The siblings after this part in the same role.
    pub(crate) fn later(self) -> impl Iterator<Item = Self> {
        let end = self.parent().map_or(0, |parent| parent.index + parent.size());
        self.siblings(self.index + self.size()..end)
            .take_while(move |sibling| sibling.role() == self.role())
    }

    /// The text without the body: a header ends with its colon.
    pub(crate) fn header_range(self) -> Range<usize> {
        let node = self.syntax();
        match node.children().next_back() {
            _ if self.index == 0 => 0..0,
            Some(body) if matches!(body.kind(), Kind::Block | Kind::Cases) => {
                node.range().start..body.range().start
            }
            _ => node.range(),
        }
    }

    /// The text with the body.
    pub(crate) fn range(self) -> Range<usize> {
        let last = successors(Some(self), |line| line.body().last()).last().unwrap_or(self);
        self.header_range().start..last.header_range().end
    }

    pub(crate) fn line_number(self) -> usize {
        self.outline.tree.position(self.header_range().start).line
    }
}
