//! Rules: their templates, labels and applications.

use std::collections::hash_map::Entry;

use mbhmpi_bytecode::{Application, Child, Rule, Template};
use mbhmpi_grammar::syntax::{self, Word};
use rustc_hash::FxHashMap;

use super::{Reporter, Sets};

/// Names, each with its first definition and what is known of it.
type Table<'a, T> = FxHashMap<&'a str, (&'a Word, T)>;
/// Each label, and whether it stands under a `!`.
type Labels<'a> = Table<'a, bool>;

pub(super) fn resolve(
    rules: &[syntax::Rule],
    sets: &mut Sets,
    reporter: &mut Reporter,
) -> Vec<Rule> {
    let mut names = Table::default();
    let mut resolved = Vec::new();
    for rule in rules {
        define(&mut names, &rule.name, (), reporter);
        let mut labels = Labels::default();
        let template = template(&rule.template, false, &mut labels, reporter);
        let applications = rule.applications.iter().map(|application| {
            check_label(&application.label, &labels, reporter);
            Application {
                operators: sets.operators(&application.members, reporter),
                label: application.label.text.clone(),
                outermost: application.outermost,
            }
        });
        let applications = applications.collect();
        resolved.push(Rule { name: rule.name.text.clone(), template, applications });
    }
    resolved
}

fn define<'a, T>(table: &mut Table<'a, T>, name: &'a Word, value: T, reporter: &mut Reporter) {
    match table.entry(&name.text) {
        Entry::Vacant(entry) => _ = entry.insert((name, value)),
        Entry::Occupied(first) => reporter.defined_twice(name, reporter.at(&first.get().0.span)),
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
    let keywords: Vec<_> = written.keywords.iter().map(|it| reporter.keyword(it, "_")).collect();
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
