//! An operator's rewrites and fixes, with their further edits.

use mbhmpi_grammar::additions::{self, FurtherEdits, OperatorAdditions};
use mbhmpi_grammar::syntax;
use mbhmpi_python::NeededImport;
use mbhmpi_runtime::program::{Also, Condition, Directive, Rewrite, Scale};

use super::conditions::Holes;
use super::connectives::within_depth;
use super::named_conditions::{NamedConditions, bytes_of};
use super::reporter::Reporter;
use super::variants::{self, Sides};

/// Each `also` multiplies the ways to match.
const MAX_ALSO: usize = 16;

/// The rewrites as they are written come first, then their other variants, and the fixes last.
pub(super) fn resolve(
    operator: &syntax::Operator,
    additions: &OperatorAdditions,
    named: &NamedConditions,
    reporter: &mut Reporter,
) -> Vec<Rewrite> {
    let (mut rewrites, mut later) = (Vec::new(), Vec::new());
    for (written, further) in operator.rewrites.iter().zip(&additions.further) {
        let mut variants = rewrite(written, further, false, named, reporter).into_iter().flatten();
        rewrites.extend(variants.next());
        later.extend(variants);
    }
    for (written, further) in &additions.fixes {
        later.extend(rewrite(written, further, true, named, reporter).into_iter().flatten());
    }
    rewrites.append(&mut later);
    rewrites
}

fn rewrite(
    written: &syntax::Rewrite,
    further: &FurtherEdits,
    is_fix: bool,
    named: &NamedConditions,
    reporter: &mut Reporter,
) -> Option<Vec<Rewrite>> {
    let mut holes = Holes::new(named, Vec::new());
    let (variants, condition) = edit(written, 0, &mut holes, reporter)?;
    let scale = |scale: &syntax::Scale| {
        let factor = reporter.weight(&scale.factor);
        let when = holes.local_condition(&scale.condition, reporter)?;
        Some(Scale { factor, when: within_depth(when, &scale.factor.span, reporter)? })
    };
    let scales: Vec<_> = written.scales.iter().filter_map(scale).collect();
    let mut directives = Vec::from_iter(is_fix.then(|| Condition::from(Directive::Fix)));
    if let Some(extra) = further.also.get(MAX_ALSO) {
        let message = format!("a rewrite may have at most {MAX_ALSO} of `also`");
        reporter.error(&extra.rewrite.span, message, None);
    }
    directives.extend(
        further.also.iter().zip(1..).filter_map(|(it, step)| also(it, step, &mut holes, reporter)),
    );
    for import in &further.imports {
        let checked = reporter.python(import, &[], NeededImport::parse);
        directives.extend(checked.map(|_| Directive::Needs(&import.code).into()));
    }
    let condition = if directives.is_empty() {
        condition
    } else {
        Some(Condition::All(condition.into_iter().chain(directives).collect()))
    };
    let conditions = condition.iter().chain(scales.iter().map(|scale| &scale.when));
    let copied = (variants.len() - 1) * conditions.map(bytes_of).sum::<usize>();
    reporter.may_copy(copied, &written.span).then_some(())?;
    let variant = |Sides { pattern, replacement }| Rewrite {
        pattern,
        replacement,
        condition: condition.clone(),
        scales: scales.clone(),
    };
    Some(variants.into_iter().map(variant).collect())
}

/// The variants of both sides, and the `where`. The holes that they bind are added to `holes`.
fn edit(
    written: &syntax::Rewrite,
    step: usize,
    holes: &mut Holes,
    reporter: &mut Reporter,
) -> Option<(Vec<Sides>, Option<Condition>)> {
    let read = variants::pattern(&written.pattern, reporter)?;
    holes.add(&read.pattern);
    let condition = written.condition.as_ref().and_then(|it| holes.condition(it, reporter));
    let condition = condition.and_then(|it| within_depth(it, &written.span, reporter));
    let sides =
        variants::of_rewrite(written, read, (holes.spellings(), &holes.bound()), step, reporter);
    Some((sides, condition))
}

fn also(
    written: &additions::Also,
    step: usize,
    holes: &mut Holes,
    reporter: &mut Reporter,
) -> Option<Condition> {
    let additions::Also { every, in_class, ref rewrite } = *written;
    // The holes of an `also every` have other code at each place, so nothing later can use them.
    let (variants, condition) = if every {
        holes.locally(|holes| edit(rewrite, step, holes, reporter))?
    } else {
        edit(rewrite, step, holes, reporter)?
    };
    let condition = &condition.unwrap_or(Condition::All(Vec::new()));
    let sides = variants.iter().map(|it| (it.pattern.as_str(), it.replacement.as_str())).collect();
    Some(Directive::Also(Also { every, in_class, sides, condition }).into())
}
