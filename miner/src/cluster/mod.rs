//! Sorts edits into families, and each family into a hierarchy of ever more specific clusters.
//!
//! A family is the edits of one shape. A cluster is those of them that share one more trait, and
//! its pattern is their anti-unification. Splitting by traits, top down, takes time in proportion
//! to the edits; merging nearest neighbours bottom up, as Getafix does, takes their square.

mod location;
mod quorum;
mod sketch;

use std::collections::BTreeMap;

use mbhmpi_python::{Node, hash_bytes};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::location::Location;
pub(crate) use self::quorum::Quorum;
use self::sketch::AntiUnifier;
pub(crate) use self::sketch::Sketch;
use crate::corpus::{Sighting, Specimen};
use crate::shape::Shape;
use crate::standard_library;
use crate::term::{self, Term};

/// More would be more than anyone reviews.
const MAX_FAMILIES: usize = 150;
/// The most clusters right below a family's root, and below each of those.
const MAX_BRANCHES: [usize; 2] = [250, 8];

#[derive(Clone, Copy)]
pub(crate) struct Member<'c> {
    pub(crate) specimen: &'c Specimen,
    pub(crate) sighting: &'c Sighting,
}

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
    /// Whether it is a mistake with the standard library that recurs across projects.
    pub(crate) is_standard: bool,
}

/// How many fixes the members come from. They are in the order of their fixes.
pub(crate) fn support(members: &[Member<'_>]) -> usize {
    members.chunk_by(|a, b| a.specimen.origin == b.specimen.origin).count()
}

fn credit(members: &[Member<'_>]) -> f32 {
    members.iter().map(|member| member.sighting.credit).sum()
}

/// The families that `is_usable` accepts, the best attested first.
pub(crate) fn families<'c>(
    quorum: &Quorum<'c>,
    is_usable: impl Fn(&Shape) -> bool,
) -> Vec<Family<'c>> {
    let mut by_shape: FxHashMap<&Shape, Vec<Member<'_>>> = FxHashMap::default();
    for specimen in &quorum.corpus.specimens {
        for sighting in &specimen.sightings {
            by_shape.entry(&sighting.shape).or_default().push(Member { specimen, sighting });
        }
    }
    let mut kept = Vec::from_iter(by_shape);
    kept.retain(|(shape, members)| {
        quorum.admits_family(members, is_standard(shape, members, quorum))
    });
    kept.sort_by(|(a, ours), (b, theirs)| credit(theirs).total_cmp(&credit(ours)).then(a.cmp(b)));
    let kept: Vec<_> =
        kept.into_iter().filter(|(shape, _)| is_usable(shape)).take(MAX_FAMILIES).collect();
    kept.into_par_iter().map(|(shape, members)| Family::new(shape, members, quorum)).collect()
}

impl<'c> Family<'c> {
    fn new(shape: &'c Shape, members: Vec<Member<'c>>, quorum: &Quorum<'_>) -> Self {
        let mut family = Self { shape, clusters: Vec::new() };
        let common = common_location(&members);
        let location = common.innermost(usize::from(common.is_header));
        let fillings = (0..shape.holes).map(|hole| vec![family.own_term(hole)]).collect();
        let is_standard = is_standard(shape, &members, quorum);
        family.clusters.push(Cluster { parent: None, fillings, location, members, is_standard });
        family.split(0, &MAX_BRANCHES, quorum, &mut FxHashSet::default());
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
        quorum: &Quorum<'_>,
        seen: &mut FxHashSet<(Vec<Vec<Term>>, Location)>,
    ) {
        let Some((&most, deeper)) = branches.split_first() else { return };
        let Cluster { fillings, location, .. } = &self.clusters[parent];
        seen.insert((fillings.clone(), location.clone()));
        let first = self.clusters.len();
        for (location, members) in self.groups(parent, quorum) {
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
                cluster.is_standard = quorum.is_widespread(&cluster.members)
                    && standard_library::is_subject_of(&cluster.specialise(&self.shape.pattern));
                self.clusters.push(cluster);
            }
        }
        for child in first..self.clusters.len() {
            if support(&self.clusters[child].members) >= 4 * quorum.fixes {
                self.split(child, deeper, quorum, seen);
            }
        }
    }

    /// The members of a cluster that share a trait or a location, for each that enough share.
    fn groups(&self, cluster: usize, quorum: &Quorum<'_>) -> Vec<(Location, Vec<Member<'c>>)> {
        let Cluster { location, members, .. } = &self.clusters[cluster];
        let mut groups: BTreeMap<(Location, u64), Vec<Member<'c>>> = BTreeMap::new();
        for &member in members {
            let mut join = |location, key| groups.entry((location, key)).or_default().push(member);
            for (hole, sketches) in member.sighting.sketches.iter().enumerate() {
                let is_run = matches!(self.own_term(hole), Term::Run(_));
                let path = hash_bytes(0, &hole.to_le_bytes());
                sketch::traits(sketches, path, is_run, &mut |key| join(location.clone(), key));
            }
            let own = &member.sighting.location;
            (location.keywords.len()..own.keywords.len())
                .for_each(|depth| join(own.innermost(depth + 1), 0));
        }
        let groups = groups.into_iter().filter(|(_, members)| quorum.admits_cluster(members));
        let mut groups: Vec<_> =
            groups.map(|((location, _), members)| (location, members)).collect();
        groups.sort_by(|(_, a), (_, b)| credit(b).total_cmp(&credit(a)));
        groups
    }

    fn anti_unify(&self, members: &[Member<'_>]) -> Vec<Vec<Term>> {
        // The hole after the pattern's last is the pool's.
        let mut unifier = AntiUnifier::new(self.shape.holes + 1, support(members));
        let filling = |hole: usize| {
            let lists: Vec<_> =
                members.iter().map(|member| &member.sighting.sketches[hole][..]).collect();
            match self.own_term(hole) {
                own if self.shape.needs_hole(hole) => vec![own],
                Term::Run(_) => unifier.list(&lists, Some(hole)),
                own => vec![
                    unifier
                        .node(&Vec::from_iter(lists.iter().map(|list| &list[0])), Some(hole))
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

fn is_standard(shape: &Shape, members: &[Member<'_>], quorum: &Quorum<'_>) -> bool {
    standard_library::is_subject_of(&shape.pattern) && quorum.is_widespread(members)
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
    Location::common(members.iter().map(|member| &member.sighting.location))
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
