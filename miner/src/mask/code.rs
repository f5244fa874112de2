//! Copies Python code, with placeholders for its comments and for the literals that are not allowed.

use std::fmt::Write;
use std::ops::Range;

use mbhmpi_python::{Kind, Node, Tree};
use mbhmpi_runtime::cites;
use rustc_hash::{FxHashMap, FxHashSet};

use super::allow_list::AllowList;
use crate::names::is_prose;
use crate::placeholder;

pub(super) struct CodeMasker<'a, 't> {
    allowed: &'a AllowList<'t>,
    /// The number of each value that has been masked.
    numbers: FxHashMap<&'t str, usize>,
    /// The comments that have been masked.
    comments: Vec<&'t str>,
    output: String,
}

impl<'a, 't> CodeMasker<'a, 't> {
    pub(super) fn new(allowed: &'a AllowList<'t>) -> Self {
        Self { allowed, numbers: FxHashMap::default(), comments: Vec::new(), output: String::new() }
    }

    /// `None` if the text has a quote that no literal of the tree accounts for.
    pub(super) fn masked(&mut self, tree: &'t Tree) -> Option<String> {
        self.output.clear();
        self.code(tree.root(), 0..tree.text().len())?;
        Some(std::mem::take(&mut self.output))
    }

    /// Copies `range`, which holds `node` and no other literals than those below it.
    fn code(&mut self, node: Node<'t>, range: Range<usize>) -> Option<()> {
        let is_whole = |node: Node<'_>| {
            is_literal(node) || matches!(node.kind(), Kind::FString | Kind::TString)
        };
        let (text, mut done) = (node.tree().text(), range.start);
        for literal in node.walk(|inner| !is_whole(inner)).filter(|&inner| is_whole(inner)) {
            self.between_literals(text.get(done..literal.range().start)?)?;
            self.literal(literal)?;
            done = literal.range().end;
        }
        self.between_literals(text.get(done..range.end)?)
    }

    fn between_literals(&mut self, mut text: &'t str) -> Option<()> {
        while let Some(start) = text.find(['#', '"', '\'']) {
            let (code, rest) = text.split_at(start);
            rest.starts_with('#').then_some(())?;
            let (comment, rest) = rest.split_at(rest.find(['\n', '\r']).unwrap_or(rest.len()));
            self.output.extend([code, placeholder::comment(cites(comment))]);
            self.comments.push(comment);
            text = rest;
        }
        self.output += text;
        Some(())
    }

    fn literal(&mut self, literal: Node<'t>) -> Option<()> {
        let (kind, text) = (literal.kind(), literal.text());
        // Between the lines of adjacent strings there may be comments.
        if kind.is_leaf() && self.allowed.has_literal(literal) && !text.contains(['\n', '\r']) {
            self.output += text;
            return Some(());
        }
        let quote = text.chars().find(|c| matches!(c, '"' | '\'')).unwrap_or('"');
        match kind {
            Kind::Int | Kind::Float => {
                let suffix = if literal.label().ends_with('j') { "j" } else { ".0" };
                let integer = placeholder::integer(self.number_of(literal));
                self.output.extend([&*integer, if kind == Kind::Float { suffix } else { "" }]);
            }
            Kind::Text => self.string_value(literal, quote),
            Kind::Str | Kind::Bytes => {
                self.output += if kind == Kind::Bytes { "b" } else { "" };
                self.output.push(quote);
                self.string_value(literal, quote);
                self.output.push(quote);
            }
            _ => {
                // A plain string that an f-string follows may touch the keyword before it.
                self.output += if self.output.ends_with(char::is_alphanumeric) { " " } else { "" };
                self.output.extend([if kind == Kind::FString { 'f' } else { 't' }, quote]);
                for part in literal.children() {
                    match part.kind() {
                        Kind::Text => self.string_value(part, quote),
                        _ => self.code(part, part.range())?,
                    }
                }
                self.output.push(quote);
            }
        }
        Some(())
    }

    /// Writes what stands between the quotes.
    fn string_value(&mut self, leaf: Node<'t>, quote: char) {
        if !self.allowed.has_literal(leaf) {
            let number = self.number_of(leaf);
            self.output += &placeholder::string(number, is_prose(leaf.label()));
            return;
        }
        for c in leaf.label().chars() {
            match c {
                '{' | '}' if leaf.kind() == Kind::Text => self.output.extend([c, c]),
                '\n' | '\r' | '\t' | '\\' => self.output.extend(c.escape_default()),
                _ if c == quote => self.output.extend(['\\', c]),
                '\0'..' ' | '\u{7f}'..='\u{ff}' => {
                    _ = write!(self.output, "\\x{:02x}", u32::from(c));
                }
                _ => self.output.push(c),
            }
        }
    }

    fn number_of(&mut self, leaf: Node<'t>) -> usize {
        let next = self.numbers.len() + 1;
        *self.numbers.entry(leaf.label()).or_insert(next)
    }
}

fn is_literal(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Str | Kind::Bytes | Kind::Text | Kind::Int | Kind::Float)
}

/// The strings, the texts of f-strings and the numbers of a file.
pub(super) fn literals(tree: &Tree) -> impl Iterator<Item = Node<'_>> {
    tree.root().descendants().filter(|&node| is_literal(node))
}

/// The comments and the values that masking hides of a file.
pub(crate) fn hidden_texts(tree: &Tree) -> FxHashSet<String> {
    let allowed = AllowList::of([tree]);
    let mut masker = CodeMasker::new(&allowed);
    masker.masked(tree);
    masker.numbers.into_keys().chain(masker.comments).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(code: &str) -> String {
        let tree = Tree::parse(code).unwrap();
        CodeMasker::new(&AllowList::of([&tree])).masked(&tree).unwrap()
    }

    #[test]
    fn harmless_literals_stay_as_they_are_written() {
        for code in [
            r#"open(path, "rb", encoding='UTF-8', errors="replace", newline="\r\n")"#,
            r#"f("", ", ", b"\0", "--------", "%s: %r", "{}/{}", "%Y-%m-%dT%H:%M", "é", "404")"#,
            "f(0, 255, 3600, 86_400, 1024, 0xFFFFFFFF, 0o1777, 0.001, 1e-9, 2.5j)",
            r#"f(hasattr(s, "fileno"), d["fileno"], force, "--force", ".py", "KeyError")"#,
            r#"f"{a!r}: {b:>10.2f} {{{c:#x}}}\n""#,
        ] {
            assert_eq!(masked(code), code);
        }
    }

    #[test]
    fn every_other_literal_and_comment_is_masked_once_and_for_all() {
        for (code, expected) in [
            (r#"f("otter", b'heron', 'otter')"#, r#"f("<masked-1>", b'<masked-2>', '<masked-1>')"#),
            ("'''An otter\nswims.'''  # heron\r\n", "'<masked text 1>'  # <masked>\r\n"),
            ("x = ('r'  # otter\n  'b')  # see #12", "x = ('rb')  # <masked link #0>"),
            (
                r#"f"otter{d['heron']:mink}" 'ibex' f'{x}'"#,
                r#"f"<masked-1>{d['<masked-2>']:<masked-3>}<masked-4>{x}""#,
            ),
            ("f'''{x  # otter\n}'''", "f'{x  # <masked>\n}'"),
            (r#"a in"otter" f"{b}", t"heron""#, r#"a in f"<masked-1>{b}", t"<masked-2>""#),
            (
                "f(4821, 0xDEADBEEFDEADBEEF01, 52.5163, 1234j)",
                "f(999_999_000_010, 999_999_000_020, 999_999_000_030.0, 999_999_000_040j)",
            ),
            (r#"f("!@#$%^", "a1", "f!")"#, r#"f("<masked-1>", "<masked-2>", "<masked-3>")"#),
            ("def f(a: 'otter' = 'heron'): ...", "def f(a: '<masked-1>' = '<masked-2>'): ..."),
            ("match a:\n case {'otter': 1}: ...", "match a:\n case {'<masked-1>': 1}: ..."),
        ] {
            assert_eq!(masked(code), expected);
            assert_eq!(masked(expected), expected);
        }
    }
}
