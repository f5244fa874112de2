//! The numbers of one family, and how a count of its hits moves them.

use super::hits::{Hits, Split};
use super::survey::Row;

const FIRST_WEIGHT: f32 = 0.01;
/// A cluster that is not this much likelier than its family is no operator of its own.
const MIN_BOOST: f32 = 1.5;
/// A family is here because it had a hit, so this share of its largest is not counted.
const FIRST_HIT_DISCOUNT: f32 = 0.7;
/// Made-up matches without a hit, which keep a family that seldom matches from seeming certain.
const IDLE_MATCHES: f32 = 1.0;
/// How many made-up hits draw a cluster's boost toward 1.
const CLUSTER_DOUBT: f32 = 2.0;
/// How much a cluster must raise the log-likelihood to get a boost.
const MIN_CLUSTER_GAIN: f32 = 1.5;
/// The same for a context's factor in one family alone.
const MIN_OWN_GAIN: f32 = 2.0;

/// The factors of one family.
pub(super) struct Factors {
    pub(super) weight: f32,
    pub(super) boosts: Vec<f32>,
    /// For each context, on top of its topic's factor.
    pub(super) own: Vec<f32>,
    /// For each context, the number of its topic.
    pub(super) topics: Vec<usize>,
}

/// A family's hits in all, by cluster and by context.
pub(super) struct Census {
    pub(super) all: Hits,
    pub(super) largest_hit: f32,
    /// All of a cluster's matches, and those of which it is the best cluster.
    pub(super) clusters: Vec<[Hits; 2]>,
    pub(super) contexts: Vec<Hits>,
}

impl Census {
    pub(super) fn empty(factors: &Factors) -> Self {
        Self {
            all: Hits::default(),
            largest_hit: 0.0,
            clusters: vec![Default::default(); factors.boosts.len()],
            contexts: vec![Hits::default(); factors.own.len()],
        }
    }

    /// Whether a context tells some of the family's matches from others.
    pub(super) fn is_divided_by(&self, inside: Hits) -> bool {
        inside.expected > 0.0 && inside.expected < 0.999 * self.all.expected
    }
}

impl Factors {
    pub(super) fn neutral(clusters: usize, topics: Vec<usize>) -> Self {
        Self {
            weight: FIRST_WEIGHT,
            boosts: vec![1.0; clusters],
            own: vec![1.0; topics.len()],
            topics,
        }
    }

    /// The index of the cluster with the highest boost among a match's own.
    pub(super) fn best_cluster(&self, row: &Row) -> usize {
        let clusters = row.clusters.iter().map(|&cluster| usize::from(cluster));
        clusters
            .fold(0, |best, next| if self.boosts[next] > self.boosts[best] { next } else { best })
    }

    pub(super) fn adjust_weight(&mut self, census: &Census) {
        let seen = census.all.seen - FIRST_HIT_DISCOUNT * census.largest_hit;
        self.weight *= (seen + 1e-3) / (census.all.expected + IDLE_MATCHES * self.weight + 1e-3);
    }

    pub(super) fn adjust_boosts(&mut self, census: &Census, is_open: bool) {
        let doubt = CLUSTER_DOUBT;
        for (boost, [_, owned]) in self.boosts.iter_mut().zip(&census.clusters).skip(1) {
            if *boost > 1.0 {
                let wanted = (owned.seen + doubt) / (owned.expected / *boost + doubt);
                let stepped = (*boost * wanted).sqrt();
                *boost = if stepped >= MIN_BOOST { stepped } else { 1.0 };
            }
        }
        let candidates = census.clusters.iter().enumerate().skip(1);
        let candidates = candidates.filter(|&(cluster, [all, _])| {
            self.boosts[cluster] == 1.0 && all.ratio(doubt) >= MIN_BOOST
        });
        let best = candidates
            .map(|(cluster, [all, _])| (cluster, *all))
            .max_by(|a, b| a.1.gain(doubt).total_cmp(&b.1.gain(doubt)).then(b.0.cmp(&a.0)));
        if let Some((cluster, hits)) =
            best.filter(|(_, hits)| is_open && hits.gain(doubt) > MIN_CLUSTER_GAIN)
        {
            self.boosts[cluster] = hits.ratio(doubt);
        }
    }

    pub(super) fn adjust_own(&mut self, census: &Census, is_open: bool) {
        let split = |&inside: &Hits| Split { inside, outside: census.all - inside };
        let splits: Vec<_> = census.contexts.iter().map(split).collect();
        adjust(&mut self.own, &splits, is_open.then_some(MIN_OWN_GAIN));
    }
}

/// Steps the factors in force, and lets in the most telling other one if it gains `threshold`.
pub(super) fn adjust(factors: &mut [f32], splits: &[Split], threshold: Option<f32>) {
    let (in_force, unused): (Vec<_>, Vec<_>) =
        (0..factors.len()).partition(|&index| factors[index] != 1.0);
    let gains = unused.into_iter().map(|index| (index, splits[index].gain()));
    let newcomer = gains
        .filter(|&(_, gain)| threshold.is_some_and(|least| gain > least))
        .min_by(|(_, a), (_, b)| b.total_cmp(a));
    for index in in_force.into_iter().chain(newcomer.map(|(index, _)| index)) {
        factors[index] *= splits[index].step(factors[index]);
    }
}
