//! A mutant as the testers know it: its edits, and what kind of code each is in.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use mbhmpi_python::{Field, Kind, Node, Source};
use mbhmpi_runtime::Mutation;

use super::executor::Files;
use crate::definitions::names_bound_by;
use crate::listing::{Pending, statement_lines};
use crate::protocol::{Edit, as_text};

pub(crate) struct Subject<'a> {
    /// At least one. Only a higher-order mutant has several.
    pub(crate) sites: Vec<Site<'a>>,
    /// The test command that the hook gave it.
    pub(crate) command: Option<&'a str>,
    pub(crate) last_killer: Option<String>,
}

/// One edit, and the code around it.
pub(crate) struct Site<'a> {
    pub(crate) edit: Edit<'a>,
    /// The content of the file.
    pub(crate) original: &'a [u8],
    replacement: Vec<u8>,
    pub(crate) place: Place,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    /// In the body of the outermost function on these lines.
    Body(RangeInclusive<usize>),
    /// In code that runs at import, and that makes these variables or the function on these lines.
    Outside { names: Vec<String>, definition: Option<RangeInclusive<usize>> },
}

impl<'a> Subject<'a> {
    /// `source_of` gives the other files that a higher-order mutant edits.
    pub(crate) fn new(
        due: Pending<'a>,
        source_of: impl Fn(&str) -> &'a Source,
        last_killer: Option<String>,
    ) -> Self {
        let candidate = due.candidate;
        let sites = match &candidate.edits[..] {
            [] => vec![Site::new(&candidate.mutant, &due.listing.source, &candidate.statement)],
            edits => Self::of_edits(edits, source_of).sites,
        };
        Self { sites, command: candidate.command.as_deref(), last_killer }
    }

    /// A mutant that is in no listing. It makes at least one edit.
    pub(crate) fn of_edits(edits: &'a [Mutation], source_of: impl Fn(&str) -> &'a Source) -> Self {
        let site = |edit: &'a Mutation| {
            let source = source_of(&edit.file);
            Site::new(edit, source, &statement_lines(edit, source))
        };
        Self { sites: edits.iter().map(site).collect(), command: None, last_killer: None }
    }

    #[cfg(test)]
    pub(super) fn deleting(std::ops::Range { start, end }: std::ops::Range<usize>) -> Self {
        let (file, replacement) = ("app.py", String::new());
        let edit = Edit { file, start, end, replacement, first_line: 1, last_line: 1 };
        let site = Site { edit, original: b"", replacement: Vec::new(), place: Place::Body(1..=1) };
        Self { sites: vec![site], command: None, last_killer: None }
    }

    /// The edit by which the mutant is ordered among its neighbours.
    pub(crate) fn first_edit(&self) -> &Edit<'a> {
        &self.sites[0].edit
    }

    /// Whether the two mutants cannot be made together.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        let meet =
            |a: &Edit<'_>, b: &Edit<'_>| a.start <= b.end && b.start <= a.end && a.file == b.file;
        self.sites.iter().any(|a| other.sites.iter().any(|b| meet(&a.edit, &b.edit)))
    }

    /// The content of each file that `subjects` edit. They must not overlap.
    pub(crate) fn apply_all<'s>(subjects: impl IntoIterator<Item = &'s Self>) -> Files
    where
        'a: 's,
    {
        let mut sites: Vec<_> = subjects.into_iter().flat_map(|subject| &subject.sites).collect();
        sites.sort_by_key(|site| (site.edit.file, site.edit.start, site.edit.end));
        let edited = |sites: &[&Site<'a>]| {
            let (original, mut content, mut done) = (sites[0].original, Vec::new(), 0);
            for Site { edit, replacement, .. } in sites {
                content.extend_from_slice(&original[done..edit.start]);
                content.extend_from_slice(replacement);
                done = edit.end;
            }
            content.extend_from_slice(&original[done..]);
            (sites[0].edit.file.into(), content)
        };
        sites.chunk_by(|a, b| a.edit.file == b.edit.file).map(edited).collect()
    }
}

/// The files that these mutants edit.
pub(super) fn files_of<'a>(subjects: &[Subject<'a>]) -> BTreeSet<&'a str> {
    subjects.iter().flat_map(|subject| &subject.sites).map(|site| site.edit.file).collect()
}

impl<'a> Site<'a> {
    fn new(mutation: &'a Mutation, source: &'a Source, statement: &RangeInclusive<usize>) -> Self {
        let replacement = source.encode(&mutation.replacement);
        let replacement =
            replacement.expect("only a mutant that fits the file's encoding is listed");
        let around: Vec<_> = crate::listing::nodes_around(mutation, source).collect();
        Self {
            edit: Edit {
                file: &mutation.file,
                start: mutation.start,
                end: mutation.end,
                replacement: as_text(&replacement),
                first_line: *statement.start(),
                last_line: *statement.end(),
            },
            original: source.bytes(),
            replacement: replacement.into_owned(),
            place: Place::of(&around, mutation.range.start),
        }
    }

    pub(crate) fn lines(&self) -> RangeInclusive<usize> {
        self.edit.first_line..=self.edit.last_line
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
