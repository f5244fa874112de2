//! Runs every check on a file's own operators and rules. Those that it uses have their own file.

use std::sync::Arc;

use mbhmpi_bytecode::{Operator, Pack};
use mbhmpi_compiler::{Analysis, Diagnostic, Document};
use mbhmpi_grammar::syntax;
use rayon::prelude::*;

use crate::{examples, firing, subsumption};

#[derive(Debug)]
pub struct Findings {
    /// An error for each failed example, and the warnings, in order of position.
    pub diagnostics: Vec<Diagnostic>,
    pub operators: usize,
    pub examples: usize,
}

/// An operator as it was written and as it was resolved.
#[derive(Clone, Copy)]
pub(crate) struct Defined<'a> {
    /// Its place in [`Pack::operators`].
    pub(crate) index: usize,
    pub(crate) operator: &'a Operator,
    pub(crate) syntax: &'a syntax::Operator,
    pub(crate) document: &'a Arc<Document>,
}

impl Defined<'_> {
    pub(crate) fn warning(&self, predicate: &str) -> Diagnostic {
        self.document
            .at(&self.syntax.name.span)
            .warning(format!("`{}` {predicate}", self.operator.name))
    }
}

/// Checks a file. The analysis must be free of errors.
pub fn check(analysis: &Analysis) -> Findings {
    let Pack { operators, rules } = analysis.pack();
    let all: Vec<_> = (analysis.operators().zip(operators).enumerate())
        .map(|(index, ((document, syntax), operator))| Defined {
            index,
            operator,
            syntax,
            document,
        })
        .collect();
    let own = &all[all.len() - analysis.root().syntax.operators.len()..];

    let mut diagnostics: Vec<_> = own.par_iter().flat_map_iter(examples::run).collect();
    diagnostics.extend(firing::warnings(analysis, &all, own));
    diagnostics.extend(subsumption::warnings(rules, &all, own));
    diagnostics.sort_by_key(|diagnostic| diagnostic.location.span.start);
    let examples = own.iter().map(|defined| defined.operator.examples.len()).sum();
    Findings { diagnostics, operators: own.len(), examples }
}
