//! Words for a failed parse: what was expected, what was found, and what may have been meant.

use crate::parser::Rule;
use crate::{SyntaxError, did_you_mean, tokens};

/// The error for a parse that could take none of `expected` at `position`.
pub(crate) fn error(text: &str, position: usize, expected: &[Rule]) -> SyntaxError {
    let Some(token) = tokens(&text[position..]).next() else {
        let end = text.trim_end().len();
        let message = format!("expected {}, found the end of the file", list(expected));
        return SyntaxError::new(end..end, message);
    };
    let span = position + token.start..position + token.end;
    let found = &text[span.clone()];
    if let Some((message, help)) = unclosed(found, expected) {
        let quote = found.find(|c| c != '`').unwrap_or(found.len()).max(1);
        return SyntaxError::new(span.start..span.start + quote, message).help(help);
    }
    let is_in_operator = expected.contains(&Rule::kw_example);
    if is_in_operator && matches!(found, "where" | "also" | "needs" | "scale") {
        let help = "a rewrite reads `a` => `b` where … also … needs … scale …, in this order and \
                    with no other field between";
        return SyntaxError::new(span, format!("`{found}` must follow its rewrite")).help(help);
    }
    let keywords: Vec<_> = expected.iter().filter_map(|rule| keyword(*rule)).collect();
    let help = did_you_mean(found, keywords.iter().map(String::as_str))
        .or_else(|| advice(found, expected).map(str::to_owned));
    let message = format!("expected {}, found {}", list(expected), describe_token(found));
    SyntaxError { span, message, help }
}

/// A quoted text that fails where one is expected can only lack its end.
fn unclosed(found: &str, expected: &[Rule]) -> Option<(&'static str, &'static str)> {
    let wants = |rule| expected.contains(&rule);
    match found.chars().next()? {
        '`' if wants(Rule::fragment) && found.starts_with("```") => {
            Some(("these backticks are never closed", "end the Python with as many backticks"))
        }
        '`' if wants(Rule::fragment) => Some((
            "this backtick is not closed on its line",
            "several lines of Python go between three backticks",
        )),
        '"' if wants(Rule::string) => {
            Some(("this string is not closed on its line", "write a line break as \\n"))
        }
        '/' if wants(Rule::regex) => {
            Some(("this regex is not closed on its line", "end it with a slash"))
        }
        _ => None,
    }
}

fn advice(found: &str, expected: &[Rule]) -> Option<&'static str> {
    let wants = |rule| expected.contains(&rule);
    match found {
        "operator" | "rule" | "set" | "use" | "condition" | "pack" if wants(Rule::close_brace) => {
            Some("the item above lacks its closing brace")
        }
        "=" | "=>" if wants(Rule::kw_find) && wants(Rule::kw_where) => {
            Some("`find` only reports; write `fix` to give a replacement")
        }
        "at" if wants(Rule::kw_operator) => Some("`apply … at` belongs inside a rule"),
        _ if wants(Rule::standard_pack) => Some("write `use std:classic` or `use \"other.mbr\"`"),
        _ if wants(Rule::hole) => None,
        _ if wants(Rule::string) => Some("text goes between double quotes"),
        _ if wants(Rule::regex) => Some("a regex goes between slashes: `$x ~ /^get_/`"),
        _ if wants(Rule::arrow) => Some("a rewrite reads `pattern` => `replacement`"),
        _ => None,
    }
}

fn describe_token(token: &str) -> String {
    match token.chars().next() {
        Some('`') => describe(Rule::fragment),
        Some('"') => describe(Rule::string),
        Some(c) if !c.is_ascii_graphic() && !c.is_alphanumeric() => {
            format!("the character U+{:04X}", u32::from(c))
        }
        _ => format!("`{}`", token.chars().take(40).collect::<String>()),
    }
}

fn list(expected: &[Rule]) -> String {
    let mut words: Vec<String> = Vec::new();
    // A name in quotes is a rare subject, and listing it would suggest that any text will do.
    let is_listed = |rule: &&Rule| **rule != Rule::string || !expected.contains(&Rule::hole);
    for word in expected.iter().filter(is_listed).map(|rule| describe(*rule)) {
        if !words.contains(&word) {
            words.push(word);
        }
    }
    match words.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
        None => "something else".to_owned(),
    }
}

fn keyword(rule: Rule) -> Option<String> {
    format!("{rule:?}").strip_prefix("kw_").map(str::to_owned)
}

fn describe(rule: Rule) -> String {
    let text = match rule {
        Rule::any_of | Rule::all_of | Rule::negation | Rule::test => "a condition",
        Rule::union | Rule::intersection | Rule::difference => "an operator or a set",
        Rule::template | Rule::child | Rule::keywords => "a template, such as `for { if }`",
        Rule::word | Rule::name | Rule::reference | Rule::callee => "a name",
        Rule::wildcard | Rule::everything => "a name",
        Rule::tag => "a tag",
        Rule::hole => "a hole",
        Rule::relation => "a relation",
        Rule::standard_pack => "`std:NAME`",
        Rule::number => "a number",
        Rule::string => "a string",
        Rule::regex => "a regex",
        Rule::fragment => "Python in backticks",
        Rule::comparison => "a comparison, such as `>`",
        Rule::ampersand => "`&`",
        Rule::arrow => "`=>`",
        Rule::bang => "`!`",
        Rule::bar => "`|`",
        Rule::close_brace => "`}`",
        Rule::close_paren => "`)`",
        Rule::colon => "`:`",
        Rule::comma => "`,`",
        Rule::different => "`!=`",
        Rule::ellipsis => "`...`",
        Rule::equals => "`=`",
        Rule::minus => "`-`",
        Rule::open_brace => "`{`",
        Rule::open_paren => "`(`",
        Rule::same => "`==`",
        Rule::tag_prefix => "`tag:`",
        Rule::tilde => "`~`",
        _ => return format!("`{}`", keyword(rule).unwrap_or_else(|| format!("{rule:?}"))),
    };
    text.to_owned()
}
