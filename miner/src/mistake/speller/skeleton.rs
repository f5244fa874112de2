//! The code around the edits, which a pattern and its replacement both spell.

use std::ops::Range;

use mbhmpi_python::term::{Term, can_hold_run};
use mbhmpi_python::{Field, Kind, Node};

use super::{Detail, Region, Side, Speller};
use crate::diff::Edit;
use crate::names::is_callee;

/// Past this many, the arguments before an edited one are a run and lose their positions.
const MAX_COUNTED_ARGUMENTS: usize = 4;

impl<'t> Speller<'_, 't> {
    pub(super) fn region(&mut self, region: &Region<'_, 't>, side: Side) -> Option<Vec<Term>> {
        let all = std::mem::take(&mut self.edits);
        self.edits = all
            .iter()
            .copied()
            .filter(|&it| region.edits.iter().any(|&own| std::ptr::eq(own, it)))
            .collect();
        let terms = self.children(region.site.parent, region.site.slots.clone(), true, side);
        self.edits = all;
        let mut terms = terms?;
        if let ([Term::Node { children, .. }], true) = (&mut terms[..], region.is_header()) {
            *children.last_mut()? = Term::absent();
        }
        Some(terms)
    }

    /// `is_top` says that these are the roots of the pattern, which cannot begin or end with a run.
    fn children(
        &mut self,
        parent: Node<'t>,
        slots: Range<usize>,
        is_top: bool,
        side: Side,
    ) -> Option<Vec<Term>> {
        let edits: Vec<_> = self.edits.iter().copied().filter(|it| it.parent == parent).collect();
        let (mut terms, mut slot, mut is_in_run) = (Vec::new(), slots.start, false);
        loop {
            let here = |is_empty| {
                edits
                    .iter()
                    .filter(move |it| it.slots.start == slot && it.slots.is_empty() == is_empty)
            };
            for edit in here(true) {
                terms.extend(self.edit(edit, side)?);
                is_in_run = false;
            }
            if slot >= slots.end {
                break;
            }
            if let Some(edit) = here(false).next() {
                terms.extend(self.edit(edit, side)?);
                (slot, is_in_run) = (edit.slots.end, false);
                continue;
            }
            let child = parent.child(slot);
            let is_edge = is_top && (slot == slots.start || slot + 1 == slots.end);
            let joins_run = !is_edge && self.may_join_run(child, &edits);
            if self.edits.iter().any(|edit| child.contains(edit.parent)) {
                let children = self.children(child, 0..child.child_ids().len(), false, side)?;
                terms.push(Term::like(child, children));
            } else if joins_run {
                terms.extend((!is_in_run).then(|| self.run(parent, slot)));
            } else {
                terms.push(self.kept(child)?);
            }
            is_in_run = joins_run;
            slot += 1;
        }
        if parent.kind() == Kind::Arguments && !is_top {
            self.leave_room_for_keywords(parent, &edits, &mut terms);
        }
        Some(terms)
    }

    /// Another call may pass other keywords after the one that the fix added.
    fn leave_room_for_keywords(
        &mut self,
        list: Node<'t>,
        edits: &[&Edit<'t>],
        terms: &mut Vec<Term>,
    ) {
        let length = list.child_ids().len();
        let is_changed = |node: Node<'t>| {
            node.kind() == Kind::Keyword
                && (edits.iter().any(|it| it.slots.contains(&node.slot()))
                    || self.edits.iter().any(|it| node.contains(it.parent)))
        };
        let [is_first, is_last] = [list.children().next(), list.children().next_back()]
            .map(|it| it.is_some_and(is_changed));
        if is_last {
            terms.push(self.run(list, length));
        }
        if is_first {
            terms.insert(0, self.run(list, length + 1));
        }
    }

    fn edit(&mut self, edit: &Edit<'t>, side: Side) -> Option<Vec<Term>> {
        match side {
            Side::Pattern => self.matched(edit),
            Side::Replacement => self.written_list(&edit.buggy),
        }
    }

    /// Whether an unchanged item says nothing of where the edits are.
    fn may_join_run(&self, item: Node<'t>, edits: &[&Edit<'t>]) -> bool {
        let Some(list) = item.parent() else { return false };
        let holds_edit = |node: Node<'t>| self.edits.iter().any(|it| node.contains(it.parent));
        let is_followed = |edit: &&Edit<'t>| {
            edit.slots == (item.slot() + 1..item.slot() + 1)
                && (item.next_sibling().is_some() || self.detail >= Detail::Statement)
        };
        let is_positional = |node: Node<'t>| node.kind().is_expression();
        let is_edited_later = |later: Node<'t>| {
            let changes_it =
                |edit: &&Edit<'t>| edit.slots.contains(&later.slot()) && is_positional(later);
            later.slot() <= MAX_COUNTED_ARGUMENTS
                && (edits.iter().any(changes_it) || holds_edit(later) && is_positional(later))
        };
        let gains_later = |edit: &&Edit<'t>| {
            (item.slot() + 1..=MAX_COUNTED_ARGUMENTS).contains(&edit.slots.start)
                && edit.buggy.first().is_some_and(|&it| is_positional(it))
        };
        let is_counted = matches!(list.kind(), Kind::Arguments | Kind::Tuple)
            && is_positional(item)
            && (list.children().skip(item.slot() + 1).any(is_edited_later)
                || edits.iter().any(gains_later));
        (can_hold_run(list.kind()) || list.kind() == Kind::Module)
            && !holds_edit(item)
            && !self.holds_reused(item)
            && !self.is_reused(item)
            && !is_counted
            && (item.is_frozen() || !edits.iter().any(is_followed))
    }

    /// An unchanged neighbour of the edits.
    fn kept(&mut self, node: Node<'t>) -> Option<Term> {
        let holder = node.parent().map(Node::kind);
        let says_where = is_callee(node)
            || node.is(Field::Exception)
            || node.kind().is_statement()
            || node.kind().is_clause()
            || node.kind().is_leaf()
                && holder == Some(Kind::Compare)
                && self.detail >= Detail::Fields
            || holder == Some(Kind::Attribute) && self.words.is_global(node);
        match node.kind() {
            Kind::Decorators => Some(Term::like(node, Vec::new())),
            // A parameter with a default is a keyword to the function's callers.
            Kind::Name
                if self.detail >= Detail::Fields
                    && node.holder_as(Field::Name).is_some_and(|it| {
                        it.kind() == Kind::Parameter && !it.default_value().is_absent()
                    }) =>
            {
                Some(Term::like(node, Vec::new()))
            }
            kind if kind.is_clause() && self.detail < Detail::Statement => {
                let children = node.children().map(|child| self.kept(child));
                Some(Term::like(node, children.collect::<Option<_>>()?))
            }
            Kind::Block
                if self.detail < Detail::Statement && !self.holds_reused(node)
                    || holder == Some(Kind::Def) =>
            {
                Some(Term::like(node, vec![self.run(node, 0)]))
            }
            _ => self.spell(node, self.detail.kept_depth().max(usize::from(says_where))),
        }
    }
}
