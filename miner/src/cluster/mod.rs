//! Sorts edits into families, and each family into a hierarchy of ever more specific clusters.
//!
//! A family is the edits of one shape. A cluster is those of them that share one more trait, and
//! its pattern is their anti-unification. Splitting by traits, top down, takes time in proportion
//! to the edits; merging nearest neighbours bottom up, as Getafix does, takes their square.

mod member;
mod thresholds;

use std::collections::BTreeMap;

use mbhmpi_python::term::{self, Term};
use mbhmpi_python::{Node, hash_bytes};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::member::{Member, confidence, support};
pub(crate) use self::thresholds::Thresholds;
use crate::generalise::Shape;
use crate::location::Location;
use crate::sketch::{self, AntiUnifier};
use crate::standard_library;

/// More would be more than anyone reviews.
const MAX_FAMILIES: usize = 220;
/// The most clusters right below a family's root, and below each of those.
const MAX_BRANCHES: [usize; 2] = [250, 8];

pub(crate) struct Family<'c> {
    pub(crate) shape: &'c Shape,
    /// The root first, and each cluster before those below it.
    pub(crate) clusters: Vec<Cluster<'c>>,
}

pub(crate) struct Cluster<'c> {
    pub(crate) parent: Option<usize>,
    /// The terms that stand in place of each of the shape's holes.
    pub(crate) fillings: Vec<Vec<Term>>,
    pub(crate) location: Location,
    pub(crate) members: Vec<Member<'c>>,
    /// Whether the cluster is a mistake with the standard library that recurs across projects.
    pub(crate) is_standard: bool,
}

/// The families that `is_usable` accepts, the best attested first.
pub(crate) fn families<'c>(
    thresholds: &Thresholds<'c>,
    is_usable: impl Fn(&Shape) -> bool,
) -> Vec<Family<'c>> {
    let mut by_shape: FxHashMap<&Shape, Vec<Member<'_>>> = FxHashMap::default();
    for unit in &thresholds.corpus.units {
        for occurrence in &unit.occurrences {
            by_shape.entry(&occurrence.shape).or_default().push(Member { unit, occurrence });
        }
    }
    let mut kept: Vec<_> = by_shape.into_iter().collect();
    kept.retain(|(shape, members)| {
        thresholds.admits_family(members, is_standard(shape, members, thresholds))
    });
    kept.sort_by(|(a, ours), (b, theirs)| {
        confidence(theirs).total_cmp(&confidence(ours)).then(a.cmp(b))
    });
    let kept: Vec<_> =
        kept.into_iter().filter(|(shape, _)| is_usable(shape)).take(MAX_FAMILIES).collect();
    kept.into_par_iter().map(|(shape, members)| Family::new(shape, members, thresholds)).collect()
}

impl<'c> Family<'c> {
    fn new(shape: &'c Shape, members: Vec<Member<'c>>, thresholds: &Thresholds<'_>) -> Self {
        let mut family = Self { shape, clusters: Vec::new() };
        let common = common_location(&members);
        let location = common.innermost(usize::from(common.is_header));
        let fillings = (0..shape.holes).map(|hole| vec![family.own_term(hole)]).collect();
        let is_standard = is_standard(shape, &members, thresholds);
        family.clusters.push(Cluster { parent: None, fillings, location, members, is_standard });
        family.split(0, &MAX_BRANCHES, thresholds, &mut FxHashSet::default());
        family
    }

    /// The shape's own term for one of its holes.
    fn own_term(&self, hole: usize) -> Term {
        let own = term::parts(&self.shape.pattern).find(|term| term.hole() == Some(hole));
        own.expect("the pattern has every hole").clone()
    }

    fn split(
        &mut self,
        parent: usize,
        branches: &[usize],
        thresholds: &Thresholds<'_>,
        seen: &mut FxHashSet<(Vec<Vec<Term>>, Location)>,
    ) {
        let Some((&most, deeper)) = branches.split_first() else { return };
        let Cluster { fillings, location, .. } = &self.clusters[parent];
        seen.insert((fillings.clone(), location.clone()));
        let first = self.clusters.len();
        for (location, members) in self.groups(parent, thresholds) {
            let fillings = self.anti_unify(&members);
            let is_telling = location != self.clusters[parent].location
                || spelled(&fillings) > spelled(&self.clusters[parent].fillings);
            if is_telling
                && self.clusters.len() - first < most
                && seen.insert((fillings.clone(), location.clone()))
            {
                let parent = Some(parent);
                let mut cluster =
                    Cluster { parent, fillings, location, members, is_standard: false };
                cluster.is_standard = thresholds.is_widespread(&cluster.members)
                    && standard_library::is_subject_of(&cluster.specialise(&self.shape.pattern));
                self.clusters.push(cluster);
            }
        }
        for child in first..self.clusters.len() {
            if support(&self.clusters[child].members) >= 4 * thresholds.fixes {
                self.split(child, deeper, thresholds, seen);
            }
        }
    }

    /// The members of a cluster that share a trait or a location, for each that enough share.
    fn groups(
        &self,
        cluster: usize,
        thresholds: &Thresholds<'_>,
    ) -> Vec<(Location, Vec<Member<'c>>)> {
        let Cluster { location, members, .. } = &self.clusters[cluster];
        let mut groups: BTreeMap<(Location, u64), Vec<Member<'c>>> = BTreeMap::new();
        for &member in members {
            let mut join = |location, key| groups.entry((location, key)).or_default().push(member);
            for (hole, sketches) in member.occurrence.sketches.iter().enumerate() {
                let is_run = matches!(self.own_term(hole), Term::Run(_));
                let path = hash_bytes(0, &hole.to_le_bytes());
                sketch::traits(sketches, path, is_run, &mut |key| join(location.clone(), key));
            }
            let own = &member.occurrence.location;
            (location.keywords.len()..own.keywords.len())
                .for_each(|depth| join(own.innermost(depth + 1), 0));
        }
        let groups = groups.into_iter().filter(|(_, members)| thresholds.admits_cluster(members));
        let mut groups: Vec<_> =
            groups.map(|((location, _), members)| (location, members)).collect();
        groups.sort_by(|(_, a), (_, b)| confidence(b).total_cmp(&confidence(a)));
        groups
    }

    fn anti_unify(&self, members: &[Member<'_>]) -> Vec<Vec<Term>> {
        // The hole after the pattern's last is the pool's.
        let mut unifier = AntiUnifier::new(self.shape.holes + 1, support(members));
        let filling = |hole: usize| {
            let lists: Vec<_> =
                members.iter().map(|member| &member.occurrence.sketches[hole][..]).collect();
            match self.own_term(hole) {
                own if self.shape.needs_hole(hole) => vec![own],
                Term::Run(_) => unifier.list(&lists, Some(hole)),
                own => vec![
                    unifier
                        .node(&lists.iter().map(|list| &list[0]).collect::<Vec<_>>(), Some(hole))
                        .unwrap_or(own),
                ],
            }
        };
        (0..self.shape.holes).map(filling).collect()
    }

    /// The clusters, other than the root, that hold a match whose holes stand for `bindings`.
    pub(crate) fn clusters_of(
        &self,
        bindings: &[Vec<Node<'_>>],
        location: &Location,
    ) -> Vec<usize> {
        let (mut found, mut hashes) = (Vec::new(), Vec::new());
        for (index, cluster) in self.clusters.iter().enumerate().skip(1) {
            hashes.clear();
            let is_in_parent =
                cluster.parent.is_some_and(|parent| parent == 0 || found.contains(&parent));
            let mut holes = cluster.fillings.iter().zip(bindings);
            if is_in_parent
                && cluster.location.covers(location)
                && holes.all(|(terms, nodes)| fits(terms, nodes.iter().copied(), &mut hashes))
            {
                found.push(index);
            }
        }
        found
    }
}

impl Cluster<'_> {
    /// One side of the shape, made as specific as this cluster is.
    pub(crate) fn specialise(&self, side: &[Term]) -> Vec<Term> {
        term::filled(side, &|hole| match hole {
            Term::Hole(hole) | Term::Run(hole) if *hole < self.fillings.len() => {
                self.fillings[*hole].clone()
            }
            other => vec![other.clone()],
        })
    }
}

fn is_standard(shape: &Shape, members: &[Member<'_>], thresholds: &Thresholds<'_>) -> bool {
    standard_library::is_subject_of(&shape.pattern) && thresholds.is_widespread(members)
}

/// How many words the fillings spell. Mere structure, such as "a call", is left to contexts.
fn spelled(fillings: &[Vec<Term>]) -> usize {
    fillings
        .iter()
        .flat_map(|filling| term::parts(filling))
        .filter(|term| term.is_telling())
        .count()
}

fn common_location(members: &[Member<'_>]) -> Location {
    Location::common(members.iter().map(|member| &member.occurrence.location))
}

/// Whether a filling matches. In a filling, a run is always a whole list.
fn fits<'t>(
    terms: &[Term],
    nodes: impl ExactSizeIterator<Item = Node<'t>>,
    hashes: &mut Vec<(usize, u64)>,
) -> bool {
    if matches!(terms, [Term::Run(_)]) {
        return true;
    }
    terms.len() == nodes.len()
        && terms.iter().zip(nodes).all(|(term, node)| match term {
            Term::Node { kind, label, children } => {
                *kind == node.kind()
                    && **label == *node.label()
                    && fits(children, node.children(), hashes)
            }
            _ => {
                let (hole, hash) = (term.hole().unwrap_or_default(), node.unwrapped().hash());
                hashes.push((hole, hash));
                node.kind().fills_hole()
                    && hashes.iter().all(|&(other, seen)| other != hole || seen == hash)
            }
        })
}
