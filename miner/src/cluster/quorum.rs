//! How much evidence a cluster needs, which grows with the number of edits.

use rustc_hash::FxHashSet;

use super::{Member, credit, support};
use crate::corpus::Corpus;

/// With fewer edits than this, counts say nothing, and every edit gives its operators.
const FEW_EDITS: usize = 100;
/// With this many, two fixes are alike by chance too often.
const MANY_EDITS: usize = 1_000;
/// Among this many projects, the habit of one is no lesson for the next.
const MANY_REPOSITORIES: usize = 4;
/// A family with less than this share of all credit would only make the library longer.
const MIN_SHARE: f32 = 0.0007;
/// A mistake with the standard library needs only this part of that share, if so many projects
/// made it. It matches seldom, and where it does it says just what is wrong.
const STANDARD_LENIENCE: f32 = 0.25;
const WIDESPREAD_REPOSITORIES: usize = 3;
/// Among many edits, a function whose own are worth less is not worth the time to survey it.
const MIN_SURVEYED_CREDIT: f32 = 0.015;

pub(crate) struct Quorum<'c> {
    pub(super) corpus: &'c Corpus,
    pub(super) fixes: usize,
    is_few: bool,
    needs_two_repositories: bool,
    family_credit: f32,
    /// What a function's edits must be worth for it to be surveyed.
    pub(crate) function_credit: f32,
}

impl<'c> Quorum<'c> {
    pub(crate) fn of(corpus: &'c Corpus, min_support: Option<usize>) -> Self {
        let sightings = corpus.specimens.iter().flat_map(|specimen| &specimen.sightings);
        let all_credit: f32 = sightings.clone().map(|sighting| sighting.credit).sum();
        let (fixes, family_credit, function_credit) = match sightings.count() {
            ..FEW_EDITS => (1, 0.0, 0.0),
            FEW_EDITS..MANY_EDITS => (2, MIN_SHARE * all_credit, 0.0),
            _ => (3, MIN_SHARE * all_credit, MIN_SURVEYED_CREDIT),
        };
        let is_few = fixes == 1;
        let fixes = min_support.map_or(fixes, |least| least.max(1));
        let repositories = FxHashSet::from_iter(corpus.origins.iter().map(|it| &it.repository));
        let needs_two_repositories = fixes > 1 && repositories.len() >= MANY_REPOSITORIES;
        Self { corpus, fixes, is_few, needs_two_repositories, family_credit, function_credit }
    }

    /// Whether there are too few edits for counts to choose among clusters.
    pub(crate) fn is_few(&self) -> bool {
        self.is_few
    }

    pub(super) fn admits_cluster(&self, members: &[Member<'_>]) -> bool {
        let repository =
            |member: &Member<'_>| &self.corpus.origins[member.specimen.origin].repository;
        let is_spread =
            || members.iter().any(|member| repository(member) != repository(&members[0]));
        support(members) >= self.fixes && (!self.needs_two_repositories || is_spread())
    }

    /// Whether enough projects made a mistake for it to be one that anybody makes.
    pub(super) fn is_widespread(&self, members: &[Member<'_>]) -> bool {
        let repository = |it: &Member<'_>| &self.corpus.origins[it.specimen.origin].repository;
        members.chunk_by(|a, b| repository(a) == repository(b)).count() >= WIDESPREAD_REPOSITORIES
    }

    pub(super) fn admits_family(&self, members: &[Member<'_>], is_standard: bool) -> bool {
        let needed = if is_standard { STANDARD_LENIENCE } else { 1.0 } * self.family_credit;
        self.admits_cluster(members) && credit(members) >= needed
    }
}
