//! The author's own changes: all that is neither a restored nor a missed mutation.
//!
//! Changes are measured from a *baseline*, the clean file with the missed mutations, and piece by
//! piece. A piece is an outermost function, or a line outside any, so moving one costs nothing.

use mbhmpi_python::{Kind, Tree};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::repair::Repair;
use super::status::Status;
use crate::Distance;
use crate::mapping::{Images, Mapping};
use crate::outline::{Outline, Part};

/// Neighbouring lines that the author changed. Either text may be empty.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct OwnEdit {
    /// The first line in the repaired file.
    pub line: usize,
    pub before: String,
    pub after: String,
}

pub(crate) struct OwnWork {
    pub(crate) edits: Vec<OwnEdit>,
    pub(crate) distance: usize,
    pub(crate) exact: bool,
    /// The nodes of the clean pieces that hold a mutation or a change.
    pub(crate) clean_nodes: usize,
}

impl OwnWork {
    pub(crate) fn of(repair: &Repair, statuses: &[Status]) -> Self {
        let sites = repair.sites;
        let tree = sites.key.with_faults(|index| statuses[index] == Status::Missed);
        let baseline = Outline::of(&tree);
        let (to_fixed, from_clean) =
            (Mapping::of(&baseline, &repair.fixed), Mapping::of(&sites.clean, &baseline));
        let images = to_fixed.between(&baseline, &repair.fixed);
        let to_clean = from_clean.between(&sites.clean, &baseline).reversed();

        let mut touched = FxHashSet::default();
        for site in &sites.all {
            let parts = site
                .clean
                .iter()
                .map(|changed| sites.clean.part(changed.index))
                .chain([sites.host(site)]);
            touched.extend(parts.map(|part| part.function().unwrap_or(part.line()).index()));
        }
        let (mut distance, mut exact) = (0, true);
        for old in pieces(&baseline) {
            let edits = match counterpart(images, old) {
                None => nodes(old),
                Some(new) if content(old) == content(new) => usize::from(
                    !is_function(old) && !old.is_definition() && !images.keeps_place(old),
                ),
                Some(new) => {
                    let found = Distance::between(
                        &old.counted(is_function(old)),
                        &new.counted(is_function(new)),
                    );
                    exact &= found.exact;
                    found.edits
                }
            };
            distance += edits;
            touched.extend(to_clean.of(old).filter(|_| edits > 0).map(Part::index));
        }
        let added =
            pieces(&repair.fixed).filter(|&new| counterpart(images.reversed(), new).is_none());
        distance += added.map(nodes).sum::<usize>();
        let clean_nodes = touched.iter().map(|&index| nodes(sites.clean.part(index))).sum();
        Self { edits: edits(images), distance, exact, clean_nodes }
    }
}

fn is_function(line: Part) -> bool {
    line.kind() == Kind::Def
}

fn pieces<'o>(outline: &'o Outline) -> impl Iterator<Item = Part<'o>> {
    outline.root().lines_outside(is_function).skip(1)
}

fn counterpart<'o>(images: Images<'o>, piece: Part) -> Option<Part<'o>> {
    images.of(piece).filter(|&image| image.function().is_none_or(|function| function == image))
}

fn content(piece: Part) -> u64 {
    if is_function(piece) { piece.deep_hash() } else { piece.hash() }
}

fn nodes(piece: Part) -> usize {
    piece.counted(is_function(piece)).len()
}

fn edits(images: Images) -> Vec<OwnEdit> {
    let back = images.reversed();
    // Each changed line, with the line of the repaired file at or after which it belongs.
    let mut changes: Vec<(Part, Option<Part>, Option<Part>)> = Vec::new();
    for new in images.to.root().lines() {
        let old = back.of(new);
        let is_wrapped = || {
            new.parent().is_some_and(|parent| back.of(parent).is_none())
                || old.and_then(Part::parent).is_some_and(|parent| images.of(parent).is_none())
        };
        let stays = |old: Part| old.is_definition() || back.keeps_place(new) || is_wrapped();
        if !old.is_some_and(|old| old.hash() == new.hash() && stays(old)) {
            changes.push((new, old, Some(new)));
        }
    }
    let mut last_image = images.to.root();
    for old in images.from.root().lines() {
        match images.of(old) {
            Some(image) => last_image = image,
            None => changes.push((last_image, Some(old), None)),
        }
    }
    changes.sort_by_key(|(place, ..)| place.index());

    let follows = |a: &(Part, _, _), b: &(Part, _, Option<Part>)| {
        b.0 == a.0 || b.2.is_some() && b.0.index() == a.0.index() + a.0.header_size()
    };
    let edit = |run: &[(Part, Option<Part>, Option<Part>)]| {
        let first = run.iter().find_map(|change| change.2);
        let after_place = || {
            images.to.tree().position(run[0].0.header_range().end).line
                + usize::from(run[0].0.index() > 0)
        };
        OwnEdit {
            line: first.map_or_else(after_place, Part::line_number),
            before: text_of(images.from.tree(), run.iter().filter_map(|change| change.1)),
            after: text_of(images.to.tree(), run.iter().filter_map(|change| change.2)),
        }
    };
    changes.chunk_by(follows).map(edit).collect()
}

/// The lines one below the other, without the indentation that they share.
fn text_of<'o>(tree: &Tree, lines: impl Iterator<Item = Part<'o>> + Clone) -> String {
    let indentation = |line: Part| tree.indentation_at(line.header_range().start);
    let shared = lines
        .clone()
        .map(indentation)
        .min_by_key(|indentation| indentation.len())
        .unwrap_or_default();
    let texts: Vec<_> = lines
        .map(|line| format!("{}{}", indentation(line), &tree.text()[line.header_range()]))
        .collect();
    let rows = texts
        .iter()
        .flat_map(|text| text.lines())
        .map(|row| row.strip_prefix(shared).unwrap_or(row));
    rows.collect::<Vec<_>>().join("\n")
}
