//! An operator as it was written and as it was resolved.

use std::sync::Arc;

use crate::{Analysis, Diagnostic, Document};
use mbhmpi_grammar::syntax;
use mbhmpi_runtime::program::Operator;

#[derive(Clone, Copy)]
pub(crate) struct DefinedOperator<'a> {
    /// The operator's index in the pack.
    pub(crate) index: usize,
    pub(crate) operator: &'a Operator,
    pub(crate) syntax: &'a syntax::Operator,
    pub(crate) document: &'a Arc<Document>,
}

impl<'a> DefinedOperator<'a> {
    /// The operators of every file, with those of the root last.
    pub(crate) fn all(analysis: &'a Analysis) -> Vec<Self> {
        (analysis.operators().zip(&analysis.pack().operators).enumerate())
            .map(|(index, ((document, syntax), operator))| Self {
                index,
                operator,
                syntax,
                document,
            })
            .collect()
    }

    pub(crate) fn examples(&self) -> usize {
        self.syntax.examples.len()
            + self.syntax.fix_examples.len()
            + self.syntax.find_examples.len()
    }

    pub(crate) fn warning(&self, predicate: &str) -> Diagnostic {
        self.document
            .at(&self.syntax.name.span)
            .warning(format!("`{}` {predicate}", self.operator.name))
    }
}
