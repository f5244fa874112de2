//! The nests that have a piece of code in their header, body or block, or that are it.

use crate::program::Place;
use mbhmpi_python::{Keyword, Nesting, Node};

/// The nests for which `node` lies in `place`, innermost first. `is_header` says that the pattern
/// is a clause line, so that it matches only the header of a `with` or a `def`.
pub(crate) fn nests_with(
    nesting: &Nesting,
    node: Node<'_>,
    place: Option<Place>,
    is_header: bool,
) -> impl Iterator<Item = usize> {
    let owner = node.line();
    let (kind, is_whole) = (owner.kind(), owner == node);
    let is_simple = kind.is_statement() && !kind.is_compound();
    let in_body = is_simple && Keyword::of(kind).is_none();
    let in_header = !in_body && (is_header || !(is_whole && kind.is_compound()));
    let is_here = match place {
        None => in_header || in_body,
        Some(Place::Header) => in_header,
        Some(Place::Body) => in_body,
        Some(Place::Block) => is_simple,
        Some(Place::Statement) => is_whole && !in_body,
    };
    let outer = move |&nest: &usize| {
        let nest = &nesting.nests()[nest];
        let is_closed =
            matches!(nest.keyword, Keyword::For | Keyword::While | Keyword::Def | Keyword::Class);
        nest.parent.filter(|_| place == Some(Place::Block) && !is_closed)
    };
    std::iter::successors(is_here.then(|| nesting.around(owner)), outer)
}
