//! The code around the edits, which a pattern and its replacement both spell.

use std::ops::Range;

use mbhmpi_python::term::{Term, can_hold_run};
use mbhmpi_python::{Field, Kind, Node};

use super::builder::{Builder, Level, Side};
use super::region::Region;
use crate::diff::Edit;
use crate::names::is_callee;

/// An edited argument keeps its position in the pattern if at most this many come before it.
const MAX_COUNTED_ARGUMENTS: usize = 4;

impl<'s, 't> Builder<'s, 't> {
    pub(super) fn region(&mut self, region: &Region<'s, 't>, side: Side) -> Option<Vec<Term>> {
        let all = std::mem::replace(&mut self.edits, region.edits.clone());
        let terms = self.children(region.site.parent, region.site.slots.clone(), true, side);
        self.edits = all;
        let mut terms = terms?;
        if let ([Term::Node { children, .. }], true) = (&mut terms[..], region.is_header()) {
            *children.last_mut()? = Term::absent();
        }
        Some(terms)
    }

    fn holds_edit(&self, node: Node<'t>) -> bool {
        self.edits.iter().any(|edit| node.contains(edit.parent))
    }

    /// `is_top` says that these are the roots of the pattern, which cannot begin or end with a run.
    fn children(
        &mut self,
        parent: Node<'t>,
        slots: Range<usize>,
        is_top: bool,
        side: Side,
    ) -> Option<Vec<Term>> {
        let edits: Vec<_> =
            self.edits.iter().copied().filter(|edit| edit.parent == parent).collect();
        let (mut terms, mut slot) = (Vec::new(), slots.start);
        loop {
            let here = |is_empty| {
                let starting = edits.iter().filter(move |edit| edit.slots.start == slot);
                starting.filter(move |edit| edit.slots.is_empty() == is_empty)
            };
            for edit in here(true) {
                terms.extend(self.edit(edit, side)?);
            }
            if slot >= slots.end {
                break;
            }
            let joins_run = |&item: &Node<'t>| {
                let is_edge =
                    is_top && (item.slot() == slots.start || item.slot() + 1 == slots.end);
                let begins_edit = edits.iter().any(|edit| edit.slots.start == item.slot());
                !is_edge && (item.slot() == slot || !begins_edit) && self.may_join_run(item, &edits)
            };
            let rest = (slot..slots.end).map(|slot| parent.child(slot));
            let (child, idle) =
                (parent.child(slot), rest.take_while(joins_run).collect::<Vec<_>>());
            if let Some(edit) = here(false).next() {
                terms.extend(self.edit(edit, side)?);
                slot = edit.slots.end;
            } else if self.holds_edit(child) {
                let children = self.children(child, 0..child.child_ids().len(), false, side)?;
                terms.push(Term::like(child, children));
                slot += 1;
            } else {
                let run = (!idle.is_empty()).then(|| self.run(parent, slot, &idle));
                terms.push(run.or_else(|| self.kept(child))?);
                slot += idle.len().max(1);
            }
        }
        if !is_top && can_hold_run(parent.kind()) {
            self.leave_room(parent, &edits, &mut terms);
        }
        Some(terms)
    }

    /// Another list may have other items before the first of this one, or after its last.
    fn leave_room(&mut self, list: Node<'t>, edits: &[&Edit<'t>], terms: &mut Vec<Term>) {
        let length = list.child_ids().len();
        let has_room = |item: Option<Node<'t>>, end: usize| {
            let is_edited = |item: &Node<'t>| {
                self.holds_edit(*item) || edits.iter().any(|edit| edit.slots.contains(&item.slot()))
            };
            let inserted = edits.iter().find(|edit| edit.slots == (end..end));
            let changed = inserted.map(|edit| edit.buggy[0]).or(item.filter(is_edited));
            changed.is_some_and(|item| match item.kind() {
                Kind::Parameter if item.name().kind() == Kind::DoubleStarred && end > 0 => false,
                _ if self.level == Level::Shape => true,
                // Beside a run, another would only split it in every way.
                _ if inserted.is_some() => item.kind() == Kind::Keyword && length == 0 && end == 0,
                kind => matches!(kind, Kind::Keyword | Kind::Pair),
            })
        };
        let is_first = has_room(list.children().next(), 0);
        let is_last = has_room(list.children().next_back(), length)
            && (length > 0 || self.level == Level::Shape);
        terms.extend(is_last.then(|| self.run(list, length, &[])));
        if is_first {
            terms.insert(0, self.run(list, length + 1, &[]));
        }
    }

    fn edit(&mut self, edit: &Edit<'t>, side: Side) -> Option<Vec<Term>> {
        match side {
            Side::Pattern => self.matched(edit),
            Side::Replacement => self.written(edit),
        }
    }

    /// Whether an unchanged item says nothing of where the edits are.
    fn may_join_run(&self, item: Node<'t>, edits: &[&Edit<'t>]) -> bool {
        let Some(list) = item.parent() else { return false };
        let is_followed = |edit: &&Edit<'t>| {
            edit.slots == (item.slot() + 1..item.slot() + 1)
                && (self.level >= Level::Statement
                    || self.level >= Level::Names && item.next_sibling().is_some())
        };
        let is_positional = |node: Node<'t>| node.kind().is_expression();
        let is_edited_later = |later: Node<'t>| {
            let is_edited = edits.iter().any(|edit| edit.slots.contains(&later.slot()));
            later.slot() <= MAX_COUNTED_ARGUMENTS
                && is_positional(later)
                && (is_edited || self.holds_edit(later))
        };
        let gains_later = |edit: &&Edit<'t>| {
            (item.slot() + 1..=MAX_COUNTED_ARGUMENTS).contains(&edit.slots.start)
                && edit.buggy.first().is_some_and(|&new| is_positional(new))
        };
        let is_counted = matches!(list.kind(), Kind::Arguments | Kind::Tuple)
            && self.level > Level::Shape
            && is_positional(item)
            && (list.children().skip(item.slot() + 1).any(is_edited_later)
                || edits.iter().any(gains_later));
        (can_hold_run(list.kind()) || list.kind() == Kind::Module)
            && !self.holds_edit(item)
            && !self.holds_reused(item)
            && !self.is_reused(item)
            && !is_counted
            && (item.is_frozen() || !edits.iter().any(is_followed))
    }

    /// An unchanged neighbour of the edits.
    fn kept(&mut self, node: Node<'t>) -> Option<Term> {
        let (holder, level) = (node.parent().map(Node::kind), self.level);
        let is_line = node.kind().is_statement() || node.kind().is_clause();
        let says_where = is_callee(node)
            || level >= Level::Names
                && (is_line
                    || node.is(Field::Exception)
                    || node.is(Field::Test) && !self.holds_edit(node.line())
                    || node.kind().is_leaf() && holder == Some(Kind::Compare))
            || holder == Some(Kind::Attribute) && self.words.is_global(node);
        // A parameter with a default is a keyword to the function's callers.
        let is_public = |owner: Node<'t>| match owner.kind() {
            Kind::Parameter => !owner.default_value().is_absent(),
            kind => matches!(kind, Kind::Def | Kind::Class),
        };
        match node.kind() {
            Kind::Decorators | Kind::TypeParameters => Some(Term::absent()),
            Kind::Marker if node.is(Field::Async) || holder == Some(Kind::IfClause) => {
                Some(Term::absent())
            }
            _ if level == Level::Shape => self.shape_of_kept(node),
            Kind::Annotation if holder != Some(Kind::AnnAssign) => Some(Term::absent()),
            Kind::Name
                if level >= Level::Names && node.holder_as(Field::Name).is_some_and(is_public) =>
            {
                Some(Term::like(node, Vec::new()))
            }
            kind if kind.is_clause()
                || kind.is_compound() && level >= Level::Names && kind != Kind::Match =>
            {
                let children = node.children().map(|child| self.kept(child));
                Some(Term::like(node, children.collect::<Option<_>>()?))
            }
            Kind::Block if !self.holds_reused(node) || holder == Some(Kind::Def) => {
                Some(Term::like(node, vec![self.run(node, 0, &[])]))
            }
            _ => self.spell(node, level.kept_depth().max(usize::from(says_where))),
        }
    }
}
