//! The pieces of code around a site, each with what stands in its place in the repaired file.

use std::ops::Range;

use mbhmpi_python::Kind;
use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices};

use crate::equivalence::{Ending, MOST_PARTS, Meaning};
use crate::mapping::Images;
use crate::outline::{Part, Role};
use crate::text::{self, Replacement, line_end, line_start, next_line};

/// How many runs of changed statements on either side of a site may belong to its rewording.
const MOST_RUNS: usize = 2;

/// The old code, and the new.
pub(super) enum Region<'o> {
    Expression([Part<'o>; 2]),
    Statements([(Vec<Part<'o>>, Ending); 2]),
}

/// The regions from the narrowest to the widest. The site lies at `place` in the old text: in the
/// header of `host`, or else in that `branch` of it.
pub(super) fn regions<'o>(
    images: Images<'o>,
    host: Part<'o>,
    branch: Option<Role>,
    place: &Range<usize>,
) -> Vec<Region<'o>> {
    let mut regions = if branch.is_none() { expressions(images, host, place) } else { Vec::new() };
    let unit = host.unit();
    let within_unit = |line: &Part| *line != unit || unit.kind() != Kind::Def;
    let outer = host.ancestors().take_while(within_unit);
    let outer = outer.filter_map(|line| Some((line.parent()?, line.role())));
    for (parent, role) in branch.map(|role| (host, role)).into_iter().chain(outer) {
        regions.extend(statements(images, parent, role, place).into_iter().flatten());
    }
    regions.retain(|region| region.size() <= MOST_PARTS);
    regions
}

fn expressions<'o>(images: Images<'o>, line: Part<'o>, place: &Range<usize>) -> Vec<Region<'o>> {
    let is_value = |part: &Part| !part.is_line() && part.syntax().is_value();
    let holds_place = |part: &Part| {
        let extent = part.syntax().extent();
        extent.start <= place.start && place.end <= extent.end
    };
    let Some(new_line) = images.of(line).filter(|image| image.header_size() <= MOST_PARTS) else {
        return Vec::new();
    };
    let mut regions = Vec::new();
    for old in line.header_parts().rev().filter(is_value).filter(holds_place) {
        // The new expression is what took the old one's place below the same parent.
        let parent = old.parent().and_then(|parent| images.of(parent));
        let image = old.header_parts().find_map(|part| images.of(part));
        let around = image.into_iter().flat_map(Part::ancestors);
        let below = around.take_while(|&new| new != new_line && Some(new) != parent);
        let is_whole = |new: &Part| {
            new.parent() == parent
                || new.parent().is_some_and(|holder| holder.kind() == Kind::BoolOp)
        };
        regions.extend(
            below.filter(is_value).filter(is_whole).map(|new| Region::Expression([old, new])),
        );
    }
    regions
}

/// Runs of statements that hold `place`, and begin and end where the two blocks agree.
fn statements<'o>(
    images: Images<'o>,
    parent: Part<'o>,
    role: Role,
    place: &Range<usize>,
) -> Option<Vec<Region<'o>>> {
    let parents = [parent, images.of(parent)?];
    let next = parent.ancestors().find_map(|line| line.later().next());
    if place.start < parent.header_range().end
        || next.is_some_and(|next| next.range().start < place.end)
    {
        return None;
    }
    let [old, new] = parents.map(|parent| parent.branch(role));
    let first = old.partition_point(|line| line.range().end <= place.start);
    let end = old.partition_point(|line| line.range().start < place.end).max(first);
    let [old_hashes, new_hashes] =
        [&old, &new].map(|lines| lines.iter().map(|line| line.deep_hash()).collect::<Vec<_>>());
    let runs = capture_diff_slices(Algorithm::Myers, &old_hashes, &new_hashes);

    let is_changed = |run: &&DiffOp| run.tag() != DiffTag::Equal;
    let start_of = |run: &DiffOp| [run.old_range().start, run.new_range().start];
    let end_of = |run: &DiffOp| [run.old_range().end, run.new_range().end];
    let kept = |index: usize| {
        let run = runs.iter().find(|run| !is_changed(run) && run.old_range().contains(&index))?;
        Some(run.new_range().start + index - run.old_range().start)
    };
    let before =
        runs.iter().rev().filter(is_changed).map(start_of).filter(|start| start[0] <= first);
    let after = runs.iter().filter(is_changed).map(end_of).filter(|stop| stop[0] >= end);
    // A site that is no statement lies between two, so what was inserted there is part of it.
    let start = if first < end {
        kept(first)
    } else {
        first.checked_sub(1).and_then(kept).map(|image| image + 1)
    };
    let stop = if first < end { kept(end - 1).map(|image| image + 1) } else { kept(end) };
    let starts = start.map(|new| [first, new]).into_iter().chain(before.take(MOST_RUNS + 1));
    let stops: Vec<_> =
        stop.map(|new| [end, new]).into_iter().chain(after.take(MOST_RUNS + 1)).collect();

    let mut regions = Vec::new();
    for (start, stop) in starts.flat_map(|start| stops.iter().map(move |stop| (start, stop))) {
        let side = |side: usize, lines: &[Part<'o>]| {
            let is_last = stop[side] == lines.len();
            let ending = if is_last { Ending::of(parents[side], role) } else { Ending::Unknown };
            Some((lines.get(start[side]..stop[side])?.to_vec(), ending))
        };
        regions
            .extend(side(0, &old).zip(side(1, &new)).map(|sides| Region::Statements(sides.into())));
    }
    regions.sort_by_key(Region::size);
    Some(regions)
}

impl<'o> Region<'o> {
    fn sides(&self) -> [&[Part<'o>]; 2] {
        match self {
            Self::Expression(parts) => parts.each_ref().map(std::slice::from_ref),
            Self::Statements(sides) => sides.each_ref().map(|(lines, _)| &lines[..]),
        }
    }

    fn size(&self) -> usize {
        self.sides().into_iter().flatten().map(|part| part.size()).sum()
    }

    /// A measure of the new code, which is above 0.
    pub(super) fn length(&self) -> usize {
        1 + self.sides()[1].iter().map(|part| part.size()).sum::<usize>()
    }

    pub(super) fn is_equal(&self) -> bool {
        let [old, new] = self.sides().map(|parts| parts.iter().map(|part| part.deep_hash()));
        old.eq(new)
    }

    pub(super) fn has_one_meaning(&self, meaning: Meaning) -> bool {
        let [old, new] = match self {
            Self::Expression(parts) => parts.map(|part| meaning.of_expression(part)),
            Self::Statements(sides) => {
                sides.each_ref().map(|(lines, ending)| meaning.of_block(lines, *ending))
            }
        };
        old == new
    }

    /// The edit that writes the old code in place of the new, with the new names of its locals.
    pub(super) fn in_old_words(&self, images: Images) -> Option<Replacement> {
        let ([old, new], new_tree) = (self.sides(), images.to.tree());
        let span = |parts: &[Part]| Some(parts.first()?.range().start..parts.last()?.range().end);
        let range = span(new)?;
        let Some(old_range) = span(old) else {
            let text = new_tree.text();
            let range = line_start(text, range.start)..next_line(text, range.end);
            return starts_line(new[0]).then_some(Replacement { range, text: String::new() });
        };
        let is_one_line = line_end(images.from.tree().text(), old_range.start) >= old_range.end;
        let text = old_text(images, old[0], old_range, new_tree.indentation_at(range.start));
        match self {
            Self::Expression([old, new]) => {
                let is_grouped = new.syntax().extent() != new.syntax().range();
                let is_safe = is_grouped || is_one_line && stands_alone(*old, *new);
                Some(Replacement { range, text: if is_safe { text } else { format!("({text})") } })
            }
            Self::Statements(_) => {
                (starts_line(old[0]) && starts_line(new[0])).then_some(Replacement { range, text })
            }
        }
    }
}

/// Whether a statement can be replaced as whole lines, which an `elif` cannot.
fn starts_line(line: Part) -> bool {
    let (tree, start) = (line.syntax().tree(), line.range().start);
    let is_elif = line.kind() == Kind::If && line.syntax().slot() > 0;
    !is_elif && tree.text()[line_start(tree.text(), start)..start].trim().is_empty()
}

/// Whether `old` needs no parentheses in the place of `new`.
fn stands_alone(old: Part, new: Part) -> bool {
    let same_place = old.parent().map(Part::kind) == new.parent().map(Part::kind)
        && old.parent().map(Part::operator) == new.parent().map(Part::operator)
        && old.role() == new.role();
    same_place && old.syntax().extent() == old.syntax().range()
        || matches!(old.kind(), Kind::Compare | Kind::Name | Kind::Attribute | Kind::Call)
            && new.parent().is_some_and(|parent| parent.kind() == Kind::BoolOp)
}

fn old_text(images: Images, first: Part, range: Range<usize>, indentation: &str) -> String {
    let (tree, unit) = (images.from.tree(), first.unit());
    let renamed = |old: Part| {
        let new = images.of(old).filter(|new| new.symbol() == old.symbol())?.syntax().label();
        (new != old.syntax().label()).then_some((old.variable()?, new))
    };
    let names: FxHashMap<_, _> = unit.descendants().filter_map(renamed).collect();
    let in_new_name = |part: Part| {
        let text = names.get(&part.variable()?)?.to_string();
        Some(Replacement { range: part.header_range(), text })
    };
    let mut edits: Vec<_> = unit.descendants().filter_map(in_new_name).collect();
    edits.extend(text::reindented(tree, &range, indentation));
    edits.retain(|edit| range.start <= edit.range.start && edit.range.end <= range.end);
    for edit in &mut edits {
        edit.range = edit.range.start - range.start..edit.range.end - range.start;
    }
    text::replaced(&tree.text()[range], &text::apart(edits))
}
