//! Byte offsets to and from the protocol's positions, whose columns count UTF-16 units.

use lsp_types::{Position, Range};
use mbhmpi_compiler::Document;
use mbhmpi_grammar::Span;

pub(crate) fn range(document: &Document, span: &Span) -> Range {
    Range::new(position(document, span.start), position(document, span.end))
}

pub(crate) fn span(document: &Document, range: Range) -> Span {
    let start = offset(document, range.start);
    start..offset(document, range.end).max(start)
}

fn position(document: &Document, offset: usize) -> Position {
    let (index, _) = document.line_at(offset);
    let line = whole_line(document, index);
    let before = &document.text()[line.start..offset.clamp(line.start, line.end)];
    Position::new(index as u32, before.encode_utf16().count() as u32)
}

/// A column past the end of its line means the end, as the protocol says.
pub(crate) fn offset(document: &Document, position: Position) -> usize {
    let line = whole_line(document, position.line as usize);
    let mut units = 0;
    let is_past = |&(_, c): &(usize, char)| {
        units += c.len_utf16();
        units > position.character as usize
    };
    let column = document.text()[line.clone()].char_indices().find(is_past);
    column.map_or(line.end, |(column, _)| line.start + column)
}

/// An editor that sends a byte order mark counts it as a character.
fn whole_line(document: &Document, index: usize) -> Span {
    let line = document.line(index);
    if index == 0 { 0..line.end } else { line }
}
