//! The assertions that could tell a mutant from the clean code, the most natural first.

use std::ops::RangeInclusive;

use mbhmpi_python::{Kind, Node, Tree, is_builtin_name};

use super::excerpt::excerpt;
use super::hints::Hints;
use super::job::{Aspect, ERROR, Fact, Observation, SUBJECT};
use super::scenario::Scenario;
use super::syntax::{
    called_name, is_word_part, occurrences, quoted, variables_bound, variables_read,
};

/// A longer expected value is a snapshot, which nobody reviews.
const LONGEST_VALUE: usize = 140;
/// A shorter input may be in any message by chance, and a longer one is a document.
const INPUT_LENGTHS: RangeInclusive<usize> = 2..=30;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Check {
    pub(super) relation: Relation,
    /// It may hold [`SUBJECT`] or [`ERROR`].
    pub(super) expression: String,
    pub(super) value: String,
    pub(super) imports: Vec<String>,
    /// How unnatural it is.
    pub(super) cost: u32,
    /// It looks into a message.
    pub(super) is_of_message: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Relation {
    Equals,
    Is,
    IsNot,
    IsInstance,
    Contains,
    Raises,
    Warns,
}

/// A fact that holds for only one version.
pub(super) struct Contrast<'o> {
    pub(super) fact: &'o Fact,
    /// What the other version has in its place.
    pub(super) other: Option<&'o Fact>,
    /// Whether `fact` is the mutant's.
    pub(super) is_of_mutant: bool,
}

/// What differs between the mutant and two clean runs, where those agree. The plainest is first.
pub(super) fn contrasts<'o>(
    clean: [&'o Observation; 2],
    mutant: &'o Observation,
) -> Vec<Contrast<'o>> {
    let [clean, again] = clean;
    let counterpart = |fact: &Fact, others: &'o Observation| {
        let is_single = !matches!(fact.aspect, Aspect::Line | Aspect::Warning);
        others.facts.iter().find(|other| {
            is_single && (other.aspect, &other.expression) == (fact.aspect, &fact.expression)
        })
    };
    let is_lost = |fact: &&Fact| !mutant.facts.contains(fact) && again.facts.contains(fact);
    let lost = clean.facts.iter().filter(is_lost);
    let mut contrasts: Vec<_> = lost
        .map(|fact| Contrast { fact, other: counterpart(fact, mutant), is_of_mutant: false })
        .collect();
    let is_gained = |fact: &&Fact| {
        matches!(fact.aspect, Aspect::Identity | Aspect::Warning)
            && !clean.facts.contains(fact)
            && counterpart(fact, clean).is_none()
            && (fact.aspect == Aspect::Warning
                || clean.facts.iter().any(|own| own.expression == fact.expression))
    };
    let gained = mutant.facts.iter().filter(is_gained);
    contrasts.extend(gained.map(|fact| Contrast { fact, other: None, is_of_mutant: true }));
    contrasts.sort_by_key(|contrast| (contrast.other.is_none(), cost(contrast.fact)));
    contrasts
}

/// The class of the exception that ended a scenario.
pub(super) fn raised_class(observation: &Observation) -> Option<&Fact> {
    observation
        .facts
        .iter()
        .find(|fact| fact.aspect == Aspect::Type && fact.expression.chars().eq([ERROR]))
}

/// Each list of checks makes one test that should kill the mutant.
pub(super) fn alternatives(
    scenario: &Scenario<'_>,
    [clean, mutated]: [&Observation; 2],
    contrasts: &[Contrast<'_>],
    hints: &Hints,
) -> Vec<Vec<Check>> {
    let only_crashes = clean.raised.is_none() && mutated.raised.is_some();
    let mut base = Vec::new();
    if clean.raised.is_some() {
        match raised_class(clean).filter(|class| class.is_spelled && class.value != "Exception") {
            Some(class) => base.push(Check::of(class, Relation::Raises)),
            None => return Vec::new(),
        }
    }
    let is_warning = |fact: &&Fact| fact.aspect == Aspect::Warning;
    base.extend(
        clean.facts.iter().filter(is_warning).take(1).map(|fact| Check::of(fact, Relation::Warns)),
    );
    let with_base = |contrast: &Contrast<'_>| {
        let is_in_base = |check: &Check| {
            !contrast.is_of_mutant
                && (&check.expression, &check.value)
                    == (&contrast.fact.expression, &contrast.fact.value)
        };
        if base.iter().any(is_in_base) {
            return Some(base.clone());
        }
        let telling = Check::telling(contrast, scenario, hints);
        let telling = telling.or_else(|| Check::holding_excerpt(contrast, scenario, hints));
        let mut check = telling.or_else(|| Check::naming_input(contrast, scenario, hints))?;
        if only_crashes {
            check.cost += irrelevance(contrast.fact, scenario, hints)?;
        } else if contrast.other.is_none() && contrast.fact.aspect == Aspect::Value {
            // The mutant lacks this part, and what it has in its place says more.
            check.cost += 6;
        } else if may_be_equal(contrast, [clean, mutated]) {
            check.cost += 10;
        }
        // A test of a new call that asks only for a type should say what the value is, too.
        let is_call = scenario.change.as_ref().is_some_and(|change| change.is_call);
        let is_value = |fact: &&Fact| {
            is_call
                && check.relation == Relation::IsInstance
                && fact.aspect == Aspect::Value
                && fact.expression == check.expression
        };
        let value = clean.facts.iter().find(is_value).map(|fact| Contrast {
            fact,
            other: None,
            is_of_mutant: false,
        });
        let value = value.and_then(|value| Check::telling(&value, scenario, hints));
        Some(base.iter().cloned().chain(value).chain([check]).collect())
    };
    let mut alternatives: Vec<_> = contrasts.iter().filter_map(with_base).collect();
    alternatives.sort_by_key(|checks| total_cost(checks));
    alternatives
}

/// Whether the mutant has a container of its own class, and of the same length, for a plain one.
fn may_be_equal(contrast: &Contrast<'_>, [clean, mutated]: [&Observation; 2]) -> bool {
    let length = format!("len({})", contrast.fact.expression);
    contrast.fact.aspect == Aspect::Value
        && contrast.other.is_some_and(|other| !other.is_spelled)
        && clean.facts.iter().any(|own| own.expression == length && mutated.facts.contains(own))
}

/// Where the mutant only crashes, any fact kills it. This is how little one says about the scenario's
/// last step, or `None` if it says nothing.
fn irrelevance(fact: &Fact, scenario: &Scenario<'_>, hints: &Hints) -> Option<u32> {
    let before = scenario.change.as_ref().and_then(|change| change.before.as_deref());
    let is_as_before = before.is_some_and(|before| before.facts.contains(fact));
    let (expression, last) = (&fact.expression, scenario.last());
    let is_about = |name: &str| occurrences(expression, name).next().is_some();
    if expression.contains(SUBJECT) || variables_bound(last).into_iter().any(is_about) {
        let says_nothing = fact.depth == 0 && fact.value == "None" && !hints.returns_value;
        // That a class makes its instances is too little to say.
        let is_made =
            fact.aspect == Aspect::Type && occurrences(last.text(), &fact.value).count() > 0;
        let of_type = if fact.aspect == Aspect::Type { 10 } else { 0 };
        (!says_nothing && !is_made).then_some(of_type + if is_as_before { 6 } else { 0 })
    } else {
        let is_effect = fact.depth > 0 && !is_as_before && fact.aspect == Aspect::Value;
        (is_effect && variables_read(last).any(is_about)).then_some(2)
    }
}

pub(super) fn total_cost(checks: &[Check]) -> u32 {
    checks.iter().map(|check| check.cost).sum()
}

impl Check {
    fn of(fact: &Fact, relation: Relation) -> Self {
        let Fact { expression, value, imports, .. } = fact.clone();
        let cost = if matches!(relation, Relation::Raises | Relation::Warns) {
            2 + 4 * imports.len() as u32
        } else {
            cost(fact)
        };
        Self {
            relation,
            expression,
            value,
            imports,
            cost,
            is_of_message: fact.aspect == Aspect::Message,
        }
    }

    fn telling(contrast: &Contrast<'_>, scenario: &Scenario<'_>, hints: &Hints) -> Option<Self> {
        let fact = contrast.fact;
        // A variable is always itself, and everything is an object.
        if scenario.subject().is_some_and(|subject| subject.text() == fact.value)
            || fact.aspect == Aspect::Type && fact.value == "object"
        {
            return None;
        }
        let relation = match (fact.aspect, contrast.is_of_mutant) {
            (Aspect::Identity, true) => Relation::IsNot,
            (Aspect::Message | Aspect::Warning, _) | (_, true) => return None,
            (Aspect::Identity, _) => Relation::Is,
            (Aspect::Type, _) => Relation::IsInstance,
            (Aspect::Line, _) => Relation::Contains,
            (Aspect::Value, _) if is_singleton(&fact.value) => Relation::Is,
            (Aspect::Value, _) => Relation::Equals,
        };
        // Such a number belongs to one interpreter, or one process.
        let is_address = fact.value.trim_start_matches('-').parse::<u64>().is_ok()
            && scenario
                .body()
                .descendants()
                .any(|node| matches!(called_name(node), Some("hash" | "id")));
        let is_fit = fact.is_spelled
            && !is_address
            && fact.value.len() <= LONGEST_VALUE
            && !is_garbled(&fact.value, scenario.code())
            && !is_wording(fact, scenario.code());
        let mut check = is_fit.then(|| Self::of(fact, relation))?;
        // The mutant's object may be of a subclass.
        if fact.aspect == Aspect::Type
            && is_built_in(fact)
            && contrast.other.is_some_and(|other| !is_built_in(other))
        {
            (check.relation, check.expression) =
                (Relation::Is, format!("type({})", fact.expression));
        }
        let is_getter = fact.expression.ends_with("()");
        if check.attribute().is_some_and(|name| !hints.names(name) && !is_getter) {
            // Far inside an object, what the mutated code does not name is its inner working.
            check.cost += if fact.depth > 1 { 20 } else { 5 };
        }
        Some(check)
    }

    /// That a text which is too long to spell has the part that the mutant's lacks.
    fn holding_excerpt(
        contrast: &Contrast<'_>,
        scenario: &Scenario<'_>,
        hints: &Hints,
    ) -> Option<Self> {
        let text_of = |fact: &Fact| {
            let is_text = fact.aspect == Aspect::Value && fact.value.starts_with(['"', '\'']);
            let tree = (is_text && fact.is_spelled).then(|| Tree::parse(&fact.value))?.ok()?;
            let text = tree.root().descendants().find(|node| node.kind() == Kind::Str)?;
            Some(text.label().to_owned())
        };
        let Fact { expression, value, depth, .. } = contrast.fact;
        let text = (value.len() > LONGEST_VALUE).then(|| text_of(contrast.fact))??;
        let part = Fact {
            expression: expression.clone(),
            aspect: Aspect::Line,
            value: quoted(excerpt(&text, &text_of(contrast.other?)?)?, scenario.seed.file.quote),
            is_spelled: true,
            imports: Vec::new(),
            depth: depth + 1,
        };
        Self::telling(&Contrast { fact: &part, other: None, is_of_mutant: false }, scenario, hints)
    }

    /// That a message names an input of the test's own, which pins none of its wording.
    fn naming_input(
        contrast: &Contrast<'_>,
        scenario: &Scenario<'_>,
        hints: &Hints,
    ) -> Option<Self> {
        let (fact, other) = (contrast.fact, contrast.other?);
        let is_text = |fact: &Fact| fact.value.starts_with(['"', '\'']);
        if fact.aspect == Aspect::Type || !is_text(fact) || !is_text(other) {
            return None;
        }
        let inputs = scenario.body().descendants().rev();
        let inputs =
            inputs.filter(|node| matches!(node.kind(), Kind::Str | Kind::Int)).map(Node::label);
        let is_quoted = |word: &&str| {
            let content = &fact.value[1..];
            occurrences(content, word).any(|at| content[..at.start].ends_with(['"', '\'']))
        };
        let words =
            inputs.clone().flat_map(|text| text.split(|c| !is_word_part(c))).filter(is_quoted);
        let is_lost = |input: &&str| {
            INPUT_LENGTHS.contains(&input.len())
                && input.contains(is_word_part)
                // The code's own constant may be in the message whatever the input.
                && !hints.texts.iter().any(|text| text == input)
                && occurrences(&fact.value, input).next().is_some()
                && !other.value.contains(input)
        };
        // One letter counts with the quotes that the message puts around it.
        let in_quotes = |letter: &str| {
            let forms = ['"', '\''].map(|quote| format!("{quote}{letter}{quote}"));
            let is_lost =
                |form: &String| fact.value[1..].contains(form) && !other.value.contains(form);
            forms.into_iter().filter(|_| letter.len() == 1).find(is_lost)
        };
        let input = inputs.chain(words.clone()).find(is_lost).map(String::from);
        let input = input.or_else(|| words.into_iter().find_map(in_quotes))?;
        let value = quoted(&input, scenario.seed.file.quote);
        let fact = Fact { value, aspect: Aspect::Message, imports: Vec::new(), ..fact.clone() };
        Some(Self::of(&fact, Relation::Contains))
    }

    /// The last attribute that the expression reads.
    pub(super) fn attribute(&self) -> Option<&str> {
        let outside_brackets =
            self.expression.split('[').map(|part| part.rsplit(']').next().unwrap_or(part));
        let name = outside_brackets.filter_map(|part| part.rsplit_once('.')).next_back()?.1;
        Some(name.trim_end_matches([')', '(']))
    }

    /// Whether it is about the value of a scenario's last statement, or what that raises.
    pub(super) fn needs_last_statement(&self) -> bool {
        matches!(self.relation, Relation::Raises | Relation::Warns)
            || [&self.expression, &self.value].iter().any(|code| code.contains(SUBJECT))
    }
}

fn is_built_in(class: &Fact) -> bool {
    class.is_spelled && is_builtin_name(&class.value)
}

/// `None`, a truth value, a class or a member of an enumeration.
fn is_singleton(code: &str) -> bool {
    code.starts_with(char::is_alphabetic)
        && code.chars().all(|c| c.is_alphanumeric() || "._".contains(c))
}

fn cost(fact: &Fact) -> u32 {
    let Fact { expression, value, .. } = fact;
    let of_aspect = match fact.aspect {
        // That a call gives nothing says little of what it does.
        Aspect::Value if value == "None" && expression.chars().eq([SUBJECT]) => 7,
        Aspect::Value if !fact.is_spelled => 9,
        Aspect::Value if expression.starts_with("len(") || expression.starts_with("set(") => 3,
        Aspect::Value | Aspect::Warning => 0,
        Aspect::Type | Aspect::Identity => 5,
        Aspect::Line | Aspect::Message => 2,
    };
    let depth = fact.depth * (fact.depth + 3) * 3 / 2;
    of_aspect + depth + (expression.len() / 8 + value.len() / 10 + 6 * fact.imports.len()) as u32
}

/// Whether all that differs is words for a person.
pub(super) fn is_only_wording(contrasts: &[Contrast<'_>], scenario: &Scenario<'_>) -> bool {
    let is_text = |fact: &Fact| fact.aspect == Aspect::Message || is_wording(fact, scenario.code());
    contrasts.iter().all(|contrast| {
        contrast.other.is_some() && is_text(contrast.fact)
            || contrast.fact.aspect == Aspect::Line && is_text(contrast.fact)
    })
}

/// Whether a value is mostly letters beyond ASCII that the test did not give, as bytes are in the
/// wrong encoding.
fn is_garbled(value: &str, scenario: &str) -> bool {
    let foreign = value.chars().filter(|&c| !c.is_ascii() && !scenario.contains(c));
    2 * foreign.count() > value.chars().count()
}

/// Whether a value holds words that the project chose for a person, and not the test.
fn is_wording(fact: &Fact, scenario: &str) -> bool {
    let (value, own) = (fact.value.replace("\\n", "\n").to_lowercase(), scenario.to_lowercase());
    if !value.contains(['"', '\'']) {
        return false;
    }
    let is_foreign =
        |word: &str| word.chars().filter(|c| c.is_alphabetic()).count() > 1 && !own.contains(word);
    let has_phrase = value.split(['"', '\'', '\n']).any(|text| {
        let words: Vec<_> =
            text.split(' ').map(|word| word.trim_matches(|c| ".,:;!?()".contains(c))).collect();
        let is_word = |word: &&str| !word.is_empty() && word.chars().all(char::is_alphabetic);
        words
            .windows(2)
            .any(|pair| pair.iter().all(is_word) && pair.iter().any(|word| is_foreign(word)))
    });
    let is_message = ["message", "msg", ".args", "error", "__doc__"]
        .iter()
        .any(|name| fact.expression.contains(name));
    let is_exclaimed = value.contains("!\n") || value.contains("error:");
    let is_class = |before: &str| {
        before
            .rsplit(|c| !is_word_part(c))
            .next()
            .is_some_and(|name| name.starts_with(char::is_uppercase))
    };
    let is_repr = fact.expression.starts_with("str(")
        && fact.value.match_indices('(').any(|(at, _)| is_class(&fact.value[..at]));
    has_phrase
        || is_repr
        || (is_message || is_exclaimed) && value.split(|c: char| !c.is_alphabetic()).any(is_foreign)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_in_the_wrong_encoding_is_garbled() {
        assert!(is_garbled("'\u{6977}\u{6874}\u{756f}'", "read(b'withou', 'utf-16-le')"));
        assert!(!is_garbled("'x\u{178}y'", "read('x&#159;y')"));
        assert!(!is_garbled("'\u{6977}\u{6874}\u{756f}'", "read('\u{6977}\u{6874}\u{756f}')"));
    }

    #[test]
    fn only_words_that_the_test_did_not_give_are_wording() {
        let is_wording = |expression: &str, value: &str| {
            let (expression, value) = (expression.to_owned(), value.to_owned());
            let fact = Fact {
                expression,
                aspect: Aspect::Value,
                value,
                is_spelled: true,
                imports: Vec::new(),
                depth: 0,
            };
            super::is_wording(&fact, "title('foo bar')")
        };
        assert!(is_wording("a", "{'foo': ['Not valid.']}"));
        assert!(is_wording("a", r"'Aborted!\n'"));
        assert!(is_wording("a.message", "'Required'"));
        assert!(!is_wording("a", "'Foo Bar'"));
        assert!(!is_wording("a", "['utf-8', 'strict']"));
    }
}
