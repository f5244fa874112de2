//! A rewrite as terms, and whether one is an instance of another.

use mbhmpi_python::term::{self, Term};
use mbhmpi_python::{Hole, HoleShape, Kind, Node, Pattern, Strictness};

/// How many ways to split runs are tried before giving up, which only costs a warning.
const MAX_STEPS: usize = 10_000;
/// Comparing two terms takes up to the square of their size.
const MAX_NODES: usize = 500;

/// Both sides of a rewrite.
pub(crate) struct Terms {
    pub(crate) pattern: Vec<Term>,
    pub(crate) replacement: Vec<Term>,
    /// Each value outside of which the sides are equal, before and after, the outermost first.
    pub(crate) changed_values: Vec<[Term; 2]>,
    /// The holes of both sides, by their numbers.
    holes: Vec<Hole>,
}

impl Terms {
    /// `None` if a side computes with `${…}`, or is huge.
    pub(crate) fn parse(pattern: &str, replacement: &str) -> Option<Self> {
        let parse = |code| {
            let is_small =
                |pattern: &Pattern| pattern.roots().map(Node::size).sum::<usize>() <= MAX_NODES;
            // Whether a handler's name is kept depends on both sides, so it is taken as spelled.
            Pattern::parse_as(code, Strictness::Exact).ok().filter(is_small)
        };
        let mut holes = Vec::new();
        let mut terms_of = |code: &Pattern| {
            code.roots().map(|root| term_of(root, code, &mut holes)).collect::<Vec<_>>()
        };
        let parsed = parse(pattern)?;
        let pattern = terms_of(&parsed);
        let replacement =
            if replacement.is_empty() { Vec::new() } else { terms_of(&parse(replacement)?) };
        let changed_values = match (&pattern[..], &replacement[..]) {
            ([before], [after]) => changed_values(parsed.roots().next()?, before, after),
            _ => Vec::new(),
        };
        Some(Self { pattern, replacement, changed_values, holes })
    }

    /// The kind and label of each node that is spelled out.
    pub(crate) fn words(&self) -> impl Iterator<Item = (Kind, &str)> {
        let parts = term::parts(&self.pattern).chain(term::parts(&self.replacement));
        parts.filter_map(|part| Some((part.kind()?, part.label())))
    }

    fn hole(&self, term: &Term) -> Option<&Hole> {
        Some(&self.holes[term.hole()?])
    }
}

fn term_of(node: Node<'_>, pattern: &Pattern, holes: &mut Vec<Hole>) -> Term {
    let Some(hole) = pattern.hole(node) else {
        return Term::like(
            node,
            node.children().map(|child| term_of(child, pattern, holes)).collect(),
        );
    };
    // Each `$_` is a hole of its own.
    let number =
        holes.iter().position(|known| known == hole && known.name != "_").unwrap_or_else(|| {
            holes.push(hole.clone());
            holes.len() - 1
        });
    if hole.shape == HoleShape::Run { Term::Run(number) } else { Term::Hole(number) }
}

/// Follows the one child in which two terms differ. `node` is the code of `before`.
fn changed_values(mut node: Node<'_>, mut before: &Term, mut after: &Term) -> Vec<[Term; 2]> {
    let mut values = Vec::new();
    loop {
        let (old, new) = (before.children(), after.children());
        let is_alike =
            has_same_head(before, after) && old.len() == new.len() && node.kind() != Kind::Block;
        let mut differing = (0..old.len()).filter(|&slot| is_alike && old[slot] != new[slot]);
        let (Some(slot), None) = (differing.next(), differing.next()) else { return values };
        (node, before, after) = (node.child(slot), &old[slot], &new[slot]);
        if node.is_value() && before.hole().is_none() {
            values.push([before.clone(), after.clone()]);
        }
    }
}

fn has_same_head(one: &Term, other: &Term) -> bool {
    one.kind().is_some() && (one.kind(), one.label()) == (other.kind(), other.label())
}

/// Matches general terms against special ones, whose own holes count as constants.
pub(crate) struct Instance<'a> {
    general: &'a Terms,
    special: &'a Terms,
    bindings: Vec<(&'a str, &'a [Term])>,
    steps: usize,
}

/// General terms, and the special ones that they must match.
pub(crate) type Goal<'a> = (&'a [Term], &'a [Term]);

impl<'a> Instance<'a> {
    pub(crate) fn new(general: &'a Terms, special: &'a Terms) -> Self {
        Self { general, special, bindings: Vec::new(), steps: 0 }
    }

    pub(crate) fn binding(&self, hole: &str) -> Option<&'a [Term]> {
        self.bindings.iter().find(|(name, _)| *name == hole).map(|(_, terms)| *terms)
    }

    /// The name of the special hole that a general one stands for.
    pub(crate) fn special_name(&self, hole: &str) -> Option<&'a str> {
        let [only] = self.binding(hole)? else { return None };
        Some(&self.special.hole(only)?.name)
    }

    /// Whether each general hole stands for the special hole of the same name.
    pub(crate) fn keeps_names(&self) -> bool {
        self.bindings.iter().all(|&(hole, _)| self.special_name(hole) == Some(hole))
    }

    /// Whether a general hole of this shape matches all that a special term does.
    fn fills(&self, shape: HoleShape, term: &Term) -> bool {
        match (shape, self.special.hole(term)) {
            (HoleShape::One, Some(hole)) => hole.shape == HoleShape::One,
            (HoleShape::One, None) => term.kind().is_some_and(Kind::fills_hole),
            _ => true,
        }
    }

    /// Whether some binding of the general holes meets all `goals` and is one that `accept` takes.
    pub(crate) fn exists(&mut self, goals: &[Goal<'a>], accept: &dyn Fn(&Self) -> bool) -> bool {
        self.steps += 1;
        let Some((&(general, special), later)) = goals.split_last() else { return accept(self) };
        let Some((first, general)) = general.split_first() else {
            return special.is_empty() && self.exists(later, accept);
        };
        if self.steps > MAX_STEPS {
            return false;
        }
        let Some(Hole { name, shape }) = self.general.hole(first) else {
            return special.split_first().is_some_and(|(head, special)| {
                let next = [(general, special), (first.children(), head.children())];
                has_same_head(first, head) && self.exists(&[later, &next].concat(), accept)
            });
        };
        let lengths =
            if *shape == HoleShape::Run { 0..=special.len() } else { 1..=special.len().min(1) };
        lengths.map(|length| special.split_at(length)).any(|(taken, special)| {
            let (agrees, bound) =
                (self.binding(name).is_none_or(|bound| bound == taken), self.bindings.len());
            self.bindings.extend((name != "_").then_some((&**name, taken)));
            let found = agrees
                && taken.iter().all(|term| self.fills(*shape, term))
                && self.exists(&[later, &[(general, special)]].concat(), accept);
            self.bindings.truncate(bound);
            found
        })
    }
}
