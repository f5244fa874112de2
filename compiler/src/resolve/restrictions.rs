//! The `where` and the `limit` of an `apply`.
//!
//! Bytecode has conditions on rewrites only. So a restricted `apply` takes copies of its operators,
//! with the restriction added to each rewrite.

use mbhmpi_grammar::{Span, syntax};
use mbhmpi_runtime::program::{
    Application, Class, Condition, Limit, Measure, Operator, Pack, Reporting, Rewrite, Rule, Test,
};
use rustc_hash::FxHashMap;

use super::conditions::Holes;
use super::named_conditions::{NamedConditions, bytes_of};
use super::reporter::Reporter;

/// A rule, and for each of its applications the restrictions on it, the latest first.
#[derive(Clone)]
pub(super) struct RestrictedRule {
    pub(super) rule: Rule,
    pub(super) restrictions: Vec<Vec<usize>>,
}

struct Restriction {
    condition: Option<Condition>,
    limit: Option<Limit>,
    unit: usize,
    span: Span,
}

pub(super) struct Restrictions<'n> {
    named: &'n NamedConditions<'n>,
    all: Vec<Restriction>,
}

impl<'n> Restrictions<'n> {
    pub(super) fn new(named: &'n NamedConditions<'n>) -> Self {
        Self { named, all: Vec::new() }
    }

    /// Gives the number by which a rule knows the restriction, unless it restricts nothing.
    pub(super) fn add(
        &mut self,
        written: &syntax::Restriction,
        span: &Span,
        reporter: &mut Reporter,
    ) -> Option<usize> {
        let index = self.all.len();
        let condition = written
            .condition
            .as_ref()
            .and_then(|condition| Holes::sealed(self.named, condition, span, reporter));
        let count =
            written.limit.as_ref().and_then(|count| reporter.number(count, "a count", |_| true));
        let limit = count.map(|count| Limit { group: index as u32, count });
        (condition.is_some() || limit.is_some()).then(|| {
            self.all.push(Restriction {
                condition,
                limit,
                unit: reporter.unit(),
                span: span.clone(),
            });
            index
        })
    }

    /// The pack, and for each of its operators the one that it is a copy of, or else itself.
    pub(super) fn lower(
        &self,
        mut operators: Vec<Operator>,
        mut rules: Vec<RestrictedRule>,
        reporter: &mut Reporter,
    ) -> (Pack, Vec<u32>) {
        let mut originals: Vec<_> = (0..operators.len() as u32).collect();
        let mut copies = FxHashMap::default();
        for RestrictedRule { rule, restrictions } in &mut rules {
            for (application, restrictions) in rule.applications.iter_mut().zip(&*restrictions) {
                let Application { operators: applied, .. } = application;
                for index in applied.iter_mut().filter(|_| !restrictions.is_empty()) {
                    let original = *index;
                    *index = *copies.entry((original, restrictions.clone())).or_insert_with(|| {
                        let Some(copy) =
                            self.copy(&operators[original as usize], restrictions, reporter)
                        else {
                            return original;
                        };
                        operators.push(copy);
                        originals.push(original);
                        operators.len() as u32 - 1
                    });
                }
            }
        }
        (
            Pack {
                operators,
                rules: rules.into_iter().map(|restricted| restricted.rule).collect(),
            },
            originals,
        )
    }

    fn copy(
        &self,
        operator: &Operator,
        restrictions: &[usize],
        reporter: &mut Reporter,
    ) -> Option<Operator> {
        let parts: Vec<_> =
            restrictions.iter().flat_map(|&index| &self.all[index].condition).collect();
        let limit = restrictions.iter().find_map(|&index| self.all[index].limit);
        let Restriction { unit, span, .. } = &self.all[restrictions[0]];
        reporter.enter(*unit);
        reporter.may_copy(0, span).then_some(())?;
        let bytes = |rewrite: &Rewrite| {
            let conditions = rewrite.conditions().chain(parts.iter().copied());
            let further = rewrite.also.iter().flat_map(|also| &also.sides);
            let further = further.flat_map(|sides| [&sides.pattern, &sides.replacement]);
            let code = [&rewrite.pattern, &rewrite.replacement].into_iter().chain(further);
            size_of::<Rewrite>()
                + code.chain(&rewrite.needs).map(String::len).sum::<usize>()
                + conditions.map(bytes_of).sum::<usize>()
        };
        let examples = operator.examples.iter().map(|example| 2 * example.before.len());
        let Reporting { message, link, paths, .. } = &operator.reporting;
        let texts = [&operator.doc, &operator.ask, message, link].into_iter().flatten();
        let texts = texts.chain(&operator.seen).chain(paths).map(String::len);
        let size = operator.rewrites.iter().map(bytes).chain(examples).chain(texts).sum();
        reporter.may_copy(size, span).then_some(())?;
        let mut copy = operator.clone();
        copy.rewrites.iter_mut().for_each(|rewrite| restrict(rewrite, &parts, limit));
        Some(copy)
    }
}

/// The parts go after the rewrite's own tests, which are cheap and mostly fail, but before it tries
/// each of many names.
fn restrict(rewrite: &mut Rewrite, parts: &[&Condition], limit: Option<Limit>) {
    let mut all: Vec<_> =
        rewrite.condition.iter().flat_map(Condition::conjuncts).cloned().collect();
    let at = all.iter().position(|part| part.chosen_holes().next().is_some()).unwrap_or(all.len());
    all.splice(at..at, parts.iter().copied().cloned());
    (rewrite.condition, rewrite.limit) = (Condition::all(all), limit);
    // Reformatting a file, or commenting it, must not change which mutants a limit keeps.
    if limit.is_some() {
        rewrite.scales.retain(|scale| !scale.when.tests().any(|(_, test)| reads_layout(test)));
    }
}

fn reads_layout(test: &Test) -> bool {
    use Class::{Cited, Commented, Paragraph, Remarked};
    match test {
        Test::Is(classes) => {
            classes.iter().any(|class| matches!(class, Paragraph | Commented | Remarked | Cited))
        }
        Test::Measured(measure, ..) => matches!(measure, Measure::Lines | Measure::Width),
        _ => false,
    }
}
