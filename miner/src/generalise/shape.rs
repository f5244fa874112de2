//! The most general level, at which edits of one kind come out equal.
//!
//! If the new code is made only of parts of the old, the mistake is an omission, and what was left out
//! is a hole too: `d.pop(k, None)` to `d.pop(k)` has the shape `$f($$a, $x, $$b)` => `$f($$a, $$b)`.
//! Otherwise the names that change are spelled, as in `$d.get($k)` => `$d[$k]`.

use mbhmpi_python::term::{self, Term, can_be_hole, can_hold_run};
use mbhmpi_python::{Kind, Node};
use mbhmpi_runtime::program::Pool;

use super::builder::Builder;
use super::rewrite::{Rewrite, Sides, Usage, Variable};
use super::vocabulary::Vocabulary;
use crate::diff::{Edit, items};
use crate::names::{is_attribute_name, is_callee};

/// A longer rewrite describes one fix, not a kind of mistake.
const MAX_TERMS: usize = 40;

/// A rewrite of one place, which is the root of a family of clusters.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Shape {
    pub(crate) pattern: Vec<Term>,
    pub(crate) replacement: Vec<Term>,
    /// How many holes the pattern has. They are numbered in the order of their appearance.
    pub(crate) holes: usize,
    /// Where the replacement's one further hole takes a wrong name from.
    pub(crate) pool: Option<Pool>,
}

impl Shape {
    /// `None` for a rewrite that only its own fix could use.
    pub(crate) fn of(mut rewrite: Rewrite) -> Option<Self> {
        let (size, holes) = (rewrite.size(), rewrite.holes().len() - rewrite.variables.len());
        let Sides { pattern, replacement } = rewrite.places.pop()?;
        // `$obj.$_` => `super()` puts a name in place of code of which it says nothing.
        let is_arbitrary = !term::parts(&pattern).any(Term::is_telling)
            && term::holes(&replacement).next().is_none()
            && term::parts(&replacement).any(|part| part.kind() == Some(Kind::Name));
        // No condition could say that the variable of `$obj.$field` => `$field` exists.
        let is_freed = |part: &Term| {
            part.kind() == Some(Kind::Attribute) && part.children()[1..] == replacement[..]
        };
        let frees_a_field =
            matches!(replacement[..], [Term::Hole(_)]) && term::parts(&pattern).any(is_freed);
        let pool = rewrite.variables.first().map(|variable| variable.pool);
        (size <= MAX_TERMS && !is_arbitrary && !frees_a_field).then_some(Self {
            pattern,
            replacement,
            holes,
            pool,
        })
    }

    /// The rewrite with `specialise` applied to each side.
    pub(crate) fn rewrite(&self, specialise: impl Fn(&[Term]) -> Vec<Term>) -> Rewrite {
        let [pattern, replacement] = [&self.pattern[..], &self.replacement].map(specialise);
        let variable = self.pool.map(|pool| Variable { hole: self.holes, pool, usage: Usage::Any });
        Rewrite {
            places: vec![Sides { pattern, replacement }],
            variables: variable.into_iter().collect(),
        }
    }

    /// Whether the rewrite computes from this hole or replaces its name, so that it must stay a hole.
    pub(crate) fn needs_hole(&self, hole: usize) -> bool {
        let is_computed =
            |part: &Term| matches!(part, Term::Step(own, _) | Term::Name(own) if *own == hole);
        self.pool.is_some() && term::holes(&self.replacement).all(|kept| kept != hole)
            || term::parts(&self.replacement).any(is_computed)
    }
}

/// Where an edit that only swaps a name finds the other one, if its function has that to hand.
pub(super) fn wrong_name<'t>(edit: &Edit<'t>, words: &Vocabulary<'_, 't>) -> Option<Pool> {
    let (&[old], &[new]) = (&edit.fixed()[..], &edit.buggy[..]) else { return None };
    match words.own {
        names if names.is_local(old) && names.is_local(new) => Some(Pool::Locals),
        names if is_attribute_name(old) && names.has_attribute(new) => Some(Pool::Attributes),
        _ => None,
    }
}

/// What an edit adds to an integer, if that is off by one.
pub(super) fn step(edit: &Edit<'_>) -> Option<i8> {
    let (&[old], &[new]) = (&edit.fixed()[..], &edit.buggy[..]) else { return None };
    let value =
        |node: Node<'_>| node.label().parse::<i64>().ok().filter(|_| node.kind() == Kind::Int);
    i8::try_from(value(new)? - value(old)?).ok().filter(|step| step.abs() == 1)
}

impl<'t> Builder<'_, 't> {
    /// A node that an edit replaces. It keeps its head, unless it is only an item that a list loses.
    pub(super) fn shape_of_edited(&mut self, node: Node<'t>, edit: &Edit<'t>) -> Option<Term> {
        let is_lost = self.is_omission && self.reused.is_empty() && node.kind().is_expression();
        let is_chosen = step(edit).is_some() || wrong_name(edit, self.words).is_some();
        match node.kind() {
            _ if edit.slots.len() > 1 && !self.is_omission => None,
            _ if is_lost || is_chosen || self.is_reused(node) => Some(self.shape_of(node, false)),
            kind if kind.is_leaf() && self.words.own.may_contrast(node) => {
                Some(Term::like(node, Vec::new()))
            }
            Kind::Name => Some(self.hole(node)),
            kind if kind.is_leaf() => None,
            _ => Some(self.shape_with_head(node, !self.is_omission)),
        }
    }

    /// An unchanged neighbour of the edit.
    pub(super) fn shape_of_kept(&mut self, node: Node<'t>) -> Option<Term> {
        let edit = self.edits[0];
        if node.kind().is_statement() {
            // A statement too many is told by the simple one beside it.
            return (!node.kind().is_compound()).then(|| self.shape_with_head(node, false));
        }
        // A pattern that says nothing of the code that changes must at least name its function.
        let is_vague = |old: &Node<'t>| self.is_reused(*old) || self.words.own.is_local(*old);
        let holder = if edit.parent.kind().is_list() { edit.parent.parent()? } else { edit.parent };
        let needs_name =
            !self.is_omission && node.parent() == Some(holder) && edit.fixed().iter().all(is_vague);
        Some(self.shape_of(node, needs_name))
    }

    /// A hole if one will do. `names_calls` spells the functions and attributes.
    fn shape_of(&mut self, node: Node<'t>, names_calls: bool) -> Term {
        let says_what_changes = names_calls && (is_callee(node) || is_attribute_name(node));
        match node.kind() {
            _ if self.is_reused(node) && !self.holds_reused(node) => {
                let hole = self.hole(node);
                self.spelled.entry(node.hash()).or_insert(hole).clone()
            }
            Kind::Annotation => Term::absent(),
            Kind::Marker if node.label() == "async" => Term::absent(),
            Kind::Name if says_what_changes && self.words.own.may_spell(node) => {
                Term::like(node, Vec::new())
            }
            Kind::Attribute if says_what_changes => self.shape_with_head(node, true),
            kind if can_be_hole(kind) && !self.holds_reused(node) => self.hole(node),
            _ => self.shape_with_head(node, names_calls),
        }
    }

    fn shape_with_head(&mut self, node: Node<'t>, names_calls: bool) -> Term {
        let children = match node.kind() {
            Kind::Expression => vec![self.shape_with_head(node.value(), names_calls)],
            kind if can_hold_run(kind) => self.shape_of_list(node, names_calls),
            _ => node.children().map(|child| self.shape_of(child, names_calls)).collect(),
        };
        Term::like(node, children)
    }

    fn shape_of_list(&mut self, list: Node<'t>, names_calls: bool) -> Vec<Term> {
        if !self.holds_reused(list) {
            // A match binds what does nothing too, such as the `pass` of a handler.
            return vec![self.run(list, 0, &list.children().collect::<Vec<_>>())];
        }
        // In an omission, the items that play no part fall into runs.
        let is_open = self.is_omission && !matches!(list.kind(), Kind::Block | Kind::Tuple);
        let (mut terms, mut idle, length) = (Vec::new(), Vec::new(), list.child_ids().len());
        let mut rest = items(list).into_iter();
        while let Some(item) = rest.next() {
            if let Some(run) = self.reused_run(item) {
                terms.push(self.run_of(&run));
                rest.by_ref().take(run.len() - 1).for_each(drop);
            } else if is_open && !self.is_reused(item) && !self.holds_reused(item) {
                idle.push(item);
            } else {
                let before = std::mem::take(&mut idle);
                terms.extend(is_open.then(|| self.run(list, length + 1 + item.slot(), &before)));
                terms.push(self.shape_of(item, names_calls));
            }
        }
        if terms.is_empty() || !idle.is_empty() || is_open && terms.len() > 1 {
            terms.push(self.run(list, length, &idle));
        }
        terms
    }
}
