//! A tokeniser that accepts any text, for the places where the grammar cannot help: measuring
//! nesting before the parser recurses, finding the next item after an error, and half-typed code.

use crate::Span;

/// The words, quoted texts, comments and single signs of `text`. A quoted text that is never closed
/// runs to the end of its line; a fence, to the end of the file.
pub fn tokens(text: &str) -> impl Iterator<Item = Span> + '_ {
    let mut position = 0;
    std::iter::from_fn(move || {
        let rest = text[position..].trim_start_matches(is_blank);
        let start = text.len() - rest.len();
        position = start + token_length(rest)?;
        Some(start..position)
    })
}

pub(crate) fn is_blank(c: char) -> bool {
    c.is_ascii_whitespace()
}

fn token_length(rest: &str) -> Option<usize> {
    let in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '$');
    Some(match rest.chars().next()? {
        '#' => rest.find(['\n', '\r']).unwrap_or(rest.len()),
        '`' if rest.starts_with("```") => fenced_length(rest),
        '`' | '"' | '/' => quoted_length(rest.as_bytes()),
        first if in_word(first) => rest.find(|c| !in_word(c)).unwrap_or(rest.len()),
        sign => sign.len_utf8(),
    })
}

fn fenced_length(rest: &str) -> usize {
    let inside = rest.trim_start_matches('`');
    let fence = &rest[..rest.len() - inside.len()];
    inside.find(fence).map_or(rest.len(), |end| end + 2 * fence.len())
}

fn quoted_length(rest: &[u8]) -> usize {
    let (quote, mut escaped) = (rest[0], false);
    for (index, &byte) in rest.iter().enumerate().skip(1) {
        match byte {
            b'\n' | b'\r' => return index,
            _ if byte == quote && !escaped => return index + 1,
            _ => escaped = byte == b'\\' && !escaped && quote != b'`',
        }
    }
    rest.len()
}
