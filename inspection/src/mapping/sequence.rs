//! Aligns two sequences in order, for the highest score.

use std::ops::Range;

use mbhmpi_python::best_alignment;
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// The most pairs that are scored against each other at once.
const MOST_PAIRS: usize = 90_000;
/// Next to a change, an equal item may stand for an equal neighbour, so this many are scored all the same.
const MARGIN: usize = 8;

/// Pairs items by their indexes; a pair that scores 0 is never made. The hashes find the equal
/// items of sequences that are too long to score whole.
pub(super) fn align(
    old: &[u64],
    new: &[u64],
    score: &mut impl FnMut(usize, usize) -> u32,
) -> Vec<(usize, usize)> {
    if old.len() * new.len() <= MOST_PAIRS {
        return whole(0..old.len(), 0..new.len(), score);
    }
    let (mut pairs, mut reached) = (Vec::new(), (0, 0));
    for change in capture_diff_slices(Algorithm::Myers, old, new) {
        let (tag, old, new) = change.as_tag_tuple();
        if tag == DiffTag::Equal && old.len() > 2 * MARGIN {
            let [old, new] = [old, new].map(|run| run.start + MARGIN..run.end - MARGIN);
            pairs.extend(in_pieces(reached.0..old.start, reached.1..new.start, score));
            reached = (old.end, new.end);
            pairs.extend(old.zip(new));
        }
    }
    pairs.extend(in_pieces(reached.0..old.len(), reached.1..new.len(), score));
    pairs
}

/// Aligns long ranges piece by piece along their diagonal, at a cost that follows their length.
fn in_pieces(
    old: Range<usize>,
    new: Range<usize>,
    score: &mut impl FnMut(usize, usize) -> u32,
) -> Vec<(usize, usize)> {
    let pieces = (old.len() * new.len()).div_ceil(MOST_PAIRS).isqrt().max(1);
    let piece = |of: &Range<usize>, n| {
        of.start + of.len() * n / pieces..of.start + of.len() * (n + 1) / pieces
    };
    (0..pieces).flat_map(|n| whole(piece(&old, n), piece(&new, n), score)).collect()
}

fn whole(
    old: Range<usize>,
    new: Range<usize>,
    score: &mut impl FnMut(usize, usize) -> u32,
) -> Vec<(usize, usize)> {
    let pairs = best_alignment(old.len(), new.len(), |i, j| score(old.start + i, new.start + j));
    pairs.into_iter().map(|(i, j)| (old.start + i, new.start + j)).collect()
}
