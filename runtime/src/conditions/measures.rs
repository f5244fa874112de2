//! The numbers and likenesses that conditions compare.

use mbhmpi_bytecode::{Comparison, Measure, Relation};
use mbhmpi_python::{Binding, Kind, Node};

pub(super) fn compare(left: i64, comparison: Comparison, right: i64) -> bool {
    match comparison {
        Comparison::Less => left < right,
        Comparison::AtMost => left <= right,
        Comparison::Equal => left == right,
        Comparison::AtLeast => left >= right,
        Comparison::Greater => left > right,
    }
}

/// `None` where the measure does not apply, which fails every comparison.
pub(super) fn measure(subject: &Binding<'_>, measure: Measure) -> Option<i64> {
    let count = match (measure, subject) {
        (Measure::Size, Binding::Name(_)) => 1,
        (Measure::Size, _) => subject
            .nodes()
            .flat_map(Node::descendants)
            .filter(|node| node.is_value() || node.is_target() || node.kind().is_statement())
            .count(),
        (Measure::Length, Binding::Name(name)) => name.chars().count(),
        (Measure::Length, Binding::Run(_, slots)) => slots.len(),
        (Measure::Length, Binding::Node(node)) if node.kind().is_leaf() => {
            node.label().chars().count()
        }
        (Measure::Length, Binding::Node(node)) => {
            node.kind().is_variadic().then(|| node.child_ids().len())?
        }
        (Measure::Value, Binding::Node(node)) if node.kind() == Kind::Int => {
            return node.label().parse().ok();
        }
        (Measure::Value, _) => return None,
    };
    count.try_into().ok()
}

pub(super) fn are_related(left: &Binding<'_>, relation: Relation, right: &Binding<'_>) -> bool {
    match relation {
        Relation::Resembles => resembles(left.text(), right.text()),
    }
}

/// Longer texts are no names, and comparing them would be slow.
const LONGEST_NAME: usize = 80;

fn resembles(left: &str, right: &str) -> bool {
    let words =
        |text| str::split(text, |c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2);
    left.len().max(right.len()) <= LONGEST_NAME
        && (words(left).any(|word| words(right).any(|other| word.eq_ignore_ascii_case(other)))
            || strsim::normalized_levenshtein(left, right) >= 0.6)
}
