//! Finds planted faults that the author carried elsewhere, and those that they wrote over.

use mbhmpi_python::Kind;
use rustc_hash::FxHashSet;

use super::traces::{TELLING, Traces, counted};
use crate::Status;
use crate::mapping::{Images, Tokens, likeness};
use crate::outline::Part;
use crate::scoring::{Repair, Site};

/// How alike a new line and a mutated one must be for one to pass as a copy of the other.
const COPY: u32 = 80;

/// Whether less than half is left of the function that holds a clean part, in either version.
pub(super) fn is_rewritten(repair: &Repair, part: Part) -> bool {
    let is_mostly_gone = |function: Part, images: Images| {
        let lines =
            function.lines().skip(1).filter(|line| line.header().any(|it| it.kind() != Kind::Str));
        let kept = lines.clone().filter(|&line| images.recognises(line));
        2 * kept.count() < lines.count() || images.of(function).is_none()
    };
    part.function().is_some_and(|clean| {
        let planted = repair.sites.clean_to_mutant().of(clean);
        planted.is_some_and(|planted| is_mostly_gone(planted, repair.mutant_to_fixed()))
            && is_mostly_gone(clean, repair.clean_to_fixed())
    })
}

/// Whether the author wrote the function anew, and nothing of the mutated place is left in it.
pub(super) fn is_written_over(repair: &Repair, site: &Site) -> bool {
    let traces = Traces::of(repair.sites, site);
    let is_left = |line: &Part| repair.mutant_to_fixed().recognises(line.line());
    repair.statuses[site.index] == Status::Changed
        && is_rewritten(repair, repair.sites.host(site))
        && !traces.marks.iter().any(is_left)
        && traces.neighbours.iter().filter(|line| is_left(line)).count() < 2
}

/// A line of the author's that may hold a planted fault, or that uses one of the lost names.
pub(super) fn suspect_line<'r>(
    repair: &'r Repair,
    lost_names: &FxHashSet<u64>,
) -> Option<Part<'r>> {
    let written: Vec<_> =
        repair.fixed.root().lines().filter_map(|line| Written::of(repair, line)).collect();
    let uses_lost_name = |line: &Part| {
        line.header_parts().any(|part| lost_names.contains(&part.symbol()) && !part.is_local())
    };
    let copy = |site| Search::new(repair, site).copy_among(&written);
    let stranded = written.iter().map(|it| it.line).find(uses_lost_name);
    stranded.or_else(|| repair.sites.all.iter().find_map(copy))
}

/// A line that is not as it was in the clean file.
struct Written<'r> {
    line: Part<'r>,
    was: Option<Part<'r>>,
    is_new: bool,
    tokens: Tokens,
}

impl<'r> Written<'r> {
    fn of(repair: &'r Repair, line: Part<'r>) -> Option<Self> {
        let back = repair.clean_to_fixed().reversed();
        let was = back.of(line);
        was.is_none_or(|was| was.hash() != line.hash()).then(|| Self {
            line,
            was,
            is_new: !back.recognises(line),
            tokens: Tokens::of(line.header_parts()),
        })
    }
}

/// Looks for copies of one mutated place.
struct Search<'r> {
    traces: Traces<'r>,
    /// The function in which the site is now.
    home: Option<Part<'r>>,
    /// Whether enough of it is left to know that its locals have their old names.
    knows_names: bool,
}

impl<'r> Search<'r> {
    fn new(repair: &'r Repair, site: &Site) -> Self {
        let host = repair.sites.host(site);
        Self {
            traces: Traces::of(repair.sites, site),
            home: host.function().and_then(|function| repair.image(function)),
            knows_names: !is_rewritten(repair, host),
        }
    }

    fn copy_among(&self, written: &[Written<'r>]) -> Option<Part<'r>> {
        let has_mark = |it: &&Written| self.traces.marks.iter().any(|&mark| self.gained(it, mark));
        let mut functions = written.chunk_by(|a, b| a.line.function() == b.line.function());
        let copy = written.iter().find(has_mark).or_else(|| self.edited_copy(written));
        copy.or_else(|| functions.find_map(|lines| self.copied_neighbours(lines))).map(|it| it.line)
    }

    fn may_have_other_names(&self, line: Part) -> bool {
        !self.knows_names || line.function() != self.home
    }

    /// Whether the line holds the mark more often than it did in the clean file.
    fn gained(&self, written: &Written, mark: Part) -> bool {
        let is_telling = counted(mark) >= TELLING;
        let is_blind = is_telling && self.may_have_other_names(written.line);
        let is_like = |part: Part, other: Part| {
            part.hash() == other.hash()
                || is_blind
                    && (part.kind(), part.header_size()) == (other.kind(), other.header_size())
                    && part.blind_hash() == other.blind_hash()
        };
        // The clean `n - k + 1` holds the planted `n - k`.
        let is_clean = |part: Part| {
            self.traces.clean_marks.iter().any(|&clean| {
                let mut around = part.ancestors().skip(1).take_while(|it| it.header_contains(part));
                part.hash() == clean.hash() || around.any(|it| is_like(it, clean))
            })
        };
        let count = |line: Part| {
            line.header_parts().filter(|&part| is_like(part, mark) && !is_clean(part)).count()
        };
        (is_telling || written.line.function() == self.home)
            && count(written.line) > written.was.map_or(0, count)
    }

    /// A new line that is much like a mutated one, and lacks the clean code.
    fn edited_copy<'w>(&self, written: &'w [Written<'r>]) -> Option<&'w Written<'r>> {
        let is_repaired = |it: &Written| {
            let holds = |clean: &Part| it.line.header_parts().any(|it| it.hash() == clean.hash());
            self.traces.clean_marks.iter().any(holds)
        };
        let lines = self.traces.marks.iter().map(|mark| mark.line());
        let mut telling = lines.filter(|&line| counted(line) > TELLING);
        telling.find_map(|line| self.copies_of(line, written).find(|it| !is_repaired(it)))
    }

    /// Copies, in one function, of the lines around the site.
    fn copied_neighbours<'w>(&self, function: &'w [Written<'r>]) -> Option<&'w Written<'r>> {
        let neighbours = &self.traces.neighbours;
        let first_copy = |&line: &Part<'r>| self.copies_of(line, function).next();
        let copied: Vec<_> = neighbours.iter().filter_map(first_copy).collect();
        let is_repaired = self.traces.is_absent_from(function.iter().map(|it| it.line));
        // One neighbour alone does not carry what is missing between two.
        copied.first().copied().filter(|_| copied.len() >= neighbours.len().min(2) && !is_repaired)
    }

    fn copies_of<'w>(
        &self,
        line: Part<'r>,
        written: &'w [Written<'r>],
    ) -> impl Iterator<Item = &'w Written<'r>> {
        let (tokens, blind) = (Tokens::of(line.header_parts()), line.blind_hash());
        written.iter().filter(move |it| {
            it.is_new
                && (likeness(&it.tokens, &tokens) >= COPY
                    || self.may_have_other_names(it.line) && it.line.blind_hash() == blind)
        })
    }
}
