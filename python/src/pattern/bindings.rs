//! What the holes of a pattern matched.

use std::ops::Range;

use crate::{Kind, Node};

#[derive(Clone, Debug)]
pub enum Binding<'a> {
    Node(Node<'a>),
    /// Some of a node's children.
    Run(Node<'a>, Range<usize>),
    /// A name, perhaps dotted, that a condition chose.
    Name(String),
}

impl<'a> Binding<'a> {
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'a>> + Clone + use<'a> {
        let (single, run) = match self {
            Self::Node(node) => (Some(*node), None),
            Self::Run(list, slots) => (None, Some((*list, slots.clone()))),
            Self::Name(_) => (None, None),
        };
        single.into_iter().chain(
            run.into_iter().flat_map(|(list, slots)| slots.map(move |slot| list.child(slot))),
        )
    }

    /// The source text, from the first node to the last.
    pub fn text(&self) -> &str {
        match (self, self.nodes().next(), self.nodes().next_back()) {
            (Self::Name(name), ..) => name,
            (_, Some(first), Some(last)) => {
                &first.tree().text()[first.range().start..last.range().end]
            }
            _ => "",
        }
    }

    /// Whether both are the same code. An expression is the same as the statement made of it.
    pub fn is_same(&self, other: &Binding<'_>) -> bool {
        if matches!(self, Self::Name(_)) || matches!(other, Binding::Name(_)) {
            return self.text() == other.text();
        }
        let hash = |node: Node<'_>| node.unwrapped().hash();
        self.nodes().map(hash).eq(other.nodes().map(hash))
    }
}

impl Node<'_> {
    /// The expression of a statement that is nothing else; any other node is itself.
    pub fn unwrapped(self) -> Self {
        if self.kind() == Kind::Expression { self.value() } else { self }
    }
}

/// A stack of holes, by name without the `$`, with what each matched.
#[derive(Clone, Debug, Default)]
pub struct Bindings<'a> {
    entries: Vec<(&'a str, Binding<'a>)>,
}

impl<'a> Bindings<'a> {
    pub fn get(&self, name: &str) -> Option<&Binding<'a>> {
        self.entries.iter().find(|(bound, _)| *bound == name).map(|(_, binding)| binding)
    }

    /// Binds a hole. False if its name is already bound to other code; `_` binds any number of times.
    #[must_use]
    pub fn bind(&mut self, name: &'a str, binding: Binding<'a>) -> bool {
        let agrees = name == "_"
            || name.starts_with('#')
            || self.get(name).is_none_or(|earlier| earlier.is_same(&binding));
        if agrees {
            self.entries.push((name, binding));
        }
        agrees
    }

    /// Only the holes that a rule can mention, for another pattern to begin with.
    #[must_use]
    pub fn named(&self) -> Self {
        let is_named = |(name, _): &&(&str, _)| *name != "_" && !name.starts_with('#');
        Self { entries: self.entries.iter().filter(is_named).cloned().collect() }
    }

    /// A point to return to with [`Bindings::undo_to`].
    pub fn mark(&self) -> usize {
        self.entries.len()
    }

    pub fn undo_to(&mut self, mark: usize) {
        self.entries.truncate(mark);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&'a str, &Binding<'a>)> {
        self.entries.iter().map(|(name, binding)| (*name, binding))
    }
}
