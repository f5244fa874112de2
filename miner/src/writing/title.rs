//! Words an operator by the fix that it undoes.

use std::sync::LazyLock;

use regex::Regex;

use super::nouns::{MAX_NAME_LENGTH, slug};
use super::spelling::Home;
use super::wording::Wording;
use crate::placeholder::WORDS;

/// Words that say only that a change is a fix, and articles.
const FILLERS: &str = "a an the fix fixes fixed fixing bug bugfix hotfix issue issues closes \
    close resolve resolves gh pr merge merged pull request masked";
/// A name neither begins nor ends with one of these.
const LINKS: &str = "and or of in on at to for from with without by as if when where that which is \
    are was be being it its not no";
/// A longer account of the edit would bury the title.
const MAX_ACCOUNT_LENGTH: usize = 72;

/// What a history says of one fix.
pub(crate) struct PastFix<'f> {
    pub(crate) title: &'f str,
    pub(crate) citation: &'f str,
    pub(crate) tests: &'f [String],
    pub(crate) home: &'f Home,
    /// Whether the operator undoes all that is left of the fix.
    pub(crate) is_whole: bool,
}

impl Wording {
    /// This wording, led by the fix's title if it has one.
    pub(crate) fn titled(self, fix: &PastFix<'_>) -> Self {
        let PastFix { title, citation, tests, home, is_whole } = fix;
        if title.trim().is_empty() {
            return self;
        }
        let part = if *is_whole { "" } else { "part of " };
        let mut doc = format!(
            "Undoes {part}“{}” ({citation})",
            title.trim().trim_end_matches('.').replace(WORDS, "…")
        );
        doc.extend(home.name().map(|function| format!(" in `{function}`")));
        if self.doc.len() <= MAX_ACCOUNT_LENGTH {
            let (first, rest) = self.doc.split_at(1);
            doc += &format!(": {}{rest}", first.to_lowercase());
        } else {
            doc.push('.');
        }
        doc.extend(tests.first().map(|test| format!(" Its test is in {test}.")));

        let function = home.function.as_deref().or(home.class.as_deref());
        let in_function =
            |name: &str| function.map(|function| slug(&format!("{name} in _{function}")));
        let names = match name_of(title) {
            Some(name) if name.contains('_') => {
                [Some(name.clone()), in_function(&name), Some(format!("{name}_{}", self.name))]
            }
            Some(word) => [in_function(&word), Some(format!("{word}_{}", self.name)), None],
            None => [in_function(&self.name), Some(self.name.clone()), None],
        };
        let mut names = names.into_iter().flatten();
        let name = names.next().unwrap_or_default();
        Self { name, longer_names: names.collect(), doc, ..self }
    }
}

/// The first telling words of a title, as an operator's name.
fn name_of(title: &str) -> Option<String> {
    // A commit's type, a tag in brackets, a reference, and what GitHub calls an advisory's merge.
    static NOISE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?i)^(\w+(\([^)]*\))?!?:\s)|\[[^\]]*\]|:\w+:|\S*#\d+|\b(gh|bpo)-\d+|commit from fork|['’]s\b|['’]",
        )
        .expect("the pattern is well formed")
    });
    let is_among = |list: &str, word: &str| list.split_whitespace().any(|listed| listed == word);
    let plain = NOISE.replace_all(title, "").replace(|c: char| !c.is_alphanumeric(), " ");
    // `KeyError` is two words, and `IPv4` is one.
    let is_acronym = |word: &str| {
        word.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_uppercase))
            || word.ends_with(char::is_uppercase)
    };
    let plain = plain
        .split(' ')
        .map(|word| if is_acronym(word) { word.to_lowercase() } else { word.to_owned() });
    let said = slug(&format!("x {}", plain.collect::<Vec<_>>().join(" ")));
    let words = said.split('_').skip(1).filter(|word| !is_among(FILLERS, word));
    let is_lead =
        |word: &&str| is_among(LINKS, word) || word.starts_with(|c: char| c.is_ascii_digit());
    let (mut kept, mut length) = (Vec::new(), 0);
    for word in words.skip_while(|word| is_lead(word) && !["no", "not"].contains(word)) {
        length += word.len() + 1;
        if length > MAX_NAME_LENGTH + 1 {
            break;
        }
        kept.push(word);
    }
    while kept.pop_if(|word| is_among(LINKS, word)).is_some() {}
    (!kept.is_empty()).then(|| kept.join("_"))
}

#[cfg(test)]
mod tests {
    use super::name_of;

    #[test]
    fn a_name_has_the_telling_words_of_its_title() {
        for (title, name) in [
            ("Fix an open redirect", "open_redirect"),
            ("fix(cart): don't raise a KeyError (#12)", "dont_raise_key_error"),
            (
                "[3.1] Fixed #12 -- the hang in `send_all` when a peer is gone",
                "hang_in_send_all_when_peer_is_gone",
            ),
            (
                "Fix customers being charged twice when a checkout is retried",
                "customers_being_charged_twice",
            ),
            ("Use one port for IPv4", "use_one_port_for_ipv4"),
            ("Fixes #3", ""),
            ("修复错误", ""),
        ] {
            assert_eq!(name_of(title).unwrap_or_default(), name);
        }
    }
}
