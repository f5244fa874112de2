//! Keeps the best part of a stream, within a budget, so that memory does not grow with the corpus.

use std::collections::BTreeMap;

/// The items with the lowest keys whose costs add up to no more than `BUDGET`. Which those are
/// does not depend on the order in which they came.
pub(crate) struct Sample<K, T, const BUDGET: usize> {
    items: BTreeMap<K, (T, usize)>,
    cost: usize,
    /// The lowest key that did not fit. A cheaper item with a higher key must not take its place.
    cutoff: Option<K>,
    /// How many items did not fit.
    pub(crate) dropped: usize,
}

impl<K, T, const BUDGET: usize> Default for Sample<K, T, BUDGET> {
    fn default() -> Self {
        Self { items: BTreeMap::new(), cost: 0, cutoff: None, dropped: 0 }
    }
}

impl<K: Ord, T, const BUDGET: usize> Sample<K, T, BUDGET> {
    /// An item takes the place of an earlier one with its key.
    pub(crate) fn offer(&mut self, key: K, item: T, cost: usize) {
        if self.cutoff.as_ref().is_some_and(|cutoff| key >= *cutoff) {
            self.dropped += 1;
            return;
        }
        self.cost += cost;
        self.cost -= self.items.insert(key, (item, cost)).map_or(0, |(_, cost)| cost);
        while self.cost > BUDGET
            && let Some((key, (_, cost))) = self.items.pop_last()
        {
            self.cost -= cost;
            self.cutoff = Some(key);
            self.dropped += 1;
        }
    }

    /// In the order of their keys.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&K, &T)> {
        self.items.iter().map(|(key, (item, _))| (key, item))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_order_keeps_the_same_items() {
        let mut items = [(1, 4), (2, 4), (3, 4), (4, 1), (5, 1)];
        for turn in 0..2 * items.len() {
            if turn == items.len() {
                items.reverse();
            }
            items.rotate_left(1);
            let mut sample = Sample::<_, _, 10>::default();
            items.iter().for_each(|&(key, cost)| sample.offer(key, (), cost));
            let kept: Vec<_> = sample.iter().map(|(&key, ())| key).collect();
            assert_eq!((kept, sample.dropped), (vec![1, 2], 3), "{items:?}");
        }
    }
}
