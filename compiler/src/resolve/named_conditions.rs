//! The named conditions that have been resolved, for calls to copy.

use mbhmpi_grammar::additions::LaterTest;
use mbhmpi_grammar::syntax::{self, Word};
use mbhmpi_runtime::program::{Condition, Measure, Test};

use super::order;
use super::reporter::Reporter;
use super::scope::{Meaning, Scope, Sort};

pub(super) struct Definition {
    /// Without their dollar signs.
    pub(super) parameters: Vec<String>,
    pub(super) body: Condition,
    bytes: usize,
}

pub(super) struct NamedConditions<'a> {
    scope: &'a Scope<'a>,
    /// `None` until a condition is resolved.
    definitions: Vec<Option<Definition>>,
}

impl<'a> NamedConditions<'a> {
    pub(super) fn new(scope: &'a Scope<'a>) -> Self {
        Self { scope, definitions: scope.conditions.iter().map(|_| None).collect() }
    }

    /// The scope's conditions, each after those that it calls.
    pub(super) fn order(&self) -> Vec<usize> {
        order::by_dependency(self.definitions.len(), |index| {
            let (unit, written) = self.scope.conditions[index];
            callees(&written.body).into_iter().filter_map(|it| self.index_of(it, unit)).collect()
        })
    }

    pub(super) fn define(&mut self, index: usize, parameters: Vec<String>, body: Condition) {
        self.definitions[index] = Some(Definition { parameters, bytes: bytes_of(&body), body });
    }

    fn index_of(&self, name: &Word, unit: usize) -> Option<usize> {
        match self.scope.meaning(Sort::Condition, &name.text, unit)? {
            Meaning::Condition(index) => Some(index),
            _ => None,
        }
    }

    /// The definition for a call with that many arguments.
    pub(super) fn called(
        &self,
        name: &Word,
        arguments: usize,
        reporter: &mut Reporter,
    ) -> Option<&Definition> {
        let text = &name.text;
        let message = match self.index_of(name, reporter.unit()).map(|it| &self.definitions[it]) {
            None if text.parse::<Measure>().is_ok() => {
                format!("a measure is compared with a number, as in `{text}(it) > 5`")
            }
            None => {
                self.scope.report_unknown(Sort::Condition, name, reporter);
                return None;
            }
            Some(None) => format!("the condition `{text}` is defined in terms of itself"),
            Some(Some(Definition { parameters, .. })) if parameters.len() != arguments => {
                let plural = if parameters.len() == 1 { "" } else { "s" };
                format!("`{text}` takes {} argument{plural}, not {arguments}", parameters.len())
            }
            Some(Some(definition)) => {
                return reporter.may_copy(definition.bytes, &name.span).then_some(definition);
            }
        };
        reporter.error(&name.span, message, None);
        None
    }
}

fn callees(condition: &syntax::Condition) -> Vec<&Word> {
    use syntax::Condition::{AllOf, AnyOf, Not};
    match (condition.later_test(), condition) {
        (Some(LaterTest::Call { name, .. }), _) => vec![name],
        (Some(LaterTest::Inside { around, .. }), _) => callees(around),
        (None, AllOf(parts) | AnyOf(parts)) => parts.iter().flat_map(callees).collect(),
        (None, Not(part)) => callees(part),
        _ => Vec::new(),
    }
}

/// About how much memory a copy takes.
pub(super) fn bytes_of(condition: &Condition) -> usize {
    size_of::<Condition>()
        + match condition {
            Condition::All(parts) | Condition::Any(parts) => parts.iter().map(bytes_of).sum(),
            Condition::Not(part) => bytes_of(part),
            Condition::Imported(text)
            | Condition::Test(_, Test::Search(text) | Test::Has(text) | Test::Matches(text)) => {
                text.len()
            }
            Condition::Test(_, Test::Names(names)) => names.iter().map(String::len).sum(),
            Condition::Test(..) => 0,
        }
}
