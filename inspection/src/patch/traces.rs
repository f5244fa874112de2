//! What a copy of a mutated place would look like.

use mbhmpi_python::Kind;

use crate::outline::Part;
use crate::scoring::{Site, Sites};

/// Code with fewer counted nodes, such as `None` or `return`, is too common to trace.
pub(super) const TELLING: usize = 3;

pub(super) struct Traces<'s> {
    /// In each line of the mutant that holds something planted, the smallest telling code around it.
    pub(super) marks: Vec<Part<'s>>,
    /// What a copy that was made after the repair has instead.
    pub(super) clean_marks: Vec<Part<'s>>,
    /// The mutant's lines around those that were added, dropped or moved, or around a common one.
    pub(super) neighbours: Vec<Part<'s>>,
    /// The mutated line, if it is as common as `return True`.
    common: Option<Part<'s>>,
}

impl<'s> Traces<'s> {
    pub(super) fn of(sites: &'s Sites, site: &Site) -> Self {
        let (images, host) = (sites.clean_to_mutant(), sites.host(site));
        let clean: Vec<_> = site.clean.iter().map(|it| sites.clean.part(it.index)).collect();
        let planted: Vec<_> = site.planted.iter().map(|it| sites.mutant.part(it.index)).collect();
        if sites.is_inline(site) {
            let planted = mark(&planted, images.of(host));
            let common = planted.filter(|&line| counted(line) < TELLING);
            let mut neighbours = common.map_or(Vec::new(), |line| around(line, Some));
            neighbours.extend(common);
            let clean_marks = Vec::from_iter(mark(&clean, Some(host)));
            return Self { marks: Vec::from_iter(planted), clean_marks, neighbours, common };
        }
        let [clean, planted] = [clean, planted]
            .map(|parts| Vec::from_iter(parts.into_iter().filter(|it| it.is_line())));
        let is_new = |line: &Part| {
            line.kind() != Kind::Pass
                && images.reversed().of(*line).is_none_or(|was| was.hash() != line.hash())
        };
        let marks: Vec<_> = planted.iter().copied().filter(is_new).collect();
        // Of a site that only adds lines, those lines tell where it is.
        let mut neighbours = match (clean.first(), marks.first()) {
            (Some(&first), _) => around(first, |line| images.of(line)),
            (None, Some(&first)) => around(first, Some),
            (None, None) => Vec::new(),
        };
        let moved =
            Vec::from_iter(planted.into_iter().filter(|it| !neighbours.contains(it)).take(2));
        neighbours.extend(moved);
        Self { marks, clean_marks: clean, neighbours, common: None }
    }

    /// Whether some lines that copy the neighbours are known to be without the fault.
    pub(super) fn is_absent_from(&self, lines: impl Iterator<Item = Part<'s>> + Clone) -> bool {
        if let Some(common) = self.common {
            return lines.into_iter().all(|line| line.blind_hash() != common.blind_hash());
        }
        // A dropped line may have twins in its function, which do not stand in for it.
        let is_there = |clean: &Part| {
            let is_same = |line: &Part| line.hash() == clean.hash();
            let needed = clean.function().map_or(1, |home| home.lines().filter(is_same).count());
            lines.clone().filter(is_same).count() >= needed
        };
        self.only_drops_lines() && self.clean_marks.iter().all(is_there)
    }

    fn only_drops_lines(&self) -> bool {
        let is_dropped = |clean: &Part| self.neighbours.iter().all(|it| it.hash() != clean.hash());
        self.marks.is_empty() && self.clean_marks.iter().any(is_dropped)
    }
}

/// The header above a line and the lines on either side, as the mutant has them.
fn around<'s>(line: Part<'s>, in_mutant: impl Fn(Part<'s>) -> Option<Part<'s>>) -> Vec<Part<'s>> {
    let parent = line.parent().filter(|it| !it.is_definition() && it.index() > 0);
    let sides = [line.earlier().find_map(&in_mutant), line.later().find_map(&in_mutant)];
    parent.and_then(&in_mutant).into_iter().chain(sides.into_iter().flatten()).collect()
}

/// The smallest part that holds the witnesses of one line and is telling, or else that line.
fn mark<'s>(witnesses: &[Part<'s>], host: Option<Part<'s>>) -> Option<Part<'s>> {
    let start = witnesses.first().copied().or(host)?;
    let line = start.line();
    let last = witnesses.iter().copied().rfind(|it| line.header_contains(*it)).unwrap_or(start);
    let is_mark = |part: Part| part.is_counted() && counted(part) >= TELLING && part.contains(last);
    start.ancestors().find(|&part| part.is_line() || is_mark(part))
}

/// The counted nodes of a header, as far as it matters here.
pub(super) fn counted(part: Part) -> usize {
    part.header_parts().filter(|it| it.is_counted()).take(TELLING + 1).count()
}
