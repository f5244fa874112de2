//! New sequences of calls: what other tests do to an object is done to a scenario's own.
//!
//! An object is known by what made it, such as `parse` in `doc = parse(text)`. A step that does not fit
//! fails when it runs, and is dropped.

use std::cmp::Reverse;

use mbhmpi_python::{Kind, Node};
use rustc_hash::FxHashMap;

use super::embedded::Edit;
use super::scenario::Scenario;
use super::syntax::{action_of, called_name, has_call, replaced, variables_read};
use super::test_file::{is_assertion, subjects_of};
use super::values::Value;

const MOST_STEPS: usize = 8;
const LONGEST_STEP: usize = 50;

/// By the name of what made the object. The commonest are first.
#[derive(Default)]
pub(super) struct Steps<'a>(FxHashMap<&'a str, Vec<Step<'a>>>);

struct Step<'a> {
    /// A statement, or an expression that an assertion is about.
    code: Node<'a>,
    /// Where it names the object.
    variable: Node<'a>,
    action: &'a str,
    uses: usize,
}

impl<'a> Steps<'a> {
    pub(super) fn learn_from(&mut self, test: Node<'a>) {
        let makers = makers(test.body());
        let steps = test.body().children().flat_map(|statement| match statement.kind() {
            _ if is_assertion(statement) => subjects_of(statement),
            Kind::Expression | Kind::Delete => vec![statement],
            Kind::Assign if statement.target().kind() != Kind::Name => vec![statement],
            _ => Vec::new(),
        });
        for code in
            steps.filter(|code| code.text().len() <= LONGEST_STEP && !code.text().contains('\n'))
        {
            let maker_of = |node: Node<'a>| {
                let is_read = node.kind() == Kind::Name && node.is_value();
                let found = makers.iter().find(|(name, _)| is_read && *name == node.label());
                Some((node, found?.1))
            };
            let objects: Vec<_> = code.descendants().filter_map(maker_of).collect();
            let (&[(variable, maker)], Some(action)) = (&objects[..], action_of(code)) else {
                continue;
            };
            let is_private =
                |node: Node<'_>| node.kind() == Kind::Name && node.label().starts_with('_');
            // Another object seldom has the same keys.
            if action == "get_item" || code.descendants().any(is_private) {
                continue;
            }
            let known = self.0.entry(maker).or_default();
            match known.iter_mut().find(|step| step.action == action) {
                Some(step) => step.uses += 1,
                None => known.push(Step { code, variable, action, uses: 1 }),
            }
            known.sort_by_key(|step| Reverse(step.uses));
        }
    }
}

/// The variables that a block assigns from a call, each with the callee's name.
fn makers<'t>(block: Node<'t>) -> Vec<(&'t str, &'t str)> {
    let made = |statement: Node<'t>| {
        let is_plain = statement.kind() == Kind::Assign && statement.target().kind() == Kind::Name;
        let statement = Some(statement).filter(|_| is_plain)?;
        Some((statement.target().label(), called_name(statement.value())?))
    };
    block.children().filter_map(made).collect()
}

/// One step more, at the end or before the last statement, or one step less.
pub(super) fn edits(scenario: &Scenario<'_>, known: &Steps<'_>) -> Vec<Edit> {
    let (last, mut edits) = (scenario.last(), Vec::new());
    let (start, end) = (last.range().start, last.range().end);
    let line_break = format!("\n{}", scenario.tree.indentation_at(start));
    let before_last = |code: &str, phrase: String, cost| {
        (start..start, Value::new(format!("{code}{line_break}"), phrase, cost))
    };
    let is_used =
        |name: &str| variables_read(last).any(|read| read == name) || last.text().starts_with(name);
    for (name, maker) in makers(scenario.body()).into_iter().filter(|(name, _)| is_used(name)) {
        let fits = |step: &&Step<'_>| {
            let is_known =
                |read: &str| read == step.variable.label() || scenario.seed.file.knows(read);
            variables_read(step.code).all(is_known)
        };
        let steps = known.0.get(maker).into_iter().flatten().filter(fits).take(MOST_STEPS);
        for (step, rank) in steps.zip(0..) {
            let (at, offset) = (step.variable.range(), step.code.range().start);
            let code = replaced(step.code.text(), at.start - offset..at.end - offset, name);
            let acts = step.code.kind().is_statement();
            let phrase = if acts { format!("after_{}", step.action) } else { String::new() };
            if acts && variables_read(last).any(|read| read == name) {
                edits.push(before_last(&code, phrase.clone(), 6 + rank / 2));
            }
            edits.push((end..end, Value::new(format!("{line_break}{code}"), phrase, 5 + rank / 2)));
        }
    }
    if has_call(last) && !scenario.only_binds(last) || last.kind() == Kind::Delete {
        edits.push(before_last(last.text(), "twice".to_owned(), 6));
    }
    let statements = scenario.statements();
    for pair in statements.windows(2).rev().take(MOST_STEPS / 2) {
        let is_step = !scenario.only_binds(pair[0]) && pair[0].parent() == pair[1].parent();
        if let Some(action) = action_of(pair[0]).filter(|_| is_step) {
            let step = pair[0].range().start..pair[1].range().start;
            edits.push((step, Value::new("", format!("no_{action}"), 5)));
        }
    }
    edits
}

#[cfg(test)]
mod tests {
    use super::super::scenario::tests::with_scenarios;
    use super::*;

    #[test]
    fn what_another_test_does_to_such_an_object_is_tried() {
        let text = "\
def test_other():
    old = Cart()
    old.clear()
def test_it():
    cart = Cart()
    assert cart.total() == 0
";
        with_scenarios(text, 0, |scenarios| {
            let (scenario, mut steps) = (scenarios.last().unwrap(), Steps::default());
            steps.learn_from(scenario.seed.file.source.tree().root().child(0));
            let codes: Vec<_> = edits(scenario, &steps)
                .into_iter()
                .map(|(range, step)| replaced(scenario.code(), range, &step.code))
                .collect();
            let expected = "def test():\n    cart = Cart()\n    cart.clear()\n    cart.total()\n";
            assert!(codes.iter().any(|code| code == expected), "{codes:?}");
        });
    }
}
