//! What is kept of the fixes: each edit's shape and code, and the functions that held them.

mod study;

use mbhmpi_history::{Fix, Reference};
use mbhmpi_python::Node;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::study::Study;
use crate::cluster::{Location, Sketch};
use crate::revision::Snippet;
use crate::shape::Shape;
use crate::tally::Tally;

#[derive(Default)]
pub(crate) struct Corpus {
    pub(crate) tally: Tally,
    pub(crate) origins: Vec<Origin>,
    pub(crate) specimens: Vec<Specimen>,
    fingerprints: FxHashSet<u64>,
}

/// Where a fix can be read.
#[derive(Clone)]
pub(crate) struct Origin {
    pub(crate) repository: String,
    pub(crate) citation: String,
    pub(crate) is_pull_request: bool,
    pub(crate) title: String,
    pub(crate) link: Option<String>,
}

impl Origin {
    pub(crate) fn of(fix: &Fix) -> Self {
        Self {
            repository: fix.repository.clone(),
            citation: fix.citation(),
            is_pull_request: matches!(fix.reference, Reference::PullRequest(_)),
            title: fix.title.clone(),
            link: fix.link.clone(),
        }
    }
}

/// A function that a fix changed, or a module if the edits lie outside its functions. Its fixed
/// version is the healthy code that the edits are weighed against.
pub(crate) struct Specimen {
    pub(crate) origin: usize,
    pub(crate) path: String,
    pub(crate) is_module: bool,
    pub(crate) fixed: Snippet,
    pub(crate) buggy: Snippet,
    pub(crate) sightings: Vec<Sighting>,
}

/// One edit, as a match of its shape.
pub(crate) struct Sighting {
    pub(crate) fingerprint: u64,
    pub(crate) shape: Shape,
    pub(crate) identity: Identity,
    pub(crate) location: Location,
    /// What each of the pattern's holes stands for.
    pub(crate) sketches: Vec<Vec<Sketch>>,
    /// How sure it is that this edit was a mistake of its own, up to 1.
    pub(crate) credit: f32,
}

/// Tells one match of a shape from the others in a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Identity {
    /// The nodes that the holes begin with, or else the matched one, counted from the function.
    starts: Vec<usize>,
    wrong_name: Option<String>,
}

impl Identity {
    pub(crate) fn new<'t>(
        unit: Node<'t>,
        anchor: Node<'t>,
        holes: impl Iterator<Item = Option<Node<'t>>>,
        wrong_name: Option<&str>,
    ) -> Self {
        let offset = |node: Node<'_>| node.unwrapped().id().index().wrapping_sub(unit.id().index());
        let mut starts: Vec<_> = holes.flatten().map(offset).collect();
        if starts.is_empty() {
            starts.push(offset(anchor));
        }
        Self { starts, wrong_name: wrong_name.map(String::from) }
    }
}

impl Corpus {
    pub(crate) fn add(&mut self, fixes: &[Fix]) {
        let studied: Vec<_> = fixes.par_iter().map(Study::of).collect();
        for (fix, study) in fixes.iter().zip(studied) {
            self.keep_new(fix, study);
        }
    }

    fn keep_new(&mut self, fix: &Fix, Study { tally, fingerprints, mut specimens }: Study) {
        self.tally += tally;
        let new: FxHashSet<_> =
            fingerprints.iter().copied().filter(|&f| self.fingerprints.insert(f)).collect();
        self.tally.repeated += fingerprints.len() - new.len();
        if new.is_empty() {
            return;
        }
        self.tally.edits += new.len();
        // The commits of a pull request come one after another, and are one fix.
        if self.origins.last().is_none_or(|last| last.citation != fix.citation()) {
            self.tally.fixes += 1;
            self.origins.push(Origin::of(fix));
        }
        for specimen in &mut specimens {
            specimen.origin = self.origins.len() - 1;
            specimen.sightings.retain(|sighting| new.contains(&sighting.fingerprint));
        }
        let shaped: FxHashSet<_> =
            specimens.iter().flat_map(|it| &it.sightings).map(|it| it.fingerprint).collect();
        self.tally.particular += new.len() - shaped.len();
        self.specimens
            .extend(specimens.into_iter().filter(|specimen| !specimen.sightings.is_empty()));
    }
}
