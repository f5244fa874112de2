//! Marks that a mutation leaves in the layout, which would let it be found without thought.

use mbhmpi_python::{Source, Tree};

use crate::Planted;
use crate::text::{self, line_end, line_start, next_line, previous_line};

/// No line up to this long stands out.
const ORDINARY_WIDTH: usize = 79;
/// A line that runs on for this many bytes has no layout to spoil.
const ENDLESS: usize = 1000;

pub(super) struct Layout<'t> {
    tree: &'t Tree,
    width: usize,
}

impl<'t> Layout<'t> {
    pub(super) fn of(tree: &'t Tree) -> Self {
        Self { tree, width: widest(tree.text()).max(ORDINARY_WIDTH) }
    }

    /// Makes the deletion of whole lines take along the comment above them, if it spoke of them
    /// alone, and the blank lines that would be left doubled or at the top of a block.
    pub(super) fn tidied(&self, mut fault: Planted, source: &Source) -> Planted {
        let (text, mut range) = (self.tree.text(), fault.range());
        let is_line_start = |offset| offset == line_start(text, offset);
        if !fault.mutation.replacement.is_empty()
            || !is_line_start(range.start)
            || !is_line_start(range.end)
        {
            return fault;
        }
        let indentation = self.tree.indentation_at(range.start).len();
        let ends_paragraph = self.content(range.end).is_empty()
            || self.tree.indentation_at(range.end).len() < indentation;
        // The first two lines may name the interpreter and the encoding.
        let is_comment =
            |&above: &usize| self.is_comment(above) && self.tree.position(above).line > 2;
        while let Some(above) =
            previous_line(text, range.start).filter(|line| ends_paragraph && is_comment(line))
        {
            range.start = above;
        }
        let is_blank = |&line: &usize| line < text.len() && self.content(line).is_empty();
        let blank_below: Vec<_> =
            std::iter::successors(Some(range.end), |&line| Some(next_line(text, line)))
                .take_while(is_blank)
                .collect();
        let blank_above: Vec<_> =
            std::iter::successors(previous_line(text, range.start), |&line| {
                previous_line(text, line)
            })
            .take_while(is_blank)
            .collect();
        let opens_block =
            previous_line(text, range.start).is_none_or(|above| self.content(above).ends_with(':'));
        if opens_block || blank_above.len() > blank_below.len() && !ends_paragraph {
            range.end = blank_below.last().map_or(range.end, |&last| next_line(text, last));
        } else if ends_paragraph {
            range.start = blank_above.last().copied().unwrap_or(range.start);
        }
        let position = self.tree.position(range.start);
        (fault.mutation.line, fault.mutation.column) = (position.line, position.column);
        (fault.mutation.start, fault.mutation.end) =
            (source.byte_offset(range.start), source.byte_offset(range.end));
        fault.text_start = (range.start != fault.mutation.start).then_some(range.start);
        fault.mutation.original = text[range].to_owned();
        fault
    }

    /// Whether the fault leaves a `pass`, a comment without its code, or the longest line of the file.
    pub(super) fn gives_away(&self, fault: &Planted) -> bool {
        let (text, range) = (self.tree.text(), fault.range());
        let (ahead, behind) = (text[range.end..].bytes(), text[..range.start].bytes().rev());
        if runs_on(ahead) || runs_on(behind) {
            return false;
        }
        let lines = line_start(text, range.start)..line_end(text, range.end);
        let after = [
            &text[lines.start..range.start],
            &fault.mutation.replacement,
            &text[range.end..lines.end],
        ]
        .concat();
        let before = &text[lines.clone()];
        let count = |text: &str, is_mark: fn(&str) -> bool| {
            text::lines(text).filter(|line| is_mark(line.trim())).count()
        };
        let gains = |is_mark| count(&after, is_mark) > count(before, is_mark);
        let loses_lines = count(&after, |_| true) < count(before, |_| true)
            && fault.mutation.replacement.is_empty();
        let is_below_comment =
            previous_line(text, lines.start).is_some_and(|above| self.is_comment(above));
        gains(|line| line.starts_with('#'))
            || gains(|line| {
                line.split('#')
                    .next()
                    .is_some_and(|code| code.split_whitespace().last() == Some("pass"))
            })
            || loses_lines && is_below_comment
            || widest(&after) > self.width
    }

    fn content(&self, line: usize) -> &str {
        self.tree.text()[line..line_end(self.tree.text(), line)].trim()
    }

    fn is_comment(&self, line: usize) -> bool {
        self.content(line).starts_with('#') && !self.tree.is_inside_string(line)
    }
}

fn runs_on(bytes: impl Iterator<Item = u8>) -> bool {
    bytes.take_while(|byte| !b"\n\r".contains(byte)).nth(ENDLESS).is_some()
}

fn widest(text: &str) -> usize {
    let width = |line: &str| line.trim_start_matches('\u{feff}').trim_end().chars().count();
    text::lines(text).map(width).max().unwrap_or(0)
}
