//! The Python between backticks: dedented, with a way back to the file for each of its places.

use crate::Span;

const BLANKS: [char; 2] = [' ', '\t'];

#[derive(Clone, Debug)]
pub struct Fragment {
    /// The Python, without its margin or blank edges, and with `\n` for every line end.
    pub code: String,
    /// The fragment with its backticks.
    pub span: Span,
    /// Where each line of `code` starts in the file.
    line_starts: Vec<usize>,
}

impl Fragment {
    /// Reads `quoted`, backticks included, which stands at `start` in its file.
    pub(crate) fn new(quoted: &str, start: usize) -> Self {
        let fence = quoted.find(|c| c != '`').unwrap_or(quoted.len() / 2);
        let lines = dedent(&quoted[fence..quoted.len() - fence]);
        Self {
            code: lines.iter().map(|(_, line)| *line).collect::<Vec<_>>().join("\n"),
            span: start..start + quoted.len(),
            line_starts: lines.iter().map(|(offset, _)| start + fence + offset).collect(),
        }
    }

    /// Where a range of `code` stands in the file.
    pub fn locate(&self, range: Span) -> Span {
        let in_file = |offset: usize| {
            let before = &self.code[..self.code.floor_char_boundary(offset)];
            let column = before.len() - before.rfind('\n').map_or(0, |end| end + 1);
            let line = self.line_starts.get(before.matches('\n').count());
            line.map_or(self.span.start, |start| start + column)
        };
        in_file(range.start)..in_file(range.end.max(range.start))
    }
}

/// The lines of `text` without their common margin, each with the offset of what is left of it.
pub(crate) fn dedent(text: &str) -> Vec<(usize, &str)> {
    let has_code = |line: &str| !line.trim_start_matches(BLANKS).is_empty();
    let lines = lines(text.trim_end_matches([' ', '\t', '\r', '\n']));
    let lines: Vec<_> = lines.skip_while(|(_, line)| !has_code(line)).collect();
    let margin = lines
        .iter()
        .filter(|(_, line)| has_code(line))
        .map(|(_, line)| &line[..line.len() - line.trim_start_matches(BLANKS).len()])
        .reduce(|a, b| &a[..a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()])
        .unwrap_or("");
    lines
        .into_iter()
        .map(|(offset, line)| {
            let rest = line.strip_prefix(margin).unwrap_or("");
            (offset + line.len() - rest.len(), rest)
        })
        .collect()
}

/// Lines as Python counts them, ended by `\n`, `\r\n` or `\r`, with their offsets.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let start = next?;
        let end = text[start..].find(['\n', '\r']).map(|length| start + length);
        next = end.map(|end| end + if text[end..].starts_with("\r\n") { 2 } else { 1 });
        Some((start, &text[start..end.unwrap_or(text.len())]))
    })
}
