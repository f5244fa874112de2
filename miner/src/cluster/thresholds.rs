//! How much evidence a cluster needs, which grows with the number of edits.

use rustc_hash::FxHashSet;

use super::member::{Member, confidence, support};
use crate::corpus::Corpus;

/// With fewer edits than this, counts say nothing, and every edit gives its operators.
const FEW_EDITS: usize = 100;
/// With this many, two fixes are alike by chance too often.
const MANY_EDITS: usize = 1_000;
/// Among this many projects, the habit of one says nothing of the next.
const MANY_REPOSITORIES: usize = 4;
/// A family with less than this share of all confidence would only make the library longer.
const MIN_SHARE: f32 = 0.0003;
/// A mistake with the standard library needs only this part of that share, if so many projects
/// made it. Its pattern matches seldom, and then says just what is wrong.
const STANDARD_LENIENCE: f32 = 0.25;
const WIDESPREAD_REPOSITORIES: usize = 3;
/// Among many edits, a function whose edits have less confidence is not surveyed, to save time.
const MIN_SURVEYED_CONFIDENCE: f32 = 0.015;

pub(crate) struct Thresholds<'c> {
    pub(super) corpus: &'c Corpus,
    pub(super) fixes: usize,
    is_few: bool,
    needs_two_repositories: bool,
    family_confidence: f32,
    /// The confidence that a function's edits need for it to be surveyed.
    pub(crate) function_confidence: f32,
}

impl<'c> Thresholds<'c> {
    pub(crate) fn of(corpus: &'c Corpus, min_support: Option<usize>) -> Self {
        let occurrences = corpus.units.iter().flat_map(|unit| &unit.occurrences);
        let all_confidence: f32 = occurrences.clone().map(|occurrence| occurrence.confidence).sum();
        let (fixes, family_confidence, function_confidence) = match occurrences.count() {
            ..FEW_EDITS => (1, 0.0, 0.0),
            FEW_EDITS..MANY_EDITS => (2, MIN_SHARE * all_confidence, 0.0),
            _ => (3, MIN_SHARE * all_confidence, MIN_SURVEYED_CONFIDENCE),
        };
        let is_few = fixes == 1;
        let fixes = min_support.map_or(fixes, |least| least.max(1));
        let repositories: FxHashSet<_> =
            corpus.origins.iter().map(|origin| &origin.repository).collect();
        let needs_two_repositories = fixes > 1 && repositories.len() >= MANY_REPOSITORIES;
        Self {
            corpus,
            fixes,
            is_few,
            needs_two_repositories,
            family_confidence,
            function_confidence,
        }
    }

    /// Whether there are too few edits for counts to choose among clusters.
    pub(crate) fn is_few(&self) -> bool {
        self.is_few
    }

    pub(super) fn admits_cluster(&self, members: &[Member<'_>]) -> bool {
        let repository = |member: &Member<'_>| &self.corpus.origins[member.unit.origin].repository;
        let is_spread =
            || members.iter().any(|member| repository(member) != repository(&members[0]));
        support(members) >= self.fixes && (!self.needs_two_repositories || is_spread())
    }

    /// Whether enough projects made a mistake for it to be one that anybody makes.
    pub(super) fn is_widespread(&self, members: &[Member<'_>]) -> bool {
        let repository = |member: &Member<'_>| &self.corpus.origins[member.unit.origin].repository;
        members.chunk_by(|a, b| repository(a) == repository(b)).count() >= WIDESPREAD_REPOSITORIES
    }

    pub(super) fn admits_family(&self, members: &[Member<'_>], is_standard: bool) -> bool {
        let needed = if is_standard { STANDARD_LENIENCE } else { 1.0 } * self.family_confidence;
        self.admits_cluster(members) && confidence(members) >= needed
    }
}
