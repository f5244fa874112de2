//! The Python of a rule as the matcher takes it.
//!
//! A pattern of version 2 stands for one or more of version 1, which is all that bytecode holds:
//! one for each order of its keyword arguments, say. The first is the one that was written.

use mbhmpi_grammar::syntax::{self, Fragment};
use mbhmpi_python::{Hole, MAX_VARIANTS, Pattern, Replacement, runs_in_text, variants};

use super::reporter::Reporter;

pub(super) struct Sides {
    pub(super) pattern: String,
    pub(super) replacement: String,
}

/// A pattern that parses, as its file's version reads it.
pub(super) struct Read {
    pub(super) pattern: Pattern,
    code: String,
}

pub(super) fn pattern(written: &Fragment, reporter: &mut Reporter) -> Option<Read> {
    let code = with_runs_as_parts(written, reporter);
    let pattern = reporter.python(written, &[], |_| Pattern::parse(&code))?;
    Some(Read { pattern, code })
}

/// The variants of the pattern of a `has` or a `matches`.
pub(super) fn of_probe(written: &Fragment, reporter: &mut Reporter) -> Option<Vec<String>> {
    let Read { code, .. } = pattern(written, reporter)?;
    let variants =
        expand(Sides { pattern: code, replacement: String::new() }, written, 0, reporter);
    Some(variants.into_iter().map(|sides| sides.pattern).collect())
}

/// The replacement may use the holes that are `bound`, and an error suggests their `spellings`.
/// `step` counts the edits of a rewrite, so that the holes which their variants add stay apart.
pub(super) fn of_rewrite(
    written: &syntax::Rewrite,
    Read { pattern, code }: Read,
    (spellings, bound): (&[String], &[Hole]),
    step: usize,
    reporter: &mut Reporter,
) -> Vec<Sides> {
    let sides =
        Sides { pattern: code, replacement: with_runs_as_parts(&written.replacement, reporter) };
    let parse = |_: &str| Replacement::parse_with(&sides.replacement, &pattern, bound);
    match reporter.python(&written.replacement, spellings, parse) {
        Some(_) => expand(sides, &written.pattern, step, reporter),
        None => vec![sides],
    }
}

fn expand(sides: Sides, written: &Fragment, step: usize, reporter: &mut Reporter) -> Vec<Sides> {
    if reporter.version() < 2 {
        return vec![sides];
    }
    let Some(variants) = variants(&sides.pattern, &sides.replacement, step) else {
        let message = format!(
            "this pattern's keywords and handlers can stand in more than {MAX_VARIANTS} ways"
        );
        let help =
            "spell fewer of them, and test for the others with `where it matches`".to_owned();
        reporter.error(&written.span, message, help);
        return vec![sides];
    };
    let added =
        variants[1..].iter().map(|(pattern, replacement)| pattern.len() + replacement.len());
    if !reporter.may_copy(added.sum(), &written.span) {
        return vec![sides];
    }
    variants.into_iter().map(|(pattern, replacement)| Sides { pattern, replacement }).collect()
}

/// In version 2 a run in the text of an f-string is a run of its parts. In version 1 it is text,
/// which is hardly ever what was meant.
fn with_runs_as_parts(written: &Fragment, reporter: &mut Reporter) -> String {
    let mut code = written.code.clone();
    for run in runs_in_text(&written.code).into_iter().rev() {
        let hole = &written.code[run.clone()];
        if reporter.version() >= 2 {
            code.replace_range(run, &format!("{{{hole}}}"));
        } else {
            let help = format!(
                "write `{{{hole}}}` for a run of parts, or begin the file with `version 2`"
            );
            reporter.warning(&written.locate(run), format!("`{hole}` is literal text here"), help);
        }
    }
    code
}
