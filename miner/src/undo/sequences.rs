//! Pairs the members of two lists in order, at a cost that long lists can bear.

use mbhmpi_python::best_alignment;
use similar::{Algorithm, DiffTag};

/// Up to this many possible pairs, each is scored.
const FEW_PAIRS: usize = 2_500;
/// A changed stretch with more possible pairs than this was rewritten.
const MAX_PAIRS: usize = 40_000;

/// The paired indices, rising on both sides. In long lists, equal hashes pair first, and only the
/// stretches between them are scored.
pub(super) fn aligned(
    left: &[u64],
    right: &[u64],
    mut score: impl FnMut(usize, usize) -> f64,
) -> Vec<(usize, usize)> {
    if left.len() * right.len() <= FEW_PAIRS {
        return best_alignment(left.len(), right.len(), score);
    }
    let mut pairs = Vec::new();
    for stretch in similar::capture_diff_slices(Algorithm::Patience, left, right) {
        let (tag, old, new) = stretch.as_tag_tuple();
        if tag == DiffTag::Equal {
            pairs.extend(old.zip(new));
        } else if old.len() * new.len() <= MAX_PAIRS {
            let inner =
                best_alignment(old.len(), new.len(), |i, j| score(old.start + i, new.start + j));
            pairs.extend(inner.into_iter().map(|(i, j)| (old.start + i, new.start + j)));
        }
    }
    pairs
}
