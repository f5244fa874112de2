//! What each mutation did to the tree.
//!
//! A *changed part* is one that tells the two versions apart. For `range(n)` to `range(n + 1)`, the
//! clean one is `n`, which moved; the planted ones are the sum, `+` and `1`, and `n` again.

use std::cmp::Reverse;
use std::ops::{Range, RangeInclusive};

use mbhmpi_python::Kind;

use crate::FileKey;
use crate::mapping::{Images, Mapping};
use crate::outline::{Outline, Part, Role};

pub(crate) struct Sites<'k> {
    pub(crate) key: &'k FileKey,
    pub(crate) clean: Outline<'k>,
    pub(crate) mutant: Outline<'k>,
    mapping: Mapping,
    /// A site for each fault, in the key's order.
    pub(crate) all: Vec<Site>,
}

/// The parts that one fault changed, in preorder.
#[derive(Clone, Default)]
pub(crate) struct Site {
    /// The fault's index in the key.
    pub(crate) index: usize,
    pub(crate) clean: Vec<ChangedPart>,
    pub(crate) planted: Vec<ChangedPart>,
}

#[derive(Clone, Copy)]
pub(crate) struct ChangedPart {
    pub(crate) index: usize,
    pub(crate) kind: ChangeKind,
}

/// What became of a part in the other version.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ChangeKind {
    Gone,
    Relabelled,
    Moved,
}

impl<'k> Sites<'k> {
    pub(crate) fn of(key: &'k FileKey) -> Self {
        let (clean, mutant) = (Outline::of(key.clean().tree()), Outline::of(key.mutant().tree()));
        let clean_ranges: Vec<_> = key.faults().iter().map(|fault| fault.range()).collect();
        let planted_ranges = key.planted_ranges();
        let mapping =
            Mapping::within(&clean, &mutant, [&zones(&clean_ranges), &zones(&planted_ranges)]);
        let images = mapping.between(&clean, &mutant);
        let mut all: Vec<_> =
            (0..clean_ranges.len()).map(|index| Site { index, ..Site::default() }).collect();
        let owners = changed_parts(
            images,
            &clean_ranges,
            |_| None,
            |site, changed| all[site].clean.push(changed),
        );
        let owner_of_image = |part: Part| owners[images.reversed().of(part)?.index()];
        changed_parts(images.reversed(), &planted_ranges, owner_of_image, |site, changed| {
            all[site].planted.push(changed)
        });
        Self { key, clean, mutant, mapping, all }
    }

    pub(crate) fn clean_to_mutant(&self) -> Images<'_> {
        self.mapping.between(&self.clean, &self.mutant)
    }

    /// The part of the clean file directly below which the site lies.
    pub(crate) fn host(&self, site: &Site) -> Part<'_> {
        let to_clean = self.clean_to_mutant().reversed();
        let in_clean =
            site.clean.first().and_then(|changed| self.clean.part(changed.index).parent());
        let in_mutant = || {
            self.mutant
                .part(site.planted.first()?.index)
                .ancestors()
                .skip(1)
                .find_map(|part| to_clean.of(part))
        };
        in_clean.or_else(in_mutant).unwrap_or(self.clean.root())
    }

    /// The branch of its host in which a site of whole lines lies. `None` for one in a header.
    pub(crate) fn branch_of(&self, site: &Site) -> Option<Role> {
        let first = site.clean.first().map(|changed| self.clean.part(changed.index));
        let first = first.or_else(|| Some(self.mutant.part(site.planted.first()?.index)))?;
        first.is_line().then(|| first.role())
    }

    /// The lines of the mutant in which a reader can see the fault. For deleted lines, they are the
    /// two between which those are missing.
    pub(crate) fn visible_lines(&self, site: &Site) -> Vec<RangeInclusive<usize>> {
        let line = |offset| self.mutant.tree().position(offset).line;
        let lines_of = |part: Part| line(part.header_range().start)..=line(part.header_range().end);
        let planted =
            site.planted.iter().map(|changed| (self.mutant.part(changed.index), changed.kind));
        let shown = planted.filter(|&(part, kind)| !part.is_line() || kind != ChangeKind::Moved);
        let start = self.key.planted_ranges()[site.index].start;
        let mut visible: Vec<_> = shown.map(|(part, _)| part.line()).collect();
        if self.is_inline(site) {
            visible.extend(self.clean_to_mutant().of(self.host(site).line()));
        } else if visible.is_empty() {
            let lines = self.mutant.root().lines().skip(1);
            visible
                .extend(lines.clone().take_while(|line| line.header_range().start < start).last());
            let unit = visible.first().and_then(|line| line.function());
            let next = lines.into_iter().find(|line| line.header_range().start >= start);
            visible.extend(next.filter(|line| line.function() == unit));
        }
        visible.dedup();
        visible.into_iter().map(lines_of).chain([line(start)..=line(start)]).collect()
    }

    /// The identifiers that only one version has at the site.
    pub(crate) fn changed_names(&self, site: &Site) -> Vec<&str> {
        let versions = [(&self.clean, &site.clean), (&self.mutant, &site.planted)];
        let parts = versions.into_iter().flat_map(|(outline, changed_parts)| {
            changed_parts
                .iter()
                .filter(|changed| changed.kind != ChangeKind::Moved)
                .map(move |changed| outline.part(changed.index))
        });
        parts.filter(|part| part.kind() == Kind::Name).map(|part| part.syntax().label()).collect()
    }

    /// The lines of the mutant in which a linter may report the effect of a fault on a name: those
    /// of its function, and the imports.
    pub(crate) fn affected_lines(&self, site: &Site) -> Vec<RangeInclusive<usize>> {
        let line = |offset| self.mutant.tree().position(offset).line;
        let is_import = |part: &Part| matches!(part.kind(), Kind::Import | Kind::ImportFrom);
        let unit = self.clean_to_mutant().of(self.host(site).unit());
        let parts = self.mutant.root().lines().filter(is_import).chain(unit);
        parts.map(|part| line(part.range().start)..=line(part.range().end)).collect()
    }

    /// Whether the site is within one line, and no matter of whole lines.
    pub(crate) fn is_inline(&self, site: &Site) -> bool {
        let is_inline = |outline: &Outline, changed_parts: &[ChangedPart]| {
            changed_parts.iter().all(|changed| !outline.part(changed.index).is_line())
        };
        is_inline(&self.clean, &site.clean) && is_inline(&self.mutant, &site.planted)
    }
}

/// Numbers the ranges and the gaps between them, so that the mapping keeps to what was edited.
/// Ranges that touch are one zone.
fn zones(ranges: &[Range<usize>]) -> impl Fn(Part) -> usize + use<> {
    let runs = ranges.chunk_by(|a, b| a.end == b.start);
    let borders: Vec<_> = runs.flat_map(|run| [run[0].start, run[run.len() - 1].end + 1]).collect();
    move |line| borders.partition_point(|&border| border <= line.header_range().start)
}

/// Reports each changed part of one version with its site, and returns the site of each part.
fn changed_parts(
    images: Images,
    ranges: &[Range<usize>],
    known_owner: impl Fn(Part) -> Option<usize>,
    mut report: impl FnMut(usize, ChangedPart),
) -> Vec<Option<usize>> {
    let mut owners = vec![None; images.from.len()];
    for part in images.from.root().descendants() {
        let kind = match images.of(part) {
            None => ChangeKind::Gone,
            Some(image) if image.symbol() != part.symbol() => ChangeKind::Relabelled,
            Some(_) if !images.keeps_place(part) => ChangeKind::Moved,
            Some(_) => continue,
        };
        let is_cause = |&parent: &Part| {
            images.of(parent).is_none() || kind == ChangeKind::Moved && !images.keeps(parent)
        };
        let inherited = part.parent().filter(is_cause).and_then(|parent| owners[parent.index()]);
        let owner = known_owner(part).or(inherited).unwrap_or_else(|| nearest(ranges, part));
        owners[part.index()] = Some(owner);
        report(owner, ChangedPart { index: part.index(), kind });
    }
    owners
}

/// The range that touches the part's own text and not just a child's, or else overlaps it most, or
/// else lies nearest to it.
fn nearest(ranges: &[Range<usize>], part: Part) -> usize {
    let place = part.header_range();
    let rank = |range: &Range<usize>| {
        let overlap = |part: Part| {
            let place = part.header_range();
            range.end.min(place.end) as i64 - range.start.max(place.start) as i64
        };
        let in_children: i64 = part.header().map(|child| overlap(child).max(0)).sum();
        Reverse((overlap(part) > in_children, overlap(part)))
    };
    let first = ranges.partition_point(|range| range.end < place.start).saturating_sub(1);
    let last = ranges.partition_point(|range| range.start <= place.end).min(ranges.len() - 1);
    (first..=last).min_by_key(|&index| rank(&ranges[index])).unwrap_or(last)
}
