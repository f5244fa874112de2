//! Rules: their templates, labels and applications.

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;

use mbhmpi_grammar::syntax::{self, Reapplication, Word};
use mbhmpi_runtime::program::{Application, Child, Rule, Template};
use rustc_hash::FxHashMap;

use super::reporter::Reporter;
use super::restrictions::{RestrictedRule, Restrictions};
use super::sets::Sets;
use crate::Unit;

/// Names, each with its first definition and what is known of it.
type Table<'a, T> = FxHashMap<&'a str, (&'a Word, T)>;
/// Each label, and whether it stands under a `!`.
type Labels<'a> = Table<'a, bool>;

/// The rules of the last unit: its own, and those that its `apply`s outside a rule take over.
pub(super) fn resolve(
    units: &[Unit],
    sets: &mut Sets,
    restrictions: &mut Restrictions,
    reporter: &mut Reporter,
) -> Vec<RestrictedRule> {
    // The rules of a used pack are no concern of a file that does not take them over.
    let mut needed = BTreeSet::from([units.len() - 1]);
    for (index, unit) in units.iter().enumerate().rev() {
        if needed.contains(&index) && !unit.syntax.reapplications.is_empty() {
            needed.extend(&unit.uses);
        }
    }
    let mut resolved = vec![Vec::new(); units.len()];
    for index in needed {
        reporter.enter(index);
        let mut rules = own_rules(&units[index], sets, restrictions, reporter);
        for written in &units[index].syntax.reapplications {
            let used = units[index].uses.iter().flat_map(|&unit| &resolved[unit]);
            rules.extend(taken_over(written, used, sets, restrictions, reporter));
        }
        resolved[index] = rules;
    }
    resolved.pop().unwrap_or_default()
}

fn own_rules(
    unit: &Unit,
    sets: &mut Sets,
    restrictions: &mut Restrictions,
    reporter: &mut Reporter,
) -> Vec<RestrictedRule> {
    let mut names = Table::default();
    let mut resolved = Vec::new();
    for rule in &unit.syntax.rules {
        define(&mut names, &rule.name, (), reporter);
        let mut labels = Labels::default();
        let template = template(&rule.template, false, &mut labels, reporter);
        let applications = rule.applications.iter().map(|written| {
            check_label(&written.label, &labels, reporter);
            let application = Application {
                operators: sets.operators(&written.members, reporter),
                label: written.label.text.clone(),
                outermost: written.outermost,
            };
            (
                application,
                restrictions
                    .add(&written.restriction, &written.span, reporter)
                    .into_iter()
                    .collect(),
            )
        });
        let (applications, restrictions) = applications.unzip();
        let rule = Rule { name: rule.name.text.clone(), template, applications };
        resolved.push(RestrictedRule { rule, restrictions });
    }
    resolved
}

/// The `used` rules, cut down to the operators of an `apply` outside any rule.
fn taken_over<'r>(
    written: &Reapplication,
    used: impl Iterator<Item = &'r RestrictedRule>,
    sets: &mut Sets,
    restrictions: &mut Restrictions,
    reporter: &mut Reporter,
) -> Vec<RestrictedRule> {
    /// What a rule costs beside its operators, so that packs cannot double their rules for ever.
    const RULE_COST: usize = 100;
    let members = sets.operators(&written.members, reporter);
    let restriction = restrictions.add(&written.restriction, &written.span, reporter);
    let mut rules = Vec::new();
    for RestrictedRule { rule, restrictions } in used {
        let operators =
            rule.applications.iter().map(|application| application.operators.len()).sum::<usize>();
        if !sets.count(RULE_COST + operators, &written.span, reporter) {
            return rules;
        }
        let narrowed =
            rule.applications.iter().zip(restrictions).filter_map(|(application, earlier)| {
                let mut application = application.clone();
                application.operators.retain(|operator| members.binary_search(operator).is_ok());
                let restrictions = restriction.iter().chain(earlier).copied().collect::<Vec<_>>();
                (!application.operators.is_empty()).then_some((application, restrictions))
            });
        let (applications, restrictions): (Vec<_>, _) = narrowed.unzip();
        if !applications.is_empty() {
            let rule =
                Rule { name: rule.name.clone(), template: rule.template.clone(), applications };
            rules.push(RestrictedRule { rule, restrictions });
        }
    }
    // An operand that is in error has no members.
    if rules.is_empty() && (!members.is_empty() || !reporter.has_errors()) {
        let help = "to apply operators of this file, write `rule all { match k: _  apply … at k }`";
        let message = "no rule of a used pack applies these operators";
        reporter.error(&written.span, message, help.to_owned());
    }
    rules
}

fn define<'a, T>(table: &mut Table<'a, T>, name: &'a Word, value: T, reporter: &mut Reporter) {
    match table.entry(&name.text) {
        Entry::Vacant(entry) => _ = entry.insert((name, value)),
        Entry::Occupied(first) => {
            reporter.defined_twice(name, reporter.at(&first.get().0.span), None)
        }
    }
}

fn template<'a>(
    written: &'a syntax::Template,
    is_negated: bool,
    labels: &mut Labels<'a>,
    reporter: &mut Reporter,
) -> Template {
    if let Some(label) = &written.label {
        define(labels, label, is_negated, reporter);
    }
    let keywords: Vec<_> =
        written.keywords.iter().map(|keyword| reporter.keyword(keyword, "_")).collect();
    let children = written.children.iter().map(|child| Child {
        negated: child.negated,
        any_depth: child.any_depth,
        template: template(&child.template, is_negated || child.negated, labels, reporter),
    });
    Template {
        label: written.label.as_ref().map(|label| label.text.clone()),
        // One `_` among the alternatives allows every keyword.
        keywords: keywords.into_iter().collect::<Option<_>>().unwrap_or_default(),
        children: children.collect(),
    }
}

fn check_label(label: &Word, labels: &Labels, reporter: &mut Reporter) {
    let name = label.text.as_str();
    let (message, help) = match labels.get(name) {
        Some((_, false)) => return,
        Some((_, true)) => (
            format!("the label `{name}` stands under a `!`"),
            "what a match must lack cannot be mutated".to_owned(),
        ),
        None => (
            format!("unknown label `{name}`"),
            reporter.suggest(name, labels.keys().copied()).unwrap_or_else(|| {
                format!("label a node of the template, as in `match {name}: for`")
            }),
        ),
    };
    reporter.error(&label.span, message, help);
}
