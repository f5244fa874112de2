//! The numbers of one family, and how its hits move them.

use super::context::Context;
use super::hits::{Hits, Split};
use super::survey::{Matches, Row};

const FIRST_WEIGHT: f32 = 0.01;
/// A cluster that is not this much likelier than its family is no operator of its own.
const MIN_BOOST: f32 = 1.5;
/// A family is here because it had a hit, so this share of its largest is not counted.
const FIRST_HIT_DISCOUNT: f32 = 0.7;
/// Made-up matches without a hit, which keep a family that seldom matches from seeming certain.
const IDLE_MATCHES: f32 = 1.0;
/// How many made-up hits draw a cluster's boost toward 1.
const CLUSTER_PRIOR: f32 = 2.0;
/// How much a context must raise the log-likelihood to get a factor in one family alone.
const MIN_OWN_GAIN: f32 = 2.0;

/// One family's matches, and the factors that score them.
pub(crate) struct Factors {
    pub(super) rows: Vec<Row>,
    pub(super) weight: f32,
    /// The boost of each cluster.
    pub(super) boosts: Vec<f32>,
    pub(super) columns: Vec<Column>,
    /// The score of each row.
    pub(super) scores: Vec<f32>,
    /// For each row, the hits that its score expects of it.
    pub(super) expected: Vec<f32>,
    /// The hits of all rows together.
    pub(super) all: Hits,
}

/// One context of a family.
pub(super) struct Column {
    pub(super) context: Context,
    /// The rows for which the context holds, in order.
    pub(super) rows: Vec<u32>,
    /// The hits of those rows.
    seen: f32,
    /// The factor of its topic, and the family's own on top of that.
    pub(super) shared: f32,
    own: f32,
}

impl Column {
    pub(super) fn factor(&self) -> f32 {
        self.shared * self.own
    }
}

impl Factors {
    pub(super) fn neutral(matches: Matches, contexts: Vec<Context>, clusters: usize) -> Self {
        let Matches { rows, columns } = matches;
        let mut factors = Self {
            weight: FIRST_WEIGHT,
            boosts: vec![1.0; clusters],
            columns: Vec::new(),
            scores: Vec::new(),
            expected: Vec::new(),
            all: Hits { seen: sum(rows.iter().map(|row| row.confidence)), expected: 0.0 },
            rows,
        };
        contexts.into_iter().zip(columns).for_each(|(context, rows)| factors.add(context, rows));
        factors
    }

    /// Adds a context, unless it holds for no row or for all.
    pub(super) fn add(&mut self, context: Context, rows: Vec<u32>) {
        if !rows.is_empty() && rows.len() < self.rows.len() {
            let seen = sum(rows.iter().map(|&row| self.rows[row as usize].confidence));
            self.columns.push(Column { context, rows, seen, shared: 1.0, own: 1.0 });
        }
    }

    /// The index of the cluster with the highest boost among a match's own.
    pub(super) fn best_cluster(&self, row: &Row) -> usize {
        let clusters = row.clusters.iter().map(|&cluster| usize::from(cluster));
        clusters
            .fold(0, |best, next| if self.boosts[next] > self.boosts[best] { next } else { best })
    }

    pub(super) fn score(&mut self) {
        let unscaled = |row| self.weight * self.boosts[self.best_cluster(row)];
        self.scores = self.rows.iter().map(unscaled).collect();
        for column in self.columns.iter().filter(|column| column.factor() != 1.0) {
            column.rows.iter().for_each(|&row| self.scores[row as usize] *= column.factor());
        }
    }

    /// `per_score` says, for each function, how many hits are expected of a match that scores 1.
    pub(super) fn expect(&mut self, per_score: &[f32]) {
        let expected = |(row, score): (&Row, &f32)| row.count * score * per_score[row.function];
        self.expected = self.rows.iter().zip(&self.scores).map(expected).collect();
        self.all.expected = sum(self.expected.iter().copied());
    }

    pub(super) fn hits(&self, row: usize) -> Hits {
        Hits { seen: self.rows[row].confidence, expected: self.expected[row] }
    }

    pub(super) fn split(&self, column: usize) -> Split {
        let Column { rows, seen, .. } = &self.columns[column];
        let expected = sum(rows.iter().map(|&row| self.expected[row as usize]));
        let inside = Hits { seen: *seen, expected };
        Split { inside, outside: self.all - inside }
    }

    /// Expects `step` times as many hits where a context holds, so that the next factor to move
    /// does not explain the same hits again.
    pub(super) fn shift(&mut self, column: usize, step: f32) {
        let rows = &self.columns[column].rows;
        let before = sum(rows.iter().map(|&row| self.expected[row as usize]));
        rows.iter().for_each(|&row| self.expected[row as usize] *= step);
        self.all.expected += before * (step - 1.0);
    }

    pub(super) fn adjust_weight(&mut self) {
        let largest = self.rows.iter().map(|row| row.confidence).fold(0.0, f32::max);
        let seen = self.all.seen - FIRST_HIT_DISCOUNT * largest;
        self.weight *= (seen + 1e-3) / (self.all.expected + IDLE_MATCHES * self.weight + 1e-3);
    }

    /// Refits the boosts that are in use. Of the other clusters, the one that raises the
    /// log-likelihood most gets a boost, if its gain reaches `min_gain`.
    pub(super) fn adjust_boosts(&mut self, min_gain: impl Fn(usize) -> f32) {
        let (prior, level) = (CLUSTER_PRIOR, self.all.ratio(1e-6));
        // All of a cluster's matches, and those of which it is the best cluster.
        let mut all = vec![Hits::default(); self.boosts.len()];
        let mut owned = all.clone();
        let before: Vec<_> = self.rows.iter().map(|row| self.best_cluster(row)).collect();
        for (index, row) in self.rows.iter().enumerate() {
            let hits = self.hits(index).scaled(level);
            owned[before[index]] += hits;
            row.clusters.iter().for_each(|&cluster| all[usize::from(cluster)] += hits);
        }
        let old = self.boosts.clone();
        for (boost, owned) in self.boosts.iter_mut().zip(owned).filter(|(boost, _)| **boost > 1.0) {
            let wanted = (owned.seen + prior) / (owned.expected / *boost + prior);
            let stepped = (*boost * wanted).sqrt();
            *boost = if stepped >= MIN_BOOST { stepped } else { 1.0 };
        }
        let candidates = all.iter().enumerate().skip(1).filter(|&(cluster, hits)| {
            self.boosts[cluster] == 1.0
                && hits.ratio(prior) >= MIN_BOOST
                && hits.gain(prior) > min_gain(cluster)
        });
        let best = candidates.min_by(|(_, a), (_, b)| b.gain(prior).total_cmp(&a.gain(prior)));
        if let Some((cluster, hits)) = best {
            self.boosts[cluster] = hits.ratio(prior);
        }
        for (index, row) in self.rows.iter().enumerate() {
            self.expected[index] *= self.boosts[self.best_cluster(row)] / old[before[index]];
        }
        self.all.expected = sum(self.expected.iter().copied());
    }

    /// Refits the family's own factors, and adds the unused one with the highest gain.
    pub(super) fn adjust_own(&mut self) {
        let (in_force, unused): (Vec<_>, Vec<_>) =
            (0..self.columns.len()).partition(|&column| self.columns[column].own != 1.0);
        in_force.into_iter().for_each(|column| self.step(column));
        let gains = unused.into_iter().map(|column| (column, self.split(column).gain()));
        let best = gains.min_by(|(_, a), (_, b)| b.total_cmp(a));
        if let Some((column, _)) = best.filter(|&(_, gain)| gain > MIN_OWN_GAIN) {
            self.step(column);
        }
    }

    /// Refits every factor, so that those that pruning left make up for the others.
    pub(super) fn adjust_all(&mut self) {
        (0..self.columns.len()).for_each(|column| self.step(column));
    }

    fn step(&mut self, column: usize) {
        let step = self.split(column).step(self.columns[column].own);
        self.columns[column].own *= step;
        self.shift(column, step);
    }

    /// How much the log-likelihood of one hit suffers without a context's factor.
    pub(super) fn importance(&self, column: usize) -> f32 {
        let share = self.split(column).inside.expected / self.all.expected.max(f32::MIN_POSITIVE);
        importance(share, self.columns[column].factor())
    }

    /// Keeps the `most` contexts of highest importance, and none whose importance is below `least`.
    pub(super) fn prune(&mut self, most: usize, least: f32) {
        let importances: Vec<_> =
            (0..self.columns.len()).map(|column| self.importance(column)).collect();
        let mut columns: Vec<_> =
            importances.into_iter().zip(std::mem::take(&mut self.columns)).collect();
        columns.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        let kept = columns.into_iter().take_while(|&(importance, _)| importance > least).take(most);
        self.columns = kept.map(|(_, column)| column).collect();
    }
}

/// The importance of a context that holds for this `share` of the expected hits.
pub(super) fn importance(share: f32, factor: f32) -> f32 {
    let share = share.min(1.0);
    share * factor.ln() + (1.0 - share + share / factor).ln()
}

/// A sum of many small numbers would lose its last digits in an `f32`.
pub(super) fn sum(numbers: impl Iterator<Item = f32>) -> f32 {
    numbers.map(f64::from).sum::<f64>() as f32
}
