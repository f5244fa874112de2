//! Where a file's comments are. The tree leaves them in the text.

use std::ops::Range;

use mbhmpi_python::{Kind, Node, Tree};

pub(crate) struct Comments<'a> {
    text: &'a str,
    /// Where the comments are, in source order.
    ranges: Vec<Range<usize>>,
}

impl<'a> Comments<'a> {
    /// A `#` outside every string begins a comment.
    pub(crate) fn of(tree: &'a Tree) -> Self {
        let text = tree.text();
        let is_string = |node: Node<'_>| {
            matches!(node.kind(), Kind::Str | Kind::Bytes | Kind::FString | Kind::TString)
        };
        let strings =
            tree.root().walk(move |node| !is_string(node)).filter(|&node| is_string(node));
        let (mut from, mut ranges) = (0, Vec::new());
        for string in strings.map(Node::range).chain(std::iter::once(text.len()..text.len())) {
            while let Some(at) = text.get(from..string.start).and_then(|gap| gap.find('#')) {
                let start = from + at;
                from = text[start..].find(['\n', '\r']).map_or(text.len(), |length| start + length);
                ranges.push(start..from);
            }
            from = from.max(string.end);
        }
        Self { text, ranges }
    }

    /// Where the comments are that begin within `range`.
    pub(crate) fn within(&self, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first = self.ranges.partition_point(|comment| comment.start < range.start);
        self.ranges[first..].iter().take_while(move |comment| comment.start < range.end).cloned()
    }

    /// The comments within `range` or on its last line.
    pub(crate) fn on(&self, range: Range<usize>) -> impl Iterator<Item = &'a str> {
        let first = self.ranges.partition_point(|comment| comment.start < range.start);
        let reaches = move |comment: &&Range<usize>| {
            comment.start < range.end || !self.text[range.end..comment.start].contains(['\n', '\r'])
        };
        self.ranges[first..].iter().take_while(reaches).map(|comment| &self.text[comment.clone()])
    }

    /// The comments on lines of their own right above `start`, if code begins its line there.
    pub(crate) fn above(&self, mut start: usize) -> impl Iterator<Item = &'a str> {
        let (text, last) =
            (self.text, self.ranges.partition_point(|comment| comment.start < start));
        self.ranges[..last].iter().rev().map_while(move |comment| {
            let gap = &text[comment.end..std::mem::replace(&mut start, comment.start)];
            let is_alone =
                text[..comment.start].trim_end_matches([' ', '\t']).ends_with(['\n', '\r']);
            (is_alone && gap.trim_ascii_start().is_empty()).then(|| &text[comment.clone()])
        })
    }
}
