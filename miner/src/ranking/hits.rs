//! Compares the hits that some matches had with those that were expected of them.

use std::f32::consts::LN_2;
use std::ops::{AddAssign, Sub};

/// How many made-up hits draw a context's factor toward 1.
const CONTEXT_PRIOR: f32 = 2.0;

/// Hits as counted, and as the scores expect them.
#[derive(Clone, Copy, Default)]
pub(super) struct Hits {
    pub(super) seen: f32,
    pub(super) expected: f32,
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
    /// These hits, with `factor` times as many expected.
    pub(super) fn scaled(self, factor: f32) -> Self {
        Self { expected: self.expected * factor, ..self }
    }

    /// The factor that would make the two agree, drawn toward 1 by `prior` made-up hits.
    pub(super) fn ratio(self, prior: f32) -> f32 {
        (self.seen + prior) / (self.expected + prior)
    }

    /// How much the factor of `ratio` would raise the log-likelihood.
    pub(super) fn gain(self, prior: f32) -> f32 {
        let ratio = self.ratio(prior);
        self.seen * ratio.ln() - self.expected * (ratio - 1.0)
    }
}

/// The hits of the matches for which something holds, and of the others.
#[derive(Clone, Copy, Default)]
pub(super) struct Split {
    pub(super) inside: Hits,
    pub(super) outside: Hits,
}

impl Split {
    pub(super) fn gain(self) -> f32 {
        let mut both = self.inside;
        both += self.outside;
        self.inside.gain(CONTEXT_PRIOR) + self.outside.gain(CONTEXT_PRIOR)
            - both.gain(CONTEXT_PRIOR)
    }

    /// A step of Newton's method toward the best factor. `factor` is the one in force, which the
    /// prior also pulls on.
    pub(super) fn step(self, factor: f32) -> f32 {
        let Self { inside, outside } = self;
        let share = (inside.expected + 1e-6) / (inside.expected + outside.expected + 2e-6);
        let level = (inside.seen + outside.seen + CONTEXT_PRIOR)
            / (inside.expected + outside.expected + CONTEXT_PRIOR);
        let slope = inside.seen - level * inside.expected - CONTEXT_PRIOR * factor.ln();
        let curvature = inside.seen.max(level * inside.expected) * (1.0 - share) + CONTEXT_PRIOR;
        (slope / curvature).clamp(-LN_2, LN_2).exp()
    }
}
