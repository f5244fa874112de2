//! Writes the fixed code around the holes, and as much of its surroundings as a pattern needs.

use std::ops::Range;

use mbhmpi_python::term::{Term, can_be_hole, can_hold_run};
use mbhmpi_python::{Kind, Node};

use super::{Builder, MAX_TERMS, Sides};
use crate::diff::{Edit, items};
use crate::names::{is_attribute_name, is_callee};

impl<'t> Builder<'_, 't> {
    /// A root keeps its head, unless it is only an item that a list loses.
    pub(super) fn fixed_root(&mut self, node: Node<'t>, is_lost: bool) -> Option<Term> {
        let is_bound = self.bindings.iter().any(|bound| bound.nodes == [node]);
        let is_lost_item = is_lost && node.kind().is_expression();
        match node.kind() {
            _ if is_bound || is_lost_item => Some(self.hole(node)),
            kind if kind.is_leaf() && self.names.may_contrast(node) => {
                Some(Term::like(node, Vec::new()))
            }
            Kind::Name => Some(self.hole(node)),
            kind if kind.is_leaf() => None,
            Kind::Expression => Some(Term::like(node, vec![self.fixed_head(node.value())])),
            _ => Some(self.fixed_head(node)),
        }
    }

    fn fixed_head(&mut self, node: Node<'t>) -> Term {
        if !can_hold_run(node.kind()) {
            return Term::like(node, node.children().map(|child| self.fixed(child)).collect());
        }
        // In an omission, the items that play no part fall into runs.
        let is_open = self.is_omission && !matches!(node.kind(), Kind::Block | Kind::Tuple);
        let (mut terms, mut idle) = (Vec::new(), Vec::new());
        let all = items(node);
        let mut rest = &all[..];
        while let [item, after @ ..] = rest {
            let run = self
                .bindings
                .iter()
                .find(|bound| bound.is_run && bound.nodes.first() == Some(item));
            if let Some(length) = run.map(|run| run.nodes.len()) {
                terms.push(self.run(rest[..length].iter().copied()));
                rest = &rest[length..];
                continue;
            }
            if is_open && self.holds_bound(*item) {
                terms.extend([self.run(std::mem::take(&mut idle)), self.fixed(*item)]);
            } else if is_open || !self.holds_bound(node) {
                idle.push(*item);
            } else {
                terms.push(self.fixed(*item));
            }
            rest = after;
        }
        if terms.is_empty() {
            // A match binds what does nothing too, such as the `pass` of a handler.
            terms.push(self.run(node.children()));
        } else if is_open && terms.len() > 1 {
            terms.push(self.run(idle));
        }
        Term::like(node, terms)
    }

    fn fixed(&mut self, node: Node<'t>) -> Term {
        if self.bindings.iter().any(|bound| !bound.is_run && bound.nodes == [node]) {
            return self.hole(node);
        }
        let says_what_changes = !self.is_omission && (is_callee(node) || is_attribute_name(node));
        match node.kind() {
            Kind::Annotation => Term::absent(),
            Kind::Name if says_what_changes && self.names.may_spell(node) => {
                Term::like(node, Vec::new())
            }
            Kind::Attribute if says_what_changes => self.fixed_head(node),
            kind if can_be_hole(kind) && !self.holds_bound(node) => self.hole(node),
            _ => self.fixed_head(node),
        }
    }

    fn holds_bound(&self, node: Node<'_>) -> bool {
        self.bindings.iter().flat_map(|bound| &bound.nodes).any(|&bound| node.contains(bound))
    }

    /// Adds the code around the edit until the pattern can stand alone and says where it applies.
    pub(super) fn widen(&mut self, edit: &Edit<'t>, sides: &mut Sides) -> Option<Node<'t>> {
        let (mut parent, mut slots) = (edit.parent, edit.slots.clone());
        if parent.kind().holds_statements() && slots.is_empty() {
            // A statement too many is told by the one that it follows.
            let previous = edit.statement_before_excess()?;
            slots.start -= 1;
            self.is_omission = true;
            sides.pattern =
                vec![self.fixed_root(previous, false).filter(|_| !previous.kind().is_compound())?];
            sides.replacement.insert(0, sides.pattern[0].clone());
        }
        loop {
            let first = parent.try_child(slots.start).filter(|_| !slots.is_empty());
            if let Some(first) = first.filter(|&first| self.stands_alone(first, sides)) {
                return Some(first);
            }
            let (before, after) = self.surroundings(parent, slots, sides)?;
            for side in [&mut sides.pattern, &mut sides.replacement] {
                let children = [&before[..], side, &after[..]].concat();
                *side = vec![Term::like(parent, children)];
            }
            slots = parent.slot()..parent.slot() + 1;
            parent = parent.parent()?;
        }
    }

    fn stands_alone(&self, first: Node<'_>, sides: &Sides) -> bool {
        let is_bare = matches!(sides.pattern[..], [Term::Hole(_)]) && self.wrong_name.is_none();
        match (&sides.pattern[..], &sides.replacement[..]) {
            (_, [Term::Step(..)]) => true,
            _ if is_bare => false,
            _ if is_callee(first) && self.wrong_name.is_none() && !self.is_omission => false,
            _ if first.kind().is_statement() => true,
            ([_], []) => first.kind().is_clause() && first.slot() > 0,
            ([_], [other]) if first.kind().is_clause() => {
                first.slot() > 0 || other.kind() == Some(first.kind())
            }
            ([_], [other]) => first.is_value() && other.kind().is_none_or(Kind::is_expression),
            _ => false,
        }
    }

    /// Holes for the children of `parent` before and after `slots`.
    fn surroundings(
        &mut self,
        parent: Node<'t>,
        slots: Range<usize>,
        sides: &Sides,
    ) -> Option<(Vec<Term>, Vec<Term>)> {
        let (before, after) =
            (parent.children().take(slots.start), parent.children().skip(slots.end));
        if parent.kind().holds_statements() {
            return None;
        }
        // A pattern that says nothing of the code that changes must at least name its function.
        let is_vague = |term: &Term| matches!(term, Term::Hole(_) | Term::Run(_));
        let needs_name = !self.is_omission
            && sides.pattern.iter().all(|term| {
                is_vague(term)
                    || term.kind() == Some(Kind::Arguments) && term.children().iter().all(is_vague)
            });
        if can_hold_run(parent.kind()) {
            let before = vec![self.run(before)];
            let is_catch_all = |item: Node<'_>| {
                item.kind() == Kind::Parameter && item.name().kind() == Kind::DoubleStarred
            };
            let ends_list =
                after.len() == 0 && slots.clone().all(|slot| is_catch_all(parent.child(slot)));
            return Some((before, if ends_list { Vec::new() } else { vec![self.run(after)] }));
        }
        if parent.child_ids().len() > MAX_TERMS {
            return None;
        }
        let was_omission = std::mem::replace(&mut self.is_omission, !needs_name);
        let mut sibling = |node: Node<'t>| match node.kind() {
            Kind::Block | Kind::Decorators | Kind::TypeParameters => Term::absent(),
            Kind::Marker if parent.kind() != Kind::ExceptClause => Term::absent(),
            _ => self.fixed(node),
        };
        let terms = (before.map(&mut sibling).collect(), after.map(&mut sibling).collect());
        self.is_omission = was_omission;
        Some(terms)
    }
}
