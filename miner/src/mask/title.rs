//! Masks what a fix's title has besides ordinary words, references and the names of its code.

use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::allow_list::AllowList;
use crate::placeholder::WORDS;

/// A shorter value turns up in a title by chance.
const MIN_VALUE_LENGTH: usize = 5;
const OPENING_QUOTES: [char; 6] = ['"', '`', '\'', '“', '‘', '«'];
const CLOSING_QUOTES: [char; 6] = ['"', '`', '\'', '”', '’', '»'];

/// A quotation, or else a run of ASCII without a space. An apostrophe opens no quotation.
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#""[^"]*"? | ``?[^`]+`{0,2} | '[^'\s][^']*'\B | “[^”]*” | ‘[^’]*’ | «[^»]*»
        | [[:graph:]--["`'(\[]] ([[:graph:]--["`']] | '(s|t|d|m|re|ve|ll)\b)*"#,
    )
});
/// A word of a sentence, an acronym, an exception, a compound with a particle, a reference or a
/// version.
static ORDINARY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\A( [A-Za-z][a-z]{0,17}('[a-z]{1,2})? | [A-Z]{2,6}s?
        | ([A-Z][a-z]+){1,3}(Error|Warning|Exception)
        | ([Nn]on|[Rr]e|[Pp]re|[Uu]n|[Ss]ub|[Mm]ulti|[Aa]uto)-[A-Za-z][a-z]{0,17}
        | [A-Za-z][a-z]{0,11}(-(by|of|to|in|on)-[a-z]{1,12}
            |-(in|up|out|off|only|safe|based|level|related|specific|(in)?sensitive))
        | ([-a-z]+/[-a-z]+|[A-Za-z]{0,8})\#[0-9]{1,6} | [Ii]ssue[0-9]{1,6}
        | (gh|bpo|[A-Z]{2,8})-[0-9]{1,5} | CVE-[0-9]{4}-[0-9]{4,6}
        | v?[0-9]{1,2}(\.([0-9]{1,2}|x)){1,2} | e\.g | i\.e )\z",
    )
});

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?x){text}")).expect("the pattern is well formed")
}

/// `values` are those of the literals in the fix's code. Where one is made of ordinary words,
/// nothing else shows that the title quotes it.
pub(super) fn masked<'v>(
    title: &str,
    allowed: &AllowList<'_>,
    values: impl Iterator<Item = &'v str>,
) -> String {
    let with_settings = |value: &'v str| {
        let settings = value.split(['=', ':']).skip(1);
        settings.filter_map(|rest| rest.split([' ', ';', '&', '@']).next()).chain([value])
    };
    let mut values: Vec<_> = values.flat_map(with_settings).map(str::trim).collect();
    values.retain(|value| {
        value.len() >= MIN_VALUE_LENGTH && title.contains(value) && !allowed.has_string(value)
    });
    values.sort_unstable_by_key(|&value| (Reverse(value.len()), value));
    values.dedup();
    let title = values.into_iter().fold(title.to_owned(), without_value);
    PIECE.replace_all(&title, |found: &Captures<'_>| piece(&found[0], allowed)).into_owned()
}

fn without_value(title: String, value: &str) -> String {
    let (mut masked, mut done) = (String::new(), 0);
    for (start, _) in title.match_indices(value) {
        let end = start + value.len();
        if !title[..start].ends_with(char::is_alphanumeric)
            && !title[end..].starts_with(char::is_alphanumeric)
        {
            masked.extend([&title[done..start], WORDS]);
            done = end;
        }
    }
    masked + &title[done..]
}

fn piece(text: &str, allowed: &AllowList<'_>) -> String {
    let rest = text.trim_start_matches(OPENING_QUOTES);
    let is_quoted = rest.len() < text.len();
    let core = match is_quoted {
        true => rest.trim_end_matches(CLOSING_QUOTES),
        false => rest.trim_end_matches(['(', ')', ']', '.', ',', ':', ';', '!', '?']),
    };
    let is_code = |text: &str| {
        let mut names = text.split(['.', ',', '/', '(', ')', '[', ']', ' ']);
        allowed.has_string(text) || names.all(|name| name.is_empty() || allowed.has_word(name))
    };
    // A scope may follow a word, as in `fix(cart): …`.
    let is_prose = || core.split('(').all(|word| ORDINARY.is_match(word) || is_code(word));
    match is_code(core) || !is_quoted && is_prose() {
        true => text.to_owned(),
        false => [&text[..text.len() - rest.len()], WORDS, &rest[core.len()..]].concat(),
    }
}

#[cfg(test)]
mod tests {
    use mbhmpi_python::Tree;

    use super::*;

    fn title(text: &str) -> String {
        let tree = Tree::parse("def load_cart(self): self.total").unwrap();
        masked(text, &AllowList::of([&tree]), ["swordfish", "port=1 pw=marlin"].into_iter())
    }

    #[test]
    fn ordinary_words_references_and_names_stay() {
        for text in [
            "fix(cart)!: don't re-raise a KeyError in load_cart() (#1234)",
            "BUG: off-by-one in the users' `self.total` for 'utf-8' on Python 3.12 - SHOP-41",
            "Größe: 修复错误",
        ] {
            assert_eq!(title(text), text);
        }
    }

    #[test]
    fn what_may_be_a_secret_is_masked_once_and_for_all() {
        for (text, expected) in [
            (r#"Drop "grey heron" (b'red otter')"#, r#"Drop "<masked>" (b'<masked>')"#),
            ("Use `otter`, or ‘heron’", "Use `<masked>`, or ‘<masked>’"),
            ("Drop hunter2, red-otter and GreyHeron.", "Drop <masked>, <masked> and <masked>."),
            ("Fix https://me:otter@db/x for pin 48213", "Fix <masked> for pin <masked>"),
            ("Set password=otter and sk_live_heron", "Set <masked> and <masked>"),
            ("Replace swordfish with marlin", "Replace <masked> with <masked>"),
        ] {
            assert_eq!(title(text), expected);
            assert_eq!(title(expected), expected);
        }
    }
}
