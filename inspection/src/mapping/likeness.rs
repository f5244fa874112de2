//! How alike two pieces of code are.

use mbhmpi_python::{Kind, dice};

use crate::outline::Part;

/// The kinds and the words of some code, in no order.
pub(crate) struct Tokens(Vec<u64>);

impl Tokens {
    pub(crate) fn of<'o>(parts: impl Iterator<Item = Part<'o>>) -> Self {
        let tokens = |part: Part| [Some(part.kind() as u64), part.is_word().then(|| part.symbol())];
        Self::sorted(parts.filter(|part| part.is_counted()).flat_map(tokens).flatten())
    }

    /// The words alone, which tell more about where code came from than its shape does.
    pub(crate) fn words<'o>(parts: impl Iterator<Item = Part<'o>>) -> Self {
        Self::sorted(parts.filter(|part| part.is_word()).map(Part::symbol))
    }

    fn sorted(tokens: impl Iterator<Item = u64>) -> Self {
        let mut tokens: Vec<_> = tokens.collect();
        tokens.sort_unstable();
        Self(tokens)
    }
}

/// The share of their tokens that two pieces have in common, in percent.
pub(crate) fn likeness(Tokens(old): &Tokens, Tokens(new): &Tokens) -> u32 {
    // The small term keeps an exact percentage from being rounded down.
    (100.0 * dice(old, new) + 1e-9) as u32
}

/// Whether two lines share most of their words, or what they assign, call or test.
pub(super) fn is_edit_of(old: Part, new: Part) -> bool {
    let words = |line: Part| Tokens::words(line.header_parts());
    old.is_definition()
        || head(old).is_some() && head(old) == head(new)
        || likeness(&words(old), &words(new)) > 50
        || differ_in_one_word(old, new)
}

/// Whether two lines differ as `rows.sort()` and `keys.sort()` do. They must share a name, or more
/// shape than `a = 0` has.
fn differ_in_one_word(old: Part, new: Part) -> bool {
    let pairs = || old.header_parts().zip(new.header_parts());
    let is_same = |(old, new): &(Part, Part)| old.symbol() == new.symbol();
    old.header_size() == new.header_size()
        && pairs().filter(|pair| !is_same(pair)).count() == 1
        && (pairs().filter(is_same).any(|(old, _)| old.kind() == Kind::Name)
            || old.header_parts().filter(|part| part.is_counted()).count() > 3)
}

fn head(line: Part) -> Option<u64> {
    let first = line.header().find(|part| part.is_counted())?;
    let called = first.header().next().filter(|_| first.kind() == Kind::Call);
    Some(called.unwrap_or(first).hash())
}
