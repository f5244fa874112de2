//! A mistake in the fix that repaired it, and how much that fix counts.

use crate::corpus::ChangedUnit;
use crate::mistake::{Mistake, distinct};

/// A mistake, with the function in which a fix repaired it.
#[derive(Clone, Copy)]
pub(crate) struct Example<'c> {
    pub(crate) unit: &'c ChangedUnit,
    pub(crate) mistake: &'c Mistake,
}

impl Example<'_> {
    /// How many different mistakes the fix repaired in this function.
    fn mistakes(&self) -> usize {
        distinct(self.unit.mistakes.iter().map(|mistake| &**mistake))
    }

    /// How sure it is that this is what its fix was about, up to 1.
    pub(crate) fn confidence(&self) -> f32 {
        let share = if self.mistake.is_sum { self.mistakes() } else { 1 };
        (self.unit.mistake_confidence * share as f32).min(1.0)
    }

    /// Whether it is all that was wrong with its function.
    pub(super) fn is_whole(&self) -> bool {
        self.mistake.is_sum == (self.mistakes() > 1)
    }
}

/// The examples of each fix. They are in the order of their fixes.
pub(super) fn by_fix<'w, 'c>(all: &'w [Example<'c>]) -> impl Iterator<Item = &'w [Example<'c>]> {
    all.chunk_by(|a, b| a.unit.origin == b.unit.origin)
}

/// How sure it is that all of them show a mistake, counted in plain fixes.
pub(super) fn confidence(all: &[Example<'_>]) -> f32 {
    by_fix(all).map(|fix| fix.iter().map(Example::confidence).fold(0.0, f32::max)).sum()
}
