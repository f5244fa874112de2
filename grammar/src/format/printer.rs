//! Writes tokens with their gaps, and puts back the comments that stood between them.

use std::borrow::Cow;

use super::layout::{Blank, Gap, INDENT, Piece, Tightness};
use crate::concrete::{BOM, Node};
use crate::fragment::{self, Fragment};
use crate::parser::Rule;
use crate::quote;
use crate::scan::is_blank;

const WIDTH: usize = 100;

pub(super) struct Printer<'a> {
    source: &'a str,
    /// The end, in the source, of the last token written.
    read: usize,
    output: String,
    column: usize,
    /// The indentation of the field or item being written. Its further lines hang below it.
    phrase_indent: usize,
    line_indent: usize,
}

impl<'a> Printer<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        let read = if source.starts_with(BOM) { BOM.len() } else { 0 };
        Self { source, read, output: String::new(), column: 0, phrase_indent: 0, line_indent: 0 }
    }

    pub(super) fn print(&mut self, pieces: &[Piece]) {
        for (index, piece) in pieces.iter().enumerate() {
            let between = &self.source[self.read..piece.token.span.start];
            let hanging = self.phrase_indent + INDENT;
            match piece.gap {
                Gap::Line { indent, blank } => {
                    let closes = piece.token.rule == Rule::close_brace;
                    let comment_indent = if closes { indent + INDENT } else { indent };
                    let blank = self.comments(between, comment_indent, blank);
                    self.new_line(indent, blank && !closes);
                    self.phrase_indent = indent;
                }
                _ if between.contains('#') => {
                    self.comments(between, hanging, Blank::Never);
                    self.new_line(hanging, false);
                }
                Gap::Joint(tightness) if !self.fits(&pieces[index..], tightness) => {
                    self.new_line(hanging + tightness.depth * INDENT, false);
                }
                Gap::Joint(_) => self.write(" "),
                Gap::Spaces(count) => self.write(&" ".repeat(count)),
            }
            self.write(&spelling(piece.token, self.line_indent));
            self.read = piece.token.span.end;
        }
    }

    pub(super) fn finish(mut self) -> String {
        self.comments(&self.source[self.read..], 0, Blank::AsWritten);
        self.new_line(0, false);
        self.output
    }

    /// Writes the comments among the blanks `between` two tokens. One that ended a line still does.
    /// Returns whether an empty line is due before the second token.
    fn comments(&mut self, between: &str, indent: usize, mut policy: Blank) -> bool {
        let mut lines = fragment::lines(between).map(|(_, line)| line.trim_matches(is_blank));
        if !self.output.is_empty()
            && let Some(comment) = lines.next().filter(|line| !line.is_empty())
        {
            self.write("  ");
            self.write(comment);
        }
        let is_due = |policy, written| match policy {
            Blank::AsWritten => written,
            policy => policy == Blank::Always,
        };
        let mut empty_lines = 0;
        for line in lines {
            if line.is_empty() {
                empty_lines += 1;
                continue;
            }
            self.new_line(indent, is_due(policy, empty_lines > 0));
            self.write(line);
            (policy, empty_lines) = (Blank::AsWritten, 0);
        }
        // The last of the lines is the second token's own.
        is_due(policy, empty_lines > 1)
    }

    /// Whether the line has room for what follows the joint at the start of `pieces`.
    fn fits(&self, pieces: &[Piece], joint: Tightness) -> bool {
        let mut column = self.column;
        for (index, piece) in pieces.iter().enumerate() {
            column += match piece.gap {
                Gap::Line { .. } => break,
                Gap::Joint(next) if index > 0 && next <= joint => break,
                Gap::Joint(_) => 1,
                Gap::Spaces(count) => count,
            };
            let text = spelling(piece.token, 0);
            column += text.chars().take_while(|c| *c != '\n').count();
            if column > WIDTH || text.contains('\n') {
                break;
            }
        }
        column <= WIDTH
    }

    fn new_line(&mut self, indent: usize, after_empty_line: bool) {
        if !self.output.is_empty() {
            self.write(if after_empty_line { "\n\n" } else { "\n" });
        }
        self.write(&" ".repeat(indent));
        self.line_indent = indent;
    }

    fn write(&mut self, text: &str) {
        self.column = match text.rsplit_once('\n') {
            Some((_, last_line)) => last_line.chars().count(),
            None => self.column + text.chars().count(),
        };
        self.output.push_str(text);
    }
}

fn spelling<'a>(token: &Node<'a>, indent: usize) -> Cow<'a, str> {
    if token.rule != Rule::fragment {
        return token.text.into();
    }
    quote::indented_fragment(&Fragment::new(token.text, 0).code, &" ".repeat(indent)).into()
}
