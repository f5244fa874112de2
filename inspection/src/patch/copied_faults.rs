//! Finds edits that copy code from around a planted fault.
//!
//! No use links a copy to its source, and it keeps the fault even if the source was repaired.

use mbhmpi_python::Kind;

use super::pieces::{Piece, PieceSide};
use crate::outline::Part;
use crate::scoring::{Repair, Site, Sites};

/// An expression with fewer counted nodes, such as `i + 1`, is too common to be a sign of copying.
const MIN_DISTINCTIVE_NODES: usize = 5;

/// The indexes of the pieces that hold a copy. `open` lists for each file the mutations that were
/// not put back exactly.
pub(super) fn find(repairs: &[Repair], pieces: &[Piece], open: &[&[usize]]) -> Vec<usize> {
    let copies_from = |piece: &Piece, (repair, open): (&Repair, &&[usize])| {
        repair.sites.all.iter().any(|site| copies(piece, repair, site, open.contains(&site.index)))
    };
    let is_copy = |piece: &Piece| {
        piece.edit.is_some()
            && piece.changes_code()
            && repairs.iter().zip(open).any(|file| copies_from(piece, file))
            && !piece.is_rewording()
    };
    (0..pieces.len()).filter(|&index| is_copy(&pieces[index])).collect()
}

fn copies(piece: &Piece, repair: &Repair, site: &Site, is_open: bool) -> bool {
    let sites = repair.sites;
    let holder = sites.host(site).unit();
    // A function that moved is one piece with only new code, and no copy of itself.
    let old = match piece.new.lines.first().and_then(|&line| source_of(repair, line)) {
        Some(line) if piece.old.lines.is_empty() => {
            &PieceSide { lines: vec![line], ..PieceSide::default() }
        }
        _ => &piece.old,
    };
    let gains = |is_like: &dyn Fn(Part) -> bool| {
        let count = |version: &PieceSide| version.parts().filter(|&part| is_like(part)).count();
        count(&piece.new) > count(old)
    };
    let gains_line = |line: Part| {
        let hash = line.blind_hash();
        gains(&|part| part.is_line() && part.kind() == line.kind() && part.blind_hash() == hash)
    };
    let is_mostly_copied = |function: Part| {
        let is_docstring = |line: &Part| {
            line.header().all(|part| part.kind() == Kind::Str) && line.header_size() > 1
        };
        let lines: Vec<_> = function.lines().skip(1).filter(|line| !is_docstring(line)).collect();
        let copied: Vec<_> = lines.iter().filter(|&&line| gains_line(line)).collect();
        2 * copied.len() >= lines.len()
            && copied.iter().map(|&&line| counted(line)).sum::<usize>() >= MIN_DISTINCTIVE_NODES
    };
    let planted_holder = sites.clean_to_mutant().of(holder).filter(|unit| unit.kind() == Kind::Def);
    // A fault that only mixes up locals is told from the clean line by their names alone.
    let gains_planted = |line: Part| match sites.clean_to_mutant().reversed().of(line) {
        Some(clean) if !is_open && clean.blind_hash() == line.blind_hash() => {
            gains(&|part| part.hash() == line.hash())
        }
        _ => gains_line(line),
    };
    let gains_mark = |mark: Part| match counted(mark) >= MIN_DISTINCTIVE_NODES {
        true if mark.is_line() => gains_planted(mark),
        true => gains(&|part| part.hash() == mark.hash()) || gains_planted(mark.line()),
        // A line as common as `return True` counts together with the one above it.
        false => gains_planted(mark) && lines_above(sites, mark).any(gains_line),
    };
    let mark = mark(sites, site);
    // A deletion leaves no mark. A copy that was made after its repair has the lines again.
    let lacks_repair =
        || !site.clean.iter().all(|changed| gains_line(sites.clean.part(changed.index).line()));
    mark.is_some_and(gains_mark)
        || planted_holder.is_some_and(is_mostly_copied)
            && (is_open || mark.is_none() && lacks_repair())
}

fn source_of<'o>(repair: &'o Repair, line: Part) -> Option<Part<'o>> {
    let images = repair.clean_to_fixed();
    let is_of_this_file = std::ptr::eq(line.syntax().tree(), images.to.tree());
    is_of_this_file.then(|| images.reversed().of(line)).flatten()
}

/// The smallest distinctive code around what was planted, or else its line.
fn mark<'s>(sites: &'s Sites, site: &Site) -> Option<Part<'s>> {
    let images = sites.clean_to_mutant();
    let is_new = |part: &Part| {
        let was = images.reversed().of(part.line());
        part.kind() != Kind::Pass && was.is_none_or(|was| was.hash() != part.line().hash())
    };
    let planted = site.planted.iter().map(|changed| sites.mutant.part(changed.index));
    let host = images.of(sites.host(site)).filter(|_| sites.is_inline(site));
    let first = planted.chain(host).find(is_new)?;
    let is_mark =
        |part: &Part| part.is_line() || *part != first && counted(*part) >= MIN_DISTINCTIVE_NODES;
    first.ancestors().find(is_mark)
}

/// The line above a line of the mutant, as the mutant has it and as the clean file has.
fn lines_above<'s>(sites: &'s Sites, line: Part<'s>) -> impl Iterator<Item = Part<'s>> {
    let above = line.earlier().next().or(line.parent());
    above.into_iter().chain(above.and_then(|above| sites.clean_to_mutant().reversed().of(above)))
}

fn counted(part: Part) -> usize {
    part.header_parts().filter(|part| part.is_counted()).take(MIN_DISTINCTIVE_NODES).count()
}
