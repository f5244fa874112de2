//! Says why a mutant survived, in plain sentences with the values that were seen.

use mbhmpi_python::{Field, Kind, Node};

use super::infection::{Difference, Infection};
use super::job::{Noted, OperandValues};
use super::marks::ARGUMENT;
use super::sighting::{Sighting, Visibility, from_first_difference, value};
use super::site::{Operand, Site};
use super::syntax::{clipped, is_literal, last_name, on_one_line};
use super::target::Target;
use super::{Study, Why};
use crate::places::qualified_name;
use crate::recording::Recording;

pub(super) const ONLY_IN_CHILDREN: &str =
    "Only a child process of a test may run this code, and its values cannot be watched there.";

const MOST_VALUES: usize = 5;
const LONGEST_LIST: usize = 60;

pub(super) fn study(why: Why, explanation: impl Into<String>) -> Study {
    Study {
        why,
        explanation: explanation.into(),
        evaluations: 0,
        is_only_wording: false,
        suggestion: None,
    }
}

/// `callers` is the number of tests that enter the function.
pub(super) fn not_run(target: &Target<'_>, callers: usize) -> Study {
    let node = target.node();
    let sentence = match (node.function().or(target.function()), callers) {
        (None, _) => "No test runs this code.".to_owned(),
        (Some(function), 0) => format!("No test calls `{}`.", qualified_name(function)),
        (Some(function), _) => {
            let name = qualified_name(function);
            match callers {
                1 => format!("One test calls `{name}`, and it does not reach this code."),
                _ => format!("{callers} tests call `{name}`, and none reaches this code."),
            }
        }
    };
    study(Why::NotRun, sentence)
}

pub(super) fn of_survivor(
    target: &Target<'_>,
    infection: &Infection,
    visibility: &Visibility,
    recording: &Recording,
) -> Study {
    let test_name = |test: usize| short_name(&recording.tests[test].id);
    let starts_process = |&test: &usize| recording.tests[test].activity.is_opaque;
    let is_hidden = infection.is_opaque || target.is_definition();
    let (why, explanation) = match (visibility, infection.differences.first()) {
        (Visibility::Seen(sighting), _) => {
            (Why::Unchecked, unchecked(sighting, test_name(sighting.test)))
        }
        (Visibility::Unseen(tests), Some(difference)) => {
            let place = difference
                .test
                .map_or("At import".to_owned(), |test| format!("In `{}`", test_name(test)));
            let ending = nothing_differs(*tests, difference.test.is_some());
            (Why::Lost, format!("{place}, {}, but {ending}.", changed_value(target, difference)))
        }
        (Visibility::Unexamined, Some(difference)) => {
            let change = changed_value(target, difference);
            (
                Why::Unknown,
                format!(
                    "The mutant has an effect: {change}. Its tests are of a kind that cannot be looked into."
                ),
            )
        }
        (_, None) if infection.is_incomplete => {
            (Why::Unknown, "The tests crashed or hung while its values were watched.".to_owned())
        }
        (_, None) if infection.count == 0 && target.reach.tests.iter().any(starts_process) => {
            (Why::Unknown, ONLY_IN_CHILDREN.to_owned())
        }
        (_, None) if infection.count == 0 => {
            let code = clipped(target.node().text());
            (Why::NotRun, format!("The tests come to this statement, but never evaluate `{code}`."))
        }
        (Visibility::Unseen(tests), None) if is_hidden => {
            let ending = nothing_differs(*tests, false);
            (Why::Lost, format!("The changed code ran {}, but {ending}.", times(infection.count)))
        }
        (_, None) if is_hidden => {
            (Why::Unknown, "The changed code runs, but what it does cannot be read.".to_owned())
        }
        (_, None) if infection.compared == 0 => (
            Why::Unknown,
            "Its values change from run to run, so they cannot be compared.".to_owned(),
        ),
        (_, None) => (Why::SameValue, same_value(target, infection, recording)),
    };
    let is_only_wording =
        matches!(visibility, Visibility::Seen(sighting) if sighting.is_only_wording);
    Study { evaluations: infection.compared, is_only_wording, ..study(why, explanation) }
}

/// A test's own name, with its case.
fn short_name(id: &str) -> String {
    let (function, case) = id.split_at(id.find('[').unwrap_or(id.len()));
    clipped(&format!("{}{case}", function.rsplit([':', '.']).next().unwrap_or(function)))
}

fn times(count: u64) -> String {
    match count {
        1 => "once".to_owned(),
        2 => "twice".to_owned(),
        _ => format!("{count} times"),
    }
}

fn nothing_differs(tests: usize, names_one: bool) -> String {
    match tests {
        1 if names_one => "nothing that the test can see differs".to_owned(),
        1 => "nothing differs that its test can see".to_owned(),
        _ => format!("no difference shows in the {tests} tests that were examined"),
    }
}

fn unchecked(sighting: &Sighting, test: String) -> String {
    let Sighting { clean, mutant, .. } = sighting;
    format!("In `{test}`, {clean}, with the mutant {mutant}, and nothing checks it.")
}

fn changed_value(target: &Target<'_>, difference: &Difference) -> String {
    let site = target.sites().find(|site| site.number == difference.site);
    let node = site.map_or(target.node(), |site| site.node);
    match (&difference.clean, &difference.mutant) {
        (None, None) => "the changed code gives other values".to_owned(),
        (Some(clean), Some(mutant)) if clean.label == mutant.label => {
            let subject = match clean.label.as_str() {
                "" => name_of_value(node),
                "return" => "the returned value".to_owned(),
                "yield" => "the yielded value".to_owned(),
                "raise" => "the exception".to_owned(),
                "from" => "the exception's cause".to_owned(),
                label => match label.strip_prefix(ARGUMENT) {
                    Some("") => "an argument".to_owned(),
                    Some(name) => format!("the argument `{name}`"),
                    None => format!("`{label}`"),
                },
            };
            match clean.shown == mutant.shown {
                true => format!("{subject} has another content with the mutant"),
                false if clean.label.starts_with(ARGUMENT) && mutant.shown == "unset" => {
                    format!("{subject} is {}, and the mutant leaves it out", value(&clean.shown))
                }
                false => {
                    let [own, other] = from_first_difference([&clean.shown, &mutant.shown]);
                    format!("{subject} is {}, with the mutant {}", value(&own), value(&other))
                }
            }
        }
        (clean, mutant) => {
            format!("the clean code {} where the mutant {}", action(clean), action(mutant))
        }
    }
}

fn name_of_value(node: Node<'_>) -> String {
    let holder = node.parent().unwrap_or(node);
    let parameter = node.ancestors().take(3).find(|one| one.kind() == Kind::Parameter);
    match (holder.kind(), parameter) {
        (_, Some(parameter)) => format!("the default of `{}`", parameter.name().text()),
        (Kind::Assign | Kind::AnnAssign, _) => format!("`{}`", clipped(holder.target().text())),
        (Kind::Keyword, _) => format!("the argument `{}`", holder.name().label()),
        (Kind::Return, _) => "the returned value".to_owned(),
        _ if is_literal(node) => "this constant".to_owned(),
        _ => format!("`{}`", clipped(node.text())),
    }
}

fn action(noted: &Option<Noted>) -> String {
    let Some(Noted { label, shown, .. }) = noted else { return "raises an exception".to_owned() };
    match label.as_str() {
        "" => format!("gives {}", value(shown)),
        "raise" if shown == "None" => "raises the exception again".to_owned(),
        "return" | "raise" | "yield" => format!("{label}s {}", value(shown)),
        "from" => "names a cause".to_owned(),
        "break" => "leaves the loop".to_owned(),
        "continue" => "starts the loop's next round".to_owned(),
        _ => "goes on".to_owned(),
    }
}

fn same_value(target: &Target<'_>, infection: &Infection, recording: &Recording) -> String {
    let sites: Vec<_> = target.sites().collect();
    let claim = match &sites[..] {
        [Site { node, mutated_expression: Some(new), .. }] => {
            let [old, new] = [node.text(), new].map(on_one_line);
            let [old, new] = from_first_difference([&old, &new]).map(|code| clipped(&code));
            format!("`{old}` and `{new}` gave the same value")
        }
        _ => "The clean code and the mutant left the same values".to_owned(),
    };
    let count = match (infection.compared, infection.count) {
        (1, 1) => "the one time that they ran".to_owned(),
        (2, 2) => "both times that they ran".to_owned(),
        (compared, count) if compared == count => format!("all {count} times that they ran"),
        (compared, count) => format!("in the {compared} of {count} runs that were compared"),
    };
    let mut details = Vec::new();
    for site in sites {
        let values = |(number, operand)| {
            let seen = infection.values_of(site.number, number)?;
            says_something(operand, seen).then(|| operand_values(operand, seen))
        };
        details.extend(site.operands.iter().enumerate().filter_map(values));
        let is_unused = |handler: &&Node<'_>| {
            let line = handler.tree().position(handler.body().child(0).range().start).line;
            let probes = recording.probes(target.file(), &(line..=line));
            !recording.activities().any(|activity| probes.are_in(&activity.statements))
        };
        details.extend(site.removed_handlers.iter().filter(is_unused).map(|handler| {
            match handler.get(Field::Exception).filter(|kind| !kind.is_absent()) {
                Some(kind) => format!("`{}` was never raised", clipped(kind.text())),
                None => "nothing was ever raised".to_owned(),
            }
        }));
    }
    details.truncate(MOST_VALUES);
    match details.is_empty() {
        true => format!("{claim} {count}."),
        false => format!("{claim} {count}: {}.", details.join("; ")),
    }
}

/// That `os.sep` was a `str`, or `operator.add` was `add`, is no news.
fn says_something(operand: &Operand<'_>, seen: &OperandValues) -> bool {
    let is_fixed = |only: &str| only == "<module>" || last_name(operand.node) == Some(only);
    !matches!(&seen.values[..], [only] if is_fixed(only))
}

/// "`count` was 2, 3 and 20, and never 10"
fn operand_values(operand: &Operand<'_>, seen: &OperandValues) -> String {
    let code = clipped(operand.node.text());
    if operand.is_truth {
        return match &seen.values[..] {
            [only] => format!("`{code}` was always {}", only.to_lowercase()),
            _ => format!("`{code}` was both true and false"),
        };
    }
    let mut values = seen.values.clone();
    let numbers: Option<Vec<f64>> = values.iter().map(|one| one.parse().ok()).collect();
    if let Some(numbers) = numbers {
        let mut sorted: Vec<_> = numbers.into_iter().zip(values).collect();
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        values = sorted.into_iter().map(|(_, text)| text).collect();
    }
    let are_long = values.iter().take(MOST_VALUES).map(String::len).sum::<usize>() > LONGEST_LIST;
    let count = if are_long { 2 } else { MOST_VALUES };
    let mut words: Vec<_> = values.iter().take(count).map(|one| value(one)).collect();
    if values.len() > count || seen.has_more {
        words.push("more".to_owned());
    }
    let is_missing = |boundary: &&String| {
        !seen.has_more && !values.iter().any(|one| one.trim_end_matches(".0") == *boundary)
    };
    let missing: Vec<_> = operand.boundaries.iter().filter(is_missing).cloned().collect();
    match (&words[..], missing.is_empty()) {
        ([only], true) => format!("`{code}` was always {only}"),
        (_, true) => format!("`{code}` was {}", list(&words, "and")),
        (_, false) => {
            format!("`{code}` was {}, and never {}", list(&words, "and"), list(&missing, "or"))
        }
    }
}

fn list(words: &[String], conjunction: &str) -> String {
    match words.split_last() {
        Some((last, others)) if !others.is_empty() => {
            format!("{} {conjunction} {last}", others.join(", "))
        }
        _ => words.concat(),
    }
}
