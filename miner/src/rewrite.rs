//! A specific rewrite as terms: one or more places that change together.

use mbhmpi_python::Kind;
use mbhmpi_python::term::{self, Term};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SpecificRewrite {
    /// The first is the operator's own pattern, and each other is an `also`. They share holes.
    pub(crate) places: Vec<Sides>,
    pub(crate) variables: Vec<Variable>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Sides {
    pub(crate) pattern: Vec<Term>,
    pub(crate) replacement: Vec<Term>,
}

/// A variable that a replacement needs and no pattern matches.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Variable {
    pub(crate) hole: usize,
    pub(crate) pool: Pool,
    /// Code that the function has, with holes of its own: 0 is the variable.
    pub(crate) usage: Option<Term>,
}

/// Where a variable is sought.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Pool {
    Parameters,
    Locals,
    Globals,
}

impl SpecificRewrite {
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

    /// The names that its patterns spell.
    pub(crate) fn matched_names(&self) -> impl Iterator<Item = &str> {
        names(self.places.iter().flat_map(|place| term::parts(&place.pattern)))
    }

    /// The names that are spelled on either side.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        names(self.parts())
    }

    /// The names without repeats, and without the dotted names whose head `is_foreign`.
    pub(crate) fn names_not_from(&self, is_foreign: &impl Fn(&str) -> bool) -> Vec<String> {
        let own = self.mapped(|side| {
            term::with_variables(side, &mut |words| is_foreign(words[0]).then(Term::absent))
        });
        let mut names: Vec<String> = Vec::new();
        for name in own.names() {
            names.extend(names.iter().all(|known| known != name).then(|| name.to_owned()));
        }
        names
    }

    pub(crate) fn strings(&self) -> impl Iterator<Item = &str> {
        let is_text =
            |term: &&Term| matches!(term.kind(), Some(Kind::Str | Kind::Bytes | Kind::Text));
        self.parts().filter(is_text).map(Term::label).filter(|text| !text.is_empty())
    }

    /// Whether the rewrite says no more than these two sides do.
    pub(crate) fn is_just(&self, pattern: &[Term], replacement: &[Term]) -> bool {
        matches!(&self.places[..], [only] if only.pattern == pattern && only.replacement == replacement)
    }

    /// The rewrite with `change` applied to each side.
    pub(crate) fn mapped(&self, mut change: impl FnMut(&[Term]) -> Vec<Term>) -> Self {
        let places = self.places.iter().map(|place| Sides {
            pattern: change(&place.pattern),
            replacement: change(&place.replacement),
        });
        Self { places: places.collect(), variables: self.variables.clone() }
    }

    /// The rewrite with any of a module's variables for each of `names` that only a replacement has.
    /// `None` if there is no such name.
    pub(crate) fn with_globals_for(&self, names: &[&str]) -> Option<Self> {
        let [matched, written] =
            [self.patterns(), self.replacements()].map(|side| term::variables(&side));
        let is_written_only = |name: &&str| {
            written.iter().any(|other| other == name) && matched.iter().all(|other| other != name)
        };
        let names: Vec<_> = names.iter().copied().filter(is_written_only).collect();
        let first_hole = self.parts().filter_map(Term::hole).max().map_or(0, |last| last + 1);
        let mut rewrite = self.mapped(|side| {
            term::with_variables(side, &mut |words| {
                let hole =
                    Term::Hole(first_hole + names.iter().position(|other| *other == words[0])?);
                Some(words[1..].iter().fold(hole, |receiver, name| Term::Node {
                    kind: Kind::Attribute,
                    label: "".into(),
                    children: vec![receiver, Term::leaf(Kind::Name, name)],
                }))
            })
        });
        let holes = first_hole..first_hole + names.len();
        rewrite.variables.extend(holes.map(|hole| Variable {
            hole,
            pool: Pool::Globals,
            usage: None,
        }));
        (!names.is_empty()).then_some(rewrite)
    }

    /// Numbers the holes by their first use, so that equal rewrites compare equal.
    pub(crate) fn renumbered(&self) -> Self {
        let mut order = Vec::new();
        for hole in self.parts().filter_map(Term::hole) {
            if !order.contains(&hole) {
                order.push(hole);
            }
        }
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
