//! Ways to put clean code back into the repaired file. They are guesses, which the caller checks.

use std::ops::Range;

use mbhmpi_python::{Kind, Tree};
use rustc_hash::FxHashMap;

use super::{copies, layout};
use crate::Status;
use crate::outline::Part;
use crate::scoring::{Repair, Site};
use crate::text::{self, line_end, line_start, next_line};

/// How many of the expressions around a site are tried before its whole line.
const MOST_EXPRESSIONS: usize = 4;

#[derive(Clone)]
pub(super) struct Revert {
    /// In the repaired file.
    range: Range<usize>,
    text: String,
}

impl Revert {
    pub(super) fn applied(&self, tree: &Tree) -> Option<Tree> {
        let text = tree.text();
        let parts = [text.get(..self.range.start)?, &self.text, text.get(self.range.end..)?];
        layout::reparsed(tree, &parts.concat())
    }

    /// Widened to delete these parts of `text`, which lie outside its range.
    fn also_deleting(&self, gaps: &[Range<usize>], text: &str) -> Self {
        let start = gaps.iter().map(|gap| gap.start).fold(self.range.start, usize::min);
        let end = gaps.iter().map(|gap| gap.end).fold(self.range.end, usize::max);
        let kept = |range: Range<usize>| -> String {
            let is_kept = |at: usize| !gaps.iter().any(|gap| gap.contains(&(range.start + at)));
            text[range.clone()].char_indices().filter(|it| is_kept(it.0)).map(|it| it.1).collect()
        };
        let text = kept(start..self.range.start) + &self.text + &kept(self.range.end..end);
        Self { range: start..end, text }
    }
}

/// From the narrowest to the whole function.
pub(super) fn of_site(repair: &Repair, site: &Site) -> Vec<Revert> {
    let sites = repair.sites;
    let host = sites.host(site);
    let witnesses: Vec<_> = site.clean.iter().map(|it| sites.clean.part(it.index)).collect();
    let names = new_names(repair, host.function().unwrap_or(host.line()));
    let clean = Clean { repair, names };
    let mut lines: Vec<_> = witnesses.iter().map(|part| part.line()).collect();
    if sites.is_inline(site) {
        lines.push(host.line());
    }
    lines.sort_by_key(|line| line.index());
    lines.dedup();

    let is_missed = repair.statuses[site.index] == Status::Missed;
    let mut reverts = Vec::new();
    if let [line] = lines[..] {
        let holds_all =
            |part: &Part| !part.is_line() && witnesses.iter().all(|&it| part.contains(it));
        let around = witnesses.first().unwrap_or(&host).ancestors().filter(holds_all);
        // A wrong repair may have regrouped a formula, so that no piece of it stands for another.
        let widened = |part| if is_missed { part } else { whole_formula(part) };
        let parts = around.take(MOST_EXPRESSIONS).chain([line]).map(widened);
        reverts
            .extend(parts.filter_map(|it| Some(clean.in_place_of(it, widened(repair.image(it)?)))));
    }
    let mut insertion = clean.inserted(&lines).filter(|_| site.planted.is_empty());
    // Beside a wrong repair, an insertion would leave both.
    reverts.extend(insertion.take_if(|_| is_missed));
    if !copies::is_rewritten(repair, host) {
        let ends =
            [Part::header_range, Part::range].map(|of| lines.iter().map(|&it| of(it).end).max());
        reverts
            .extend(ends.into_iter().filter_map(|end| clean.between_neighbours(site, &lines, end)));
    }
    reverts.extend(insertion);
    let piece = piece_of(lines.first().copied().unwrap_or(host.line()));
    reverts.extend(repair.image(piece).map(|image| whole(repair, piece, image)));
    reverts
}

/// Takes back all that the author did to the function or statement that holds a repaired line.
pub(super) fn of_piece(repair: &Repair, line: Part) -> Revert {
    let (piece, back) = (piece_of(line), repair.clean_to_fixed().reversed());
    if let Some(clean) = back.of(piece) {
        return whole(repair, clean, piece);
    }
    let added = piece.ancestors().take_while(|&it| back.of(it).is_none()).last().unwrap_or(piece);
    let (text, range) = (repair.fixed.tree().text(), added.range());
    let mut start = line_start(text, range.start);
    while let Some(above) =
        text::previous_line(text, start).filter(|&above| text[above..start].trim().is_empty())
    {
        start = above;
    }
    Revert { range: start..next_line(text, range.end), text: String::new() }
}

/// The outermost function, or else the whole statement in a module or a class.
fn piece_of(line: Part<'_>) -> Part<'_> {
    let is_outermost =
        |it: &Part| it.parent().is_none_or(|it| matches!(it.kind(), Kind::Module | Kind::Class));
    line.function().or_else(|| line.ancestors().find(is_outermost)).unwrap_or(line)
}

fn whole_formula(part: Part<'_>) -> Part<'_> {
    part.ancestors().skip(1).take_while(|it| it.kind() == Kind::BinOp).last().unwrap_or(part)
}

/// What a mutation of `part` may have put in parentheses: for an operator, the operation and operands.
fn groupable(part: Part) -> Vec<Range<usize>> {
    match part.syntax().parent().filter(|_| part.kind() == Kind::Operator) {
        Some(operation) => {
            let operands = operation.children().filter(|it| it.kind() != Kind::Operator);
            operands.chain([operation]).map(|it| it.range()).collect()
        }
        None => vec![part.header_range()],
    }
}

/// The parentheses around `range`, each with the space that a formatter has put inside it.
fn parentheses(tree: &Tree, range: &Range<usize>) -> Option<[Range<usize>; 2]> {
    let text = tree.text();
    let before = text[..range.start].trim_end().strip_suffix('(')?;
    let after = text[range.end..].trim_start().strip_prefix(')')?;
    Some([before.len()..range.start, range.end..text.len() - after.len()])
}

fn whole(repair: &Repair, clean: Part, image: Part) -> Revert {
    let text = Clean { repair, names: Vec::new() }.text(clean.range(), clean, image);
    Revert { range: image.range(), text }
}

/// Each place in a clean piece that names a renamed local, with the new name.
fn new_names<'r>(repair: &'r Repair, piece: Part) -> Vec<(Range<usize>, &'r str)> {
    let renamed = |old: Part| {
        let new = repair.clean_to_fixed().of(old).filter(|new| new.symbol() == old.symbol())?;
        (new.syntax().label() != old.syntax().label())
            .then_some((old.variable()?, new.syntax().label()))
    };
    let names: FxHashMap<_, _> = piece.descendants().filter_map(renamed).collect();
    piece
        .descendants()
        .filter_map(|it| Some((it.header_range(), *names.get(&it.variable()?)?)))
        .collect()
}

/// The clean text, as it must read in the repaired file.
struct Clean<'r> {
    repair: &'r Repair<'r>,
    names: Vec<(Range<usize>, &'r str)>,
}

impl Clean<'_> {
    fn in_place_of(&self, part: Part, image: Part) -> Revert {
        let text = self.text(part.header_range(), part.line(), image.line());
        self.without_parentheses(Revert { range: image.header_range(), text }, part, image)
    }

    /// The revert without the parentheses that only the mutation needed.
    fn without_parentheses(&self, revert: Revert, part: Part, image: Part) -> Revert {
        let (clean, fixed) = (self.repair.sites.clean.tree(), self.repair.fixed.tree());
        let result = |revert: &Revert| revert.applied(fixed).map(|tree| tree.root().hash());
        let pairs = groupable(part).into_iter().zip(groupable(image));
        let added = pairs.filter(|(old, _)| parentheses(clean, old).is_none());
        let mut dropped = Vec::new();
        let mut bare = revert.clone();
        for pair in added.filter_map(|(_, new)| parentheses(fixed, &new)) {
            let more = [&dropped[..], &pair].concat();
            let attempt = revert.also_deleting(&more, fixed.text());
            if result(&attempt) == result(&revert) {
                (bare, dropped) = (attempt, more);
            }
        }
        bare
    }

    /// Lines that the mutation deleted, put back after the line that came before them.
    fn inserted(&self, lines: &[Part]) -> Option<Revert> {
        let (clean, fixed) = (self.repair.sites.clean.tree(), self.repair.fixed.tree());
        let (first, last) = (*lines.first()?, *lines.last()?);
        let earlier: Vec<_> = piece_of(first).lines().take_while(|&line| line != first).collect();
        let (anchor, image) =
            earlier.iter().rev().find_map(|&line| Some((line, self.repair.image(line)?)))?;
        let start = line_end(clean.text(), earlier.last()?.header_range().end);
        let end = line_end(clean.text(), last.header_range().end);
        let text = self.text((start < end).then_some(start..end)?, anchor, image);
        // What the author added to the block before must stay in that block.
        let code = text::lines(&text)
            .find(|row| !row.trim().is_empty() && !row.trim().starts_with('#'))?;
        let depth = code.len() - code.trim_start().len();
        let following = self.repair.fixed.root().lines().skip_while(|&line| line != image).skip(1);
        let deeper = following
            .take_while(|line| fixed.indentation_at(line.header_range().start).len() > depth);
        let at = line_end(fixed.text(), deeper.last().unwrap_or(image).header_range().end);
        Some(Revert { range: at..at, text })
    }

    /// All that lies between the nearest lines before and after the site that are still there.
    fn between_neighbours(
        &self,
        site: &Site,
        lines: &[Part],
        end: Option<usize>,
    ) -> Option<Revert> {
        let (repair, host) = (self.repair, self.repair.sites.host(site));
        let changed = repair.sites.key.mutations()[site.index].range();
        let start = lines.first().map_or(changed.start, |line| line.header_range().start);
        let end = end.unwrap_or(changed.end);
        let scope = host.function().unwrap_or(repair.sites.clean.root());
        let kept = scope.lines().filter_map(|line| Some((line, repair.image(line)?)));
        let (anchor, image) =
            kept.clone().take_while(|(line, _)| line.header_range().end <= start).last()?;
        let next = kept.clone().find(|(line, _)| line.header_range().start >= end);
        let (clean_end, fixed_end) = match next {
            Some((line, image)) => (line.header_range().start, image.header_range().start),
            None => (scope.range().end, repair.image(scope)?.range().end),
        };
        let (old, range) =
            (anchor.header_range().end..clean_end, image.header_range().end..fixed_end);
        (old.start <= old.end && range.start <= range.end)
            .then(|| Revert { range, text: self.text(old, anchor, image) })
    }

    /// With the new names, and indented as much more or less as `image` is than `line`.
    fn text(&self, range: Range<usize>, line: Part, image: Part) -> String {
        let (clean, fixed) = (self.repair.sites.clean.tree(), self.repair.fixed.tree());
        let old = clean.indentation_at(line.header_range().start);
        let new = fixed.indentation_at(image.header_range().start);
        let inside = |place: &&(Range<usize>, &str)| {
            range.start <= place.0.start && place.0.end <= range.end
        };
        let mut edits: Vec<_> = self.names.iter().filter(inside).cloned().collect();
        let mut at = range.start;
        while line_end(clean.text(), at) < range.end && old != new {
            at = next_line(clean.text(), at);
            if !clean.is_inside_string(at) && line_end(clean.text(), at) > at {
                let indentation = clean.indentation_at(at).len();
                let shared = indentation.min(old.len());
                edits.push((
                    at..at + shared,
                    &new[..(new.len() + shared).saturating_sub(old.len())],
                ));
            }
        }
        edits.sort_by_key(|(place, _)| (place.start, place.end));
        let (mut text, mut copied) = (String::new(), range.start);
        for (place, replacement) in edits {
            text += clean.text().get(copied..place.start).unwrap_or_default();
            text += replacement;
            copied = place.end;
        }
        text + clean.text().get(copied..range.end).unwrap_or_default()
    }
}
