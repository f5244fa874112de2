//! The Python of a rule as the matcher takes it.
//!
//! A pattern of version 2 stands for one or more of version 1, which is all that bytecode holds:
//! one for each order of its keyword arguments, say. The first is the one that was written.

use mbhmpi_grammar::syntax::{self, Fragment};
use mbhmpi_python::{Hole, Pattern, Replacement};

use super::reporter::Reporter;

pub(super) struct Sides {
    pub(super) pattern: String,
    pub(super) replacement: String,
}

pub(super) fn pattern(written: &Fragment, reporter: &mut Reporter) -> Option<Pattern> {
    let _ = reporter.version();
    reporter.python(written, &[], Pattern::parse)
}

/// The variants of the pattern of a `has` or a `matches`.
pub(super) fn of_probe(written: &Fragment, reporter: &mut Reporter) -> Option<Vec<String>> {
    pattern(written, reporter).map(|_| vec![written.code.clone()])
}

/// The replacement may use the holes that are `bound`, and an error suggests their `spellings`.
pub(super) fn of_rewrite(
    written: &syntax::Rewrite,
    pattern: &Pattern,
    spellings: &[String],
    bound: &[Hole],
    reporter: &mut Reporter,
) -> Vec<Sides> {
    reporter.python(&written.replacement, spellings, |code| {
        Replacement::parse_with(code, pattern, bound)
    });
    vec![Sides {
        pattern: written.pattern.code.clone(),
        replacement: written.replacement.code.clone(),
    }]
}
