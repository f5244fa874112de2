//! Python with holes, as a tree that the miner and the checker can build, compare and fill in.

mod print;

pub use self::print::{python, python_in_lines};
use crate::{Kind, Node};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Term {
    /// A node, with the children that [`Kind`] lists. A clause whose block is absent is a header.
    Node {
        kind: Kind,
        label: Box<str>,
        children: Vec<Term>,
    },
    Hole(usize),
    Run(usize),
    /// The integer in a hole, plus a step.
    Step(usize, i8),
    /// The string in a hole, as a name.
    Name(usize),
}

impl Term {
    pub fn leaf(kind: Kind, label: &str) -> Self {
        Self::Node { kind, label: label.into(), children: Vec::new() }
    }

    pub fn absent() -> Self {
        Self::leaf(Kind::Absent, "")
    }

    /// The head of `node` above other children.
    pub fn like(node: Node<'_>, children: Vec<Self>) -> Self {
        Self::Node { kind: node.kind(), label: node.label().into(), children }
    }

    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Node { kind, .. } => Some(*kind),
            _ => None,
        }
    }

    pub fn label(&self) -> &str {
        match self {
            Self::Node { label, .. } => label,
            _ => "",
        }
    }

    pub fn children(&self) -> &[Self] {
        match self {
            Self::Node { children, .. } => children,
            _ => &[],
        }
    }

    /// Whether its head is a word that a reader would name the code by.
    pub fn is_telling(&self) -> bool {
        self.kind().is_some_and(|kind| match kind {
            Kind::Absent | Kind::Marker => false,
            Kind::Return | Kind::Raise | Kind::Continue | Kind::Break => true,
            _ => kind.is_leaf() && self.label() != "self",
        })
    }

    /// The words of `a.b.c`. `None` for any other term.
    pub fn dotted(&self) -> Option<Vec<&str>> {
        match (self.kind()?, self.children()) {
            (Kind::Name, _) => Some(vec![self.label()]),
            (Kind::Attribute, [receiver, name]) if name.hole().is_none() => {
                Some([receiver.dotted()?, vec![name.label()]].concat())
            }
            _ => None,
        }
    }

    pub fn hole(&self) -> Option<usize> {
        match *self {
            Self::Hole(hole) | Self::Run(hole) | Self::Step(hole, _) | Self::Name(hole) => {
                Some(hole)
            }
            Self::Node { .. } => None,
        }
    }
}

/// Every term in and below `terms`, in preorder.
pub fn parts(terms: &[Term]) -> impl Iterator<Item = &Term> {
    let mut pending: Vec<_> = terms.iter().rev().collect();
    std::iter::from_fn(move || {
        let term = pending.pop()?;
        pending.extend(term.children().iter().rev());
        Some(term)
    })
}

pub fn holes(terms: &[Term]) -> impl Iterator<Item = usize> {
    parts(terms).filter_map(Term::hole)
}

/// `terms` with each hole and run replaced by what `fill` gives for it.
pub fn filled(terms: &[Term], fill: &impl Fn(&Term) -> Vec<Term>) -> Vec<Term> {
    let one = |term: &Term| match term {
        Term::Node { kind, label, children } => {
            vec![Term::Node { kind: *kind, label: label.clone(), children: filled(children, fill) }]
        }
        hole => fill(hole),
    };
    terms.iter().flat_map(one).collect()
}

/// `terms` with each hole under the number that `number` gives for it.
pub fn renumbered(terms: &[Term], number: &impl Fn(usize) -> usize) -> Vec<Term> {
    filled(terms, &|hole| {
        vec![match *hole {
            Term::Hole(old) => Term::Hole(number(old)),
            Term::Run(old) => Term::Run(number(old)),
            Term::Step(old, step) => Term::Step(number(old), step),
            Term::Name(old) => Term::Name(number(old)),
            Term::Node { .. } => hole.clone(),
        }]
    })
}

/// `terms` with each variable that they spell, and the attributes after it, replaced by what
/// `replace` gives for those words.
pub fn with_variables<'t>(
    terms: &'t [Term],
    replace: &mut impl FnMut(&[&'t str]) -> Option<Term>,
) -> Vec<Term> {
    let mut one = |term: &'t Term| {
        if let Some(words) = term.dotted() {
            return replace(&words).unwrap_or_else(|| term.clone());
        }
        let Term::Node { kind, label, children } = term else { return term.clone() };
        let children = children.iter().enumerate().map(|(slot, child)| match (kind, slot) {
            (Kind::Attribute | Kind::Class, 1)
            | (Kind::Keyword | Kind::Parameter, 0)
            | (Kind::Def | Kind::ExceptClause, 2)
            | (Kind::Import | Kind::ImportFrom | Kind::Global | Kind::Nonlocal, _) => child.clone(),
            _ => with_variables(std::slice::from_ref(child), replace).remove(0),
        });
        Term::Node { kind: *kind, label: label.clone(), children: children.collect() }
    };
    terms.iter().map(&mut one).collect()
}

/// The variables that `terms` spell, without the attributes after them.
pub fn variables(terms: &[Term]) -> Vec<String> {
    let mut heads = Vec::new();
    with_variables(terms, &mut |words| {
        heads.push(words[0].to_owned());
        None
    });
    heads
}

/// Whether a made-up pattern has `$x` for a node of this kind.
pub fn can_be_hole(kind: Kind) -> bool {
    kind.is_expression() || kind.is_statement()
}

/// Whether a made-up pattern has `$$xs` for the children of a node of this kind.
pub fn can_hold_run(kind: Kind) -> bool {
    matches!(kind, Kind::Block | Kind::Decorators) || kind.holds_commas()
}
