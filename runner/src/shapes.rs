//! Digests of code that leave out its layout, and whichever names the caller chooses.
//!
//! mbhmpi-accepted.toml stores these digests, so what they give must never change.

use std::sync::LazyLock;

use mbhmpi_python::{Field, Kind, Node, hash_bytes};
use mbhmpi_runtime::Mutation;
use regex::Regex;

/// The nodes of a simple statement, or of the header of a clause or a definition. The name that a
/// definition binds and the `el` of an `elif` are no part of it.
pub(crate) fn header(line: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_inside = move |node: Node<'_>| {
        let kind = node.kind();
        let is_body = kind.holds_lines() || kind.is_statement() || kind.is_clause();
        node.id() == line.id() || !is_body
    };
    let left_out = match line.kind() {
        Kind::Def | Kind::Class => line.get(Field::Name),
        Kind::IfClause => line.get(Field::Marker),
        _ => None,
    };
    line.walk(is_inside).filter(move |&node| is_inside(node) && Some(node) != left_out)
}

/// A digest of `nodes`, in which `spell` gives the text of each identifier.
pub(crate) fn shape<'t, 's>(
    nodes: impl IntoIterator<Item = Node<'t>>,
    spell: impl Fn(Node<'t>) -> &'s str,
) -> u64 {
    nodes.into_iter().fold(0, |hash, node| {
        let kind = node.kind();
        let children = if kind.holds_lines() { 0 } else { node.children().len() as u64 };
        let hash = hash_bytes(hash, &(children << 8 | kind as u64).to_le_bytes());
        match kind {
            Kind::Name => hash_bytes(hash, spell(node).as_bytes()),
            _ => hash_bytes(hash, node.label().as_bytes()),
        }
    })
}

/// A digest of `nodes` in which all identifiers are alike.
pub(crate) fn nameless<'t>(nodes: impl IntoIterator<Item = Node<'t>>) -> u64 {
    shape(nodes, |_| "")
}

/// What a mutant does to its line, in tokens.
pub(crate) struct TokenChange {
    /// How many tokens of the line come before the change, and how many go.
    kept: usize,
    removed: usize,
    pub(crate) added: Vec<String>,
}

impl TokenChange {
    /// `line` is the statement or clause in which the change begins.
    pub(crate) fn of(mutant: &Mutation, line: Node<'_>) -> Self {
        let (text, range) = (line.tree().text(), &mutant.range);
        let before = &text[line.range().start.min(range.start)..range.start];
        let after = &text[range.end..line.range().end.max(range.end)];
        let [old, new] =
            [&mutant.original, &mutant.replacement].map(|code| [before, code, after].concat());
        let (old, new) = (tokens(&old), tokens(&new));
        let is_same = |(a, b): &(&&str, &&str)| a == b;
        let kept = old.iter().zip(&new).take_while(is_same).count();
        let (old, new) = (&old[kept..], &new[kept..]);
        let rest = old.iter().rev().zip(new.iter().rev()).take_while(is_same).count();
        let added = new[..new.len() - rest].iter().map(ToString::to_string).collect();
        Self { kept, removed: old.len() - rest, added }
    }

    /// A digest in which `spell` gives the text of each added token.
    pub(crate) fn digest<'s>(&'s self, spell: impl Fn(&'s str) -> &'s str) -> u64 {
        let place = hash_bytes(self.kept as u64, &(self.removed as u64).to_le_bytes());
        self.added.iter().fold(place, |hash, token| hash_bytes(hash, spell(token).as_bytes()))
    }
}

/// The words and signs of `code`, those in its strings too, less all that a formatter may change.
fn tokens(code: &str) -> Vec<&str> {
    const WORD_OR_SIGN: &str = r#"\w+|\(\)|[^\s'"(),;\\\x{feff}]"#;
    const STRING: &str = r#"(?s:""".*?"""|'''.*?'''|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"#;
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [&format!(r"{STRING}|#[^\r\n]*|{WORD_OR_SIGN}"), WORD_OR_SIGN]
            .map(|pattern| Regex::new(pattern).expect("the pattern is well formed"))
    });
    let ([in_code, in_string], mut tokens) = (&*PATTERNS, Vec::new());
    for token in in_code.find_iter(code).map(|token| token.as_str()) {
        if token.starts_with(['"', '\'']) {
            tokens.push("'");
            tokens.extend(in_string.find_iter(token).map(|token| token.as_str()));
        } else if !token.starts_with('#') {
            tokens.push(token);
        }
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_leave_out_layout_and_comments() {
        assert_eq!(tokens("f('#a', g())"), ["f", "'", "#", "a", "g", "()"]);
        assert_eq!(tokens("f(  # it's\r\n  \"#a\",\r\n  (g()),\r\n)"), tokens("f('#a', g())"));
    }
}
