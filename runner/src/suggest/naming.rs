//! The name of a new test: what it is about, how its input is new, and what it expects.
//!
//! A name uses only words that a reader finds in the test, or in the name of its seed.

use mbhmpi_python::{Kind, Node};

use super::check::{Check, Relation};
use super::draft::Draft;
use super::embedded::calls_in;
use super::scenario::Scenario;
use super::syntax::{
    action_of, distinct, has_call, last_name, occurrences, snake_case, variables_bound,
};
use super::target::Target;
use super::test_file::is_assertion;

const LONGEST_NAME: usize = 76;
const LONGEST_STORY: usize = 40;
const LONGEST_INPUT: usize = 16;

/// Words for what is mutated, such as `cart_total`, if the scenario shows that. Else they say what
/// the scenario does.
pub(super) fn topic(target: &Target<'_>, scenario: &Scenario<'_>) -> String {
    let [function, class] =
        [target.function(), target.class()].map(|one| one.and_then(Node::defined_name));
    let is_shown = |name: &&str| {
        let mut names = scenario.body().descendants().filter(|node| node.is_value());
        names.any(|node| last_name(node).is_some_and(|own| own.eq_ignore_ascii_case(name)))
    };
    // A change that has no words of its own puts one call in the place of another.
    let is_call = scenario.change.as_ref().is_some_and(|one| one.is_call || one.phrase.is_none());
    let is_special = |name: &&str| {
        is_call && name.ends_with("__") && !["__init__", "__call__", "__new__"].contains(name)
    };
    let in_text = |name| calls_in(scenario.code(), name).pop().map(|at| &scenario.code()[at]);
    let receiver = scenario.change.as_ref().and_then(|change| change.receiver.as_deref());
    let (shown_class, last) = (receiver.or(class.filter(is_shown)), last_action(scenario));
    let words: Vec<_> = match function {
        Some(name) if is_special(&name) => receiver.or(class).into_iter().chain([name]).collect(),
        Some(name) if is_shown(&name) => shown_class.into_iter().chain([name]).collect(),
        Some(name) if let Some(word) = in_text(name) => vec![word],
        _ if shown_class.is_some() => shown_class.into_iter().chain(last).collect(),
        _ if story(scenario).len() <= LONGEST_STORY && tells_story_of_seed(scenario) => {
            vec![story(scenario)]
        }
        _ => {
            let actions = distinct(scenario.statements().into_iter().rev().filter_map(action_of));
            actions.into_iter().take(2).rev().collect()
        }
    };
    let mut words: Vec<_> = words.into_iter().map(snake_case).collect();
    if matches!(&words[..], [first, second] if second.contains(first.as_str())) {
        words.remove(0);
    }
    if words.is_empty() { snake_case(story(scenario)) } else { words.join("_") }
}

/// What the last statement does, unless it calls something of the test's own.
fn last_action<'s>(scenario: &'s Scenario<'_>) -> Option<&'s str> {
    let own: Vec<_> = scenario.body().children().flat_map(variables_bound).collect();
    action_of(scenario.last()).filter(|name| !own.contains(name))
}

/// The seed's name without its prefix.
fn story<'a>(scenario: &Scenario<'a>) -> &'a str {
    scenario.seed.function.name().label().trim_start_matches("test")
}

/// Whether the scenario does all that its seed does, so that the seed's name is true of it too.
fn tells_story_of_seed(scenario: &Scenario<'_>) -> bool {
    let own: Vec<_> = scenario.statements().into_iter().filter_map(action_of).collect();
    let is_done =
        |action: &str| own.contains(&action) || occurrences(scenario.code(), action).count() > 0;
    let steps: Vec<_> = scenario
        .seed
        .function
        .body()
        .children()
        .filter(|&step| !is_assertion(step) && has_call(step) || step.kind() == Kind::Assign)
        .collect();
    let has_room = steps.len() <= scenario.statements().len();
    !scenario.is_from_scratch && has_room && steps.into_iter().filter_map(action_of).all(is_done)
}

/// Names for a test, the best first. Another test may have any of them.
pub(super) fn names_of(draft: &Draft<'_>) -> Vec<String> {
    let (topic, change) = (draft.topic.trim_start_matches("test_"), draft.scenario.change.as_ref());
    let phrase = change.and_then(|change| change.phrase.as_deref());
    let raises = draft.checks.iter().find(|check| check.relation == Relation::Raises);
    let is_refusal = raises.is_some() && change.is_some_and(|change| change.is_at_end);
    let condition = match phrase {
        None => String::new(),
        Some(phrase) if phrase.strip_prefix("after_").is_some_and(|step| topic.ends_with(step)) => {
            "twice".to_owned()
        }
        Some(phrase) if phrase == "twice" || phrase.starts_with("after_") => phrase.to_owned(),
        Some(phrase) => match (phrase.strip_prefix("no_"), is_refusal) {
            (Some(missing), true) => format!("requires_{missing}"),
            (Some(missing), false) => format!("without_{missing}"),
            (None, true) => format!("rejects_{phrase}"),
            (None, false) => format!("with_{phrase}"),
        },
    };
    let start = format!("test_{topic}_{condition}_");
    let is_new = |words: &String| !start.contains(&format!("_{}_", snake_case(words)));
    let facts = draft.checks.iter().filter_map(|check| outcome(check, raises.is_some()));
    let facts =
        distinct(facts.filter(is_new)).into_iter().take(2).collect::<Vec<_>>().join("_and_");
    let class = raises.and_then(|check| check.value.rsplit('.').next());
    let ending = match class {
        Some(class) if facts.is_empty() => format!("raises_{class}"),
        _ => facts,
    };
    let needs_ending = condition.is_empty() || raises.is_some() && !condition.starts_with("re");
    let input = input_of(&draft.scenario).filter(|input| condition.is_empty() && is_new(input));
    let last = last_action(&draft.scenario).map(String::from);
    let names = [
        Some(if needs_ending { format!("{start}{ending}") } else { start.clone() }),
        Some(format!("{start}{ending}")),
        input.map(|input| format!("{start}with_{input}_{ending}")),
        last.filter(is_new).map(|last| format!("{start}{last}_{ending}")),
        Some(format!("test_{}_{condition}_{ending}", story(&draft.scenario))),
    ];
    let mut names = distinct(names.iter().flatten().map(|name| snake_case(name)));
    names.sort_by_key(|name| name.len() > LONGEST_NAME);
    names
}

/// What a check expects, if that is more than the value of the last call.
fn outcome(check: &Check, is_of_error: bool) -> Option<String> {
    let attribute = check.attribute().map(|name| name.trim_matches('_'));
    let class = check.value.rsplit('.').next().unwrap_or_default();
    Some(match (check.relation, attribute) {
        (Relation::Raises, _) => return None,
        (Relation::Warns, _) => "warns".to_owned(),
        (Relation::Contains, _) if is_of_error => "error_names_input".to_owned(),
        (_, Some(attribute)) if is_of_error => format!("error_has_{attribute}"),
        (Relation::IsInstance, Some(attribute)) => format!("{attribute}_is_{class}"),
        (Relation::IsInstance, None) => format!("gives_{class}"),
        (Relation::IsNot, _) => "gives_new_object".to_owned(),
        (_, Some(attribute)) => attribute.to_owned(),
        _ if check.expression.starts_with("len(") => "length".to_owned(),
        _ if check.expression.starts_with("set(") => "keys".to_owned(),
        _ => return None,
    })
}

/// The last short text in the scenario.
fn input_of(scenario: &Scenario<'_>) -> Option<String> {
    let is_short = |node: &Node<'_>| {
        node.kind() == Kind::Str
            && node.label().len() <= LONGEST_INPUT
            && node.label().contains(char::is_alphabetic)
    };
    Some(scenario.body().descendants().rev().find(is_short)?.label().to_owned())
}
