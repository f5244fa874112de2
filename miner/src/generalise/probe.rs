//! Runs rewrites that have no rule file, to see where they match.

use mbhmpi_python::Keyword;
use mbhmpi_runtime::Matcher;
use mbhmpi_runtime::program::{Operator, Pack, Place, Rewrite, Rule};

/// An operator that is only a rewrite. With none it never matches, but keeps its number.
pub(crate) fn probe(
    keyword: Option<Keyword>,
    place: Option<Place>,
    rewrite: Option<Rewrite>,
) -> Operator {
    Operator {
        name: "any.probe".into(),
        keyword,
        place,
        rewrites: rewrite.into_iter().collect(),
        weight: 1.0,
        doc: None,
        ask: None,
        support: None,
        tags: Vec::new(),
        seen: Vec::new(),
        examples: Vec::new(),
        reporting: Default::default(),
    }
}

/// Applies each of `operators` everywhere. A match's origin is its operator's index.
pub(crate) fn matcher(operators: Vec<Operator>) -> Matcher {
    let rules = vec![Rule::everywhere("anywhere", (0..operators.len() as u32).collect())];
    Matcher::new(vec![mbhmpi_compiler::emit(Pack { operators, rules })])
}
