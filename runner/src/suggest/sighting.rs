//! Whether an existing test could see what a mutant does, and the words for what it would see.

use super::check::{Contrast, is_only_wording, raised_class};
use super::job::{Aspect, ERROR, Observation, SUBJECT};
use super::scenario::Scenario;
use super::syntax::clipped;

pub(super) enum Visibility {
    Seen(Sighting),
    /// Nothing differed at the ends of the scenarios of this many tests.
    Unseen(usize),
    /// No scenario ran the mutated code.
    Unexamined,
}

pub(super) struct Sighting {
    pub(super) test: usize,
    /// "`invoice.tax` is 20"
    pub(super) clean: String,
    /// "16"
    pub(super) mutant: String,
    pub(super) is_only_wording: bool,
}

impl Sighting {
    /// The plainest of the `contrasts`, if there is any.
    pub(super) fn new(
        scenario: &Scenario<'_>,
        clean: &Observation,
        mutated: &Observation,
        contrasts: &[Contrast<'_>],
    ) -> Option<Self> {
        let last = clipped(scenario.last().text());
        // A variable is always itself.
        let is_telling =
            |one: &&Contrast<'_>| one.fact.aspect != Aspect::Identity || one.fact.value != last;
        let Contrast { fact, other, is_of_mutant } = contrasts.iter().find(is_telling)?;
        let named = |expression: &str| {
            format!("`{}`", expression.replace(SUBJECT, &last).replace(ERROR, "error"))
        };
        let (name, own) = (named(&fact.expression), value(&fact.value));
        let [raised, raised_by_mutant] =
            [clean, mutated].map(|one| raised_class(one).map(|class| &class.value));
        let (clean, mutant) = match (fact.aspect, other) {
            _ if raised != raised_by_mutant => (
                raised.map_or(format!("`{last}` works"), |class| {
                    format!("`{last}` raises `{class}`")
                }),
                raised_by_mutant
                    .map_or("it does not".to_owned(), |class| format!("it raises `{class}`")),
            ),
            (Aspect::Warning, _) if *is_of_mutant => {
                (format!("`{last}` gives no {own}"), "it does".to_owned())
            }
            (Aspect::Warning, _) => (format!("`{last}` gives a {own}"), "it does not".to_owned()),
            (Aspect::Identity, _) if *is_of_mutant => {
                (format!("{name} is not {}", named(&fact.value)), "it is".to_owned())
            }
            (Aspect::Identity, _) => {
                (format!("{name} is {}", named(&fact.value)), "it is not".to_owned())
            }
            (Aspect::Line, _) => (format!("{name} has the line {own}"), "it does not".to_owned()),
            (Aspect::Type, Some(other)) => {
                (format!("the type of {name} is {own}"), value(&other.value))
            }
            (_, None) => (format!("{name} is {own}"), "it is missing".to_owned()),
            (_, Some(other)) if other.value.starts_with("raises ") => {
                (format!("{name} is {own}"), format!("it {}", other.value))
            }
            (_, Some(other)) => {
                let [own, other] = from_first_difference([&fact.value, &other.value]);
                let subject = if fact.aspect == Aspect::Message {
                    "the exception's message".to_owned()
                } else {
                    name
                };
                (format!("{subject} is {}", value(&own)), value(&other))
            }
        };
        Some(Self {
            test: scenario.seed.test,
            clean,
            mutant,
            is_only_wording: is_only_wording(contrasts, scenario),
        })
    }
}

/// Two long texts without most of the start that they share.
pub(super) fn from_first_difference(texts: [&str; 2]) -> [String; 2] {
    const CONTEXT: usize = 20;
    let shared = texts[0].chars().zip(texts[1].chars()).take_while(|(a, b)| a == b).count();
    texts.map(|text| match shared > 2 * CONTEXT {
        true => ['…'].into_iter().chain(text.chars().skip(shared - CONTEXT)).collect(),
        false => text.to_owned(),
    })
}

/// A value in a sentence. Numbers and Python's own words need no backticks.
pub(super) fn value(shown: &str) -> String {
    let is_plain =
        shown.parse::<f64>().is_ok() || ["None", "True", "False", "unset"].contains(&shown);
    match shown.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')) {
        Some(class) if !class.contains(' ') => {
            let article = if class.starts_with(['A', 'E', 'I', 'O', 'a', 'e', 'i', 'o']) {
                "an"
            } else {
                "a"
            };
            format!("{article} `{class}`")
        }
        _ if is_plain => shown.to_owned(),
        _ => format!("`{}`", clipped(shown)),
    }
}
