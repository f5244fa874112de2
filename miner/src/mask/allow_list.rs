//! The literals that are harmless: each holds too little to be a secret, or is a word that the
//! code around it or every Python program spells anyway.

use std::sync::LazyLock;

use mbhmpi_python::{Kind, Node, Tree, is_builtin_name};
use regex::Regex;
use rustc_hash::FxHashSet;

use crate::names::names_attribute;

/// Encodings, platforms, constants, protocols and types of file. Their case does not matter.
const STANDARD_WORDS: &str = "\
    ascii us-ascii utf8 utf-8 utf_8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 latin1 latin-1 \
    iso-8859-1 cp1252 cp437 idna punycode unicode_escape unicode-escape base64 hex gzip deflate \
    strict ignore replace surrogateescape surrogatepass backslashreplace xmlcharrefreplace \
    big little nfc nfd nfkc nfkd utc gmt md5 sha1 sha256 sha512 \
    posix nt win32 windows cygwin darwin linux macos java cpython pypy py2 py3 python2 python3 \
    true false none null nan inf yes no on off and or not in is if else with await async \
    get head post put patch delete options http https ws wss ftp file tcp udp ipv4 ipv6 \
    localhost 127.0.0.1 0.0.0.0 content-type content-length text/plain text/html application/json \
    py pyc pyi txt json yaml yml toml ini cfg csv xml html css js rst md zip tar gz exe \
    __main__ __init__ __init__.py stdin stdout stderr";

/// A number with more significant digits may be a PIN or an account's number.
const MAX_DIGITS: usize = 3;
const MAX_SEPARATOR_LENGTH: usize = 4;
const MAX_FILE_MODE: u128 = 0o7777;
/// A longer string is no word and no short form, and is not searched for one.
const MAX_LENGTH: usize = 80;

/// A mode of `open`, a number of few digits, or the fields of a format among separators.
static SHORT_FORM: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"[rwaxU][bt+]{0,2} | -?[0-9]{1,3} | [0-9]\.[0-9]{1,2}
        | (SEPARATORS (%[-+0]?[0-9]?(\.[0-9])?[a-zA-Z] | \{[0-9]?(![rsa])?\}) T?)+ SEPARATORS",
    )
});
/// What may follow the colon in an f-string's braces.
static FORMAT_SPEC: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(.?[<>=^])? [-+\x20]? \#? [0-9]{0,3} [,_]? (\.[0-9]{0,2})? [a-zA-Z%]?")
});

fn pattern(text: &str) -> Regex {
    let text = text.replace("SEPARATORS", r#"[-_.,:;/=()\[\]<>'"\s]{0,3}"#);
    Regex::new(&format!(r"(?x)\A(?:{text})\z")).expect("the pattern is well formed")
}

/// The allow-list for the literals of some files.
pub(super) struct AllowList<'t> {
    /// The identifiers of those files.
    names: FxHashSet<&'t str>,
    /// Identifiers of other files that count too.
    pub(super) quoted_names: Option<&'t FxHashSet<String>>,
}

impl<'t> AllowList<'t> {
    pub(super) fn of(trees: impl IntoIterator<Item = &'t Tree>) -> Self {
        let nodes = trees.into_iter().flat_map(|tree| tree.root().descendants());
        let names = nodes.filter(|&node| node.kind() == Kind::Name || names_attribute(node));
        Self { names: names.map(Node::label).collect(), quoted_names: None }
    }

    /// The folders and modules of these paths are names too.
    pub(super) fn add_paths(&mut self, paths: impl IntoIterator<Item = &'t str>) {
        self.names.extend(paths.into_iter().flat_map(|path| path.split(['/', '.'])));
    }

    pub(super) fn has_literal(&self, leaf: Node<'_>) -> bool {
        match leaf.kind() {
            Kind::Int | Kind::Float => is_plain_number(leaf),
            _ => {
                let is_in_spec = leaf.parent().is_some_and(|list| list.kind() == Kind::FormatSpec);
                self.has_string(leaf.label()) || is_in_spec && FORMAT_SPEC.is_match(leaf.label())
            }
        }
    }

    pub(super) fn has_string(&self, text: &str) -> bool {
        text.chars().nth(1).is_none()
            || is_separator(text)
            || text.len() <= MAX_LENGTH
                && (self.has_word(without_affixes(text)) || SHORT_FORM.is_match(text))
    }

    pub(super) fn has_word(&self, word: &str) -> bool {
        static STANDARD: LazyLock<FxHashSet<&str>> =
            LazyLock::new(|| STANDARD_WORDS.split_whitespace().collect());
        self.names.contains(word)
            || self.quoted_names.is_some_and(|names| names.contains(word))
            || is_builtin_name(word)
            || STANDARD.contains(&*word.to_ascii_lowercase())
    }

    /// The identifier for whose sake a string is allowed.
    pub(super) fn name_in<'n>(&self, leaf: Node<'n>) -> Option<&'n str> {
        Some(without_affixes(leaf.label())).filter(|word| self.names.contains(word))
    }
}

/// The word of `--force`, `.py` or `name=`.
fn without_affixes(text: &str) -> &str {
    let mut rests = ["--", "-", ".", "/", " "].into_iter().filter_map(|s| text.strip_prefix(s));
    let text = rests.next().unwrap_or(text);
    let suffixes = ["://", ": ", ":", "=", "/", " ", "\n"];
    suffixes.into_iter().find_map(|suffix| text.strip_suffix(suffix)).unwrap_or(text)
}

/// A few signs, or one sign many times.
fn is_separator(text: &str) -> bool {
    let bytes = text.as_bytes();
    bytes.iter().all(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric())
        && (bytes.len() <= MAX_SEPARATOR_LENGTH || bytes.iter().all(|&byte| byte == bytes[0]))
}

/// A number with few digits besides its zeros, a power of two or one less, or a file's mode.
fn is_plain_number(number: Node<'_>) -> bool {
    let label = number.label().trim_end_matches('j');
    let mantissa = if number.kind() == Kind::Float { label.split('e').next() } else { Some(label) };
    let digits = mantissa.unwrap_or(label).replace('.', "");
    let is_octal = number.text().starts_with("0o");
    digits.trim_matches('0').len() <= MAX_DIGITS
        || label.trim_end_matches(".0").parse::<u128>().is_ok_and(|value| {
            value.is_power_of_two()
                || value.checked_add(1).is_none_or(u128::is_power_of_two)
                || is_octal && value <= MAX_FILE_MODE
        })
}
