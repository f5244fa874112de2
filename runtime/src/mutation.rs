//! One change to one file, in the form that outlives the file's tree.

use std::ops::Range;

use mbhmpi_python::Source;
use serde::{Deserialize, Serialize};

/// A mutation serialises to a line of `mutants --json`. Results, keys and findings add their own fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mutation {
    pub id: String,
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// Offsets into [`Source::bytes`].
    pub start: usize,
    pub end: usize,
    pub original: String,
    pub replacement: String,
    pub operator: String,
    pub rule: String,
    /// The keyword of the statement that the rule aimed at.
    pub keyword: String,
    pub weight: f64,
    /// The same range in [`Source::text`]. Whoever stores a mutation restores this on reading.
    #[serde(skip)]
    pub range: Range<usize>,
}

impl Mutation {
    /// The text of the mutated file.
    pub fn text_in(&self, source: &Source) -> String {
        let text = source.text();
        [&text[..self.range.start], &self.replacement, &text[self.range.end..]].concat()
    }

    /// The bytes of the mutated file, if this is a mutation of `source`.
    pub fn bytes_in(&self, source: &Source) -> Option<Vec<u8>> {
        let (clean, replacement) = (source.bytes(), source.encode(&self.replacement)?);
        Some([clean.get(..self.start)?, &replacement, clean.get(self.end..)?].concat())
    }
}
