//! The Python of a rule, checked and spelled as a pack holds it.

use mbhmpi_grammar::syntax::Fragment;
use mbhmpi_python::{Hole, HoleShape, Pattern, Replacement, with_braced_runs};

use super::reporter::Reporter;
use crate::dialects;

/// A pattern that parses, and its text.
pub(super) fn pattern(written: &Fragment, reporter: &mut Reporter) -> Option<(Pattern, String)> {
    reporter.python(written, &[], |code| {
        let parse = |code: String| Pattern::parse(&code).map(|pattern| (pattern, code));
        // A `$$name` in an f-string is text where it cannot be a run.
        parse(with_braced_runs(code, |_| true)).or_else(|_| parse(code.to_owned()))
    })
}

/// The text of a replacement that may use the `bound` holes. An error suggests their `spellings`.
pub(super) fn replacement(
    written: &Fragment,
    pattern: &Pattern,
    (spellings, bound): (&[String], &[Hole]),
    reporter: &mut Reporter,
) -> String {
    let is_run =
        |name: &str| bound.iter().any(|hole| hole.name == name && hole.shape == HoleShape::Run);
    if let Some(hole) = dialects::quoted_hole(pattern, &written.code, spellings) {
        let help = format!("write the bare `{hole}` with `where {hole} is str`");
        reporter.error(
            &written.span,
            format!("the pattern has `{hole}` only inside a string, where it is text"),
            help,
        );
        return written.code.clone();
    }
    let checked = reporter.python(written, spellings, |code| {
        let code = with_braced_runs(code, is_run);
        Replacement::parse(&code, pattern, bound).map(|_| code)
    });
    checked.unwrap_or_else(|| written.code.clone())
}
