//! An operator's `weight`, `support` and `seen`, and the edits that write new ones into its text.

use mbhmpi_grammar::syntax::{Operator, Word};
use mbhmpi_grammar::{Span, quote};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Figures {
    pub weight: f64,
    pub support: usize,
    pub seen: Vec<String>,
}

/// An operator whose figures changed.
#[derive(Clone, Debug, Serialize)]
pub struct Refreshed {
    pub name: String,
    pub before: Figures,
    pub after: Figures,
}

impl Figures {
    pub(crate) fn of(operator: &Operator) -> Self {
        Self {
            weight: operator.weight.as_ref().and_then(|word| word.text.parse().ok()).unwrap_or(1.0),
            support: operator.support.as_ref().and_then(|word| word.text.parse().ok()).unwrap_or(0),
            seen: operator.seen.iter().map(|word| word.text.clone()).collect(),
        }
    }

    /// The edits of `text` that give `operator` these figures.
    pub(crate) fn edits(&self, operator: &Operator, text: &str) -> Vec<(Span, String)> {
        let (old, mut edits) = (Self::of(operator), Vec::new());
        let span = |word: &Option<Word>| word.as_ref().map(|word| word.span.clone());
        let mut set = |field: &str, span: Option<Span>, value: String| {
            edits.push(match span {
                Some(span) => (span, value),
                None => new_field(operator, text, &format!("{field:7} {value}")),
            });
        };
        if self.weight != old.weight {
            set("weight", span(&operator.weight), self.weight.to_string());
        }
        if self.support != old.support {
            set("support", span(&operator.support), self.support.to_string());
        }
        if self.seen != old.seen {
            let ends = operator.seen.first().zip(operator.seen.last());
            let quoted = self
                .seen
                .iter()
                .map(|citation| quote::string(citation))
                .collect::<Vec<_>>()
                .join(", ");
            // Comments among the old citations move to the lines before the new ones.
            let gaps =
                operator.seen.windows(2).map(|pair| &text[pair[0].span.end..pair[1].span.start]);
            let comments = gaps.filter_map(|gap| Some(&gap[gap.find('#')?..]));
            let value =
                comments.map(|comment| comment.trim_end_matches(',')).chain([&*quoted]).collect();
            set("seen", ends.map(|(first, last)| first.span.start..last.span.end), value);
        }
        edits
    }
}

/// Puts a field before the first rewrite, and before the comments that lead up to that.
fn new_field(operator: &Operator, text: &str, field: &str) -> (Span, String) {
    let rewrite =
        operator.rewrites.first().map_or(operator.span.end - 1, |rewrite| rewrite.span.start);
    let mut lines = text[..rewrite].rsplit('\n');
    let indentation = lines.next().unwrap_or_default();
    if !indentation.trim().is_empty() {
        return (rewrite..rewrite, format!("{field}  "));
    }
    let comments = lines.take_while(|line| line.trim_start().starts_with('#'));
    let at = rewrite - indentation.len() - comments.map(|line| line.len() + 1).sum::<usize>();
    (at..at, format!("{indentation}{field}\n"))
}
