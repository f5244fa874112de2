//! Boils a family's factors down to the weight and the few scales of each of its operators.

use mbhmpi_runtime::program::Condition;

use super::factors::{Factors, importance, sum};
use super::model::MIN_IMPORTANCE;

/// An operator for a cluster has few matches, so fewer scales are worth their lines.
const MAX_CLUSTER_SCALES: usize = 6;

/// An operator's numbers.
pub(crate) struct Weighting<'f> {
    pub(crate) weight: f32,
    /// Conditions with their factors, the largest first.
    pub(crate) scales: Vec<(&'f Condition, f32)>,
}

impl Factors {
    /// The clusters that are likelier than their family.
    pub(crate) fn boosted(&self) -> impl Iterator<Item = usize> {
        (0..self.boosts.len()).filter(|&cluster| self.boosts[cluster] > 1.0)
    }

    /// The weight and the scales that come nearest to the scores of a cluster's matches. `None` if
    /// it has none.
    pub(crate) fn weighting(
        &self,
        cluster: usize,
        can_say: impl Fn(&Condition) -> bool,
    ) -> Option<Weighting<'_>> {
        let expected = self.expected_of(cluster);
        let all = Some(sum(expected.iter().copied())).filter(|&all| all > 0.0)?;
        let mut columns: Vec<_> = self
            .columns
            .iter()
            .filter_map(|column| {
                let share = sum(column.rows.iter().map(|&row| expected[row as usize])) / all;
                let importance = importance(share, column.factor());
                (importance > MIN_IMPORTANCE / 2.0 && can_say(&column.context.condition))
                    .then_some((column, importance))
            })
            .collect();
        columns.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        columns.truncate(if cluster == 0 { usize::MAX } else { MAX_CLUSTER_SCALES });
        let mut per_weight: Vec<_> =
            expected.iter().zip(&self.scores).map(|(a, b)| a / b).collect();
        for (column, _) in &columns {
            column.rows.iter().for_each(|&row| per_weight[row as usize] *= column.factor());
        }
        let scales = columns.iter().map(|(column, _)| (&column.context.condition, column.factor()));
        let mut scales: Vec<_> = scales.into_iter().collect();
        scales.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        Some(Weighting { weight: all / sum(per_weight.into_iter()), scales })
    }

    /// The expected hits of the rows that have this cluster's boost, or failing those, of all its
    /// rows. Any other row has none.
    fn expected_of(&self, cluster: usize) -> Vec<f32> {
        let has_own = self.rows.iter().any(|row| self.best_cluster(row) == cluster);
        let is_wanted = |row| match has_own {
            true => self.best_cluster(row) == cluster,
            false => cluster == 0 || row.clusters.contains(&(cluster as u16)),
        };
        let rows = self.rows.iter().zip(&self.expected);
        rows.map(|(row, &expected)| if is_wanted(row) { expected } else { 0.0 }).collect()
    }
}
