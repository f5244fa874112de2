//! Fits the factors.
//!
//! Within one function, a mutant's share of all scores is the chance that it was that function's
//! bug (a conditional logit). Fitting repeats one step: count the hits that some matches had, count
//! the hits that the scores so far expect of them, and move their factor toward the ratio. Factors
//! are let in one at a time, the most telling first, which keeps them few enough to read.

use rustc_hash::FxHashMap;

use super::context::Context;
use super::factors::{Census, Factors, adjust};
use super::hits::{Hits, Split};
use super::survey::Row;
use super::weighting::{Scored, ScoredRow};
use crate::cluster::Family;

const ROUNDS: usize = 70;
/// Weights settle for this many rounds before clusters come in, and those as long before contexts,
/// since a pattern says more to a reader than a condition does. As many at the end let nothing in.
const SETTLING_ROUNDS: usize = 4;
/// The score of a bug that is none of the mutants. It keeps a lone match from seeming certain.
const OTHER_BUGS: f32 = 0.02;
/// About this share of small bugs is some operator's mutant.
pub(crate) const COVERAGE: f32 = 0.5;
/// How much a topic must raise the log-likelihood to get a factor.
const MIN_TOPIC_GAIN: f32 = 1.5;

/// Scores each family's matches in `functions`.
pub(crate) fn fit<'a>(
    functions: &'a [Vec<Row>],
    families: &[Family<'_>],
    contexts: &[Vec<Context>],
) -> Vec<Scored<'a>> {
    let mut model = Model::neutral(functions, families, contexts);
    (0..ROUNDS).for_each(|round| model.improve(round));
    model.normalise();
    model.by_family()
}

struct Model<'a> {
    functions: &'a [Vec<Row>],
    families: Vec<Factors>,
    /// The factor that all contexts of one topic share.
    topics: Vec<f32>,
}

impl<'a> Model<'a> {
    fn neutral(
        functions: &'a [Vec<Row>],
        families: &[Family<'_>],
        contexts: &[Vec<Context>],
    ) -> Self {
        let mut numbers = FxHashMap::default();
        let mut neutral = Vec::new();
        for (family, contexts) in families.iter().zip(contexts) {
            let topics = contexts.iter().map(|context| {
                let next = numbers.len();
                *numbers.entry(&context.topic).or_insert(next)
            });
            neutral.push(Factors::neutral(family.clusters.len(), topics.collect()));
        }
        Self { functions, families: neutral, topics: vec![1.0; numbers.len()] }
    }

    /// Topics and a family's own factors explain the same hits, so they take turns.
    fn improve(&mut self, round: usize) {
        let censuses = self.census();
        let is_open = round < ROUNDS - SETTLING_ROUNDS;
        let (has_clusters, has_contexts) = (round >= SETTLING_ROUNDS, round >= 2 * SETTLING_ROUNDS);
        let is_turn_of_topics = has_contexts && round.is_multiple_of(2);
        if is_turn_of_topics {
            self.adjust_topics(&censuses, is_open);
        }
        for (factors, census) in self.families.iter_mut().zip(&censuses) {
            factors.adjust_weight(census);
            if has_clusters && !is_turn_of_topics {
                factors.adjust_boosts(census, is_open);
            }
            if has_contexts && !is_turn_of_topics {
                factors.adjust_own(census, is_open);
            }
        }
    }

    /// The whole factor of each context of each family.
    fn context_factors(&self) -> Vec<Vec<f32>> {
        let of_family = |factors: &Factors| {
            let shared = factors.topics.iter().map(|&topic| self.topics[topic]);
            shared.zip(&factors.own).map(|(shared, own)| shared * own).collect()
        };
        self.families.iter().map(of_family).collect()
    }

    /// Calls `visit` with the scored matches of each function.
    fn score(&self, mut visit: impl FnMut(&[ScoredRow<'a>])) {
        let (contexts, mut scored) = (self.context_factors(), Vec::new());
        for rows in self.functions {
            scored.clear();
            scored.extend(rows.iter().map(|row| {
                let (factors, contexts) = (&self.families[row.family], &contexts[row.family]);
                let scale: f32 = row.contexts.iter().map(|&it| contexts[usize::from(it)]).product();
                let cluster = factors.best_cluster(row);
                let score = factors.weight * factors.boosts[cluster] * scale;
                ScoredRow { row, cluster, score, expected: 0.0 }
            }));
            let credit: f32 = rows.iter().map(|row| row.credit).sum();
            let per_score = credit / (OTHER_BUGS + total(&scored));
            scored.iter_mut().for_each(|it| it.expected = it.row.count * it.score * per_score);
            visit(&scored);
        }
    }

    fn census(&self) -> Vec<Census> {
        let mut censuses = Vec::from_iter(self.families.iter().map(Census::empty));
        self.score(|rows| {
            for &ScoredRow { row, cluster, expected, .. } in rows {
                let (census, hits) =
                    (&mut censuses[row.family], Hits { seen: row.credit, expected });
                census.all += hits;
                census.largest_hit = census.largest_hit.max(hits.seen);
                census.clusters[cluster][1] += hits;
                row.clusters.iter().for_each(|&it| census.clusters[usize::from(it)][0] += hits);
                row.contexts.iter().for_each(|&it| census.contexts[usize::from(it)] += hits);
            }
        });
        censuses
    }

    fn adjust_topics(&mut self, censuses: &[Census], is_open: bool) {
        let mut splits = vec![Split::default(); self.topics.len()];
        for (census, factors) in censuses.iter().zip(&self.families) {
            // Whether the family as a whole is weighed right is no news about its contexts.
            let level = census.all.ratio(1e-6);
            let levelled = |hits: Hits| Hits { expected: hits.expected * level, ..hits };
            for (&inside, &topic) in census.contexts.iter().zip(&factors.topics) {
                if census.is_divided_by(inside) {
                    splits[topic].inside += levelled(inside);
                    splits[topic].outside += levelled(census.all - inside);
                }
            }
        }
        adjust(&mut self.topics, &splits, is_open.then_some(MIN_TOPIC_GAIN));
    }

    /// Makes the scores in a typical function add up to [`COVERAGE`].
    fn normalise(&mut self) {
        let mut totals = Vec::new();
        self.score(|rows| totals.push(total(rows)));
        totals.sort_by(f32::total_cmp);
        let typical = totals.get(totals.len() / 2).copied().unwrap_or(1.0);
        self.families.iter_mut().for_each(|factors| factors.weight *= COVERAGE / typical);
    }

    fn by_family(&self) -> Vec<Scored<'a>> {
        let empty = |(factors, family): (Vec<f32>, &Factors)| Scored {
            rows: Vec::new(),
            factors,
            boosts: family.boosts.clone(),
        };
        let mut families: Vec<_> =
            self.context_factors().into_iter().zip(&self.families).map(empty).collect();
        self.score(|rows| rows.iter().for_each(|it| families[it.row.family].rows.push(*it)));
        families
    }
}

fn total(rows: &[ScoredRow<'_>]) -> f32 {
    rows.iter().map(|it| it.row.count * it.score).sum()
}
