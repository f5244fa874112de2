//! A mutant as the testers know it: its edit, and what kind of code it is in.

use std::ops::RangeInclusive;

use mbhmpi_python::{Field, Kind, Node};

use crate::definitions::names_bound_by;
use crate::listing::Pending;
use crate::protocol::{Edit, as_text};

pub(crate) struct Subject<'a> {
    pub(crate) edit: Edit<'a>,
    pub(crate) original: &'a [u8],
    replacement: Vec<u8>,
    pub(crate) place: Place,
    /// The test command that the hook gave it.
    pub(crate) command: Option<&'a str>,
    pub(crate) last_killer: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Place {
    /// In the body of the outermost function on these lines.
    Body(RangeInclusive<usize>),
    /// In code that runs at import, and that makes these variables or the function on these lines.
    Outside { names: Vec<String>, definition: Option<RangeInclusive<usize>> },
}

impl<'a> Subject<'a> {
    pub(crate) fn new(due: Pending<'a>, last_killer: Option<String>) -> Self {
        let (candidate, source) = (due.candidate, &due.listing.source);
        let mutation = &candidate.mutant;
        let replacement = source.encode(&mutation.replacement);
        let replacement =
            replacement.expect("only a mutant that fits the file's encoding is listed");
        let holds = |node: &Node<'_>| {
            node.range().start <= mutation.range.start && mutation.range.end <= node.range().end
        };
        let inward =
            std::iter::successors(Some(source.tree().root()), |node| node.children().find(holds));
        Self {
            edit: Edit {
                file: &mutation.file,
                start: mutation.start,
                end: mutation.end,
                replacement: as_text(&replacement),
                first_line: *candidate.statement.start(),
                last_line: *candidate.statement.end(),
            },
            original: source.bytes(),
            replacement: replacement.into_owned(),
            place: Place::of(&inward.collect::<Vec<_>>(), mutation.range.start),
            command: candidate.command.as_deref(),
            last_killer,
        }
    }

    #[cfg(test)]
    pub(super) fn deleting(std::ops::Range { start, end }: std::ops::Range<usize>) -> Self {
        let edit = Edit {
            file: "app.py",
            start,
            end,
            replacement: String::new(),
            first_line: 1,
            last_line: 1,
        };
        Self {
            edit,
            original: b"",
            replacement: Vec::new(),
            place: Place::Body(1..=1),
            command: None,
            last_killer: None,
        }
    }

    pub(crate) fn lines(&self) -> RangeInclusive<usize> {
        self.edit.first_line..=self.edit.last_line
    }

    /// Whether the two edits cannot be made together.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let (a, b) = (&self.edit, &other.edit);
        a.file == b.file && a.start <= b.end && b.start <= a.end
    }

    /// The content of one file with the edits of `subjects`, which must not overlap.
    pub(crate) fn apply_all(subjects: &mut [&Self]) -> Vec<u8> {
        subjects.sort_by_key(|subject| subject.edit.start);
        let (mut content, mut done) = (Vec::new(), 0);
        for Self { edit, original, replacement, .. } in subjects.iter() {
            content.extend([&original[done..edit.start], replacement].concat());
            done = edit.end;
        }
        content.extend(subjects.first().map_or(&[][..], |first| &first.original[done..]));
        content
    }
}

impl Place {
    /// `around` has the nodes that hold an edit which starts at `start`, from the module inward.
    fn of(around: &[Node<'_>], start: usize) -> Self {
        let lines = |node: &Node<'_>| {
            let line_of = |offset| node.tree().position(offset).line;
            line_of(node.range().start)..=line_of(node.range().end)
        };
        let function = around.iter().find(|node| node.kind() == Kind::Def);
        if let Some(function) = function.filter(|function| function.body().range().start <= start) {
            return Self::Body(lines(function));
        }
        let named = around.iter().rev().find(|node| !names_bound_by(**node).is_empty());
        let definition = named.filter(|node| node.get(Field::Body).is_some()).map(lines);
        Self::Outside {
            names: named.map(|node| names_bound_by(*node)).unwrap_or_default(),
            definition,
        }
    }
}
