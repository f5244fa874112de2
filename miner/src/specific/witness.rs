//! A lesson in the fix that taught it, and how much that fix counts.

use super::lesson::{Lesson, distinct};
use crate::corpus::Specimen;

/// A lesson where it was learned.
#[derive(Clone, Copy)]
pub(crate) struct Witness<'c> {
    pub(crate) specimen: &'c Specimen,
    pub(crate) lesson: &'c Lesson,
}

impl Witness<'_> {
    /// How many different mistakes the fix repaired in this function.
    fn mistakes(&self) -> usize {
        distinct(self.specimen.lessons.iter().map(|lesson| &**lesson))
    }

    /// How sure it is that this is what its fix was about, up to 1.
    pub(crate) fn credit(&self) -> f32 {
        let share = if self.lesson.is_sum { self.mistakes() } else { 1 };
        (self.specimen.mistake_credit * share as f32).min(1.0)
    }

    /// Whether it is all that was wrong with its function.
    pub(super) fn is_whole(&self) -> bool {
        self.lesson.is_sum == (self.mistakes() > 1)
    }
}

/// The witnesses of each fix. They are in the order of their fixes.
pub(super) fn by_fix<'w, 'c>(all: &'w [Witness<'c>]) -> impl Iterator<Item = &'w [Witness<'c>]> {
    all.chunk_by(|a, b| a.specimen.origin == b.specimen.origin)
}

/// How sure it is that all of them show a mistake, counted in plain fixes.
pub(super) fn credit(all: &[Witness<'_>]) -> f32 {
    by_fix(all).map(|fix| fix.iter().map(Witness::credit).fold(0.0, f32::max)).sum()
}
