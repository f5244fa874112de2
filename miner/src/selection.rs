//! Chooses the levels of a family's hierarchy that become operators.

use mbhmpi_bytecode::{Place, Scale};
use mbhmpi_python::Kind;

use crate::cluster::{self, Cluster, Family, Location, Member};
use crate::ranking::{Context, Scored};
use crate::shape::Shape;
use crate::term;
use crate::writing::{Draft, Wording, made_up};

/// A specific operator must outweigh the more general ones by this much, or it would add nothing.
const MIN_LEAD: f32 = 1.2;
/// What a specific operator is taken to be worth while there are too few edits to measure it.
const ASSUMED_BOOST: f32 = 2.0;
/// Further scales lengthen an operator and hardly change its ranks.
const MAX_GENERAL_SCALES: usize = 16;
const MAX_SPECIFIC_SCALES: usize = 12;

/// An operator before it has a name of its own.
pub(crate) struct Chosen<'c> {
    pub(crate) shape: &'c Shape,
    pub(crate) is_general: bool,
    pub(crate) wording: Wording,
    pub(crate) location: Location,
    pub(crate) place: Option<Place>,
    pub(crate) weight: f64,
    /// The rewrite with its `where` and its scales.
    pub(crate) rewrite: String,
    pub(crate) example: [String; 2],
    pub(crate) members: &'c [Member<'c>],
}

/// The family's general operator, then its specific ones. None if it never matched its own bugs.
pub(crate) fn select<'c>(
    family: &'c Family<'c>,
    contexts: &[Context],
    scored: &Scored<'_>,
    is_few: bool,
) -> Vec<Chosen<'c>> {
    let clusters = if is_few { plainest(family) } else { scored.boosted().collect() };
    let mut clusters: Vec<_> = std::iter::once(0).chain(clusters).collect();
    clusters.sort_by_key(|&cluster| std::cmp::Reverse(family.clusters[cluster].members.len()));
    let mut chosen: Vec<(&Cluster<'c>, Chosen<'c>)> = Vec::new();
    for index in clusters {
        let cluster = &family.clusters[index];
        let Some(mut operator) = operator(family, index, contexts, scored) else {
            if index == 0 { break } else { continue }
        };
        let wider = chosen.iter().filter(|(other, _)| is_within(cluster, other));
        let rival = wider.map(|(_, it)| it.weight as f32).fold(0.0, f32::max);
        if is_few {
            operator.weight = operator.weight.max(rounded(rival * ASSUMED_BOOST));
        }
        if operator.weight as f32 >= rival * MIN_LEAD {
            chosen.push((cluster, operator));
        }
    }
    chosen.into_iter().map(|(_, operator)| operator).collect()
}

/// `None` if the cluster had no match, or if the language cannot say it.
fn operator<'c>(
    family: &'c Family<'c>,
    index: usize,
    contexts: &[Context],
    scored: &Scored<'_>,
) -> Option<Chosen<'c>> {
    let (shape, cluster, is_general) = (family.shape, &family.clusters[index], index == 0);
    let draft = Draft {
        shape,
        pattern: cluster.specialise(&shape.pattern),
        replacement: cluster.specialise(&shape.replacement),
    };
    let most_scales = if is_general { MAX_GENERAL_SCALES } else { MAX_SPECIFIC_SCALES };
    let can_say = |context: usize| draft.can_say(&contexts[context].condition);
    let weighting = scored.weighting(index, most_scales, can_say)?;
    let scales = weighting.scales.iter().map(|&(context, factor)| Scale {
        factor: rounded(factor),
        when: contexts[context].condition.clone(),
    });
    Some(Chosen {
        shape,
        is_general,
        wording: Wording::of(shape, &draft.pattern, &cluster.location),
        location: cluster.location.clone(),
        place: draft.place(&cluster.location),
        weight: rounded(weighting.weight),
        rewrite: draft.text(&Vec::from_iter(scales))?,
        example: made_up([&draft.pattern, &draft.replacement], shape.pool, &cluster.location)?,
        members: &cluster.members,
    })
}

/// Whether every edit of `inner` is one of `outer`. Both are in the order of the corpus.
fn is_within(inner: &Cluster<'_>, outer: &Cluster<'_>) -> bool {
    let mut rest = outer.members.iter();
    inner
        .members
        .iter()
        .all(|member| rest.any(|other| std::ptr::eq(other.sighting, member.sighting)))
}

/// Among few edits: the largest clusters that name a function or an attribute, or that have a
/// place in the nesting tree, so that each edit is in at most one.
fn plainest(family: &Family<'_>) -> Vec<usize> {
    let names = |cluster: &Cluster<'_>| {
        let mut fillings = cluster.fillings.iter().flat_map(|filling| term::parts(filling));
        fillings.any(|term| matches!(term.kind(), Some(Kind::Name | Kind::None | Kind::Operator)))
    };
    let is_placed = |cluster: &Cluster<'_>| cluster.location != family.clusters[0].location;
    let mut candidates: Vec<_> = family
        .clusters
        .iter()
        .enumerate()
        .skip(1)
        .filter(|(_, it)| names(it) || is_placed(it))
        .collect();
    candidates.sort_by_key(|(_, it)| {
        let depth = if cluster::support(&it.members) > 1 || !names(it) {
            it.location.keywords.len()
        } else {
            0
        };
        std::cmp::Reverse((names(it), it.members.len(), depth))
    });
    let mut taken: Vec<Member<'_>> = Vec::new();
    let is_new = |(_, cluster): &(usize, &Cluster<'_>), taken: &[Member<'_>]| {
        cluster
            .members
            .iter()
            .all(|member| taken.iter().all(|other| !std::ptr::eq(other.sighting, member.sighting)))
    };
    let mut plainest = Vec::new();
    for candidate in candidates {
        if is_new(&candidate, &taken) {
            taken.extend(&candidate.1.members);
            plainest.push(candidate.0);
        }
    }
    plainest
}

/// Two digits are all that the counts can bear out.
pub(crate) fn rounded(number: f32) -> f64 {
    format!("{:.1e}", number.max(1e-6)).parse().expect("a float reads back")
}
