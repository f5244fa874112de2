//! Weighs each family, cluster and context by its hits against its matches in healthy code.
//!
//! A mutant's score is the product of its family's weight, the boost of its best cluster, and a
//! factor for each context that holds. Within one function, a mutant's share of all scores is the
//! chance that it was that function's bug (a conditional logit). Fitting repeats one step: count
//! the hits that some matches had, count the hits that the scores so far expect of them, and
//! multiply by the ratio. Factors are let in one at a time, the most telling first, which keeps
//! them few enough to read.

use std::ops::{AddAssign, Sub};

use crate::knob;

const ROUNDS: usize = 40;
/// A cluster that is not this much likelier than its family is no operator of its own.
const MIN_BOOST: f32 = 1.5;

/// One match in healthy code.
pub(crate) struct Row {
    pub(crate) family: usize,
    /// How many matches it stands for, as common ones are sampled.
    pub(crate) count: f32,
    /// Above zero if this match makes the bug that was fixed.
    pub(crate) credit: f32,
    pub(crate) clusters: Box<[u16]>,
    pub(crate) contexts: Box<[u16]>,
}

/// What there is to weigh in one family.
pub(crate) struct Layout {
    pub(crate) clusters: usize,
    /// A number for each context that says which contexts of other families mean the same.
    pub(crate) topics: Vec<usize>,
}

/// Hits as counted, and as the scores expect them.
#[derive(Clone, Copy, Default)]
struct Hits {
    seen: f32,
    expected: f32,
}

impl AddAssign for Hits {
    fn add_assign(&mut self, other: Self) {
        self.seen += other.seen;
        self.expected += other.expected;
    }
}

impl Sub for Hits {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            seen: (self.seen - other.seen).max(0.0),
            expected: (self.expected - other.expected).max(0.0),
        }
    }
}

impl Hits {
    /// The factor that would make the two agree, drawn toward 1 by `doubt` made-up hits.
    fn ratio(self, doubt: f32) -> f32 {
        (self.seen + doubt) / (self.expected + doubt)
    }

    /// How much that factor would raise the log-likelihood.
    fn gain(self, doubt: f32) -> f32 {
        let ratio = self.ratio(doubt);
        self.seen * ratio.ln() - self.expected * (ratio - 1.0)
    }
}

/// The hits of the matches for which something holds, and of the others.
#[derive(Clone, Copy, Default)]
struct Split {
    inside: Hits,
    outside: Hits,
}

impl Split {
    fn gain(self) -> f32 {
        let doubt = knob("DOUBT_F", 2.0);
        let mut both = self.inside;
        both += self.outside;
        self.inside.gain(doubt) + self.outside.gain(doubt) - both.gain(doubt)
    }

    /// A step toward the best factor. `factor` is the one in force, which the doubt also pulls on.
    fn step(self, factor: f32) -> f32 {
        let doubt = knob("DOUBT_F", 2.0);
        let Self { inside, outside } = self;
        let share = (inside.expected + 1e-6) / (inside.expected + outside.expected + 2e-6);
        let level =
            (inside.seen + outside.seen + doubt) / (inside.expected + outside.expected + doubt);
        let slope = inside.seen - level * inside.expected - doubt * factor.ln();
        let curvature = inside.seen.max(level * inside.expected) * (1.0 - share) + doubt;
        (knob("RATE", 0.6) * slope / curvature).clamp(-0.7, 0.7).exp()
    }
}

/// The factors of one family.
struct Factors {
    weight: f32,
    boosts: Vec<f32>,
    /// For each context, on top of its topic's factor.
    own: Vec<f32>,
}

/// A family's hits in all, by cluster and by context.
struct Census {
    all: Hits,
    largest_hit: f32,
    /// All of a cluster's matches, and those of which it is the best cluster.
    clusters: Vec<[Hits; 2]>,
    contexts: Vec<Hits>,
}

pub(crate) struct Model<'a> {
    functions: &'a [Vec<Row>],
    layouts: &'a [Layout],
    families: Vec<Factors>,
    topics: Vec<f32>,
}

/// An operator's numbers.
pub(crate) struct Weighting {
    pub(crate) weight: f32,
    /// Contexts with their factors, the most telling first.
    pub(crate) scales: Vec<(usize, f32)>,
}

impl<'a> Model<'a> {
    pub(crate) fn fit(functions: &'a [Vec<Row>], layouts: &'a [Layout]) -> Self {
        let neutral = |layout: &Layout| Factors {
            weight: 0.01,
            boosts: vec![1.0; layout.clusters],
            own: vec![1.0; layout.topics.len()],
        };
        let topics =
            layouts.iter().flat_map(|layout| &layout.topics).max().map_or(0, |last| last + 1);
        let mut model = Self {
            functions,
            layouts,
            families: layouts.iter().map(neutral).collect(),
            topics: vec![1.0; topics],
        };
        let rounds = knob("ROUNDS", ROUNDS as f32) as usize;
        for round in 0..rounds {
            let censuses = model.census();
            // Weights settle first, and have the last word. Clusters come before contexts, since
            // a pattern says more to a reader than a condition does.
            let is_open = (4..rounds - 4).contains(&round);
            if round >= 8 && round % 2 == 0 {
                model.adjust_topics(&censuses, is_open);
            }
            for (factors, census) in model.families.iter_mut().zip(&censuses) {
                factors.adjust_weight(census);
                if round >= 4 && (round < 8 || round % 2 == 1) {
                    factors.adjust_boosts(census, is_open);
                }
                if round >= 8 && round % 2 == 1 {
                    factors.adjust_own(census, is_open);
                }
            }
        }
        model.normalise();
        model
    }

    /// The whole factor of each context of each family.
    fn context_factors(&self) -> Vec<Vec<f32>> {
        let of_family = |(factors, layout): (&Factors, &Layout)| {
            factors
                .own
                .iter()
                .zip(&layout.topics)
                .map(|(own, &topic)| own * self.topics[topic])
                .collect()
        };
        self.families.iter().zip(self.layouts).map(of_family).collect()
    }

    fn best_cluster(&self, row: &Row) -> usize {
        let boosts = &self.families[row.family].boosts;
        let clusters = row.clusters.iter().map(|&cluster| usize::from(cluster));
        clusters.fold(0, |best, next| if boosts[next] > boosts[best] { next } else { best })
    }

    fn score(&self, row: &Row, contexts: &[Vec<f32>]) -> f32 {
        let (factors, contexts) = (&self.families[row.family], &contexts[row.family]);
        let scale: f32 =
            row.contexts.iter().map(|&context| contexts[usize::from(context)]).product();
        row.count * factors.weight * factors.boosts[self.best_cluster(row)] * scale
    }

    /// Calls `visit` with each row and its hits.
    fn for_each_row(&self, mut visit: impl FnMut(&'a Row, Hits)) {
        let (contexts, mut scores) = (self.context_factors(), Vec::new());
        for rows in self.functions {
            scores.clear();
            scores.extend(rows.iter().map(|row| self.score(row, &contexts)));
            let per_score =
                rows.iter().map(|row| row.credit).sum::<f32>() / scores.iter().sum::<f32>();
            for (row, score) in rows.iter().zip(&scores) {
                visit(row, Hits { seen: row.credit, expected: score * per_score });
            }
        }
    }

    fn census(&self) -> Vec<Census> {
        let empty = |layout: &Layout| Census {
            all: Hits::default(),
            largest_hit: 0.0,
            clusters: vec![Default::default(); layout.clusters],
            contexts: vec![Hits::default(); layout.topics.len()],
        };
        let mut censuses: Vec<_> = self.layouts.iter().map(empty).collect();
        self.for_each_row(|row, hits| {
            let census = &mut censuses[row.family];
            census.all += hits;
            census.largest_hit = census.largest_hit.max(hits.seen);
            row.clusters
                .iter()
                .for_each(|&cluster| census.clusters[usize::from(cluster)][0] += hits);
            census.clusters[self.best_cluster(row)][1] += hits;
            row.contexts.iter().for_each(|&context| census.contexts[usize::from(context)] += hits);
        });
        censuses
    }

    fn adjust_topics(&mut self, censuses: &[Census], is_open: bool) {
        let mut splits = vec![Split::default(); self.topics.len()];
        for (census, layout) in censuses.iter().zip(self.layouts) {
            // Whether the family as a whole is weighed right is no news about its contexts.
            let level = census.all.ratio(1e-6);
            let levelled = |hits: Hits| Hits { expected: hits.expected * level, ..hits };
            for (&inside, &topic) in census.contexts.iter().zip(&layout.topics) {
                if census.is_divided_by(inside) {
                    splits[topic].inside += levelled(inside);
                    splits[topic].outside += levelled(census.all - inside);
                }
            }
        }
        adjust(&mut self.topics, &splits, is_open.then(|| knob("GAIN_T", 3.0)));
    }

    /// Makes the scores in a typical function add up to 1.
    fn normalise(&mut self) {
        let contexts = self.context_factors();
        let total = |rows: &Vec<Row>| rows.iter().map(|row| self.score(row, &contexts)).sum();
        let mut totals: Vec<f32> = self.functions.iter().map(total).collect();
        totals.sort_by(f32::total_cmp);
        let typical = totals.get(totals.len() / 2).copied().unwrap_or(1.0);
        self.families.iter_mut().for_each(|factors| factors.weight /= typical);
    }

    /// Every row with its hits and score, by family.
    pub(crate) fn by_family(&self) -> Vec<Scored<'a>> {
        let contexts = self.context_factors();
        let mut families: Vec<_> = contexts
            .iter()
            .zip(&self.families)
            .map(|(factors, family)| Scored {
                rows: Vec::new(),
                factors: factors.clone(),
                boosts: family.boosts.clone(),
            })
            .collect();
        self.for_each_row(|row, hits| {
            let score = self.score(row, &contexts) / row.count;
            families[row.family].rows.push((row, hits.expected, score, self.best_cluster(row)));
        });
        families
    }
}

pub(crate) struct Scored<'a> {
    rows: Vec<(&'a Row, f32, f32, usize)>,
    factors: Vec<f32>,
    boosts: Vec<f32>,
}

impl Scored<'_> {
    /// The clusters that are likelier than their family.
    pub(crate) fn boosted(&self) -> impl Iterator<Item = usize> {
        (0..self.boosts.len()).filter(|&cluster| self.boosts[cluster] >= MIN_BOOST)
    }

    /// The weight and the few scales that come nearest to the scores of a cluster's matches.
    pub(crate) fn weighting(
        &self,
        cluster: usize,
        most: usize,
        can_say: impl Fn(usize) -> bool,
    ) -> Option<Weighting> {
        let owned = |row: &&(&Row, f32, f32, usize)| row.3 == cluster;
        let mut rows: Vec<_> = self.rows.iter().filter(owned).collect();
        if rows.is_empty() {
            rows.extend(
                self.rows
                    .iter()
                    .filter(|row| cluster == 0 || row.0.clusters.contains(&(cluster as u16))),
            );
        }
        let expected: f32 = rows.iter().map(|row| row.1).sum();
        let mut shares = vec![0.0; self.factors.len()];
        for (row, hits, ..) in &rows {
            row.contexts
                .iter()
                .for_each(|&context| shares[usize::from(context)] += hits / expected);
        }
        // How much the log-likelihood of one hit suffers without the scale.
        let worth = |context: usize| {
            let (share, factor) = (shares[context].min(1.0), self.factors[context]);
            share * factor.ln() + (1.0 - share + share / factor).ln()
        };
        let is_worth_a_line =
            |&context: &usize| worth(context) > knob("WORTH", 0.01) && can_say(context);
        let mut kept: Vec<_> = (0..self.factors.len()).filter(is_worth_a_line).collect();
        kept.sort_by(|&a, &b| worth(b).total_cmp(&worth(a)));
        kept.truncate(most);
        let scale = |row: &Row| -> f32 {
            let holding = kept.iter().filter(|&&context| row.contexts.contains(&(context as u16)));
            holding.map(|&context| self.factors[context]).product()
        };
        let per_weight: f32 =
            rows.iter().map(|(row, hits, score, _)| hits * scale(row) / score).sum();
        let scales = kept.iter().map(|&context| (context, self.factors[context])).collect();
        (expected > 0.0).then(|| Weighting { weight: expected / per_weight, scales })
    }
}

impl Census {
    /// Whether a context tells some of the family's matches from others.
    fn is_divided_by(&self, inside: Hits) -> bool {
        inside.expected > 0.0 && inside.expected < 0.999 * self.all.expected
    }
}

impl Factors {
    fn adjust_weight(&mut self, census: &Census) {
        // A family is here because it had a hit, so one hit proves less than it seems to.
        let seen = census.all.seen - knob("DISC", 0.7) * census.largest_hit;
        self.weight *=
            (seen + 1e-3) / (census.all.expected + knob("KAPPA", 1.0) * self.weight + 1e-3);
    }

    fn adjust_boosts(&mut self, census: &Census, is_open: bool) {
        let doubt = knob("DOUBT_C", 2.0);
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
            best.filter(|(_, hits)| is_open && hits.gain(doubt) > knob("GAIN_C", 1.5))
        {
            self.boosts[cluster] = hits.ratio(doubt);
        }
    }

    fn adjust_own(&mut self, census: &Census, is_open: bool) {
        let split = |&inside: &Hits| Split { inside, outside: census.all - inside };
        let splits: Vec<_> = census.contexts.iter().map(split).collect();
        adjust(&mut self.own, &splits, is_open.then(|| knob("GAIN_O", 3.0)));
    }
}

/// Steps the factors in force, and lets in the most telling other one if it gains `threshold`.
fn adjust(factors: &mut [f32], splits: &[Split], threshold: Option<f32>) {
    let unused = (0..factors.len()).filter(|&index| factors[index] == 1.0);
    let best = unused
        .map(|index| (index, splits[index].gain()))
        .max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)));
    let admitted = best.filter(|&(_, gain)| threshold.is_some_and(|threshold| gain > threshold));
    for (index, factor) in factors.iter_mut().enumerate() {
        if *factor != 1.0 || admitted.is_some_and(|(best, _)| best == index) {
            *factor *= splits[index].step(*factor);
        }
    }
}
