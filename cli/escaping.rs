//! Keeping users' text from driving a terminal, hiding from a reader, or commanding a CI server.
//!
//! The runner of GitHub Actions takes a line of any output for a command if the line starts with
//! `::` after white space, or has `##[` anywhere. A lone carriage return starts a line too.

use std::borrow::Cow;
use std::fmt::Write;

/// Control characters, line separators, and Unicode's default ignorable code points, which include
/// the bidirectional controls.
fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
            | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}' | '\u{fffe}' | '\u{ffff}'
            | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// Whether `c` only shapes the character before it, as joiners do in emoji and in Persian.
fn is_shaping(before: char, c: char) -> bool {
    let is_base = !before.is_ascii() && !before.is_whitespace() && !is_invisible(before);
    matches!(c, '\u{200c}' | '\u{200d}' | '\u{fe0e}' | '\u{fe0f}') && is_base
        || (before, c) == ('\u{fe0f}', '\u{200d}')
}

/// `text` with `escape` in place of each invisible character, but for those that `is_kept` says of
/// the text from there on.
fn replace_invisible(
    text: &str,
    is_kept: impl Fn(&str) -> bool,
    escape: impl Fn(&mut String, char),
) -> Cow<'_, str> {
    let (mut escaped, mut copied, mut before) = (String::new(), 0, ' ');
    for (at, c) in text.char_indices() {
        let is_printable = matches!(c, ' '..='~');
        if !is_printable && is_invisible(c) && !is_shaping(before, c) && !is_kept(&text[at..]) {
            escaped += &text[copied..at];
            escape(&mut escaped, c);
            copied = at + c.len_utf8();
            before = ' ';
        } else {
            before = c;
        }
    }
    if copied == 0 { text.into() } else { (escaped + &text[copied..]).into() }
}

fn spell_out(text: &mut String, c: char) {
    text.extend(c.escape_default());
}

/// Text with its invisible characters spelled out, but for those in `kept`.
pub(crate) fn visible<'t>(text: &'t str, kept: &str) -> Cow<'t, str> {
    replace_invisible(text, |rest| rest.starts_with(|c| kept.contains(c)), spell_out)
}

/// Text for a person, in which only line ends, tabs and colours are invisible, and which gives no
/// command.
pub(crate) fn for_person(text: &str) -> String {
    let is_kept = |rest: &str| {
        rest.starts_with(['\n', '\t']) || rest.starts_with("\r\n") || colour(rest).is_some()
    };
    without_commands(&replace_invisible(text, is_kept, spell_out))
}

/// The length of the escape sequence that `text` starts with, if that only sets a colour or a style.
fn colour(text: &str) -> Option<usize> {
    let is_parameter = |c: char| c.is_ascii_digit() || c == ';';
    let rest = text.strip_prefix("\x1b[")?.trim_start_matches(is_parameter).strip_prefix('m')?;
    Some(text.len() - rest.len())
}

/// Text with a backslash in each `::` that starts a line, and in each `##[`. Colours do not part
/// these signs, since a log gets the text without them.
pub(crate) fn without_commands(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    // How many characters the line has had after its indentation, and the last two of them.
    let (mut column, mut last, mut colour_end) = (0, [' '; 2], 0);
    for (at, c) in text.char_indices() {
        colour_end = colour(&text[at..]).map_or(colour_end, |length| at + length);
        if at >= colour_end {
            if (column, last[1], c) == (1, ':', ':') || (last, c) == (['#'; 2], '[') {
                safe.push('\\');
            }
            last = [last[1], c];
            column = match c {
                '\n' | '\r' => 0,
                _ => column + usize::from(column > 0 || !c.is_whitespace()),
            };
        }
        safe.push(c);
    }
    safe
}

/// Compact JSON of the same values, with no invisible character and no command. Either can only be
/// within a string, where any character may be escaped.
pub(crate) fn for_json(json: &str) -> Cow<'_, str> {
    let escape = |text: &mut String, c: char| {
        c.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(text, "\\u{unit:04x}"));
    };
    // Nearly all of a long listing is ASCII, in which JSON has escaped every control but this one.
    let is_plain = json.is_ascii() && !json.contains('\x7f');
    let json = match is_plain {
        true => json.into(),
        false => replace_invisible(json, |rest| rest.starts_with('\n'), escape),
    };
    if json.contains("##[") { json.replace("##[", r"#\u0023[").into() } else { json }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_line_is_a_command_whatever_leads_up_to_it() {
        let cases = [
            ("::error::a", r":\:error::a"),
            ("a\n \t\u{a0}::add-mask::a", "a\n \t\u{a0}:\\:add-mask::a"),
            ("a\r::error::a", r"a\r::error::a"),
            ("\x1b[1m:\x1b[0m:error::a", "\x1b[1m:\x1b[0m\\:error::a"),
            ("\u{200d}::error::a", r"\u{200d}::error::a"),
            ("a ###[error]b", r"a ###\[error]b"),
            ("a.py::test_a x[::2]\r\n", "a.py::test_a x[::2]\r\n"),
        ];
        for (text, expected) in cases {
            assert_eq!(for_person(text), expected);
            assert_eq!(for_person(expected), expected);
        }
    }

    #[test]
    fn what_hides_or_moves_text_is_spelled_out_and_what_shapes_it_is_not() {
        let hidden = "\u{202e}\u{2066}\u{200b}\u{e0041}\u{9b}\x1b]0;a\x07\x1b[2J";
        let expected = r"\u{202e}\u{2066}\u{200b}\u{e0041}\u{9b}\u{1b}]0;a\u{7}\u{1b}[2J";
        assert_eq!(for_person(hidden), expected);
        let shaped = "e\u{301} \u{645}\u{6cc}\u{200c}\u{631} \u{2764}\u{fe0f}\u{200d}\u{1f525}";
        assert_eq!(for_person(shaped), shaped);
    }

    #[test]
    fn json_keeps_its_values() {
        let value = "\\###[error]\u{202e}\u{e0041}\u{7f}\n";
        let json = for_json(&(serde_json::to_string(value).unwrap() + "\n")).into_owned();
        assert_eq!(json, concat!(r#""\\##\u0023[error]\u202e\udb40\udc41\u007f\n""#, "\n"));
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), value);
    }
}
