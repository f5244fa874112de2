//! How alike two bags of things are, and the best way to pair two sequences in order.

use std::ops::Add;

/// The Dice coefficient of two sorted lists: the share of their items that they have in common.
/// Two empty lists are alike.
pub fn dice<T: Ord>(left: &[T], right: &[T]) -> f64 {
    let (mut in_left, mut in_right, mut shared) = (0, 0, 0);
    while let (Some(a), Some(b)) = (left.get(in_left), right.get(in_right)) {
        shared += usize::from(a == b);
        in_left += usize::from(a <= b);
        in_right += usize::from(b <= a);
    }
    match left.len() + right.len() {
        0 => 1.0,
        total => (2 * shared) as f64 / total as f64,
    }
}

/// The pairs of indices, rising on both sides, whose scores add up to the most. A pair that scores
/// zero is never made, and of equally good alignments the one that pairs earliest wins. It scores
/// every pair once, so callers bound the lengths.
pub fn best_alignment<S: Copy + Default + PartialOrd + Add<Output = S>>(
    left_length: usize,
    right_length: usize,
    mut score: impl FnMut(usize, usize) -> S,
) -> Vec<(usize, usize)> {
    // best[i][j] is the highest score of what follows the first i and j items, and its first step.
    let mut best = vec![vec![(S::default(), (1, 1)); right_length + 1]; left_length + 1];
    for i in (0..left_length).rev() {
        for j in (0..right_length).rev() {
            let (past_left, past_right) = (best[i + 1][j].0, best[i][j + 1].0);
            let skip =
                if past_left >= past_right { (past_left, (1, 0)) } else { (past_right, (0, 1)) };
            let gain = score(i, j);
            let paired = best[i + 1][j + 1].0 + gain;
            best[i][j] =
                if gain > S::default() && paired >= skip.0 { (paired, (1, 1)) } else { skip };
        }
    }
    let (mut pairs, mut i, mut j) = (Vec::new(), 0, 0);
    while i < left_length && j < right_length {
        let step = best[i][j].1;
        pairs.extend((step == (1, 1)).then_some((i, j)));
        (i, j) = (i + step.0, j + step.1);
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dice_counts_each_repeated_item() {
        assert_eq!(dice(&[1, 1, 2], &[1, 2, 2, 3, 4]), 0.5);
        assert_eq!(dice::<u8>(&[], &[]), 1.0);
    }

    #[test]
    fn one_strong_pair_beats_two_weak_ones_that_cross_it() {
        let scores = [[1, 5], [0, 1]];
        assert_eq!(best_alignment(2, 2, |i, j| scores[i][j]), [(0, 1)]);
        assert_eq!(best_alignment(2, 2, |i, j| u32::from(i == j)), [(0, 0), (1, 1)]);
        assert_eq!(best_alignment(2, 2, |_, _| 0), []);
    }
}
