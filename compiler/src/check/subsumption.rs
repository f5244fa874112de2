//! Warns of an operator that adds nothing: another gives all of its mutants, wherever it is
//! applied, with at least its weight.
//!
//! `range($n)` => `range($n + 1)` is an instance of `$f($x)` => `$f($x + 1)`. And
//! `if $x < 3:` => `if $x <= 3:` differs only in a part, which is an instance of
//! `$a < $b` => `$a <= $b`. A special case with a higher weight is no mistake: it ranks its mutants.

use std::collections::{BTreeSet, HashMap};

use crate::{Analysis, Diagnostic};
use mbhmpi_python::Kind;
use mbhmpi_python::term::Term;
use mbhmpi_runtime::program::{
    Application, Condition, Operator, Place, Purpose, Rewrite, Rule, Subject, Test,
};
use rayon::prelude::*;

use crate::check::defined::DefinedOperator;
use crate::check::instance::{Instance, Terms};

pub(crate) fn warnings(
    analysis: &Analysis,
    all: &[DefinedOperator],
    own: &[DefinedOperator],
) -> Vec<Diagnostic> {
    let mut entries: Vec<_> =
        all.par_iter().map(|defined| AppliedOperator::new(defined.operator)).collect();
    for rule in &analysis.pack().rules {
        for application in &rule.applications {
            for &operator in &application.operators {
                let entry = &mut entries[analysis.original(operator) as usize];
                entry.uses.push((rule, application));
                entry.is_restricted |= analysis.original(operator) != operator;
            }
        }
    }
    let index = by_rarest_word(&entries);
    let warning = |defined: &DefinedOperator| {
        let special = &entries[defined.index];
        let words = special.rewrites.first()?.words().into_iter().map(Some).chain([None]);
        let candidates: BTreeSet<_> = words.filter_map(|word| index.get(&word)).flatten().collect();
        // Of two equal operators, only the later one is redundant.
        let general = candidates.into_iter().find(|&&other| {
            entries[other].subsumes(special)
                && (other < defined.index || !special.subsumes(&entries[other]))
        })?;
        let DefinedOperator { operator, syntax, document, .. } = all[*general];
        let warning = defined.warning(&format!("is subsumed by `{}`", operator.name));
        Some(
            warning
                .related(document.at(&syntax.name.span), "this operator gives all of its mutants")
                .help("remove it, or give it a higher weight".to_owned()),
        )
    };
    own.par_iter().filter_map(warning).collect()
}

type Word<'a> = (Kind, &'a str);

/// The operators under the rarest word of each of their rewrites. An instance has every word of
/// what it is an instance of, so few pairs need comparing.
fn by_rarest_word<'a>(entries: &'a [AppliedOperator]) -> HashMap<Option<Word<'a>>, Vec<usize>> {
    let mut counts = HashMap::<_, usize>::new();
    for word in entries.iter().flat_map(|entry| &entry.rewrites).flat_map(RewriteTerms::words) {
        *counts.entry(word).or_default() += 1;
    }
    let mut index = HashMap::<_, Vec<_>>::new();
    for (operator, entry) in entries.iter().enumerate() {
        for sides in &entry.rewrites {
            let rarest = sides.words().into_iter().min_by_key(|word| counts[word]);
            index.entry(rarest).or_default().push(operator);
        }
    }
    index
}

struct AppliedOperator<'a> {
    operator: &'a Operator,
    rewrites: Vec<RewriteTerms<'a>>,
    uses: Vec<(&'a Rule, &'a Application)>,
    /// Whether an `apply` of it has a `where` or a `limit`.
    is_restricted: bool,
}

impl<'a> AppliedOperator<'a> {
    fn new(operator: &'a Operator) -> Self {
        let sides = |rewrite: &'a Rewrite| RewriteTerms {
            rewrite,
            weight: operator.weight,
            terms: Terms::parse(&rewrite.pattern, &rewrite.replacement),
        };
        Self {
            operator,
            rewrites: operator.rewrites.iter().map(sides).collect(),
            uses: Vec::new(),
            is_restricted: false,
        }
    }

    fn subsumes(&self, special: &Self) -> bool {
        let (place, special_place) = (self.operator.place, special.operator.place);
        let covers_place = place == special_place
            || place.is_none() && matches!(special_place, Some(Place::Header | Place::Body))
            || (place, special_place) == (Some(Place::Block), Some(Place::Body));
        let has_parts = special_place != Some(Place::Statement);
        covers_place
            && !self.is_restricted
            && special.operator.rewrites.iter().all(is_one_mutating_edit)
            && self.operator.keyword.is_none_or(|keyword| special.operator.keyword == Some(keyword))
            && (special.rewrites.iter())
                .all(|sides| self.rewrites.iter().any(|general| general.covers(sides, has_parts)))
            && special.uses.iter().all(|&(rule, application)| self.is_applied_at(rule, application))
    }

    /// Whether this operator is applied at all the targets of an application.
    fn is_applied_at(&self, rule: &Rule, application: &Application) -> bool {
        self.uses.iter().any(|(Rule { template, .. }, own)| {
            let is_everywhere = template.children.is_empty()
                && (template.keywords.is_empty()
                    || self.operator.keyword.is_some_and(|keyword| template.allows(keyword)));
            let is_same = *template == rule.template && own.label == application.label;
            (is_everywhere || is_same) && (!own.outermost || is_same && application.outermost)
        })
    }
}

/// A rewrite as terms.
struct RewriteTerms<'a> {
    rewrite: &'a Rewrite,
    weight: f64,
    /// `None` for sides that terms cannot hold, of which only the text is compared.
    terms: Option<Terms>,
}

impl RewriteTerms<'_> {
    fn words(&self) -> Vec<Word<'_>> {
        self.terms.iter().flat_map(Terms::words).collect()
    }

    /// The weight when the scales that `applies` picks all hold.
    fn scaled(&self, applies: impl Fn(&f64) -> bool) -> f64 {
        self.weight
            * self.rewrite.scales.iter().map(|scale| scale.factor).filter(applies).product::<f64>()
    }

    /// Whether this weight is never below the other's, whichever scales hold.
    fn outweighs(&self, other: &Self) -> bool {
        let (own, others) = (self.rewrite, other.rewrite);
        if own.pattern == others.pattern && own.scales == others.scales {
            return self.weight >= other.weight;
        }
        self.scaled(|factor| *factor < 1.0) >= other.scaled(|factor| *factor > 1.0)
    }

    fn covers(&self, special: &Self, has_parts: bool) -> bool {
        if !is_one_mutating_edit(self.rewrite) || !self.outweighs(special) {
            return false;
        }
        let given = conjuncts(special.rewrite);
        let (Some(general), Some(terms)) = (&self.terms, &special.terms) else {
            return self.rewrite.pattern == special.rewrite.pattern
                && self.rewrite.replacement == special.rewrite.replacement
                && conjuncts(self.rewrite).iter().all(|needed| given.contains(needed));
        };
        let is_instance = |before, after, is_whole| {
            let is_implied = |instance: &Instance| {
                conjuncts(self.rewrite)
                    .iter()
                    .all(|needed| is_implied(needed, &given, instance, is_whole))
            };
            let goals = [(&general.replacement[..], after), (&general.pattern[..], before)];
            Instance::new(general, terms).exists(&goals, &is_implied)
        };
        let mut values = terms.changed_values.iter();
        is_instance(&terms.pattern[..], &terms.replacement[..], true)
            || has_parts && values.any(|sides| is_instance(&sides[..1], &sides[1..], false))
    }
}

fn is_one_mutating_edit(rewrite: &Rewrite) -> bool {
    rewrite.purpose == Purpose::Mutate && rewrite.also.is_empty() && rewrite.needs.is_empty()
}

fn conjuncts(rewrite: &Rewrite) -> Vec<&Condition> {
    rewrite.condition.iter().flat_map(Condition::conjuncts).collect()
}

/// Whether a part of the general condition holds wherever the `given` parts of the special one do.
fn is_implied(
    needed: &Condition,
    given: &[&Condition],
    instance: &Instance,
    is_whole: bool,
) -> bool {
    if let Condition::Test(Subject::Hole(hole), Test::Is(classes)) = needed
        && let Some([Term::Node { kind, .. }]) = instance.binding(hole)
    {
        return classes.iter().any(|class| class.kinds().is_some_and(|kinds| kinds.contains(kind)));
    }
    renamed(needed, instance, is_whole).is_some_and(|needed| given.contains(&&needed))
}

/// The condition in terms of the special rewrite's holes, if it can be put that way.
fn renamed(condition: &Condition, instance: &Instance, is_whole: bool) -> Option<Condition> {
    let all = |parts: &[Condition]| {
        parts.iter().map(|part| renamed(part, instance, is_whole)).collect::<Option<_>>()
    };
    let subject = |subject: &Subject| match subject {
        Subject::Surrounding(_) => is_whole.then(|| subject.clone()),
        Subject::Name(_) => Some(subject.clone()),
        Subject::Hole(hole) => Some(Subject::Hole(instance.special_name(hole)?.into())),
    };
    Some(match condition {
        Condition::Defined(_)
        | Condition::Inside(..)
        | Condition::Traced(..)
        | Condition::Call { .. }
        | Condition::Sealed(_) => {
            (is_whole && instance.keeps_names()).then(|| condition.clone())?
        }
        Condition::All(parts) => Condition::All(all(parts)?),
        Condition::Any(parts) => Condition::Any(all(parts)?),
        Condition::Not(part) => Condition::Not(renamed(part, instance, is_whole)?.into()),
        Condition::Imported(_) => condition.clone(),
        Condition::Test(tested, test) => Condition::Test(
            subject(tested)?,
            match test {
                Test::Equals(other) => Test::Equals(subject(other)?),
                Test::Related(relation, other) => Test::Related(*relation, subject(other)?),
                Test::Has(code) | Test::Matches(code)
                    if code.contains('$') && !instance.keeps_names() =>
                {
                    return None;
                }
                _ => test.clone(),
            },
        ),
    })
}
