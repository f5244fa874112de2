//! The comments at the end of a mined pack, by which `mine` knows it again.
//!
//! They list a key for each operator that was ever offered, so that one which a person has deleted
//! is not offered again. A pack that is fresh from `mine` also has a checksum of its text.

use std::collections::BTreeSet;
use std::fmt::Write;

use mbhmpi_grammar::syntax::Rewrite;
use mbhmpi_python::hash_bytes;

use crate::library::{Library, MinedOperator, plain_rewrite};

const NOTE: &str =
    "# `mine --update` does not offer these again, so deleting an operator rejects it.";
/// Each line names the format's version. One of another version is an ordinary comment.
const OFFERED: &str = "# offered/1";
const CHECKSUM: &str = "# unedited/1";
const KEYS_A_LINE: usize = 9;

/// Identifies a rewrite, whatever its operator, its layout and its holes are called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(u32);

impl Key {
    pub(crate) fn of(rewrite: &Rewrite) -> Self {
        Self::of_sides([&rewrite.pattern.code, &rewrite.replacement.code])
    }

    pub(crate) fn of_mined(operator: &MinedOperator) -> Self {
        let file = mbhmpi_grammar::parse(&operator.text);
        let written = file.operators.first().and_then(|operator| operator.rewrites.first());
        written.map_or(Self(0), Self::of)
    }

    fn of_sides(sides: [&str; 2]) -> Self {
        Self((hash_bytes(0, plain_rewrite(sides).as_bytes()) >> 24) as u32)
    }
}

/// The library's rule file, with its ledger.
pub fn stamped(library: &Library) -> String {
    let text = with_ledger(&library.text(), &library.operators.iter().map(Key::of_mined).collect());
    format!("{text}{CHECKSUM} {:016x}\n", checksum(&text))
}

/// Whether `text` is still as `mine` wrote it, but for its line ends.
pub fn is_unedited(text: &str) -> bool {
    let stated = text.lines().find_map(|line| line.strip_prefix(CHECKSUM));
    stated.and_then(|hex| u64::from_str_radix(hex.trim(), 16).ok()) == Some(checksum(text))
}

fn checksum(text: &str) -> u64 {
    let lines =
        text.trim_start_matches('\u{feff}').lines().filter(|line| !line.starts_with(CHECKSUM));
    lines.fold(0, |hash, line| hash_bytes(hash_bytes(hash, line.as_bytes()), b"\n"))
}

pub(crate) fn offered(text: &str) -> BTreeSet<Key> {
    let keys = text.lines().filter_map(|line| line.strip_prefix(OFFERED)?.strip_prefix(' '));
    let keys = keys.flat_map(str::split_whitespace);
    keys.filter_map(|hex| u32::from_str_radix(hex, 16).ok().map(Key)).collect()
}

pub(crate) fn without_ledger(text: &str) -> String {
    let is_ours = |line: &str| {
        let is_marked =
            |mark| line.strip_prefix(mark).is_some_and(|rest: &str| rest.starts_with(' '));
        line.trim_end() == NOTE || is_marked(OFFERED) || is_marked(CHECKSUM)
    };
    text.split_inclusive('\n').filter(|line| !is_ours(line)).collect()
}

pub(crate) fn with_ledger(text: &str, offered: &BTreeSet<Key>) -> String {
    let mut text = format!("{}\n", text.trim_end());
    if !offered.is_empty() {
        _ = writeln!(text, "\n{NOTE}");
    }
    for keys in offered.iter().collect::<Vec<_>>().chunks(KEYS_A_LINE) {
        text += OFFERED;
        keys.iter().for_each(|Key(key)| _ = write!(text, " {key:08x}"));
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_depends_on_the_code_and_not_on_its_layout_or_holes() {
        let key = Key::of_sides(["$d.pop($$a, 'x')", "$d.pop($$a)"]);
        assert_eq!(key, Key::of_sides(["$rows.pop( $$keys,\"x\" )", "$rows.pop($$keys)"]));
        assert_ne!(key, Key::of_sides(["$d.get($$a, 'x')", "$d.get($$a)"]));
        assert_eq!(Key::of_sides(["$_ = $_", ""]), Key::of_sides(["$target = $_", ""]));
        assert_ne!(Key::of_sides(["$a - $b", "$a"]), Key::of_sides(["$a - $b", "$b"]));
    }
}
