//! Warnings of operators that can give no mutant: no rule applies them, their pattern cannot stand
//! in their place, or their label never has their keyword.

use std::collections::HashSet;
use std::sync::Arc;

use crate::{Analysis, Diagnostic};
use mbhmpi_grammar::syntax::{Members, Rewrite, Word};
use mbhmpi_python::{Keyword, Pattern};
use mbhmpi_runtime::program::{Operator, Place, Purpose, Template};
use strum::VariantArray;

use crate::check::defined::DefinedOperator;
use crate::check::reach;

pub(crate) fn warnings(
    analysis: &Analysis,
    all: &[DefinedOperator],
    own: &[DefinedOperator],
) -> Vec<Diagnostic> {
    let mut warnings: Vec<_> = own.iter().flat_map(misplaced_rewrites).collect();
    let reaches: Vec<_> = all.iter().map(|defined| reach_of(defined.operator)).collect();
    let applies = applies(analysis);
    // An operator that fits nowhere has its warning already.
    let fires = |operator: u32, apply: &Apply| {
        let reach = &reaches[operator as usize];
        reach.is_empty() || reach.iter().any(|&keyword| apply.node.allows(keyword))
    };
    let mut applied = HashSet::new();
    let mut firing = HashSet::new();
    for apply in &applies {
        applied.extend(apply.operators.iter().map(|&operator| operator as usize));
        firing.extend(apply.operators.iter().copied().filter(|&operator| fires(operator, apply)));
    }
    let is_unused = |defined: &&DefinedOperator| {
        !applied.contains(&defined.index) && defined.syntax.deprecated.is_none()
    };
    for defined in own.iter().filter(is_unused) {
        let name = &defined.operator.name;
        let help = format!("apply it, say with `rule all {{ match k: _  apply {name} at k }}`");
        warnings.push(defined.warning("is unused: no rule applies it").help(help));
    }
    let document = &analysis.root().document;
    for apply in &applies {
        if apply.operators.is_empty() {
            warnings.push(document.at(&apply.label.span).warning("this `apply` has no operator"));
        }
        // A set may well hold operators for other labels, or for other packs' rules.
        let is_dead = apply.operators.iter().all(|&operator| !fires(operator, apply));
        for &operator in apply.operators.iter().filter(|&&operator| !fires(operator, apply)) {
            let DefinedOperator { operator: Operator { name, .. }, document: home, .. } =
                all[operator as usize];
            let mention = apply
                .mentions
                .iter()
                .find(|word| word.text == analysis.mentions().operators[operator as usize]);
            let is_wasted = Arc::ptr_eq(home, document) && !firing.contains(&operator);
            if mention.is_some() || is_wasted || is_dead && apply.operators[0] == operator {
                let (label, reach) = (&apply.label.text, &reaches[operator as usize]);
                let place = document.at(&mention.unwrap_or(&apply.label).span);
                let help = format!(
                    "`{label}` is {}, and the operator fires only at {}",
                    either(&apply.node.keywords),
                    either(reach)
                );
                warnings.push(
                    place.warning(format!("`{name}` can never fire at `{label}`")).help(help),
                );
            }
        }
    }
    warnings
}

/// One `apply`.
struct Apply<'a> {
    operators: Vec<u32>,
    /// The names that it adds up.
    mentions: Vec<&'a Word>,
    label: &'a Word,
    node: &'a Template,
}

fn applies(analysis: &Analysis) -> Vec<Apply<'_>> {
    let mut applies = Vec::new();
    for (rule, written) in analysis.pack().rules.iter().zip(&analysis.root().syntax.rules) {
        for (application, written) in rule.applications.iter().zip(&written.applications) {
            applies.extend(labelled(&rule.template, &application.label).map(|node| {
                Apply {
                    operators: application
                        .operators
                        .iter()
                        .map(|&operator| analysis.original(operator))
                        .collect(),
                    mentions: mentions(&written.members),
                    label: &written.label,
                    node,
                }
            }));
        }
    }
    applies
}

fn labelled<'a>(template: &'a Template, label: &str) -> Option<&'a Template> {
    if template.label.as_deref() == Some(label) {
        return Some(template);
    }
    template.children.iter().find_map(|child| labelled(&child.template, label))
}

fn mentions(members: &Members) -> Vec<&Word> {
    match members {
        Members::Name(name) => vec![name],
        Members::Union(parts) => parts.iter().flat_map(mentions).collect(),
        _ => Vec::new(),
    }
}

fn patterns(operator: &Operator) -> impl Iterator<Item = Pattern> {
    let rewrites = operator.rewrites.iter().filter(|rewrite| rewrite.purpose == Purpose::Mutate);
    rewrites.filter_map(|rewrite| Pattern::parse(&rewrite.pattern).ok())
}

fn reach_of(operator: &Operator) -> Vec<Keyword> {
    let mut reach: Vec<_> =
        patterns(operator).flat_map(|pattern| reach::keywords(operator, &pattern)).collect();
    reach.sort();
    reach.dedup();
    reach
}

fn misplaced_rewrites(defined: &DefinedOperator) -> Vec<Diagnostic> {
    let DefinedOperator { operator, syntax, document, .. } = defined;
    let misplaced = patterns(operator)
        .zip(&syntax.rewrites)
        .filter(|(pattern, _)| reach::keywords(operator, pattern).is_empty());
    let warning = |(pattern, written): (Pattern, &Rewrite)| {
        let message = format!("`{}` can never fire with this pattern", operator.name);
        document.at(&written.pattern.span).warning(message).help(better_place(operator, &pattern))
    };
    misplaced.map(warning).collect()
}

/// Where the pattern would match: in another place if that is enough, else at other keywords.
fn better_place(operator: &Operator, pattern: &Pattern) -> Option<String> {
    let fitting = |place: Option<Place>| {
        let fits = move |keyword: &Keyword| reach::fits(pattern, place, *keyword);
        Keyword::VARIANTS.iter().copied().filter(fits).collect::<Vec<_>>()
    };
    let suits = |place: &&Place| {
        fitting(Some(**place))
            .iter()
            .any(|keyword| operator.keyword.is_none_or(|own| own == *keyword))
    };
    if let Some(place) = Place::VARIANTS.iter().find(suits) {
        return Some(format!("such a pattern needs `in {place}`"));
    }
    let place = Place::VARIANTS.iter().find(|place| !fitting(Some(**place)).is_empty())?;
    Some(format!("it can only match `in {place}` of {}", either(&fitting(Some(*place)))))
}

fn either(keywords: &[Keyword]) -> String {
    keywords.iter().map(|keyword| format!("`{keyword}`")).collect::<Vec<_>>().join(" or ")
}
