//! Patterns as plain terms, and whether one is an instance of another.

use mbhmpi_python::{HoleShape, Kind, Node, Pattern};

/// How many ways to split runs are tried before giving up, which only costs a warning.
const MAX_STEPS: usize = 10_000;
/// Comparing two terms takes up to the square of their size.
const MAX_NODES: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Hole {
        name: String,
        shape: HoleShape,
    },
    /// `is_value` tells where an expression pattern could match.
    Node {
        kind: Kind,
        label: String,
        is_value: bool,
        children: Vec<Term>,
    },
}

impl Term {
    /// The roots of the code between backticks. `None` if it computes with `${…}`, or is huge.
    pub(crate) fn parse(code: &str) -> Option<Vec<Self>> {
        if code.is_empty() {
            return Some(Vec::new());
        }
        let pattern = Pattern::parse(code)
            .ok()
            .filter(|it| it.roots().map(Node::size).sum::<usize>() <= MAX_NODES)?;
        Some(pattern.roots().map(|root| Self::of(root, &pattern)).collect())
    }

    fn of(node: Node<'_>, pattern: &Pattern) -> Self {
        match pattern.hole(node) {
            // Each `$_` is a hole of its own.
            Some(hole) if hole.name == "_" => {
                Self::Hole { name: format!("_{}#", node.id().index()), shape: hole.shape }
            }
            Some(hole) => Self::Hole { name: hole.name.clone(), shape: hole.shape },
            None => Self::Node {
                kind: node.kind(),
                label: node.label().to_owned(),
                is_value: node.is_value(),
                children: node.children().map(|child| Self::of(child, pattern)).collect(),
            },
        }
    }

    pub(crate) fn children(&self) -> &[Self] {
        match self {
            Self::Hole { .. } => &[],
            Self::Node { children, .. } => children,
        }
    }

    /// The kind and label of each node that is spelled out.
    pub(crate) fn words<'a>(&'a self, words: &mut Vec<(Kind, &'a str)>) {
        if let Self::Node { kind, label, children, .. } = self {
            words.push((*kind, label));
            children.iter().for_each(|child| child.words(words));
        }
    }

    /// Whether both have the same kind and label, whatever their children.
    pub(crate) fn has_head_of(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Node { kind, label, .. }, Self::Node { kind: k, label: l, .. }) if (kind, label) == (k, l))
    }

    /// Whether a hole of this shape matches all that the term does.
    fn fills(&self, hole: HoleShape) -> bool {
        match (hole, self) {
            (HoleShape::One, Self::Hole { shape, .. }) => *shape == HoleShape::One,
            (HoleShape::One, Self::Node { kind, .. }) => kind.fills_hole(),
            _ => true,
        }
    }
}

/// Matches general terms against special ones, whose own holes count as constants.
#[derive(Default)]
pub(crate) struct Instance<'a> {
    bindings: Vec<(&'a str, &'a [Term])>,
    steps: usize,
}

/// General terms, and the special ones that they must match.
pub(crate) type Goal<'a> = (&'a [Term], &'a [Term]);

impl<'a> Instance<'a> {
    pub(crate) fn binding(&self, hole: &str) -> Option<&'a [Term]> {
        self.bindings.iter().find(|(name, _)| *name == hole).map(|(_, terms)| *terms)
    }

    /// Whether each general hole stands for the special hole of the same name.
    pub(crate) fn keeps_names(&self) -> bool {
        self.bindings
            .iter()
            .all(|(hole, terms)| matches!(terms, [Term::Hole { name, .. }] if name == hole))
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
        let Term::Hole { name, shape } = first else {
            return special.split_first().is_some_and(|(head, special)| {
                let next = [(general, special), (first.children(), head.children())];
                first.has_head_of(head) && self.exists(&[later, &next].concat(), accept)
            });
        };
        let lengths =
            if *shape == HoleShape::Run { 0..=special.len() } else { 1..=special.len().min(1) };
        lengths.map(|length| special.split_at(length)).any(|(taken, special)| {
            let agrees = self.binding(name).is_none_or(|bound| bound == taken);
            self.bindings.push((name, taken));
            let found = agrees
                && taken.iter().all(|term| term.fills(*shape))
                && self.exists(&[later, &[(general, special)]].concat(), accept);
            self.bindings.pop();
            found
        })
    }
}
