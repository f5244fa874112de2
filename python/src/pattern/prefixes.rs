//! Gives a string the prefix `f`, or takes it away, and leaves the rest of its text alone.

use std::ops::Range;

use crate::layout::skip_trivia;
use crate::{Kind, Node};

pub(super) fn without_f(string: Node<'_>) -> Option<String> {
    (string.kind() == Kind::FString).then_some(())?;
    respell(string, |prefix, _| prefix.replace(['f', 'F'], ""))
}

/// Of adjacent literals, only those with a brace get the prefix.
pub(super) fn with_f(string: Node<'_>) -> Option<String> {
    (string.kind() == Kind::Str).then_some(())?;
    respell(string, |prefix, quoted| {
        if quoted.contains('{') { prefix.replace(['u', 'U'], "") + "f" } else { prefix.to_owned() }
    })
}

/// The text of a string with a new prefix for each of its literals.
fn respell(string: Node<'_>, new_prefix: impl Fn(&str, &str) -> String) -> Option<String> {
    let (source, Range { start: mut at, end }) = (string.tree().text(), string.range());
    let mut text = String::new();
    while at < end {
        let opening = at + source[at..end].find(['"', '\''])?;
        let closed = literal_end(string, opening)?;
        let next = skip_trivia(source, closed).min(end);
        text += &new_prefix(&source[at..opening], &source[opening..closed]);
        text += &source[opening..next];
        at = next;
    }
    Some(text)
}

/// The end of the literal whose quote opens at `opening`. Its fields may hold the same quote.
fn literal_end(string: Node<'_>, opening: usize) -> Option<usize> {
    let source = string.tree().text().as_bytes();
    let triple = [source[opening]; 3];
    let quote = &triple[..if source[opening..].starts_with(&triple) { 3 } else { 1 }];
    let fields = string.children().filter(|part| part.kind() == Kind::Interpolation);
    let mut fields = fields.map(Node::range).filter(|field| field.start > opening).peekable();
    let mut at = opening + quote.len();
    while !source.get(at..)?.starts_with(quote) {
        at = match fields.next_if(|field| field.start <= at) {
            Some(field) => field.end,
            None => at + 1 + usize::from(source.get(at) == Some(&b'\\')),
        };
    }
    Some(at + quote.len())
}
