//! Scenarios that differ from another in one thing: a literal, an argument, a callee or a step.

use std::ops::Range;
use std::sync::Arc;

use mbhmpi_python::{Field, Kind, Node};

use super::catalogue::{
    Catalogue, Slot, any_keywords, default_of, plain_parameters, takes_any_keyword,
};
use super::hints::Hints;
use super::job::Observation;
use super::scenario::{Change, Scenario};
use super::siblings::Sibling;
use super::syntax::{
    called_name, integer, is_word_part, occurrences, positional_arguments, with_its_comma,
};
use super::values::{self, Value, named};
use super::{embedded, steps};

const PLAIN_TYPES: [&str; 7] = ["None", "Optional", "bool", "bytes", "float", "int", "str"];
const MOST_LITERALS: usize = 16;
const MOST_KEYWORDS: usize = 10;
const NEAR_OPTION_COST: u32 = 3;
const MOST_VALUES_OF_A_KEYWORD: usize = 4;

/// A change to a scenario that has not been made yet, since most are never tried.
pub(super) struct Variation<'s, 'a> {
    parent: &'s Scenario<'a>,
    range: Range<usize>,
    code: String,
    pub(super) change: Change,
}

impl<'a> Variation<'_, 'a> {
    pub(super) fn made(&self) -> Option<Scenario<'a>> {
        let scenario = self.parent.edited(self.range.clone(), &self.code)?.tidied()?;
        Some(Scenario { change: Some(self.change.clone()), ..scenario })
    }
}

pub(super) struct Varier<'v> {
    pub(super) catalogue: &'v Catalogue<'v>,
    pub(super) hints: &'v Hints,
    /// The mutated function and its class's initialiser, to which `**kwargs` may lead.
    pub(super) functions: Vec<Node<'v>>,
    pub(super) siblings: Vec<Sibling<'v>>,
}

impl Varier<'_> {
    /// `end` is how `parent` ends on the clean code.
    pub(super) fn variations<'s, 'a>(
        &self,
        parent: &'s Scenario<'a>,
        end: &Arc<Observation>,
    ) -> Vec<Variation<'s, 'a>> {
        let mut variations = Vec::new();
        let (mut earlier, last) =
            (parent.change.clone().unwrap_or_default(), parent.last().range());
        earlier.before.get_or_insert_with(|| Arc::clone(end));
        let mut add = |range: Range<usize>, code, phrase: String, cost: u32, must_raise: bool| {
            // An exception that comes without the wrong input too is no refusal of it.
            if must_raise && end.raised.is_some() {
                return;
            }
            let change = Change {
                // The first of two changes is what a test is about.
                phrase: earlier.phrase.clone().or(Some(phrase).filter(|phrase| !phrase.is_empty())),
                cost: earlier.cost + cost,
                must_raise: must_raise || earlier.must_raise,
                sets_option: range.is_empty() && cost <= NEAR_OPTION_COST,
                is_at_end: match earlier.phrase {
                    Some(_) => earlier.is_at_end,
                    None => last.start <= range.start && range.start < last.end,
                },
                ..earlier.clone()
            };
            variations.push(Variation { parent, range, code, change });
        };
        for (sibling, rank) in self.siblings.iter().zip(0..) {
            if let Some((range, code)) = in_place_of(sibling, parent) {
                add(range, code, String::new(), 1 + 3 * rank, false);
            }
        }
        let (body, quote) = (parent.body(), parent.seed.file.quote);
        // The later an input comes, the likelier it is what the test is about.
        for (node, distance) in
            body.descendants().rev().filter(|&node| is_input(node)).take(MOST_LITERALS).zip(0..)
        {
            let name = self.name_of(node);
            let is_near = name.is_some_and(|name| self.hints.names(name));
            for Value { code, phrase, cost, is_wrong } in
                values::instead_of(node, self.hints, quote)
            {
                let cost = cost
                    + if is_near { 0 } else { 1 + distance / 3 }
                    + if is_date(node) { 12 } else { 0 };
                let is_wrong = is_wrong || self.refuses(node, &code);
                add(node.range(), code, named(name, &phrase), cost, is_wrong);
            }
            if node.kind() == Kind::Str {
                for (range, value) in embedded::edits(node, &self.functions, self.hints) {
                    add(range, value.code, value.phrase, value.cost + distance / 3, false);
                }
            }
        }
        for call in body.descendants().rev().filter(|node| node.kind() == Kind::Call) {
            for (name, Value { code, phrase, cost, .. }) in self.new_keywords(call, parent) {
                let (at, separator) = end_of_arguments(call);
                add(
                    at..at,
                    format!("{separator}{name}={code}"),
                    named(Some(name), &phrase),
                    cost,
                    false,
                );
            }
            for argument in call.arguments().children() {
                let value =
                    if argument.kind() == Kind::Keyword { argument.value() } else { argument };
                let Some(name) = self.name_of(value) else { continue };
                let is_near = self.hints.names(name);
                if argument.kind() == Kind::Keyword || is_near && argument.next_sibling().is_none()
                {
                    add(
                        with_its_comma(argument),
                        String::new(),
                        format!("no_{name}"),
                        if is_near { 3 } else { 9 },
                        false,
                    );
                }
                if is_near && !is_input(value) && !self.hints.types.is_empty() {
                    add(value.range(), "42".to_owned(), format!("invalid_{name}"), 4, true);
                }
                if is_near {
                    let examples = self.catalogue.examples(
                        called_name(call).unwrap_or_default(),
                        Slot::Keyword(name),
                        parent.seed.file,
                    );
                    let none = (self.hints.mentions_none
                        && !is_input(value)
                        && !self.refuses(value, "None"))
                    .then(|| "None".to_owned());
                    for code in examples.into_iter().take(MOST_VALUES_OF_A_KEYWORD).chain(none) {
                        let Value { code, phrase, .. } = Value::plain(code, 0);
                        add(value.range(), code, named(Some(name), &phrase), 5, false);
                    }
                }
            }
        }
        for (range, Value { code, phrase, cost, .. }) in steps::edits(parent, &self.catalogue.steps)
        {
            let phrase =
                earlier.phrase.clone().or(Some(phrase).filter(|phrase| !phrase.is_empty()));
            let change = Change {
                phrase,
                cost: earlier.cost + cost,
                must_work: true,
                sets_option: false,
                ..earlier.clone()
            };
            variations.push(Variation { parent, range, code, change });
        }
        variations
    }

    /// The name of the parameter or the variable that gets a value.
    fn name_of<'n>(&'n self, value: Node<'n>) -> Option<&'n str> {
        let holder = value.parent()?;
        match holder.kind() {
            Kind::Keyword => Some(holder.name().label()),
            Kind::Assign if holder.target().kind() == Kind::Name => Some(holder.target().label()),
            _ => Some(self.parameter_of(value)?.name().label()),
        }
    }

    fn parameter_of<'n>(&'n self, value: Node<'n>) -> Option<Node<'n>> {
        let keyword = value.parent().filter(|holder| holder.kind() == Kind::Keyword);
        let list =
            keyword.unwrap_or(value).parent().filter(|list| list.kind() == Kind::Arguments)?;
        let call = list.parent().filter(|call| call.kind() == Kind::Call)?;
        let mut parameters =
            plain_parameters(*self.catalogue.functions(called_name(call)?).first()?);
        match keyword {
            Some(keyword) => parameters.find(|one| one.name().label() == keyword.name().label()),
            None => parameters.nth(positional_arguments(call).position(|one| one == value)?),
        }
    }

    /// Whether the annotation of the parameter that gets `value` rules out `code` in its place.
    fn refuses(&self, value: Node<'_>, code: &str) -> bool {
        let Some(parameter) = self.parameter_of(value) else { return false };
        let annotation = parameter.annotation().text();
        let words: Vec<_> =
            annotation.split(|c| !is_word_part(c)).filter(|word| !word.is_empty()).collect();
        let allows =
            |names: &[&str]| words.is_empty() || words.iter().any(|word| names.contains(word));
        // Another word may be an alias of a plain type, but a `None` gives no sign of that.
        let is_plain =
            value.kind() == Kind::None || words.iter().all(|word| PLAIN_TYPES.contains(word));
        match code {
            "None" => {
                !allows(&["None", "Optional", "Any", "object"])
                    && default_of(parameter).is_none_or(|default| default.kind() != Kind::None)
            }
            _ if code.starts_with(['"', '\'']) => is_plain && !allows(&["str"]),
            _ if code.parse::<f64>().is_ok() => is_plain && !allows(&["int", "float"]),
            _ => false,
        }
    }

    /// Keywords that the mutated code names, and that the call could pass.
    fn new_keywords(&self, call: Node<'_>, parent: &Scenario<'_>) -> Vec<(&str, Value)> {
        let Some(callee) = called_name(call) else { return Vec::new() };
        let mut functions = self.catalogue.functions(callee);
        let is_direct = functions.iter().any(|function| self.functions.contains(function));
        let is_open = functions.iter().copied().any(takes_any_keyword);
        if is_open {
            functions.extend(&self.functions);
        }
        let parameters: Vec<_> = functions.into_iter().flat_map(plain_parameters).collect();
        // Any parameter of the mutated function itself may matter.
        let own = self
            .functions
            .iter()
            .filter(|_| is_direct)
            .flat_map(|&function| plain_parameters(function));
        // So may any that the mutated code passes on in its `**` parameter.
        let forwards = |function: &Node<'_>| {
            any_keywords(*function).is_some_and(|name| self.hints.names(name))
        };
        let is_forwarded = is_direct && self.functions.iter().take(1).any(forwards);
        let own = own.chain(parameters.iter().copied().filter(|_| is_forwarded));
        let far =
            own.map(|parameter| parameter.name().label()).filter(|name| !self.hints.names(name));
        let names =
            self.hints.names.iter().map(|name| (name.as_str(), 0)).chain(far.map(|name| (name, 6)));
        let is_given = |name: &str| {
            call.arguments().children().any(|argument| {
                self.name_of(if argument.kind() == Kind::Keyword {
                    argument.value()
                } else {
                    argument
                }) == Some(name)
            })
        };
        let mut keywords = Vec::new();
        let parameter_of =
            |name: &str| parameters.iter().find(|parameter| parameter.name().label() == name);
        let option = |name: &str| self.hints.default_of_option(name).filter(|_| is_open);
        let is_taken = |(name, _): &(&str, u32)| {
            // A call that works already passes what is required, so that name means something else here.
            let is_optional = parameter_of(name).map(|&parameter| default_of(parameter).is_some());
            let is_known = || name.len() > 1 && self.catalogue.has_example(callee, name);
            is_optional.unwrap_or_else(|| option(name).is_some() || is_known()) && !is_given(name)
        };
        for ((name, distance), rank) in names.filter(is_taken).take(MOST_KEYWORDS).zip(0..) {
            let file = parent.seed.file;
            let examples = self.catalogue.examples(callee, Slot::Keyword(name), file);
            let examples =
                examples.into_iter().zip(1..).map(|(code, cost)| Value::plain(code, cost));
            let guesses = parameter_of(name)
                .map(|&parameter| values::for_parameter(parameter, self.hints, file.quote))
                .or_else(|| Some(values::for_option(option(name)?, file.quote)));
            let values = examples
                .take(MOST_VALUES_OF_A_KEYWORD)
                .chain(guesses.into_iter().flatten().take(MOST_VALUES_OF_A_KEYWORD));
            keywords
                .extend(values.map(|value| {
                    (name, Value { cost: value.cost + distance + rank / 2, ..value })
                }));
        }
        keywords
    }
}

/// Where a scenario calls a sibling of the mutated function, and the name that calls that function
/// there. The call may be in a string, and without a prefix that both names have.
fn in_place_of(sibling: &Sibling<'_>, scenario: &Scenario<'_>) -> Option<(Range<usize>, String)> {
    let [old, new] = [sibling.function, sibling.entry].map(|function| function.name().label());
    let code = scenario.code();
    let in_text = || {
        let call = embedded::calls_in(code, old).pop()?;
        let prefix = old.strip_suffix(&code[call.clone()])?;
        Some((call, new.strip_prefix(prefix)?.to_owned()))
    };
    occurrences(code, old).last().map(|call| (call, new.to_owned())).or_else(in_text)
}

/// Whether a node is a literal that the test gives to the code.
fn is_input(node: Node<'_>) -> bool {
    use Kind::*;
    let Some(holder) = node.parent() else { return false };
    let is_literal =
        matches!(node.kind(), Float | Str | Bytes | Bool | None | List | Tuple | Set | Dict)
            || integer(node).is_some();
    let is_passed = matches!(
        holder.kind(),
        Arguments | Keyword | Assign | AugAssign | List | Tuple | Set | Pair | Return
    ) || node.is(Field::Index) && node.kind() != Tuple;
    is_literal
        && is_passed
        && node.is_value()
        && !node.is_frozen()
        && !node.ancestors().any(|one| one.kind() == FString)
}

/// Whether a number is a part of a date, which few other numbers leave sensible.
fn is_date(node: Node<'_>) -> bool {
    matches!(node.ancestors().nth(2).and_then(called_name), Some("date" | "datetime" | "time"))
}

/// Where a further argument goes, and what must come before it.
fn end_of_arguments(call: Node<'_>) -> (usize, String) {
    let Some(last) = call.arguments().children().next_back() else {
        return (call.range().end - 1, String::new());
    };
    let (tree, range) = (call.tree(), last.extent());
    let indentation = tree.indentation_at(range.start);
    let has_own_line = tree.position(range.start).column == indentation.len() + 1;
    (range.end, if has_own_line { format!(",\n{indentation}") } else { ", ".to_owned() })
}
