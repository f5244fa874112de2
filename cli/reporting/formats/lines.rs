//! Lines and columns of a text, whatever its line ends.

use serde::Serialize;

/// Both count from 1. Columns are in UTF-16 units, as in JavaScript and SARIF.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Place {
    pub(crate) line: usize,
    pub(crate) column: usize,
}

pub(crate) struct Lines<'t> {
    text: &'t str,
    /// The first is after the byte order mark.
    starts: Vec<usize>,
}

impl<'t> Lines<'t> {
    pub(crate) fn new(text: &'t str) -> Self {
        let first = text.len() - text.trim_start_matches('\u{feff}').len();
        let breaks = text.match_indices(['\n', '\r']).map(|(at, _)| at);
        let ends = breaks.filter(|&at| !text[at..].starts_with("\r\n"));
        Self { text, starts: [first].into_iter().chain(ends.map(|at| at + 1)).collect() }
    }

    pub(crate) fn place(&self, offset: usize) -> Place {
        let offset = offset.max(self.starts[0]);
        let line = self.starts.partition_point(|&start| start <= offset);
        Place { line, column: self.text[self.starts[line - 1]..offset].encode_utf16().count() + 1 }
    }

    /// The text with `\n` for every line end, and no byte order mark.
    pub(crate) fn plain_text(&self) -> String {
        with_plain_line_ends(&self.text[self.starts[0]..])
    }
}

pub(crate) fn with_plain_line_ends(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn places_ignore_how_a_file_was_saved_and_count_utf_16() {
        for text in ["a\n\n'😀' + b\n", "\u{feff}a\r\n\r\n'😀' + b\r\n", "a\r\r'😀' + b\r"] {
            let lines = Lines::new(text);
            assert_eq!(lines.plain_text(), "a\n\n'😀' + b\n");
            assert_eq!(lines.place(text.find('+').unwrap()), Place { line: 3, column: 6 });
        }
    }
}
