//! Writes any text as one token of the language, so that it can never become syntax.

use std::fmt::Write;

use crate::fragment::dedent;
use crate::{Span, SyntaxError};

/// A string that reads back as `text`.
pub fn string(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => quoted.extend(c.escape_default()),
            _ if is_unprintable(c) => quoted.extend(c.escape_unicode()),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

/// A regex literal that means what `pattern` means. To find a text literally, escape it first.
pub fn regex(pattern: &str) -> String {
    let mut quoted = String::from('/');
    let mut characters = pattern.chars();
    while let Some(c) = characters.next() {
        let escaped = c == '\\';
        match if escaped { characters.next().unwrap_or('\\') } else { c } {
            c if is_unprintable(c) => _ = write!(quoted, "\\x{{{:x}}}", u32::from(c)),
            c if escaped || c == '/' => quoted.extend(['\\', c]),
            c => quoted.push(c),
        }
    }
    quoted + "/"
}

/// Python between backticks: one for a plain line, else a fence longer than any run inside.
pub fn fragment(code: &str) -> String {
    indented_fragment(code, "")
}

/// Three backticks, or as many as it takes to hold `code`, here as in Markdown.
pub fn fence(code: &str) -> String {
    let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat((longest_run + 1).max(3))
}

/// A fragment for a line that starts with `indent`.
pub(crate) fn indented_fragment(code: &str, indent: &str) -> String {
    let lines = dedent(code);
    if lines.len() <= 1 && !code.contains('`') {
        return format!("`{}`", lines.first().map_or("", |(_, line)| line));
    }
    let fence = fence(code);
    let mut quoted = format!("{fence}\n");
    for (_, line) in lines {
        if !line.is_empty() {
            quoted.extend([indent, "  ", line]);
        }
        quoted.push('\n');
    }
    quoted + indent + &fence
}

/// Controls, line separators and the marks that reorder text on screen.
fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// The text of the string token `quoted`, which stands at `span`.
pub(crate) fn unquote_string(quoted: &str, span: &Span) -> Result<String, SyntaxError> {
    let mut text = String::new();
    let mut rest = &quoted[1..quoted.len() - 1];
    while let Some((plain, escape)) = rest.split_once('\\') {
        let Some((c, after)) = unescape(escape) else {
            let backslash = span.end - escape.len() - 2;
            let end = backslash + 1 + escape.chars().next().map_or(0, char::len_utf8);
            return Err(SyntaxError::new(backslash..end, "unknown escape in a string")
                .help(r#"the escapes are \\, \", \n, \r, \t and \u{1f40d}"#));
        };
        text.push_str(plain);
        text.push(c);
        rest = after;
    }
    Ok(text + rest)
}

/// The character meant by what follows a backslash, and the text after it.
fn unescape(escape: &str) -> Option<(char, &str)> {
    if let Some(braced) = escape.strip_prefix("u{") {
        let (digits, rest) = braced.split_once('}')?;
        return Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest));
    }
    let (letter, rest) = escape.split_at_checked(1)?;
    let c = match letter {
        "\\" => '\\',
        "\"" => '"',
        "n" => '\n',
        "r" => '\r',
        "t" => '\t',
        _ => return None,
    };
    Some((c, rest))
}
