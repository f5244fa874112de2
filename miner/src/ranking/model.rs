//! Fits the factors.
//!
//! Within one function, a mutant's share of all scores is the chance that it was that function's
//! bug (a conditional logit). Fitting repeats one step: count the hits that some matches had, count
//! the hits that the scores so far expect of them, and move their factor toward the ratio. Factors
//! are let in a few at a time, the most telling first. At the end those that are not worth a line
//! in a pack are pruned, and the others are fitted again without them.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::context::Context;
use super::factors::{Factors, sum};
use super::hits::Split;
use super::survey::{Function, Matches};
use super::{pairs, words};
use crate::cluster::Family;

/// Weights settle for this many rounds before clusters come in, and those as long before contexts,
/// since a pattern says more to a reader than a condition does.
const SETTLING_ROUNDS: usize = 4;
/// How many rounds let in contexts: of each shape, then of words, then of pairs.
const OPEN_ROUNDS: [usize; 3] = [16, 8, 8];
const NEW_TOPICS_A_ROUND: usize = 3;
/// The score of a bug that is none of the mutants. It keeps a lone match from seeming certain.
const OTHER_BUGS: f32 = 0.02;
/// About this share of small bugs is some operator's mutant.
pub(crate) const COVERAGE: f32 = 0.5;
/// How much a topic or a cluster must raise the log-likelihood to get a factor.
const MIN_GAIN: f32 = 1.5;
/// With more hits, ever smaller differences are sure. So a cluster must also gain this much for
/// each hit of the corpus, and a scale that much, or the pack would grow with the corpus.
const MIN_CLUSTER_GAIN_PER_HIT: f32 = 2e-4;
const MIN_SCALE_GAIN_PER_HIT: f32 = 2e-5;
/// A scale that adds less to the log-likelihood of one of its family's hits is not worth its line.
pub(super) const MIN_IMPORTANCE: f32 = 0.004;
/// Further scales lengthen an operator and hardly change its ranks.
const MAX_SCALES: usize = 26;

/// The factors of each family, fitted to its matches in `functions`.
pub(crate) fn fit(
    functions: &[Function],
    matches: Vec<Matches>,
    families: &[Family<'_>],
    contexts: Vec<Vec<Context>>,
) -> Vec<Factors> {
    let neutral = matches.into_iter().zip(contexts).zip(families);
    let neutral =
        neutral.map(|((rows, own), family)| Factors::neutral(rows, own, family.clusters.len()));
    let hits = sum(functions.iter().map(|function| function.confidence));
    let mut model = Model { functions, families, hits, factors: neutral.collect() };
    (0..SETTLING_ROUNDS).for_each(|_| model.round(|_| ()));
    (0..SETTLING_ROUNDS).for_each(|_| model.round(|model| model.adjust_boosts(true)));
    model.grow(OPEN_ROUNDS[0]);
    model.factors.par_iter_mut().for_each(|factors| words::add_contexts(factors, functions));
    model.grow(OPEN_ROUNDS[1]);
    model.factors.par_iter_mut().for_each(pairs::add_contexts);
    model.grow(OPEN_ROUNDS[2]);
    [3, 2, 1].into_iter().for_each(|leeway| model.prune(leeway));
    model.normalise();
    model.factors
}

struct Model<'a> {
    functions: &'a [Function],
    families: &'a [Family<'a>],
    /// The hits of all functions together.
    hits: f32,
    factors: Vec<Factors>,
}

/// The contexts that mean the same, each as a family and one of its columns.
type Topic = Vec<(usize, usize)>;

impl Model<'_> {
    /// Scores every match, and gives the sum of the scores in each function.
    fn score(&mut self) -> Vec<f32> {
        self.factors.par_iter_mut().for_each(Factors::score);
        let mut totals = vec![0.0; self.functions.len()];
        for (row, score) in
            self.factors.iter().flat_map(|factors| factors.rows.iter().zip(&factors.scores))
        {
            totals[row.function] += row.count * score;
        }
        let per_score = self.functions.iter().zip(&totals);
        let per_score: Vec<_> =
            per_score.map(|(function, total)| function.confidence / (OTHER_BUGS + total)).collect();
        self.factors.par_iter_mut().for_each(|factors| factors.expect(&per_score));
        totals
    }

    fn round(&mut self, adjust: impl FnOnce(&mut Self)) {
        self.score();
        adjust(self);
        self.factors.iter_mut().for_each(Factors::adjust_weight);
    }

    fn grow(&mut self, rounds: usize) {
        let mut topics = BTreeMap::<&str, Topic>::new();
        for (family, factors) in self.factors.iter().enumerate() {
            for (column, own) in factors.columns.iter().enumerate() {
                let Some(topic) = &own.context.topic else { continue };
                topics.entry(topic).or_default().push((family, column));
            }
        }
        let topics: Vec<_> = topics.into_values().collect();
        for _ in 0..rounds {
            self.round(|model| {
                model.adjust_topics(&topics);
                model.adjust_boosts(true);
                model.factors.par_iter_mut().for_each(Factors::adjust_own);
            });
        }
        self.score();
    }

    /// A factor's importance changes as others go, so they go in steps, with less `leeway` at each.
    fn prune(&mut self, leeway: usize) {
        self.score();
        for factors in &mut self.factors {
            let least = MIN_SCALE_GAIN_PER_HIT * self.hits / factors.all.seen.max(1e-6);
            factors.prune(MAX_SCALES * (1 + leeway) / 2, least.max(MIN_IMPORTANCE) / leeway as f32);
        }
        for _ in 0..SETTLING_ROUNDS {
            self.round(|model| {
                model.factors.par_iter_mut().for_each(Factors::adjust_all);
                model.adjust_boosts(false);
            });
        }
    }

    fn adjust_boosts(&mut self, is_open: bool) {
        let usual = MIN_GAIN.max(MIN_CLUSTER_GAIN_PER_HIT * self.hits);
        self.factors.par_iter_mut().zip(self.families).for_each(|(factors, family)| {
            factors.adjust_boosts(|cluster| {
                match (is_open, family.clusters[cluster].is_standard) {
                    (false, _) => f32::INFINITY,
                    (true, true) => MIN_GAIN,
                    (true, false) => usual,
                }
            });
        });
    }

    /// Refits the topics' factors that are in use, and adds the unused ones with the highest gains.
    fn adjust_topics(&mut self, topics: &[Topic]) {
        let (in_force, unused): (Vec<_>, Vec<_>) =
            topics.iter().partition(|topic| self.shared(topic) != 1.0);
        in_force.into_iter().for_each(|topic| self.step(topic));
        let mut gains: Vec<_> =
            unused.into_par_iter().map(|topic| (topic, self.split(topic).gain())).collect();
        gains.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        // Topics overlap, so each is judged again after those before it.
        for (topic, _) in gains.into_iter().take(NEW_TOPICS_A_ROUND) {
            if self.split(topic).gain() > MIN_GAIN {
                self.step(topic);
            }
        }
    }

    fn shared(&self, topic: &Topic) -> f32 {
        let (family, column) = topic[0];
        self.factors[family].columns[column].shared
    }

    fn split(&self, topic: &Topic) -> Split {
        let mut all = Split::default();
        for &(family, column) in topic {
            // Whether the family as a whole is weighed right is no news about its contexts.
            let factors = &self.factors[family];
            let (level, own) = (factors.all.ratio(1e-6), factors.split(column));
            all.inside += own.inside.scaled(level);
            all.outside += own.outside.scaled(level);
        }
        all
    }

    fn step(&mut self, topic: &Topic) {
        let step = self.split(topic).step(self.shared(topic));
        for &(family, column) in topic {
            self.factors[family].columns[column].shared *= step;
            self.factors[family].shift(column, step);
        }
    }

    /// Makes the scores in a typical function add up to [`COVERAGE`].
    fn normalise(&mut self) {
        let mut totals = self.score();
        totals.sort_by(f32::total_cmp);
        let typical = totals.get(totals.len() / 2).copied().unwrap_or(1.0);
        self.factors.iter_mut().for_each(|factors| factors.weight *= COVERAGE / typical);
        self.score();
    }
}
