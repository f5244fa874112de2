//! Boils a family's factors down to the weight and the few scales of each of its operators.

use super::survey::Row;

/// A scale that adds less to the log-likelihood of a hit is not worth its line.
const MIN_WORTH: f32 = 0.004;

/// An operator's numbers.
pub(crate) struct Weighting {
    pub(crate) weight: f32,
    /// Contexts with their factors, the largest first.
    pub(crate) scales: Vec<(usize, f32)>,
}

#[derive(Clone, Copy)]
pub(super) struct ScoredRow<'a> {
    pub(super) row: &'a Row,
    /// The cluster whose boost it has.
    pub(super) cluster: usize,
    pub(super) score: f32,
    /// The hits that its score expects of it.
    pub(super) expected: f32,
}

/// One family after fitting.
pub(crate) struct Scored<'a> {
    pub(super) rows: Vec<ScoredRow<'a>>,
    /// For each context.
    pub(super) factors: Vec<f32>,
    /// For each cluster.
    pub(super) boosts: Vec<f32>,
}

impl Scored<'_> {
    /// The clusters that are likelier than their family.
    pub(crate) fn boosted(&self) -> impl Iterator<Item = usize> {
        (0..self.boosts.len()).filter(|&cluster| self.boosts[cluster] > 1.0)
    }

    /// The weight and the `most` scales that come nearest to the scores of a cluster's matches.
    /// `None` if it has none.
    pub(crate) fn weighting(
        &self,
        cluster: usize,
        most: usize,
        can_say: impl Fn(usize) -> bool,
    ) -> Option<Weighting> {
        let rows = self.rows_of(cluster);
        let expected: f32 = rows.iter().map(|it| it.expected).sum();
        let mut shares = vec![0.0; self.factors.len()];
        for it in &rows {
            it.row
                .contexts
                .iter()
                .for_each(|&context| shares[usize::from(context)] += it.expected / expected);
        }
        // How much the log-likelihood of one hit suffers without the scale.
        let worth = |&(context, factor): &(usize, f32)| {
            let share = shares[context].min(1.0);
            share * factor.ln() + (1.0 - share + share / factor).ln()
        };
        let mut scales = Vec::from_iter(self.factors.iter().copied().enumerate());

        scales.retain(|scale| worth(scale) > MIN_WORTH && can_say(scale.0));
        scales.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        scales.truncate(most);
        scales.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        let scale = |row: &Row| -> f32 {
            let holding =
                scales.iter().filter(|(context, _)| row.contexts.contains(&(*context as u16)));
            holding.map(|(_, factor)| factor).product()
        };
        let per_weight: f32 = rows.iter().map(|it| it.expected * scale(it.row) / it.score).sum();
        (expected > 0.0).then(|| Weighting { weight: expected / per_weight, scales })
    }

    /// The matches that have this cluster's boost, or failing those, all of its matches.
    fn rows_of(&self, cluster: usize) -> Vec<&ScoredRow<'_>> {
        let owned = Vec::from_iter(self.rows.iter().filter(|it| it.cluster == cluster));
        let is_member =
            |it: &&ScoredRow<'_>| cluster == 0 || it.row.clusters.contains(&(cluster as u16));
        if owned.is_empty() { self.rows.iter().filter(is_member).collect() } else { owned }
    }
}
