//! Runs every check on a file's own operators and rules. Used packs are checked by themselves.

use crate::{Analysis, Diagnostic};
use rayon::prelude::*;

use crate::check::defined::DefinedOperator;
use crate::check::{examples, firing, idle, subsumption};

#[derive(Debug)]
pub struct Findings {
    /// An error for each failed example, and the warnings, in order of position.
    pub diagnostics: Vec<Diagnostic>,
    pub operators: usize,
    pub examples: usize,
}

/// Checks a file. The analysis must be free of errors.
pub fn check(analysis: &Analysis) -> Findings {
    let all = DefinedOperator::all(analysis);
    let own = &all[all.len() - analysis.root().syntax.operators.len()..];

    let mut diagnostics: Vec<_> = own.par_iter().flat_map_iter(examples::run).collect();
    diagnostics.extend(own.iter().flat_map(idle::warnings));
    diagnostics.extend(firing::warnings(analysis, &all, own));
    diagnostics.extend(subsumption::warnings(analysis, &all, own));
    diagnostics.extend_from_slice(analysis.warnings());
    diagnostics.sort_by_key(|diagnostic| diagnostic.location.span.start);
    let examples = own.iter().map(DefinedOperator::examples).sum();
    Findings { diagnostics, operators: own.len(), examples }
}
