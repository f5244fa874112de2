//! Chooses the levels of a family's hierarchy that become operators.

use mbhmpi_runtime::program::{Condition, Scale};
use rustc_hash::FxHashMap;

use crate::cluster::{Cluster, Family};
use crate::operator::{Chosen, Hit, Level, Written, rounded};
use crate::ranking::Factors;
use crate::writing::{Spelling, Wording, holes_in, place};

/// A specific operator must outweigh the more general ones by this much, or it would add nothing.
const MIN_LEAD: f32 = 1.2;

/// The family's general operator, then its specific ones. None if it never matched its own bugs.
pub(crate) fn select<'c>(
    family: &'c Family<'c>,
    factors: &Factors,
    bugs: &FxHashMap<u64, u64>,
) -> Vec<Chosen<'c>> {
    let mut clusters: Vec<_> = std::iter::once(0).chain(factors.boosted()).collect();
    clusters.sort_by_key(|&cluster| std::cmp::Reverse(family.clusters[cluster].members.len()));
    let mut chosen: Vec<(&Cluster<'c>, Chosen<'c>)> = Vec::new();
    for index in clusters {
        let cluster = &family.clusters[index];
        let Some(operator) = operator(family, index, factors, bugs) else {
            if index == 0 { break } else { continue }
        };
        let wider = chosen.iter().filter(|(other, _)| is_within(cluster, other));
        let rival = wider.map(|(_, other)| other.weight as f32).fold(0.0, f32::max);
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
    factors: &Factors,
    bugs: &FxHashMap<u64, u64>,
) -> Option<Chosen<'c>> {
    let (shape, cluster, is_general) = (family.shape, &family.clusters[index], index == 0);
    let rewrite = shape.rewrite(|side| cluster.specialise(side));
    let (pattern, holes) = (rewrite.patterns(), rewrite.holes());
    let can_say = |condition: &Condition| holes_in(condition).all(|hole| holes.contains(&hole));
    let weighting = factors.weighting(index, can_say)?;
    let scale =
        |&(when, factor): &(&Condition, _)| Scale { factor: rounded(factor), when: when.clone() };
    let spelling = Spelling::of(rewrite).scaled(weighting.scales.iter().map(scale).collect());
    let [before, after] = spelling.example(&cluster.location)?;
    let raising = weighting.scales.iter().map(|&(_, factor)| factor.max(1.0));
    let hits = cluster.members.iter().map(|member| Hit {
        unit: member.unit,
        lines: &member.occurrence.lines,
        confidence: member.occurrence.confidence,
        bug: bugs.get(&member.occurrence.fingerprint).map(|&bug| (member.unit.fixed.clone(), bug)),
    });
    let mut wording = Wording::of(shape, &pattern, &cluster.location);
    if cluster.is_standard {
        wording.tag = "stdlib";
    }
    Some(Chosen {
        level: if is_general { Level::Family } else { Level::Cluster },
        shape: Some(shape),
        wording,
        location: cluster.location.clone(),
        place: place(&pattern, &cluster.location),
        weight: rounded(weighting.weight),
        highest_weight: rounded(weighting.weight * raising.product::<f32>()),
        making: Written { rule: spelling.text()?, example: format!("{before} => {after}") },
        finding: Vec::new(),
        function: None,
        suspects: Vec::new(),
        own_names: Vec::new(),
        hits: hits.collect(),
    })
}

/// Whether every edit of `inner` is one of `outer`. Both are in the order of the corpus.
fn is_within(inner: &Cluster<'_>, outer: &Cluster<'_>) -> bool {
    let mut rest = outer.members.iter();
    inner
        .members
        .iter()
        .all(|member| rest.any(|other| std::ptr::eq(other.occurrence, member.occurrence)))
}
