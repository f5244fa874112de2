//! Finds planted faults that the author carried elsewhere, and those that they wrote over.

use mbhmpi_python::Kind;
use rustc_hash::FxHashSet;

use crate::Status;
use crate::mapping::{Tokens, likeness};
use crate::outline::Part;
use crate::scoring::{Repair, Site, Sites};

/// How alike a new line and a mutated one must be for one to pass as a copy of the other.
const COPY: u32 = 80;
/// Code with fewer counted nodes, such as `None` or `return`, is too common to trace.
const TELLING: usize = 3;

/// Whether less than half is left of the function that holds a clean part.
pub(super) fn is_rewritten(repair: &Repair, part: Part) -> bool {
    let planted = part.function().and_then(|function| repair.sites.clean_to_mutant().of(function));
    planted.is_some_and(|function| {
        let lines =
            function.lines().skip(1).filter(|line| line.header().any(|it| it.kind() != Kind::Str));
        let kept = lines.clone().filter(|&line| repair.mutant_to_fixed().recognises(line));
        2 * kept.count() < lines.count() || repair.mutant_to_fixed().of(function).is_none()
    })
}

/// Whether the author wrote the function anew, and nothing of the mutated place is left in it.
pub(super) fn is_written_over(repair: &Repair, site: usize) -> bool {
    let (status, site) = (repair.statuses[site], &repair.sites.all[site]);
    let traces = Traces::of(repair.sites, site);
    let is_left = |&line: &Part| repair.mutant_to_fixed().recognises(line);
    status == Status::Changed
        && is_rewritten(repair, repair.sites.host(site))
        && !traces.lines.iter().any(is_left)
        && traces.neighbours.iter().filter(|line| is_left(line)).count() < 2
}

/// A line of the author's that may hold a planted fault, or that uses one of the lost names.
pub(super) fn suspect_line<'r>(
    repair: &'r Repair,
    lost_names: &FxHashSet<u64>,
) -> Option<Part<'r>> {
    let back = repair.clean_to_fixed().reversed();
    let written = |line: Part<'r>| {
        let was = back.of(line);
        was.is_none_or(|was| was.hash() != line.hash()).then(|| Written {
            line,
            was,
            is_new: !back.recognises(line),
            tokens: Tokens::of(line.header_parts()),
        })
    };
    let written: Vec<_> = repair.fixed.root().lines().filter_map(written).collect();
    let uses_lost_name = |it: &&Written| {
        it.line.header_parts().any(|part| lost_names.contains(&part.symbol()) && !part.is_local())
    };
    let copy = |site| {
        let home = repair.sites.host(site).function().and_then(|function| repair.image(function));
        Traces::of(repair.sites, site).copy_among(&written, home)
    };
    written
        .iter()
        .find(uses_lost_name)
        .map(|it| it.line)
        .or_else(|| repair.sites.all.iter().find_map(copy))
}

/// A line that is not as it was in the clean file.
struct Written<'r> {
    line: Part<'r>,
    was: Option<Part<'r>>,
    is_new: bool,
    tokens: Tokens,
}

/// What a copy of a mutated place would look like.
struct Traces<'s> {
    /// The mutant's lines that hold something planted.
    lines: Vec<Part<'s>>,
    /// The smallest telling code around the fault in each of them.
    marks: Vec<Part<'s>>,
    /// Where whole lines were added, dropped or moved, the lines around them.
    neighbours: Vec<Part<'s>>,
    /// What a copy that was made after the repair has instead.
    clean_marks: Vec<Part<'s>>,
}

impl<'s> Traces<'s> {
    fn of(sites: &'s Sites, site: &Site) -> Self {
        let (images, host) = (sites.clean_to_mutant(), sites.host(site));
        let clean: Vec<_> = site.clean.iter().map(|it| sites.clean.part(it.index)).collect();
        let planted: Vec<_> = site.planted.iter().map(|it| sites.mutant.part(it.index)).collect();
        let mut marks: Vec<_> =
            planted.iter().copied().filter(|it| it.is_line() && it.kind() != Kind::Pass).collect();
        marks
            .retain(|&line| images.reversed().of(line).is_none_or(|was| was.hash() != line.hash()));
        let mut clean_marks: Vec<_> = clean.iter().copied().filter(|it| it.is_line()).collect();
        let mut neighbours = Vec::new();
        if sites.is_inline(site) {
            marks.extend(mark(&planted, images.of(host)));
            clean_marks.extend(mark(&clean, Some(host)));
        } else {
            // Of a site that only adds lines, those lines tell where it is.
            let own = if clean_marks.is_empty() { &marks } else { &clean_marks };
            let in_mutant =
                |line: Part<'s>| if clean_marks.is_empty() { Some(line) } else { images.of(line) };
            if let Some(&first) = own.first() {
                let parent = first.parent().filter(|it| !it.is_definition() && it.index() > 0);
                neighbours.extend(parent.and_then(in_mutant));
                neighbours.extend(first.earlier().find_map(in_mutant));
                neighbours.extend(first.later().find_map(in_mutant));
            }
            neighbours.extend(
                planted
                    .iter()
                    .filter(|it| it.is_line() && !neighbours.contains(it))
                    .take(2)
                    .collect::<Vec<_>>(),
            );
        }
        Self {
            lines: marks.iter().map(|mark| mark.line()).collect(),
            marks,
            neighbours,
            clean_marks,
        }
    }

    /// `home` is the function in which the site is, where the locals have their old names.
    fn copy_among<'r>(&self, written: &[Written<'r>], home: Option<Part>) -> Option<Part<'r>> {
        let is_home = |line: Part| line.function() == home;
        let is_repaired =
            |line: Part| self.clean_marks.iter().any(|&mark| holds(line, mark, |it| it.hash()));
        let gained = |it: &Written, mark: Part, hash: fn(Part) -> u64| {
            holds(it.line, mark, hash) && !it.was.is_some_and(|was| holds(was, mark, hash))
        };
        let has_mark = |it: &&Written| {
            self.marks.iter().any(|&mark| match counted(mark) >= TELLING {
                true => {
                    gained(it, mark, |it| it.hash())
                        || !is_home(it.line)
                            && !is_repaired(it.line)
                            && gained(it, mark, |it| it.blind_hash())
                }
                false => is_home(it.line) && gained(it, mark, |it| it.hash()),
            })
        };
        if let Some(found) = written.iter().find(has_mark) {
            return Some(found.line);
        }
        let tokens = |lines: &[Part<'s>]| {
            lines.iter().map(|&it| (it, Tokens::of(it.header_parts()))).collect::<Vec<_>>()
        };
        let (lines, neighbours) = (tokens(&self.lines), tokens(&self.neighbours));
        let resembles = |it: &Written, (line, tokens): &(Part, Tokens)| {
            it.is_new
                && (likeness(&it.tokens, tokens) >= COPY
                    || !is_home(it.line) && it.line.blind_hash() == line.blind_hash())
        };
        let is_edited_copy = |it: &&Written| {
            !is_repaired(it.line)
                && lines.iter().any(|line| counted(line.0) > TELLING && resembles(it, line))
        };
        // One neighbour alone does not carry what is missing between two.
        let among_neighbours = |function: &[Written<'r>]| {
            let copied: Vec<_> = neighbours
                .iter()
                .filter_map(|line| function.iter().find(|it| resembles(it, line)))
                .collect();
            let has_clean = |&mark: &Part| function.iter().any(|it| it.line.hash() == mark.hash());
            let is_repaired = self.marks.is_empty()
                && neighbours.len() <= 3
                && self.clean_marks.iter().all(has_clean)
                && self.drops_lines();
            copied
                .first()
                .filter(|_| copied.len() >= neighbours.len().min(2) && !is_repaired)
                .map(|it| it.line)
        };
        let mut by_function = written.chunk_by(|a, b| a.line.function() == b.line.function());
        written
            .iter()
            .find(is_edited_copy)
            .map(|it| it.line)
            .or_else(|| by_function.find_map(among_neighbours))
    }

    /// Whether a clean line is missing from the mutant, and not merely elsewhere in it.
    fn drops_lines(&self) -> bool {
        self.clean_marks
            .iter()
            .any(|clean| self.neighbours.iter().all(|line| line.hash() != clean.hash()))
    }
}

/// The smallest part that holds the witnesses of one line and is telling, or else that line.
fn mark<'s>(witnesses: &[Part<'s>], host: Option<Part<'s>>) -> Option<Part<'s>> {
    let start = witnesses.first().copied().or(host)?;
    let in_line = || witnesses.iter().filter(|it| it.line() == start.line());
    let is_mark = |part: &Part| {
        part.is_counted() && counted(*part) >= TELLING && in_line().all(|&it| part.contains(it))
    };
    start.ancestors().find(|part| part.is_line() || is_mark(part))
}

fn counted(part: Part) -> usize {
    part.header_parts().filter(|it| it.is_counted()).take(TELLING + 1).count()
}

fn holds(line: Part, mark: Part, hash: fn(Part) -> u64) -> bool {
    let is_like =
        |part: &Part| part.kind() == mark.kind() && part.header_size() == mark.header_size();
    line.header_parts().filter(is_like).any(|part| hash(part) == hash(mark))
}
