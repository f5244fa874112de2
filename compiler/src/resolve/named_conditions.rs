//! The named conditions that have been resolved, for calls to copy.

use mbhmpi_grammar::Span;
use mbhmpi_grammar::syntax::{self, Word};
use mbhmpi_runtime::program::{Condition, MAX_NESTING, Measure, Test};

use super::order;
use super::reporter::Reporter;
use super::symbols::{Meaning, Sort, SymbolTable};

pub(super) struct Definition {
    /// The parameters' names, without dollar signs.
    pub(super) parameters: Vec<String>,
    pub(super) body: Condition,
    bytes: usize,
}

pub(super) struct NamedConditions<'a> {
    symbols: &'a SymbolTable<'a>,
    /// `None` until a condition is resolved.
    definitions: Vec<Option<Definition>>,
}

impl<'a> NamedConditions<'a> {
    pub(super) fn new(symbols: &'a SymbolTable<'a>) -> Self {
        Self { symbols, definitions: symbols.conditions.iter().map(|_| None).collect() }
    }

    /// The table's conditions, each after those that it calls.
    pub(super) fn order(&self) -> Vec<usize> {
        order::by_dependency(self.definitions.len(), |index| {
            let (unit, written) = self.symbols.conditions[index];
            callees(&written.body)
                .into_iter()
                .filter_map(|callee| self.index_of(callee, unit))
                .collect()
        })
    }

    pub(super) fn define(&mut self, index: usize, parameters: Vec<String>, body: Condition) {
        self.definitions[index] = Some(Definition { parameters, bytes: bytes_of(&body), body });
    }

    fn index_of(&self, name: &Word, unit: usize) -> Option<usize> {
        match self.symbols.meaning(Sort::Condition, &name.text, unit)? {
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
        let message =
            match self.index_of(name, reporter.unit()).map(|index| &self.definitions[index]) {
                None if text.parse::<Measure>().is_ok() => {
                    format!("a measure is compared with a number, as in `{text}(it) > 5`")
                }
                None => {
                    self.symbols.report_unknown(Sort::Condition, name, reporter);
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
    use syntax::Condition::{AllOf, AnyOf, Call, Inside, Not, Traced};
    match condition {
        Call { name, .. } => vec![name],
        AllOf(parts) | AnyOf(parts) => parts.iter().flat_map(callees).collect(),
        Not(part) | Inside { around: part, .. } | Traced { source: part, .. } => callees(part),
        _ => Vec::new(),
    }
}

/// About how much memory a copy takes.
pub(super) fn bytes_of(condition: &Condition) -> usize {
    let own = match condition {
        Condition::Imported(text)
        | Condition::Defined(text)
        | Condition::Test(_, Test::Search(text) | Test::Has(text) | Test::Matches(text)) => {
            text.len()
        }
        Condition::Test(_, Test::Names(names)) => names.iter().map(String::len).sum(),
        Condition::Call { name, arguments, .. } => name.len() + size_of_val(arguments.as_slice()),
        _ => 0,
    };
    size_of::<Condition>() + own + condition.operands().iter().map(bytes_of).sum::<usize>()
}

/// Refuses a condition that calls have made too deep for a .mbc to hold.
pub(super) fn within_depth(
    condition: Condition,
    span: &Span,
    reporter: &mut Reporter,
) -> Option<Condition> {
    /// Leaves room for the `and` that joins the condition to others.
    const MAX_DEPTH: usize = MAX_NESTING - 8;
    fn depth(condition: &Condition) -> usize {
        condition.operands().iter().map(|operand| 1 + depth(operand)).max().unwrap_or(0)
    }
    if depth(&condition) > MAX_DEPTH {
        let message =
            format!("with its calls written out, a condition may nest at most {MAX_DEPTH} deep");
        reporter.error(span, message, None);
        return None;
    }
    Some(condition)
}
