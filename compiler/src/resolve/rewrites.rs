//! An operator's rewrites, fixes and finds, with their further edits.

use mbhmpi_grammar::Span;
use mbhmpi_grammar::syntax::{self, Fragment, Word};
use mbhmpi_python::{NeededImport, Pattern};
use mbhmpi_runtime::program::{Also, Condition, Purpose, Rewrite, Scale, Sides, message_pieces};

use super::conditions::Holes;
use super::named_conditions::{NamedConditions, within_depth};
use super::python;
use super::reporter::Reporter;

/// Each `also` multiplies the ways to match.
const MAX_ALSO: usize = 16;

/// The rewrites as they are written, then the fixes, and then the finds.
pub(super) fn resolve(
    operator: &syntax::Operator,
    named: &NamedConditions,
    reporter: &mut Reporter,
) -> Vec<Rewrite> {
    let (mut all, message) = (Vec::new(), operator.message.as_ref());
    for written in &operator.rewrites {
        all.extend(rewrite(written, Purpose::Mutate, None, named, reporter));
    }
    for written in &operator.fixes {
        all.extend(rewrite(written, Purpose::Fix, message, named, reporter));
    }
    all.extend(operator.finds.iter().filter_map(|written| find(written, message, named, reporter)));
    all
}

fn find(
    written: &syntax::Find,
    message: Option<&Word>,
    named: &NamedConditions,
    reporter: &mut Reporter,
) -> Option<Rewrite> {
    let syntax::Find { pattern, condition, scales, span } = written;
    let mut holes = Holes::new(named, Vec::new());
    let (_, pattern, condition) =
        matching(pattern, condition.as_ref(), span, &mut holes, reporter)?;
    check_message(message, &holes, reporter);
    let scales = self::scales(scales, &mut holes, reporter);
    Some(Rewrite { pattern, condition, scales, purpose: Purpose::Find, ..Rewrite::default() })
}

/// A message can quote only what the pattern and its `where` bind.
fn check_message(message: Option<&Word>, holes: &Holes, reporter: &mut Reporter) {
    let (Some(message), known) = (message, holes.spellings()) else { return };
    let mut quoted =
        message_pieces(&message.text).map(|(_, hole)| hole).filter(|hole| !hole.is_empty());
    if let Some(hole) = quoted.find(|hole| !known.iter().any(|known| known == hole)) {
        let help = reporter.suggest(hole, known.iter().map(String::as_str)).unwrap_or_else(|| {
            "each `fix` and `find` must bind what the message quotes; `doc` is plain text".into()
        });
        reporter.error(
            &message.span,
            format!("the message quotes `{hole}`, which is not bound"),
            help,
        );
    }
}

fn scales(written: &[syntax::Scale], holes: &mut Holes, reporter: &mut Reporter) -> Vec<Scale> {
    let scale = |scale: &syntax::Scale| {
        let factor = reporter.weight(&scale.factor);
        let when = holes.local_condition(&scale.condition, reporter)?;
        Some(Scale { factor, when: within_depth(when, &scale.factor.span, reporter)? })
    };
    written.iter().filter_map(scale).collect()
}

fn rewrite(
    written: &syntax::Rewrite,
    purpose: Purpose,
    message: Option<&Word>,
    named: &NamedConditions,
    reporter: &mut Reporter,
) -> Option<Rewrite> {
    let syntax::Rewrite { pattern, replacement, condition, span, .. } = written;
    let mut holes = Holes::new(named, Vec::new());
    let (Sides { pattern, replacement }, condition) =
        edit([pattern, replacement], condition.as_ref(), span, &mut holes, reporter)?;
    check_message(message, &holes, reporter);
    let scales = scales(&written.scales, &mut holes, reporter);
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
    Some(Rewrite { pattern, replacement, condition, scales, purpose, also, needs, limit: None })
}

/// Both sides, and the `where`. The holes that they bind are added to `holes`.
fn edit(
    [pattern, replacement]: [&Fragment; 2],
    condition: Option<&syntax::Condition>,
    span: &Span,
    holes: &mut Holes,
    reporter: &mut Reporter,
) -> Option<(Sides, Option<Condition>)> {
    let (parsed, pattern, condition) = matching(pattern, condition, span, holes, reporter)?;
    let replacement =
        python::replacement(replacement, &parsed, (holes.spellings(), &holes.bound()), reporter);
    Some((Sides { pattern, replacement }, condition))
}

/// A pattern, its text, and its `where`. The holes that they bind are added to `holes`.
fn matching(
    pattern: &Fragment,
    condition: Option<&syntax::Condition>,
    span: &Span,
    holes: &mut Holes,
    reporter: &mut Reporter,
) -> Option<(Pattern, String, Option<Condition>)> {
    let (parsed, text) = python::pattern(pattern, reporter)?;
    holes.add(&parsed);
    let condition = condition.and_then(|written| holes.condition(written, reporter));
    Some((parsed, text, condition.and_then(|condition| within_depth(condition, span, reporter))))
}

fn also(written: &syntax::Also, holes: &mut Holes, reporter: &mut Reporter) -> Option<Also> {
    let syntax::Also { every, in_class, pattern, replacement, condition, span } = written;
    let mut resolve =
        |holes: &mut Holes| edit([pattern, replacement], condition.as_ref(), span, holes, reporter);
    // The holes of an `also every` have other code at each place, so nothing later can use them.
    let (sides, condition) = if *every { holes.locally(resolve)? } else { resolve(holes)? };
    Some(Also { every: *every, in_class: *in_class, sides: vec![sides], condition })
}
