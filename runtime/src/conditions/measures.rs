//! The numbers that conditions compare.

use crate::program::{Comparison, Measure};
use mbhmpi_python::{Binding, Keyword, Kind, Node};

use super::variables::{counted, inside, variable};
use crate::file::FileAnalysis;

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
pub(super) fn measure<'a>(
    subject: &Binding<'a>,
    measure: Measure,
    file: &FileAnalysis<'a>,
) -> Option<i64> {
    let (first, last) = (subject.nodes().next(), subject.nodes().next_back());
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
        (Measure::Lines, _) => {
            let (first, line) =
                (first?, |offset| first.map(|node| node.tree().position(offset).line));
            line(last?.range().end)? - line(first.range().start)? + 1
        }
        (Measure::Width, _) => width(first?),
        (Measure::Depth, _) => depth(first?),
        (Measure::Reads, _) => variable(file.model(), first?)?.reads.len(),
        (Measure::Novelty, _) => novelty(&subject.nodes().collect::<Vec<_>>(), file),
    };
    count.try_into().ok()
}

/// How many names, attributes and keywords occur in `code` and nowhere else in its function.
fn novelty<'a>(code: &[Node<'a>], file: &FileAnalysis<'a>) -> usize {
    let Some(occurrences) = code.first().map(|&first| file.occurrences(first)) else { return 0 };
    let names = counted(inside(code).filter(|node| node.kind() == Kind::Name));
    names.filter(|&(name, count)| occurrences.count(name) == count).count()
}

/// A longer line counts as this long, so that measuring one stays quick.
const MAX_WIDTH: usize = 500;

fn width(node: Node<'_>) -> usize {
    let (before, after) = node.tree().text().split_at(node.range().start);
    let is_on_line = |c: &char| !matches!(c, '\n' | '\r' | '\u{feff}');
    let line =
        before.chars().rev().take_while(is_on_line).chain(after.chars().take_while(is_on_line));
    line.take(MAX_WIDTH).count()
}

fn depth(node: Node<'_>) -> usize {
    let keywords = node.ancestors().skip(1).filter_map(|holder| Keyword::of(holder.kind()));
    keywords
        .take_while(|keyword| !matches!(keyword, Keyword::Def | Keyword::Class | Keyword::Module))
        .count()
}
