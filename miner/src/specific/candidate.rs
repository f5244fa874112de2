//! A mistake that is to become an operator.

use super::example::Example;
use crate::location::Location;
use crate::mistake::Version;
use crate::rewrite::SpecificRewrite;

/// A pattern is rare if it fires at no more places than this.
pub(super) const RARE_PLACES: usize = 25;
/// A pattern with more mutants in its own function does not tell the mistake from healthy code.
pub(super) const MAX_MUTANTS_IN_OWN_FUNCTION: usize = 3;

/// A specific operator, before it is put into words.
#[derive(Clone)]
pub(crate) struct Specific<'c> {
    pub(crate) rewrite: &'c SpecificRewrite,
    /// Finds the buggy form and repairs it.
    pub(crate) fix: Option<&'c SpecificRewrite>,
    /// The mistake that it is written from, and the hash of its function with the bug back in it.
    pub(crate) first: Example<'c>,
    pub(crate) bug: u64,
    /// All the mistakes that it makes, in the order of their fixes.
    pub(crate) examples: Vec<Example<'c>>,
    pub(crate) location: Location,
    pub(crate) places: usize,
    pub(crate) own_names: Vec<String>,
    /// The imported names that it spells by what they mean, each with its full name.
    pub(crate) resolved: Vec<(String, String)>,
    /// Whether it only repeats another with any of a module's variables for the one that was there.
    pub(crate) is_loose: bool,
    /// The version that it is written from.
    pub(super) version: &'c Version,
    /// How likely a maintainer is to keep it; 1 for one plain mistake of one sure fix.
    pub(super) worth: f32,
}

impl Specific<'_> {
    /// How much it would tell a maintainer: it is surely a mistake, it is short, and there are
    /// several places at which to make it.
    pub(super) fn merit(&self) -> f32 {
        let reach = (1.0 + self.places.min(RARE_PLACES / 3) as f32).ln() + 1.0;
        self.worth * reach / (self.rewrite.parts().count() as f32 + 40.0)
    }

    pub(super) fn loosened(&self) -> Option<Self> {
        let rewrite = self.version.loose.as_ref()?;
        Some(Self { rewrite, fix: None, is_loose: true, ..self.clone() })
    }
}
