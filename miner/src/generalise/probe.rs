//! Runs rewrites that have no rule file, to see where they match.

use mbhmpi_compiler::{Analysis, Document, emit};
use mbhmpi_runtime::program::{Operator, Pack, Place, Program, Rewrite, Rule};
use rayon::prelude::*;

/// An operator that is only a rewrite. With none it never matches, but keeps its number.
pub(super) fn probe(place: Option<Place>, rewrite: Option<Rewrite>) -> Operator {
    Operator {
        name: "any.probe".into(),
        keyword: None,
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
pub(super) fn program(operators: Vec<Operator>) -> Program {
    let rules = vec![Rule::everywhere("anywhere", (0..operators.len() as u32).collect())];
    emit(Pack { operators, rules })
}

/// Compiles the insides of some operators, each with its keyword, and applies them everywhere. One that
/// is `None` or has an error never matches, but keeps its number.
pub(crate) fn compiled(
    bodies: impl IntoParallelIterator<Item = Option<(&'static str, String)>>,
) -> Vec<Program> {
    let operator = |body: Option<(&str, String)>| {
        let text = body.map(|(keyword, body)| format!("operator {keyword}.probe {{ {body} }}"));
        let pack =
            text.and_then(|text| Analysis::of(Document::new("probe.mbr", text)).into_pack().ok());
        pack.and_then(|mut pack| pack.operators.pop()).unwrap_or_else(|| probe(None, None))
    };
    vec![program(bodies.into_par_iter().map(operator).collect())]
}
