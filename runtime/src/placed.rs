//! Runs one rewrite at the one place that it was made for, at a cost that the rest of the file does
//! not raise.

use std::ops::ControlFlow;

use mbhmpi_python::{Bindings, Change, Edit, Pattern, Replacement, Rewriter, Site, Strictness};

use crate::interpreter::pattern::Attempt;

/// What `pattern => replacement` does at `site`. `None` if it does not match there, if it changes
/// nothing, or if the result would not compile.
pub fn rewrite_at(
    site: &Site<'_>,
    pattern: &str,
    replacement: &str,
    rewriter: &Rewriter<'_>,
) -> Option<Edit> {
    let pattern = Pattern::parse_as(pattern, Strictness::Exact).ok()?;
    let replacement = Replacement::parse(replacement, &pattern, &[]).ok()?;
    let mut edit = None;
    // A pattern of one expression matches that, and not the statement which it makes.
    let is_expression = pattern.kind().is_some_and(|kind| kind.is_expression());
    let first = if is_expression { site.first().unwrapped() } else { site.first() };
    let _ = Attempt::new(&pattern).at(first, &mut Bindings::default(), &mut |found, bindings| {
        let change = Change::new(found.clone(), &replacement, bindings);
        edit = change.and_then(|change| rewriter.edit(&change));
        ControlFlow::Break(())
    });
    edit
}
