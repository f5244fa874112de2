//! A rewrite as terms: one or more places that change together.

use mbhmpi_python::Kind;
use mbhmpi_python::term::{self, Term};
use mbhmpi_runtime::program::Pool;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rewrite {
    /// The first is the operator's own pattern, and each other is an `also`. They share holes.
    pub(crate) places: Vec<Sides>,
    pub(crate) variables: Vec<Variable>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sides {
    pub(crate) pattern: Vec<Term>,
    pub(crate) replacement: Vec<Term>,
}

/// A name that a replacement needs and no pattern matches.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variable {
    pub(crate) hole: usize,
    pub(crate) pool: Pool,
    pub(crate) usage: Usage,
}

/// What tells a variable from the others in its pool.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Usage {
    Any,
    Unread,
    /// The function has this code, whose hole 0 is the variable.
    Like(Term),
}

impl Rewrite {
    pub(crate) fn patterns(&self) -> Vec<Term> {
        self.places.iter().flat_map(|place| place.pattern.clone()).collect()
    }

    pub(crate) fn replacements(&self) -> Vec<Term> {
        self.places.iter().flat_map(|place| place.replacement.clone()).collect()
    }

    /// Every term of every side.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Term> {
        self.places
            .iter()
            .flat_map(|place| term::parts(&place.pattern).chain(term::parts(&place.replacement)))
    }

    pub(crate) fn size(&self) -> usize {
        self.parts().count()
    }

    /// The holes, in the order of their first use.
    pub(crate) fn holes(&self) -> Vec<usize> {
        let mut order = Vec::new();
        for hole in self.parts().filter_map(Term::hole) {
            order.extend((!order.contains(&hole)).then_some(hole));
        }
        order
    }

    /// The names that its patterns spell.
    pub(crate) fn matched_names(&self) -> impl Iterator<Item = &str> {
        names(self.places.iter().flat_map(|place| term::parts(&place.pattern)))
    }

    /// The names that are spelled on either side.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        names(self.parts())
    }

    /// The rewrite with `change` applied to each side.
    pub(crate) fn mapped(&self, mut change: impl FnMut(&[Term]) -> Vec<Term>) -> Self {
        let places = self.places.iter().map(|place| Sides {
            pattern: change(&place.pattern),
            replacement: change(&place.replacement),
        });
        Self { places: places.collect(), variables: self.variables.clone() }
    }

    /// Numbers the holes by their places in `order`, so that equal rewrites compare equal.
    pub(super) fn renumbered(&self, order: &[usize]) -> Self {
        let number = |old| order.iter().position(|&hole| hole == old).unwrap_or(old);
        let mut rewrite = self.mapped(|side| term::renumbered(side, &number));
        rewrite.variables.iter_mut().for_each(|variable| variable.hole = number(variable.hole));
        rewrite
    }
}

fn names<'t>(parts: impl Iterator<Item = &'t Term>) -> impl Iterator<Item = &'t str> {
    let labels = parts.filter(|term| term.kind() == Some(Kind::Name)).map(Term::label);
    labels.filter(|&label| label != "self" && label != "cls")
}
