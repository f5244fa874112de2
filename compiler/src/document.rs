//! The text of one rule file, and places in it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use mbhmpi_grammar::Span;
use mbhmpi_python::Position;

pub(crate) const STANDARD: &str = "std:";

pub struct Document {
    path: PathBuf,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl Document {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into(), line_starts: OnceLock::new() })
    }

    /// The path as the user gave it, or `std:NAME`.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The `NAME` of `std:NAME`.
    pub fn standard_name(&self) -> Option<&str> {
        standard_name(&self.path)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn position(&self, offset: usize) -> Position {
        let (index, line) = self.line_at(offset);
        let before = &self.text[line.start..offset.clamp(line.start, line.end)];
        Position { line: index + 1, column: before.chars().count() + 1 }
    }

    /// The index, from 0, and the span of the line that holds `offset`.
    pub fn line_at(&self, offset: usize) -> (usize, Span) {
        let index = self.line_starts().partition_point(|&start| start <= offset).saturating_sub(1);
        (index, self.line(index))
    }

    /// A line without its end. Past the last line, the end of the text.
    pub fn line(&self, index: usize) -> Span {
        let start_of = |index: usize| *self.line_starts().get(index).unwrap_or(&self.text.len());
        let start = start_of(index);
        start..start + self.text[start..start_of(index + 1)].trim_end_matches(['\r', '\n']).len()
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let first = self.text.len() - self.text.trim_start_matches('\u{feff}').len();
            let ends = self.text.match_indices(['\r', '\n']).map(|(end, _)| end);
            let ends = ends.filter(|&end| !self.text[end..].starts_with("\r\n"));
            std::iter::once(first).chain(ends.map(|end| end + 1)).collect()
        })
    }
}

/// Shows only the path, as the text would drown whatever else is being shown.
impl std::fmt::Debug for Document {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.fmt(f)
    }
}

pub(crate) fn standard_name(source: &Path) -> Option<&str> {
    source.to_str()?.strip_prefix(STANDARD)
}
