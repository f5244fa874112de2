//! An operator's rewrites and fixes, with their further edits.

use mbhmpi_grammar::Span;
use mbhmpi_grammar::syntax::{self, Fragment};
use mbhmpi_python::NeededImport;
use mbhmpi_runtime::program::{Also, Condition, Rewrite, Scale, Sides};

use super::conditions::Holes;
use super::named_conditions::{NamedConditions, within_depth};
use super::python;
use super::reporter::Reporter;

/// Each `also` multiplies the ways to match.
const MAX_ALSO: usize = 16;

/// The rewrites as they are written, and then the fixes.
pub(super) fn resolve(
    operator: &syntax::Operator,
    named: &NamedConditions,
    reporter: &mut Reporter,
) -> Vec<Rewrite> {
    let rewrites = operator.rewrites.iter().map(|written| (written, false));
    let all = rewrites.chain(operator.fixes.iter().map(|written| (written, true)));
    all.filter_map(|(written, is_fix)| rewrite(written, is_fix, named, reporter)).collect()
}

fn rewrite(
    written: &syntax::Rewrite,
    is_fix: bool,
    named: &NamedConditions,
    reporter: &mut Reporter,
) -> Option<Rewrite> {
    let syntax::Rewrite { pattern, replacement, condition, span, .. } = written;
    let mut holes = Holes::new(named, Vec::new());
    let (Sides { pattern, replacement }, condition) =
        edit([pattern, replacement], condition.as_ref(), span, &mut holes, reporter)?;
    let scale = |scale: &syntax::Scale| {
        let factor = reporter.weight(&scale.factor);
        let when = holes.local_condition(&scale.condition, reporter)?;
        Some(Scale { factor, when: within_depth(when, &scale.factor.span, reporter)? })
    };
    let scales = written.scales.iter().filter_map(scale).collect();
    if let Some(extra) = written.also.get(MAX_ALSO) {
        let message = format!("a rewrite may have at most {MAX_ALSO} of `also`");
        reporter.error(&extra.span, message, None);
    }
    let also =
        written.also.iter().filter_map(|written| also(written, &mut holes, reporter)).collect();
    let import = |import: &Fragment| {
        reporter.python(import, &[], NeededImport::parse).map(|_| import.code.clone())
    };
    let needs = written.needs.iter().filter_map(import).collect();
    Some(Rewrite { pattern, replacement, condition, scales, is_fix, also, needs, limit: None })
}

/// Both sides, and the `where`. The holes that they bind are added to `holes`.
fn edit(
    [pattern, replacement]: [&Fragment; 2],
    condition: Option<&syntax::Condition>,
    span: &Span,
    holes: &mut Holes,
    reporter: &mut Reporter,
) -> Option<(Sides, Option<Condition>)> {
    let (parsed, pattern) = python::pattern(pattern, reporter)?;
    holes.add(&parsed);
    let condition = condition.and_then(|written| holes.condition(written, reporter));
    let condition = condition.and_then(|condition| within_depth(condition, span, reporter));
    let replacement =
        python::replacement(replacement, &parsed, (holes.spellings(), &holes.bound()), reporter);
    Some((Sides { pattern, replacement }, condition))
}

fn also(written: &syntax::Also, holes: &mut Holes, reporter: &mut Reporter) -> Option<Also> {
    let syntax::Also { every, in_class, pattern, replacement, condition, span } = written;
    let mut resolve =
        |holes: &mut Holes| edit([pattern, replacement], condition.as_ref(), span, holes, reporter);
    // The holes of an `also every` have other code at each place, so nothing later can use them.
    let (sides, condition) = if *every { holes.locally(resolve)? } else { resolve(holes)? };
    Some(Also { every: *every, in_class: *in_class, sides: vec![sides], condition })
}
