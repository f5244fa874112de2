//! How a masked literal is spelled, and how the miner knows one again so that no pattern has it.
//!
//! A placeholder is a literal of the kind that it replaces, so masked code is still Python. Its
//! number counts the masked values of one file in their order, and says nothing of the value.

use std::ops::Range;
use std::sync::LazyLock;

use mbhmpi_python::term::Term;
use mbhmpi_python::{Kind, Node};
use regex::Regex;

/// Stands for some words of a title.
pub(crate) const WORDS: &str = "<masked>";

const NUMBERS: Range<f64> = 999_999_000_000.0..1e12;

/// The miner tells a message from a key by its words, so prose gets a placeholder of several.
pub(crate) fn string(number: usize, is_prose: bool) -> String {
    if is_prose { format!("<masked text {number}>") } else { format!("<masked-{number}>") }
}

/// The placeholders of numbers lie ten apart, so that no two look like an error of off by one.
pub(crate) fn integer(number: usize) -> String {
    format!("999_999_{:03}_{:02}0", number / 100, number % 100)
}

/// Conditions ask whether a comment cites an issue, so the placeholder of such a comment does too.
pub(crate) fn comment(cites: bool) -> &'static str {
    if cites { "# <masked link #0>" } else { "# <masked>" }
}

pub(crate) fn is_placeholder(leaf: Node<'_>) -> bool {
    is_label(leaf.kind(), leaf.label())
}

pub(crate) fn is_placeholder_term(term: &Term) -> bool {
    term.kind().is_some_and(|kind| is_label(kind, term.label()))
}

/// The stretches of masked code between its placeholders.
pub(crate) fn text_around(code: &str) -> impl Iterator<Item = &str> {
    static SPELLING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("<masked[-# a-z0-9]*>|999_999_[_0-9]{7}").expect("the pattern is well formed")
    });
    SPELLING.split(code)
}

fn is_label(kind: Kind, label: &str) -> bool {
    match kind {
        Kind::Str | Kind::Bytes | Kind::Text => label.starts_with("<masked"),
        Kind::Int | Kind::Float => {
            label.trim_end_matches('j').parse().is_ok_and(|value| NUMBERS.contains(&value))
        }
        _ => false,
    }
}
