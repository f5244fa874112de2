//! Cuts the clean file and the author's into pieces that can be exchanged whole.
//!
//! A piece is a function, a class's header or another statement outside functions, as whole lines
//! and with the comments above it. The pieces of both versions form one sequence, so any choice of
//! edits gives a file.

use std::ops::Range;

use mbhmpi_python::{Kind, Tree};
use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::edit::{Edit, Resolution};
use crate::Status;
use crate::equivalence::{Ending, Integers, MOST_PARTS, Meaning};
use crate::hotspots::qualified_name;
use crate::mapping::Images;
use crate::outline::{Part, Role};
use crate::scoring::{Repair, Site, literal_status};
use crate::text::{self, line_start, next_line};

/// One version of a piece. It has no lines if it is only comments, or is not in that version.
#[derive(Clone, Default)]
pub(super) struct PieceSide<'o> {
    /// There are several lines if they share a physical line.
    pub(super) lines: Vec<Part<'o>>,
    pub(super) span: Range<usize>,
    /// Whether this is the header of a class, whose body is in other pieces.
    pub(super) is_header: bool,
}

impl<'o> PieceSide<'o> {
    pub(super) fn parts(&self) -> impl Iterator<Item = Part<'o>> + Clone {
        let parts = |line: &Part<'o>| {
            line.descendants().take(if self.is_header { line.header_size() } else { line.size() })
        };
        self.lines.iter().flat_map(parts)
    }

    pub(super) fn name(&self) -> Option<String> {
        self.lines
            .first()
            .filter(|line| line.is_definition())
            .map(|line| qualified_name(line.syntax()))
    }

    fn code(&self) -> impl Iterator<Item = (Kind, &'o str, usize)> {
        self.parts().map(|part| (part.kind(), part.syntax().label(), part.header_size()))
    }
}

pub(super) struct Piece<'o> {
    pub(super) file: usize,
    pub(super) old: PieceSide<'o>,
    pub(super) new: PieceSide<'o>,
    /// The index of its edit. A piece that moved is two pieces with one edit.
    pub(super) edit: Option<usize>,
}

impl Piece<'_> {
    /// Whether the versions differ in more than layout and comments.
    pub(super) fn changes_code(&self) -> bool {
        let hashes = |version: &PieceSide| {
            version
                .lines
                .iter()
                .filter(|_| !version.is_header)
                .map(|line| line.deep_hash())
                .collect::<Vec<_>>()
        };
        hashes(&self.old) != hashes(&self.new) || !self.old.code().eq(self.new.code())
    }

    /// Whether the piece is a function that only says the same in other words. Such an edit brings in no
    /// fault, and no other edit can count on it.
    pub(super) fn is_rewording(&self) -> bool {
        let ([old], [new]) = (&self.old.lines[..], &self.new.lines[..]) else { return false };
        let words = |line: &Part| {
            line.header_parts().map(|part| part.syntax().hash()).skip(1).collect::<Vec<_>>()
        };
        let is_comparable = |line: &Part| line.kind() == Kind::Def && line.size() <= MOST_PARTS;
        is_comparable(old)
            && is_comparable(new)
            && words(old) == words(new)
            && old.hash() == new.hash()
            && {
                let integers = Integers::of(*old);
                let meaning = Meaning { integers: Some(&integers), ignores_messages: false };
                let of_body =
                    |line: &Part| meaning.of_block(&line.branch(Role::Body), Ending::Returns);
                of_body(old) == of_body(new)
            }
    }
}

/// The pieces of all files in order, with their edits numbered from 0.
pub(super) fn of<'o>(repairs: &'o [Repair]) -> Vec<Piece<'o>> {
    let (mut pieces, mut edits) = (Vec::new(), 0);
    for (file, repair) in repairs.iter().enumerate() {
        let images = repair.clean_to_fixed();
        let [old, new] = [images.from, images.to].map(|outline| {
            let (text, root) = (outline.tree().text(), outline.root());
            let head = line_start(text, 0)..head_end(text, root);
            let mut versions = vec![PieceSide { span: head.clone(), ..PieceSide::default() }];
            versions.extend(members(root, head.end));
            let end = versions.last().map_or(0, |last| last.span.end);
            versions.push(PieceSide { span: end..text.len(), ..PieceSide::default() });
            versions
        });
        let mut pairs = vec![(old[0].clone(), new[0].clone())];
        merge(images, &old[1..old.len() - 1], &new[1..new.len() - 1], &mut pairs);
        pairs.push((old[old.len() - 1].clone(), new[new.len() - 1].clone()));

        let mut edit_of = FxHashMap::default();
        for (old, new) in pairs {
            let is_same = unspaced(&images.from.tree().text()[old.span.clone()])
                == unspaced(&images.to.tree().text()[new.span.clone()]);
            let source = new.lines.first().and_then(|&line| images.reversed().of(line));
            let identity = old.lines.first().copied().or(source).map(Part::index);
            let edit = (!is_same).then(|| match identity {
                Some(identity) => *edit_of.entry(identity).or_insert(edits),
                None => edits,
            });
            edits += usize::from(edit == Some(edits));
            pieces.push(Piece { file, old, new, edit });
        }
    }
    pieces
}

/// The end of the comments above the first statement, which belong to the file and not to it.
fn head_end(text: &str, root: Part) -> usize {
    let first = root.body().next().map_or(text.len(), |line| line_start(text, line.range().start));
    match text[line_start(text, 0)..first].trim_end().len() {
        0 => line_start(text, 0),
        length => next_line(text, line_start(text, 0) + length),
    }
}

/// The text without the blank lines above it and the line break after it.
fn unspaced(text: &str) -> &str {
    let first = text.len() - text.trim_start().len();
    text[line_start(text, first)..].trim_end()
}

/// The statements of a module or a class, whose text begins at `start`.
fn members(scope: Part<'_>, mut start: usize) -> Vec<PieceSide<'_>> {
    let (text, mut members) = (scope.syntax().tree().text(), Vec::<PieceSide>::new());
    for line in scope.body() {
        let end = next_line(text, line.range().end);
        match members.last_mut().filter(|last| line.range().start < last.span.end) {
            Some(last) => {
                last.lines.push(line);
                last.span.end = end;
            }
            None => {
                members.push(PieceSide { lines: vec![line], span: start..end, is_header: false })
            }
        }
        start = end;
    }
    members
}

/// Adds both lists as one sequence, in which the pieces that kept their order are pairs.
fn merge<'o>(
    images: Images<'o>,
    old: &[PieceSide<'o>],
    new: &[PieceSide<'o>],
    pairs: &mut Vec<(PieceSide<'o>, PieceSide<'o>)>,
) {
    let old_ids: Vec<_> = old.iter().map(|piece| Some(piece.lines[0].index())).collect();
    let new_ids: Vec<_> =
        new.iter().map(|piece| images.reversed().of(piece.lines[0]).map(Part::index)).collect();
    for run in capture_diff_slices(Algorithm::Myers, &old_ids, &new_ids) {
        let (old, new) = (&old[run.old_range()], &new[run.new_range()]);
        if run.tag() != DiffTag::Equal {
            pairs.extend(old.iter().map(|old| (old.clone(), PieceSide::default())));
            pairs.extend(new.iter().map(|new| (PieceSide::default(), new.clone())));
            continue;
        }
        for (old, new) in old.iter().zip(new) {
            match (opened(old), opened(new)) {
                (Some(old), Some(new)) if old.1 == new.1 => {
                    let [old_members, new_members] =
                        [&old.0, &new.0].map(|header| members(header.lines[0], header.span.end));
                    pairs.push((old.0, new.0));
                    merge(images, &old_members, &new_members, pairs);
                }
                _ => pairs.push((old.clone(), new.clone())),
            }
        }
    }
}

/// The header of a class whose members have lines of their own, and their indentation.
fn opened<'o>(version: &PieceSide<'o>) -> Option<(PieceSide<'o>, &'o str)> {
    let class = Some(version.lines[0]).filter(|line| line.kind() == Kind::Class)?;
    let (tree, first) = (class.syntax().tree(), class.body().next()?.range().start);
    let span = version.span.start..next_line(tree.text(), class.header_range().end);
    let header = PieceSide { lines: vec![class], span, is_header: true };
    (header.span.end <= first).then(|| (header, tree.indentation_at(first)))
}

/// A piece as text.
pub(super) struct Slot {
    pub(super) file: usize,
    pub(super) old: String,
    pub(super) new: String,
    pub(super) edit: Option<usize>,
    /// Whether the piece moved away from this slot. Its other slot then takes a settled text.
    is_vacated: bool,
}

/// The slots, and the edits as if none were held back.
pub(super) fn as_text(repairs: &[Repair], pieces: &[Piece]) -> (Vec<Slot>, Vec<Edit>) {
    let (mut slots, mut edits) = (Vec::<Slot>::new(), Vec::<Edit>::new());
    let (mut reached, mut first_slots) = (0, Vec::new());
    for Piece { file, old, new, edit } in pieces {
        let repair = &repairs[*file];
        let (clean, fixed): (&Tree, &Tree) = (repair.sites.clean.tree(), repair.fixed.tree());
        let (before, after) = (&clean.text()[old.span.clone()], &fixed.text()[new.span.clone()]);
        let start = new.lines.first().map_or(reached, |line| line.range().start);
        let line = fixed.position(start.min(fixed.text().len())).line;
        reached = if new.span.is_empty() && !old.lines.is_empty() { reached } else { new.span.end };
        let mut slot = Slot {
            file: *file,
            old: before.into(),
            new: after.into(),
            edit: *edit,
            is_vacated: false,
        };
        if let Some(index) = *edit {
            if index == edits.len() {
                first_slots.push(slots.len());
                edits.push(Edit {
                    file: *file,
                    line,
                    name: old.name().or_else(|| new.name()),
                    before: String::new(),
                    after: String::new(),
                    first_lines: [line; 2],
                    reason: None,
                    holds_fault: false,
                    faults: Vec::new(),
                    only_adds: false,
                });
            } else if after.is_empty() {
                slot.is_vacated = true;
            } else {
                slots[first_slots[index]].is_vacated = true;
                edits[index].line = line;
            }
            let is_here = |site: &Site| {
                new.span.contains(&repair.place_of(site).header_range().start)
                    && literal_status(repair, site) == Status::Missed
            };
            edits[index].holds_fault |= repair.sites.all.iter().any(is_here);
            for (side, (tree, version)) in [(clean, old), (fixed, new)].into_iter().enumerate() {
                let code = tree.text()[version.span.clone()].trim_start();
                if !code.is_empty() {
                    edits[index].first_lines[side] =
                        tree.position(version.span.end - code.len()).line;
                }
            }
            edits[index].before += &text::dedented(before);
            edits[index].after += &text::dedented(after);
        }
        slots.push(slot);
    }
    (slots, edits)
}

/// The text of one file's slots under these resolutions.
pub(super) fn joined<'s>(
    slots: impl Iterator<Item = &'s Slot>,
    resolutions: &'s [Resolution],
    newline: &str,
) -> String {
    let (mut text, mut follows_dropped) = (String::new(), false);
    for slot in slots {
        let resolution = slot.edit.map(|edit| &resolutions[edit]);
        let next = match resolution {
            // The two versions differ at most in the blank lines that part them from the last.
            None if follows_dropped => &slot.old,
            Some(Resolution::Drop) => &slot.old,
            None | Some(Resolution::Take) => &slot.new,
            Some(Resolution::Settle(_)) if slot.is_vacated => "",
            Some(Resolution::Settle(settled)) => settled,
        };
        if !next.is_empty() && !text.is_empty() && text::without_break(&text).len() == text.len() {
            text += newline;
        }
        text += next;
        follows_dropped = resolution == Some(&Resolution::Drop);
    }
    text
}
