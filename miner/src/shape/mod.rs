//! The most general rewrite that makes an edit.
//!
//! What both versions share becomes a hole. If the buggy code holds nothing else, the mistake is
//! an omission, and what was left out becomes a hole too: `d.pop(k, None)` to `d.pop(k)` has the
//! shape `$f($$a, $x, $$b)` => `$f($$a, $$b)`. Otherwise the names that change are spelled out, as
//! in `$d.get($k)` => `$d[$k]`. Edits of one shape are the root of one hierarchy of clusters.

mod pattern;
mod replacement;
#[cfg(test)]
mod tests;

use mbhmpi_python::term::{self, Term};
use mbhmpi_python::{Kind, Node};
use mbhmpi_runtime::program::Pool;

use crate::diff::Edit;
use crate::names::Names;

/// A longer rewrite describes one fix, not a kind of mistake.
const MAX_TERMS: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Shape {
    pub(crate) pattern: Vec<Term>,
    pub(crate) replacement: Vec<Term>,
    /// How many holes the pattern has. They are numbered in the order of their appearance.
    pub(crate) holes: usize,
    /// Where the replacement's one further hole takes a wrong name from.
    pub(crate) pool: Option<Pool>,
}

/// An edit as a match of its shape.
pub(crate) struct Instance<'t> {
    pub(crate) shape: Shape,
    /// The first node that the pattern matches.
    pub(crate) anchor: Node<'t>,
    /// What each hole stands for, the pool's last.
    pub(crate) bindings: Vec<Vec<Node<'t>>>,
}

/// `None` if the buggy code cannot be made from the fixed code, as when a message changed.
pub(crate) fn instance<'t>(edit: &Edit<'t>, names: &Names<'_, 't>) -> Option<Instance<'t>> {
    let mut builder = Builder { names, bindings: Vec::new(), is_omission: true, wrong_name: None };
    let mut sides = builder.core(edit)?;
    let anchor = builder.widen(edit, &mut sides)?;
    let size = term::parts(&sides.pattern).chain(term::parts(&sides.replacement)).count();
    (size <= MAX_TERMS && !sides.is_arbitrary()).then(|| builder.finish(sides, anchor))
}

struct Sides {
    pattern: Vec<Term>,
    replacement: Vec<Term>,
}

impl Sides {
    /// Whether it puts a name in place of code of which it says nothing, as `$obj.$_` => `super()`
    /// does. One fix did that, and no other place would.
    fn is_arbitrary(&self) -> bool {
        let is_name = |term: &Term| term.kind() == Some(Kind::Name);
        !term::parts(&self.pattern).any(Term::is_telling)
            && term::holes(&self.replacement).next().is_none()
            && term::parts(&self.replacement).any(is_name)
    }
}

struct Builder<'n, 't> {
    names: &'n Names<'n, 't>,
    bindings: Vec<Binding<'t>>,
    is_omission: bool,
    wrong_name: Option<Pool>,
}

struct Binding<'t> {
    nodes: Vec<Node<'t>>,
    is_run: bool,
}

impl<'t> Builder<'_, 't> {
    fn hole(&mut self, node: Node<'t>) -> Term {
        self.bind(vec![node], false)
    }

    fn run(&mut self, nodes: impl IntoIterator<Item = Node<'t>>) -> Term {
        self.bind(nodes.into_iter().collect(), true)
    }

    fn bind(&mut self, nodes: Vec<Node<'t>>, is_run: bool) -> Term {
        let known = self.bindings.iter().position(|old| !nodes.is_empty() && old.nodes == nodes);
        let hole = known.unwrap_or_else(|| {
            self.bindings.push(Binding { nodes, is_run });
            self.bindings.len() - 1
        });
        if self.bindings[hole].is_run { Term::Run(hole) } else { Term::Hole(hole) }
    }

    /// Numbers the holes by their order in the pattern, so that equal shapes compare equal.
    fn finish(self, sides: Sides, anchor: Node<'t>) -> Instance<'t> {
        let mut order: Vec<usize> = Vec::new();
        for hole in term::holes(&sides.pattern).chain(term::holes(&sides.replacement)) {
            if !order.contains(&hole) {
                order.push(hole);
            }
        }
        let number =
            |old| order.iter().position(|&hole| hole == old).expect("every hole is in order");
        let pool = self.wrong_name;
        let shape = Shape {
            pattern: term::renumbered(&sides.pattern, &number),
            replacement: term::renumbered(&sides.replacement, &number),
            holes: order.len() - usize::from(pool.is_some()),
            pool,
        };
        let bindings = order.iter().map(|&hole| self.bindings[hole].nodes.clone()).collect();
        Instance { shape, anchor, bindings }
    }
}

impl Shape {
    /// Whether the rewrite computes from this hole or replaces its name, so that it must stay a hole.
    pub(crate) fn needs_hole(&self, hole: usize) -> bool {
        let is_wrong_name =
            self.pool.is_some() && term::holes(&self.replacement).all(|kept| kept != hole);
        is_wrong_name
            || matches!(self.replacement[..], [Term::Step(..)])
            || self.makes_name_of(hole)
    }

    pub(crate) fn makes_name_of(&self, hole: usize) -> bool {
        term::parts(&self.replacement).any(|term| *term == Term::Name(hole))
    }
}
