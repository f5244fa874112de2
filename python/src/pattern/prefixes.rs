//! Gives a string the prefix `f`, or takes it away, and leaves the rest of its text alone.

use std::ops::Range;

use crate::layout::skip_trivia;
use crate::{Kind, Node};

pub(super) fn without_f(string: Node<'_>) -> Option<String> {
    (string.kind() == Kind::FString)
        .then(|| respell(string, |prefix, _| prefix.replace(['f', 'F'], "")))
}

/// The string with the prefix on each of its adjacent literals that has a brace.
pub(super) fn with_f(string: Node<'_>) -> Option<String> {
    let prefix = |prefix: &str, quoted: &str| {
        if quoted.contains('{') { prefix.replace(['u', 'U'], "") + "f" } else { prefix.to_owned() }
    };
    (string.kind() == Kind::Str).then(|| respell(string, prefix))
}

/// The text of a string with a new prefix for each of its literals.
fn respell(string: Node<'_>, new_prefix: impl Fn(&str, &str) -> String) -> String {
    let (source, mut text, mut at) = (string.tree().text(), String::new(), string.range().start);
    for Literal { start, prefix, end, .. } in literals(string) {
        let quoted = &source[start + prefix.len()..end];
        text.extend([&source[at..start], &new_prefix(prefix, quoted), quoted]);
        at = end;
    }
    text
}

/// One of the adjacent literals that a string is made of.
pub(crate) struct Literal<'t> {
    start: usize,
    pub(crate) prefix: &'t str,
    pub(crate) quote: &'t str,
    pub(crate) end: usize,
}

pub(crate) fn literals(string: Node<'_>) -> impl Iterator<Item = Literal<'_>> {
    let (source, Range { start: mut at, end }) =
        (&string.tree().text()[..string.range().end], string.range());
    // A field may hold the quote of its own literal.
    let mut fields = string
        .children()
        .filter(|part| part.kind() == Kind::Interpolation)
        .map(Node::range)
        .peekable();
    std::iter::from_fn(move || {
        let start = skip_trivia(source, at);
        let opening = start + source[start..end].find(['"', '\''])?;
        let is_triple =
            ["\"\"\"", "'''"].iter().any(|triple| source[opening..].starts_with(triple));
        let quote = &source[opening..opening + if is_triple { 3 } else { 1 }];
        at = opening + quote.len();
        while !source.as_bytes().get(at..)?.starts_with(quote.as_bytes()) {
            at = match fields.next_if(|field| field.start <= at) {
                Some(field) => field.end,
                None => at + 1 + usize::from(source.as_bytes().get(at) == Some(&b'\\')),
            };
        }
        at += quote.len();
        Some(Literal { start, prefix: &source[start..opening], quote, end: at })
    })
}
