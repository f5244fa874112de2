//! Where in the nesting tree an edit sat, and the template that describes such places.

use mbhmpi_python::{Keyword, Node};

use crate::generalise::Shape;

/// How many keywords a learned template may have.
const MAX_DEPTH: usize = 3;

/// The keywords around some code, innermost first, up to its function, class or module.
///
/// Code directly in the body of one of those has none, so the empty location is anywhere.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Location {
    pub(crate) keywords: Vec<Keyword>,
    /// Whether the code is in the clause lines of the innermost keyword, or is that statement.
    pub(crate) is_header: bool,
}

impl Location {
    /// Where a match of `shape` that begins at `node` lies.
    pub(crate) fn of_match(shape: &Shape, node: Node<'_>) -> Self {
        if shape.pattern.len() > 1 && shape.pattern[0].kind().is_none() {
            // Neighbours of any kind belong to no one keyword.
            return Self::default();
        }
        Some(Self::of(node)).filter(|location| !location.is_plain_body()).unwrap_or_default()
    }

    /// Where any code lies. Here the body of a function, a class or a module is a location too.
    pub(crate) fn of(node: Node<'_>) -> Self {
        let is_header =
            node.statement().is_some_and(|statement| Keyword::of(statement.kind()).is_some());
        let keywords = node.ancestors().filter_map(|holder| Keyword::of(holder.kind())).enumerate();
        let within = keywords.take_while(|&(index, keyword)| !opens_scope(keyword) || index == 0);
        let mut keywords: Vec<_> = within.map(|(_, keyword)| keyword).take(MAX_DEPTH).collect();
        if !is_header && keywords.first().is_some_and(|&keyword| opens_scope(keyword)) {
            keywords.truncate(1);
        }
        Self { keywords, is_header }
    }

    /// Whether this is directly in the body of a function, a class or a module.
    pub(crate) fn is_plain_body(&self) -> bool {
        !self.is_header && self.keywords.first().is_some_and(|&keyword| opens_scope(keyword))
    }

    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.keywords.is_empty()
            || self.is_header == other.is_header && other.keywords.starts_with(&self.keywords)
    }

    /// The innermost `depth` keywords of this location.
    pub(crate) fn innermost(&self, depth: usize) -> Self {
        let keywords: Vec<_> = self.keywords.iter().copied().take(depth).collect();
        Self { is_header: self.is_header && !keywords.is_empty(), keywords }
    }

    /// The narrowest location that covers all of these.
    pub(crate) fn common<'a>(mut locations: impl Iterator<Item = &'a Self>) -> Self {
        let first = locations.next().cloned().unwrap_or_default();
        locations.fold(first, |common, next| {
            let mut wider = (0..=common.keywords.len()).rev().map(|depth| common.innermost(depth));
            wider.find(|wider| wider.covers(next)).unwrap_or_default()
        })
    }

    /// The prefix of an operator's name.
    pub(crate) fn keyword(&self) -> &'static str {
        self.keywords.first().map_or("any", |&keyword| keyword.into())
    }

    /// As in `for { k: if }`.
    pub(crate) fn template(&self) -> String {
        let Some((innermost, outer)) = self.keywords.split_first() else { return "k: _".into() };
        outer
            .iter()
            .fold(format!("k: {innermost}"), |inner, keyword| format!("{keyword} {{ {inner} }}"))
    }

    /// As in `at_if_in_for`.
    pub(crate) fn rule_name(&self) -> String {
        let keywords: Vec<_> = self.keywords.iter().map(Keyword::to_string).collect();
        if keywords.is_empty() {
            "anywhere".into()
        } else {
            format!("at_{}", keywords.join("_in_"))
        }
    }
}

fn opens_scope(keyword: Keyword) -> bool {
    matches!(keyword, Keyword::Def | Keyword::Class | Keyword::Module)
}
