//! What lies in the text around the nodes: lines, indentation, comments and parentheses.

use std::ops::Range;

use crate::{Kind, Node, Tree};

pub(crate) const BOM: &str = "\u{feff}";

/// A place as people count it: from 1, with columns in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// Where each line starts. Python ends a line with `\n`, `\r\n` or `\r`.
pub(crate) fn line_starts(bytes: &[u8]) -> Vec<u32> {
    let ends_line = |&at: &usize| bytes[at] == b'\n' || bytes.get(at + 1) != Some(&b'\n');
    let breaks = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(ends_line);
    std::iter::once(0).chain(breaks.map(|at| at as u32 + 1)).collect()
}

pub(crate) fn position_in(text: &str, line_starts: &[u32], offset: usize) -> Position {
    let line = line_starts.partition_point(|&start| start as usize <= offset);
    let before = &text[line_starts[line - 1] as usize..offset];
    let before = if line == 1 { before.trim_start_matches(BOM) } else { before };
    Position { line, column: before.chars().count() + 1 }
}

pub(crate) fn is_line_break(c: char) -> bool {
    c == '\n' || c == '\r'
}

pub(crate) fn is_blank(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\x0c')
}

pub(crate) fn has_line_break(text: &str) -> bool {
    memchr::memchr2(b'\n', b'\r', text.as_bytes()).is_some()
}

/// The start of the line that holds `offset`, after any byte order mark.
pub(crate) fn line_start(text: &str, offset: usize) -> usize {
    match memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..offset]) {
        Some(at) => at + 1,
        None if text.starts_with(BOM) => BOM.len().min(offset),
        None => 0,
    }
}

/// The end of the line that holds `offset`, before its line break.
pub(crate) fn line_end(text: &str, offset: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text.as_bytes()[offset..]).map_or(text.len(), |at| offset + at)
}

/// Passes over white space, line continuations and comments.
pub(crate) fn skip_trivia(text: &str, mut offset: usize) -> usize {
    loop {
        match text.as_bytes().get(offset) {
            Some(b' ' | b'\t' | b'\x0c' | b'\n' | b'\r' | b'\\') => offset += 1,
            Some(b'#') => offset = line_end(text, offset),
            _ => return offset,
        }
    }
}

/// The characters of `gap` that are no trivia. A gap between nodes never holds a string.
pub(crate) fn marks(text: &str, gap: Range<usize>) -> impl Iterator<Item = (usize, u8)> {
    let next = move |from: usize| {
        let at = skip_trivia(text, from);
        (at < gap.end).then(|| (at, text.as_bytes()[at]))
    };
    std::iter::successors(next(gap.start), move |&(at, _)| next(at + 1))
}

/// Widens `inner` over the pairs of parentheses around it that lie within `bounds`.
pub(crate) fn with_parentheses(
    text: &str,
    inner: Range<usize>,
    bounds: Range<usize>,
) -> Range<usize> {
    let mut openers = Vec::new();
    for (at, mark) in marks(text, bounds.start..inner.start) {
        if mark == b'(' { openers.push(at) } else { openers.clear() }
    }
    if openers.is_empty() {
        return inner;
    }
    let closers = marks(text, inner.end..bounds.end).take_while(|&(_, mark)| mark == b')');
    let outermost = openers.into_iter().rev().zip(closers).last();
    outermost.map_or(inner, |(start, (last, _))| start..last + 1)
}

/// Where the line's content ends, if all that follows `offset` on it is a `separator` or a comment.
pub(crate) fn tail_end(text: &str, offset: usize, separator: char) -> Option<usize> {
    let rest = &text[offset..];
    let rest = rest.trim_start_matches(is_blank).strip_prefix(separator).unwrap_or(rest);
    match rest.trim_start_matches(is_blank).chars().next() {
        Some('#') => Some(line_end(text, offset)),
        Some('\n' | '\r') | None => Some(text.len() - rest.len()),
        Some(_) => None,
    }
}

impl Tree {
    pub fn position(&self, offset: usize) -> Position {
        position_in(&self.text, self.line_starts(), offset)
    }

    pub(crate) fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| line_starts(self.text.as_bytes()))
    }

    /// The file's line end, as its first line has it.
    pub fn newline(&self) -> &'static str {
        match &self.text.as_bytes()[line_end(&self.text, 0)..] {
            [b'\r', b'\n', ..] => "\r\n",
            [b'\r', ..] => "\r",
            _ => "\n",
        }
    }

    /// The white space that begins the line on which `offset` lies.
    pub fn indentation_at(&self, offset: usize) -> &str {
        let line = &self.text[line_start(&self.text, offset)..];
        line[..line.len() - line.trim_start_matches(is_blank).len()].trim_start_matches('\x0c')
    }

    /// Whether only indentation comes before `offset` on its line.
    pub(crate) fn starts_line(&self, offset: usize) -> bool {
        let before = self.text[..offset].trim_end_matches(is_blank);
        before.is_empty() || before == BOM || before.ends_with(is_line_break)
    }

    /// Whether `offset` lies inside a string literal that spans lines.
    pub fn is_inside_string(&self, offset: usize) -> bool {
        let next = self.long_strings.partition_point(|string| string.end <= offset);
        self.long_strings.get(next).is_some_and(|string| string.start < offset)
    }
}

impl Node<'_> {
    /// The node's range with the parentheses that group it.
    pub fn extent(self) -> Range<usize> {
        let groupable =
            self.kind().is_expression() || matches!(self.kind(), Kind::OrPattern | Kind::AsPattern);
        let Some(parent) = self.parent().filter(|_| groupable) else { return self.range() };
        let interior = parent.interior();
        let start = self
            .previous_sibling()
            .map_or(interior.start, |node| node.range().end.max(interior.start));
        with_parentheses(self.tree().text(), self.range(), start..interior.end)
    }

    /// The node's range without its own brackets.
    pub(crate) fn interior(self) -> Range<usize> {
        let bracket = usize::from(self.is_bracketed());
        self.range().start + bracket..self.range().end - bracket
    }
}
