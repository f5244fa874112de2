//! A missed mutant as the study knows it: its sites, its tests, and the versions of its files.

use std::collections::BTreeMap;

use mbhmpi_python::{Kind, Node, Source, Tree};
use mbhmpi_runtime::Mutation;

use super::lab::Version;
use super::marks::{Mark, marked};
use super::site::Site;
use super::syntax::replaced;
use crate::RunError;
use crate::judging::{Coverage, Reach, Subject};
use crate::places::line_of;

/// A mutant's sites are numbered from a multiple of this, so any further edits go unwatched.
const MOST_SITES: usize = 64;

pub(super) struct Target<'a> {
    number: usize,
    pub(super) subject: Subject<'a>,
    pub(super) reach: Reach,
    /// In the order of their files and positions.
    edits: Vec<Edited<'a>>,
}

struct Edited<'a> {
    edit: &'a Mutation,
    source: &'a Source,
    site: Option<Site<'a>>,
}

/// The number under which the arguments of a function are noted. No site has it.
pub(super) const ARGUMENTS: usize = 0;

/// A statement around a site is counted under this number plus its offset.
const APPROACHES: usize = 1 << 30;

impl<'a> Target<'a> {
    /// `number` tells it from the other targets.
    pub(super) fn new(
        number: usize,
        edits: &'a [Mutation],
        sources: &'a BTreeMap<String, Source>,
        coverage: &Coverage,
    ) -> Result<Self, RunError> {
        let is_stale = |edit: &&Mutation| {
            let source = sources.get(&edit.file);
            source.and_then(|source| source.text().get(edit.range.clone())) != Some(&edit.original)
        };
        if let Some(edit) = edits.iter().find(is_stale) {
            let cause = "it has changed since the run, or is no longer among the sources";
            return Err(RunError::bad(&edit.file, cause));
        }
        let subject = Subject::of_edits(edits, |file| &sources[file]);
        let edited = |(position, edit): (usize, &'a Mutation)| {
            let source = &sources[&edit.file];
            let text = replaced(source.text(), edit.range.clone(), &edit.replacement);
            let site = Tree::parse(&text).ok().filter(|_| position < MOST_SITES).and_then(|tree| {
                Site::between(source.tree(), &tree, (number + 1) * MOST_SITES + position)
            });
            Edited { edit, source, site }
        };
        let mut edits: Vec<_> = edits.iter().enumerate().map(edited).collect();
        edits.sort_by_key(|Edited { edit, .. }| (&edit.file, edit.start));
        Ok(Self { number, reach: coverage.reach(&subject), subject, edits })
    }

    pub(super) fn sites(&self) -> impl Iterator<Item = &Site<'a>> + Clone {
        self.edits.iter().filter_map(|edited| edited.site.as_ref())
    }

    /// The edit that stands for the whole: the first in a function, if there is one.
    fn leading(&self) -> &Edited<'a> {
        let rank = |edited: &&Edited<'_>| {
            edited.site.as_ref().map_or(2, |site| usize::from(site.node.function().is_none()))
        };
        self.edits.iter().min_by_key(rank).expect("a mutant has an edit")
    }

    pub(super) fn file(&self) -> &'a str {
        &self.leading().edit.file
    }

    /// The clean code that the mutant changes.
    pub(super) fn node(&self) -> Node<'a> {
        let Edited { edit, source, site } = self.leading();
        site.as_ref().map_or_else(|| line_of(source.tree(), edit), |site| site.node)
    }

    /// The outermost function that holds the change, in its body or its header.
    pub(super) fn function(&self) -> Option<Node<'a>> {
        self.node().outermost_function()
    }

    pub(super) fn class(&self) -> Option<Node<'a>> {
        let start = self.function().unwrap_or(self.node());
        start.ancestors().find(|node| node.kind() == Kind::Class)
    }

    /// The statements of its function that hold the change, the innermost first. Each has the number
    /// under which the clean code counts its runs.
    pub(super) fn approach(&self) -> impl Iterator<Item = (usize, Node<'a>)> + use<'a> {
        let holders = self.node().ancestors().filter(|node| {
            node.kind().is_statement() && node.function().is_some() && !node.is_frozen()
        });
        holders.map(|statement| (APPROACHES + statement.range().start, statement))
    }

    /// Whether a part of it runs only when its module is imported.
    pub(super) fn is_outside_functions(&self) -> bool {
        self.sites().any(|site| site.node.function().is_none())
    }

    /// Whether it changes a definition, whose value cannot be compared.
    pub(super) fn is_definition(&self) -> bool {
        self.sites().any(|site| site.is_definition)
    }

    /// Targets with the same key share the clean code with all their marks.
    pub(super) fn sharing_key(&self) -> (&'a str, usize, bool, Option<usize>) {
        let holder = self.function().or(self.class()).unwrap_or(self.node().line());
        let own = (self.edits.len() > 1).then_some(self.number);
        (self.file(), holder.range().start, self.is_outside_functions(), own)
    }

    pub(super) fn mutant(&self) -> Version<'a> {
        let mut version = Version::default();
        self.edits.iter().for_each(|edited| version.add(edited.edit.clone(), edited.source));
        version
    }

    pub(super) fn marked_mutant(&self) -> Option<Version<'a>> {
        let mut version = Version::default();
        for edits in self.edits.chunk_by(|a, b| a.edit.file == b.edit.file) {
            let mut text = edits[0].source.text().to_owned();
            for Edited { edit, .. } in edits.iter().rev() {
                text.replace_range(edit.range.clone(), &edit.replacement);
            }
            let marks = edits.iter().flat_map(|own| own.marks_among(edits));
            edits[0].change_file_to(&marked(&text, marks)?, &mut version);
        }
        Some(version)
    }

    /// The clean code with the marks of all these targets, and `more` in the first one's file.
    pub(super) fn marked_clean(targets: &[&Self], more: Vec<Mark>) -> Option<Version<'a>> {
        let (first, mut by_file) = (targets.first()?.leading(), BTreeMap::new());
        by_file.insert(&first.edit.file, (first, more));
        for edited in targets.iter().flat_map(|target| &target.edits) {
            let (_, marks) = by_file.entry(&edited.edit.file).or_insert((edited, Vec::new()));
            marks.extend(edited.site.iter().flat_map(|site| site.clean_marks.clone()));
        }
        let mut version = Version::default();
        for (edited, marks) in by_file.into_values() {
            edited.change_file_to(&marked(edited.source.text(), marks)?, &mut version);
        }
        Some(version)
    }
}

impl<'a> Edited<'a> {
    /// Adds the one edit that gives this edit's file the text `new`.
    fn change_file_to(&self, new: &str, version: &mut Version<'a>) {
        let old = self.source.text();
        let shared = |(a, b): (char, char)| (a == b).then(|| a.len_utf8());
        let start: usize = old.chars().zip(new.chars()).map_while(shared).sum();
        let ends = old[start..].chars().rev().zip(new[start..].chars().rev());
        let kept: usize = ends.map_while(shared).sum();
        let range = start..old.len() - kept;
        let edit = Mutation {
            start: self.source.byte_offset(range.start),
            end: self.source.byte_offset(range.end),
            replacement: new[start..new.len() - kept].to_owned(),
            range,
            ..self.edit.clone()
        };
        version.add(edit, self.source);
    }

    fn growth(&self) -> isize {
        self.edit.replacement.len() as isize - self.edit.range.len() as isize
    }

    /// This edit's marks, moved to their places in the file with all the `edits`.
    fn marks_among(&self, edits: &[Self]) -> Vec<Mark> {
        let own = &self.edit.range;
        let moved = |mut mark: Mark| {
            let clean_offset = match mark.offset < own.start + self.edit.replacement.len() {
                true => mark.offset.min(own.start),
                false => mark.offset.saturating_add_signed(-self.growth()),
            };
            let earlier = edits
                .iter()
                .filter(|other| other.edit.range != *own && other.edit.range.end <= clean_offset);
            mark.offset = mark.offset.saturating_add_signed(earlier.map(Self::growth).sum());
            mark
        };
        self.site.iter().flat_map(|site| site.mutant_marks.clone()).map(moved).collect()
    }
}
