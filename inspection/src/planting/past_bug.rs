//! A bug that the project once fixed, as a fault to plant.

use std::ops::Range;

use mbhmpi_python::Source;
use mbhmpi_runtime::Mutation;

use crate::Planted;

const OPERATOR: &str = "history.past_bug";
const RULE: &str = "history";
const ASK: &str = "Which bugs has this code had before, and is each still fixed?";

/// The edit that undoes a fix in today's file.
pub struct PastBug {
    /// Twelve hexadecimal digits, as a mutation's id has.
    pub id: String,
    /// Offsets into [`Source::text`].
    pub range: Range<usize>,
    pub replacement: String,
    pub keyword: String,
    /// Which change fixed the bug, when, and in which words.
    pub story: String,
}

impl PastBug {
    /// `None` if the file's encoding cannot hold the old code.
    pub(super) fn planted_in(self, file: &str, source: &Source) -> Option<Planted> {
        let Self { id, range, replacement, keyword, story } = self;
        source.encode(&replacement)?;
        let (position, start) =
            (source.tree().position(range.start), source.byte_offset(range.start));
        let text_start = (range.start != start).then_some(range.start);
        let mutation = Mutation {
            id,
            file: file.into(),
            line: position.line,
            column: position.column,
            start,
            end: source.byte_offset(range.end),
            original: source.text()[range.clone()].into(),
            replacement,
            operator: OPERATOR.into(),
            rule: RULE.into(),
            keyword,
            weight: 1.0,
            range,
        };
        Some(Planted { mutation, doc: Some(story), ask: Some(ASK.into()), text_start })
    }
}

impl Planted {
    /// Whether the fault undoes a fix of the project's own. Its `doc` then tells of that fix.
    pub fn is_past_bug(&self) -> bool {
        self.mutation.operator == OPERATOR
    }
}
