//! Lowers string literals. Adjacent literals become one node, as in CPython.

use std::ops::Range;

use ruff_python_ast::{self as ast, InterpolatedStringElement};

use super::{Builder, span};
use crate::Kind;
use crate::layout::has_line_break;
use crate::tree::flag::VALUE;

/// Literal text that has been read and is not yet a node.
#[derive(Default)]
struct PendingText {
    value: String,
    range: Range<usize>,
}

impl PendingText {
    fn push(&mut self, value: &str, range: Range<usize>) {
        let start = if self.value.is_empty() { range.start } else { self.range.start };
        self.range = start..range.end;
        self.value.push_str(value);
    }
}

impl Builder<'_> {
    fn note_literal(&mut self, range: Range<usize>) {
        let is_nested =
            self.tree.long_strings.last().is_some_and(|outer| self.base + range.start < outer.end);
        if !is_nested && has_line_break(&self.text[range.clone()]) {
            self.tree.long_strings.push(self.base + range.start..self.base + range.end);
        }
    }

    /// Line ends inside a literal are read as `\n`, as CPython reads them.
    fn literal(&mut self, kind: Kind, range: Range<usize>, flags: u8, value: &str) {
        if memchr::memchr(b'\r', value.as_bytes()).is_some()
            && self.text[range.clone()].contains('\r')
        {
            self.leaf(kind, range, flags, &value.replace("\r\n", "\n").replace('\r', "\n"));
        } else {
            self.leaf(kind, range, flags, value);
        }
    }

    pub(super) fn string(&mut self, string: &ast::ExprStringLiteral) {
        string.value.iter().for_each(|part| self.note_literal(span(part)));
        self.literal(Kind::Str, span(string), VALUE, string.value.to_str());
    }

    pub(super) fn bytes(&mut self, bytes: &ast::ExprBytesLiteral) {
        bytes.value.iter().for_each(|part| self.note_literal(span(part)));
        self.literal(
            Kind::Bytes,
            span(bytes),
            VALUE,
            &bytes.value.bytes().map(char::from).collect::<String>(),
        );
    }

    pub(super) fn f_string(&mut self, string: &ast::ExprFString) {
        self.interpolated(Kind::FString, span(string), VALUE, |b, text| {
            for part in &string.value {
                b.note_literal(span(part));
                match part {
                    ast::FStringPart::Literal(literal) => text.push(&literal.value, span(literal)),
                    ast::FStringPart::FString(part) => b.elements(&part.elements, text),
                }
            }
        });
    }

    pub(super) fn t_string(&mut self, string: &ast::ExprTString) {
        self.interpolated(Kind::TString, span(string), VALUE, |b, text| {
            for part in &string.value {
                b.note_literal(span(part));
                b.elements(&part.elements, text);
            }
        });
    }

    fn interpolated(
        &mut self,
        kind: Kind,
        range: Range<usize>,
        flags: u8,
        parts: impl FnOnce(&mut Self, &mut PendingText),
    ) {
        self.node(kind, range, flags, |b| {
            let mut text = PendingText::default();
            parts(b, &mut text);
            b.flush(&mut text);
        });
    }

    fn flush(&mut self, text: &mut PendingText) {
        let PendingText { value, range } = std::mem::take(text);
        if !value.is_empty() {
            self.literal(Kind::Text, range, 0, &value);
        }
    }

    fn elements(&mut self, elements: &[InterpolatedStringElement], text: &mut PendingText) {
        for element in elements {
            match element {
                InterpolatedStringElement::Literal(literal) => {
                    text.push(&literal.value, span(literal))
                }
                InterpolatedStringElement::Interpolation(field) => {
                    self.flush(text);
                    self.node(Kind::Interpolation, span(field), 0, |b| b.interpolation(field));
                }
            }
        }
    }

    fn interpolation(&mut self, field: &ast::InterpolatedElement) {
        self.grouped(span(&*field.expression), |b| b.expression(&field.expression));
        let mut marker = String::from(if field.debug_text.is_some() { "=" } else { "" });
        marker.extend(field.conversion.to_char().into_iter().flat_map(|letter| ['!', letter]));
        let end =
            field.format_spec.as_deref().map_or(span(field).end, |format| span(format).start) - 1;
        self.optional((!marker.is_empty()).then_some(marker), |b, marker| {
            b.leaf(Kind::Marker, b.cursor..end, 0, &marker);
        });
        self.optional(field.format_spec.as_deref(), |b, format| {
            b.interpolated(Kind::FormatSpec, span(format), 0, |b, text| {
                b.elements(&format.elements, text)
            });
        });
    }
}
