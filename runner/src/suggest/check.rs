//! The assertions that could tell a mutant from the clean code, the most natural first.

use super::hints::Hints;
use super::job::{Aspect, ERROR, Fact, Observation, SUBJECT};
use super::scenario::Scenario;
use super::syntax::variables_bound;

/// A longer expected value is a snapshot, which nobody reviews.
const LONGEST_VALUE: usize = 140;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Check {
    pub(super) relation: Relation,
    /// It may hold [`SUBJECT`] or [`ERROR`].
    pub(super) expression: String,
    pub(super) value: String,
    pub(super) imports: Vec<String>,
    /// How unnatural it is.
    pub(super) cost: u32,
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
    clean: &Observation,
    contrasts: &[Contrast<'_>],
    hints: &Hints,
) -> Vec<Vec<Check>> {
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
        Some([&base[..], &[Check::telling(contrast, scenario, hints)?]].concat())
    };
    let mut alternatives: Vec<_> = contrasts.iter().filter_map(with_base).collect();
    alternatives.sort_by_key(|checks| total_cost(checks));
    alternatives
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
        Self { relation, expression, value, imports, cost }
    }

    fn telling(contrast: &Contrast<'_>, scenario: &Scenario<'_>, hints: &Hints) -> Option<Self> {
        let fact = contrast.fact;
        // A variable is always itself.
        if scenario.subject().is_some_and(|subject| subject.text() == fact.value) {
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
        let is_fit = fact.is_spelled
            && fact.value.len() <= LONGEST_VALUE
            && !is_wording(fact, scenario.code());
        // Where the mutant only crashes, any fact would do, even one about the test's own variable.
        let is_result = variables_bound(scenario.last()).contains(&fact.expression.as_str());
        let is_of_project = fact.expression.contains([SUBJECT, '.']) || is_result;
        let mut check = (is_fit && (contrast.other.is_some() || is_of_project || fact.depth > 0))
            .then(|| Self::of(fact, relation))?;
        let is_getter = fact.expression.ends_with("()");
        if check.attribute().is_some_and(|name| !hints.names(name) && !is_getter) {
            // Far inside an object, what the mutated code does not name is its inner working.
            check.cost += if fact.depth > 1 { 20 } else { 5 };
        }
        // Where the mutant only crashes, that a class makes its instances is too little to say.
        if relation == Relation::IsInstance && contrast.other.is_none() {
            check.cost += 10;
        }
        Some(check)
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
            text.split(' ').map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())).collect();
        let is_word = |word: &&str| !word.is_empty() && word.chars().all(char::is_alphabetic);
        words
            .windows(2)
            .any(|pair| pair.iter().all(is_word) && pair.iter().any(|word| is_foreign(word)))
    });
    let is_message = ["message", "msg", ".args", "error", "__doc__"]
        .iter()
        .any(|name| fact.expression.contains(name));
    let is_exclaimed = value.contains("!\n") || value.contains("error:");
    has_phrase
        || (is_message || is_exclaimed) && value.split(|c: char| !c.is_alphabetic()).any(is_foreign)
}

#[cfg(test)]
mod tests {
    use super::*;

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
