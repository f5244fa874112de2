//! Applies the fixes of one file, those inside one another too.
//!
//! Fixes that lie apart are made together, the innermost first. Then the file is searched again, and the
//! findings that are still to be fixed are known by where their code has moved to. So each is fixed
//! once, even by a rule whose own result it would match.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use mbhmpi_python::{Edit, Source};
use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag};

use crate::scan::finding::{File, Finding, Remedy};

/// A file with its fixes made.
pub struct Mended {
    pub file: Arc<File>,
    pub fixes: usize,
}

/// Makes the safe fixes among `findings`, which are of one file. `search` finds them again in a later
/// version of it. `None` if no fix could be made.
pub fn mend(findings: &[Finding], search: impl Fn(&Arc<File>) -> Vec<Finding>) -> Option<Mended> {
    let mut pending: Vec<_> =
        findings.iter().filter(|own| own.remedy == Remedy::Safe).cloned().collect();
    let mut mended: Option<Mended> = None;
    while !pending.is_empty() {
        pending.sort_by_key(|finding| finding.matched.len());
        let mut chosen = apart(&pending);
        // Fixes that compile one by one may not together, as when they empty a block.
        let source = loop {
            match applied(chosen.iter().map(|&index| &pending[index])) {
                None if chosen.len() > 1 => chosen.truncate(chosen.len() / 2),
                outcome => break outcome,
            }
        };
        chosen.sort_unstable();
        let mut indices = 0..;
        let is_chosen =
            |_: &Finding| indices.next().is_some_and(|index| chosen.binary_search(&index).is_ok());
        let (made, left): (Vec<_>, Vec<_>) = pending.into_iter().partition(is_chosen);
        pending = left;
        let Some(source) = source else { continue };
        let file = Arc::new(File { name: made[0].file.name.clone(), source });
        let (moves, findings) =
            (Moves::of(&made), if pending.is_empty() { Vec::new() } else { search(&file) });
        let mut awaited = FxHashMap::<_, usize>::default();
        for Finding { fix, matched, .. } in &pending {
            *awaited.entry((fix.operator.clone(), moves.moved(matched))).or_default() += 1;
        }
        let is_awaited = |finding: &&Finding| {
            let count = awaited.get_mut(&(finding.fix.operator.clone(), finding.matched.clone()));
            count.is_some_and(|count| count.checked_sub(1).map(|less| *count = less).is_some())
        };
        let again = findings.iter().filter(|own| own.remedy == Remedy::Safe).filter(is_awaited);
        pending = again.cloned().collect();
        let fixes = mended.map_or(0, |earlier| earlier.fixes) + made.len();
        mended = Some(Mended { file, fixes });
    }
    mended
}

/// The first findings that touch no earlier one, by their indices.
fn apart(findings: &[Finding]) -> Vec<usize> {
    let mut taken = BTreeMap::new();
    let is_free = |&index: &usize| {
        let Finding { fix, matched, .. } = &findings[index];
        let (start, end) = (fix.range.start.min(matched.start), fix.range.end.max(matched.end));
        let is_free =
            taken.range(..end).next_back().is_none_or(|(_, &other_end)| other_end <= start);
        taken.extend(is_free.then_some((start, end)));
        is_free
    };
    (0..findings.len()).filter(is_free).collect()
}

/// The file with these fixes, if they lie apart and it compiles.
fn applied<'f>(findings: impl Iterator<Item = &'f Finding>) -> Option<Source> {
    let mut findings: Vec<_> = findings.collect();
    findings.sort_by_key(|finding| finding.fix.range.start);
    let (old, mut bytes, mut done) = (&findings.first().copied()?.file.source, Vec::new(), 0);
    for Finding { fix, .. } in findings {
        bytes.extend(old.bytes().get(done..fix.start)?);
        bytes.extend(&*old.encode(&fix.replacement)?);
        done = fix.end;
    }
    bytes.extend(&old.bytes()[done..]);
    let new = Source::decode(bytes).ok()?;
    Some(if let Some(path) = old.path() { new.saved_at(path) } else { new })
}

/// A fix's old and new text before its edit at the match, at it, and after it. A fix that also adds an
/// import spans other findings, and a diff of the whole could take their code for its own.
fn stretches(Finding { fix, own_edit, .. }: &Finding) -> [[&str; 2]; 3] {
    let (old, new) = (&*fix.original, &*fix.replacement);
    let split = |own: &Edit| {
        let before = old.get(..own.range.start.checked_sub(fix.range.start)?)?;
        let after = old.get(own.range.end - fix.range.start..)?;
        let agreement = |&(at, text): &(usize, &str)| {
            let back = before.bytes().rev().zip(new[..at].bytes().rev());
            let on = after.bytes().zip(new[at + text.len()..].bytes());
            let is_equal = |(old, new): &(u8, u8)| old == new;
            back.take_while(is_equal).count() + on.take_while(is_equal).count()
        };
        let places = new.char_indices().map(|(at, _)| at).chain([new.len()]);
        let places = places.filter(|&at| new[at..].starts_with(&own.text));
        let (at, text) =
            places.map(|at| (at, &new[at..at + own.text.len()])).max_by_key(agreement)?;
        let replaced = &old[before.len()..old.len() - after.len()];
        Some([[before, &new[..at]], [replaced, text], [after, &new[at + text.len()..]]])
    };
    own_edit.as_ref().and_then(split).unwrap_or([["", ""], [old, new], ["", ""]])
}

/// Adds the differences of two texts that begin at `start`. `fixed` is the code whose fix they are.
fn add_pieces(
    start: usize,
    texts: [&str; 2],
    fixed: Option<&Range<usize>>,
    pieces: &mut Vec<Piece>,
) {
    let is_apart = |c: char| !c.is_alphanumeric() && c != '_';
    let [old, new] = texts.map(|text| text.split_inclusive(is_apart).collect::<Vec<_>>());
    let mut end = start;
    for step in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (was, is) = (old[step.old_range()].concat(), new[step.new_range()].concat());
        let range = end..end + was.len();
        end = range.end;
        if step.tag() == DiffTag::Equal {
            continue;
        }
        // Lines that are added above the fixed code, as a comment may be, are no part of it.
        let is_above =
            fixed.is_none_or(|fixed| range.start < fixed.start) && !was.contains(['\n', '\r']);
        let lines = is.rfind(['\n', '\r']).filter(|_| is_above).map_or(0, |last| last + 1);
        if lines > 0 {
            let range = range.start..range.start;
            pieces.push(Piece { range, growth: lines as isize, fixed: None });
        }
        let growth = (is.len() - lines) as isize - was.len() as isize;
        if growth != 0 {
            pieces.push(Piece { range, growth, fixed: fixed.cloned() });
        }
    }
}

/// The pieces of a text that fixes have replaced, in order.
struct Moves(Vec<Piece>);

struct Piece {
    range: Range<usize>,
    /// How much longer the text has become, up to the end of this piece.
    growth: isize,
    /// The code whose fix this is. `None` for lines that are added, such as an import.
    fixed: Option<Range<usize>>,
}

impl Moves {
    fn of(made: &[Finding]) -> Self {
        let mut pieces = Vec::new();
        for finding in made {
            let mut start = finding.fix.range.start;
            for (index, [old, new]) in stretches(finding).into_iter().enumerate() {
                let fixed = (index == 1).then_some(&finding.matched);
                add_pieces(start, [old, new], fixed, &mut pieces);
                start += old.len();
            }
        }
        pieces.sort_by_key(|piece| (piece.range.start, piece.range.end));
        let mut total = 0;
        for piece in &mut pieces {
            total += piece.growth;
            piece.growth = total;
        }
        Self(pieces)
    }

    /// Where some code is afterwards. An edit at its very edge is a part of it if the fixed code is.
    fn moved(&self, code: &Range<usize>) -> Range<usize> {
        let is_inside = |piece: &Piece| {
            piece
                .fixed
                .as_ref()
                .is_some_and(|fixed| code.start <= fixed.start && fixed.end <= code.end)
        };
        let shift = |offset: usize, count: usize| {
            offset.saturating_add_signed(count.checked_sub(1).map_or(0, |last| self.0[last].growth))
        };
        let before_start = self.0.partition_point(|piece| {
            piece.range.start < code.start || piece.range.end == code.start && !is_inside(piece)
        });
        let before_end = self.0.partition_point(|piece| {
            piece.range.start < code.end || piece.range.start == code.end && is_inside(piece)
        });
        shift(code.start, before_start)..shift(code.end, before_end)
    }
}
