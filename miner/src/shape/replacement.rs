//! Makes the buggy code out of parts of the fixed code, which become the holes.

use mbhmpi_python::term::{Term, can_be_hole, can_hold_run};
use mbhmpi_python::{Kind, Node};
use mbhmpi_runtime::program::Pool;

use super::{Binding, Builder, MAX_TERMS, Sides};
use crate::diff::{Edit, has_first_moved_last, items};
use crate::names::is_attribute_name;

/// How far below the edit shared code is looked for.
const SHARING_DEPTH: usize = 4;

impl<'t> Builder<'_, 't> {
    /// The two sides of the edit itself, without what surrounds it.
    pub(super) fn core(&mut self, edit: &Edit<'t>) -> Option<Sides> {
        let fixed = edit.fixed();
        if fixed.len().max(edit.buggy.len()) > MAX_TERMS
            || fixed.iter().any(|n| n.defined_name().is_some())
        {
            return None;
        }
        if let (&[fixed], &[buggy]) = (&fixed[..], &edit.buggy[..])
            && let Some(sides) = self.leaf_for_leaf(fixed, buggy)
        {
            return Some(sides);
        }
        if let Some(sides) = self.long_move(&fixed, &edit.buggy) {
            return Some(sides);
        }
        let shareable =
            shareable(edit.statement_before_excess().map_or(fixed.clone(), |it| vec![it]));
        let replacement = self.buggy_list(&edit.buggy, &shareable, 0)?;
        if fixed.len() > 1 && !self.is_omission {
            return None;
        }
        let is_lost = self.is_omission && self.bindings.is_empty();
        let pattern = fixed.iter().map(|&node| self.fixed_root(node, is_lost));
        Some(Sides { pattern: pattern.collect::<Option<_>>()?, replacement })
    }

    /// An integer that is off by one, or a wrong name that the function has to hand.
    fn leaf_for_leaf(&mut self, fixed: Node<'t>, buggy: Node<'t>) -> Option<Sides> {
        let pool = match (fixed.kind(), buggy.kind()) {
            (Kind::Int, Kind::Int) => {
                let step =
                    buggy.label().parse::<i64>().ok()? - fixed.label().parse::<i64>().ok()?;
                let step = i8::try_from(step).ok().filter(|step| matches!(step, -1 | 1))?;
                return Some(Sides {
                    pattern: vec![self.hole(fixed)],
                    replacement: vec![Term::Step(0, step)],
                });
            }
            _ if self.names.is_local(fixed) && self.names.is_local(buggy) => Pool::Locals,
            _ if is_attribute_name(fixed) && self.names.has_attribute(buggy) => Pool::Attributes,
            _ => return None,
        };
        self.wrong_name = Some(pool);
        Some(Sides { pattern: vec![self.hole(fixed)], replacement: vec![self.hole(buggy)] })
    }

    /// One statement that goes past several, however many.
    fn long_move(&mut self, fixed: &[Node<'t>], buggy: &[Node<'t>]) -> Option<Sides> {
        let &[first, ref between @ .., last] = fixed else { return None };
        let is_down = has_first_moved_last(fixed, buggy);
        if between.is_empty() || !is_down && !has_first_moved_last(buggy, fixed) {
            return None;
        }
        let pattern = vec![self.hole(first), self.run(between.iter().copied()), self.hole(last)];
        let mut replacement = pattern.clone();
        replacement.rotate_left(if is_down { 1 } else { 2 });
        Some(Sides { pattern, replacement })
    }

    fn buggy_list(
        &mut self,
        mut buggy: &[Node<'t>],
        shareable: &[Node<'t>],
        depth: usize,
    ) -> Option<Vec<Term>> {
        let mut terms = Vec::new();
        while let [node, rest @ ..] = buggy {
            let is_start = terms.is_empty();
            let shared =
                shareable.iter().filter_map(|&list| shared_run(list, buggy, depth > 0, is_start));
            // Two blocks may be alike, and each is a run of its own.
            match shared.min_by_key(|run| self.bindings.iter().any(|bound| bound.nodes == *run)) {
                Some(run) => {
                    buggy = &buggy[run.len()..];
                    terms.push(self.run(run));
                }
                None => {
                    buggy = rest;
                    terms.push(self.buggy(*node, shareable, depth)?);
                }
            }
        }
        Some(terms)
    }

    fn buggy(&mut self, node: Node<'t>, shareable: &[Node<'t>], depth: usize) -> Option<Term> {
        let overlaps = |a: Node<'_>, b: &Binding<'_>| {
            b.nodes != [a] && b.nodes.iter().any(|&b| a.contains(b) || b.contains(a))
        };
        let is_free =
            |shared: &&Node<'_>| !self.bindings.iter().any(|bound| overlaps(**shared, bound));
        let equal = shareable.iter().filter(|shared| shared.hash() == node.hash()).filter(is_free);
        let shared = equal.min_by_key(|shared| shared.is_value() != node.is_value());
        if let Some(&shared) = shared.filter(|shared| can_be_hole(shared.kind())) {
            return Some(self.hole(shared));
        }
        // As in `getattr(a, "b", None)` and `a.b`.
        let spells_it = |shared: &&Node<'_>| {
            shared.kind() == Kind::Str && is_attribute_name(node) && shared.label() == node.label()
        };
        if let Some(&string) = shareable.iter().find(spells_it) {
            self.is_omission = false;
            return self.hole(string).hole().map(Term::Name);
        }
        if depth > SHARING_DEPTH || node.child_ids().len() > MAX_TERMS {
            return None;
        }
        self.is_omission &= shared.is_some()
            || node.kind() == Kind::Marker
            || node.kind().is_list()
            || node.kind().is_clause()
            || node.kind().is_compound();
        let children = match node.kind() {
            Kind::Annotation => return Some(Term::absent()),
            kind if kind.is_leaf() => self.names.may_contrast(node).then(Vec::new)?,
            kind if can_hold_run(kind) => self.buggy_list(&items(node), shareable, depth + 1)?,
            _ => node
                .children()
                .map(|child| self.buggy(child, shareable, depth + 1))
                .collect::<Option<_>>()?,
        };
        Some(Term::like(node, children))
    }
}

/// The items of a fixed `list` that `buggy` begins with, if they are enough to be a run.
/// `is_nested` says that `buggy` ends a list within the edit, and `is_start` that it also begins one.
fn shared_run<'t>(
    list: Node<'t>,
    buggy: &[Node<'t>],
    is_nested: bool,
    is_start: bool,
) -> Option<Vec<Node<'t>>> {
    let mut run = matches!(list.kind(), Kind::Block | Kind::Arguments).then(|| items(list))?;
    let shared = run.iter().zip(buggy).take_while(|(a, b)| a.hash() == b.hash()).count();
    let (is_all_of_fixed, is_all_of_buggy) =
        (shared == run.len(), is_nested && is_start && shared == buggy.len());
    let is_enough = match list.kind() {
        Kind::Block => is_all_of_fixed && (is_start || !is_nested) || is_all_of_buggy,
        _ => is_all_of_fixed && is_all_of_buggy,
    };
    run.truncate(shared);
    (shared > 0 && is_enough).then_some(run)
}

/// The fixed code that the buggy code may reuse: `roots` and a few levels below them.
fn shareable(roots: Vec<Node<'_>>) -> Vec<Node<'_>> {
    let (mut nodes, mut level) = (roots.clone(), 0);
    for _ in 0..SHARING_DEPTH {
        let below = Vec::from_iter(nodes[level..].iter().flat_map(|node| node.children()));
        level = nodes.len();
        nodes.extend(below.into_iter().take(4 * MAX_TERMS));
    }
    // `$x` alone would not say that the expression is a statement.
    let is_root_statement =
        |node: Node<'_>| node.kind() == Kind::Expression && roots.contains(&node);
    nodes.retain(|node| !node.parent().is_some_and(is_root_statement));
    nodes
}
