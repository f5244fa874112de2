//! What is kept of the fixes: each edit's shape and code, and the functions that held them.

mod study;

use std::collections::BTreeMap;
use std::sync::Arc;

use mbhmpi_history::Reference;
use mbhmpi_python::Node;
use rustc_hash::FxHashSet;

pub(crate) use self::study::{Study, Teaching};
use crate::cluster::{Location, Sketch};
use crate::record::Record;
use crate::revision::{EditedLines, Snippet};
use crate::shape::Shape;
use crate::specific::Lesson;
use crate::tally::Tally;

/// A pull request comes with its discussion, so it is cited before a somewhat plainer commit.
const PULL_REQUEST_BONUS: f32 = 10.0;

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
    pub(crate) reference: Reference,
    pub(crate) title: String,
    pub(crate) link: Option<String>,
}

impl Origin {
    pub(crate) fn of(fix: &Record) -> Self {
        Self {
            repository: fix.repository.clone(),
            citation: fix.citation(),
            reference: fix.reference.clone(),
            title: fix.title.clone(),
            link: fix.link.clone(),
        }
    }

    pub(crate) fn is_pull_request(&self) -> bool {
        matches!(self.reference, Reference::PullRequest(_))
    }
}

/// A function that a fix changed, or a module if the edits lie outside its functions. Its fixed
/// version is the healthy code that the edits are weighed against.
#[derive(Clone)]
pub(crate) struct Specimen {
    pub(crate) origin: usize,
    pub(crate) path: String,
    pub(crate) is_module: bool,
    pub(crate) fixed: Snippet,
    pub(crate) buggy: Snippet,
    /// That of all its edits together.
    pub(crate) credit: f32,
    /// How sure it is that one of its lessons is what the fix was about, up to 1.
    pub(crate) mistake_credit: f32,
    /// That of its first edit.
    fingerprint: u64,
    pub(crate) sightings: Vec<Arc<Sighting>>,
    pub(crate) lessons: Vec<Arc<Lesson>>,
}

/// One edit, as a match of its shape.
pub(crate) struct Sighting {
    pub(crate) fingerprint: u64,
    pub(crate) shape: Shape,
    pub(crate) identity: Identity,
    pub(crate) location: Location,
    pub(crate) lines: EditedLines,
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
    /// `studies` are in the order of their repositories and dates.
    pub(crate) fn of(studies: Vec<Study>) -> Self {
        let mut corpus = Self::default();
        studies.into_iter().for_each(|study| corpus.keep_new(study));
        corpus
    }

    /// One of `hits` for each fix. Small sure fixes lead, a project at a time. `source` gives a
    /// hit's origin and credit, and the hits are in the order of their origins.
    pub(crate) fn plainest_first<'h, T>(
        &self,
        hits: &'h [T],
        source: impl Fn(&T) -> (usize, f32),
    ) -> Vec<&'h T> {
        let mut turns = BTreeMap::new();
        let mut ranked = Vec::new();
        for fix in hits.chunk_by(|a, b| source(a).0 == source(b).0).rev() {
            let credit = fix.iter().map(|hit| source(hit).1).fold(0.0, f32::max);
            let origin = &self.origins[source(&fix[0]).0];
            let worth = if origin.is_pull_request() { PULL_REQUEST_BONUS * credit } else { credit };
            // The bits of a positive float sort as the float does.
            let merit = std::cmp::Reverse(worth.to_bits());
            let turn: &mut usize = turns.entry((merit, &origin.repository)).or_default();
            *turn += 1;
            ranked.push((merit, *turn, &fix[0]));
        }
        ranked.sort_by_key(|&(merit, turn, _)| (merit, turn));
        ranked.into_iter().map(|(.., hit)| hit).collect()
    }

    fn keep_new(&mut self, Study { origin, fingerprints, specimens }: Study) {
        let new: FxHashSet<_> =
            fingerprints.iter().copied().filter(|&f| self.fingerprints.insert(f)).collect();
        self.tally.repeated += fingerprints.len() - new.len();
        if new.is_empty() {
            return;
        }
        self.tally.edits += new.len();
        // The commits of a pull request come one after another, and are one fix.
        if self.origins.last().is_none_or(|last| last.citation != origin.citation) {
            self.tally.fixes += 1;
            self.origins.push(origin);
        }
        let mut shaped = FxHashSet::<u64>::default();
        for mut specimen in specimens {
            specimen.origin = self.origins.len() - 1;
            specimen.sightings.retain(|sighting| new.contains(&sighting.fingerprint));
            specimen.lessons.retain(|lesson| lesson.fingerprints.iter().any(|it| new.contains(it)));
            let taught = specimen.lessons.iter().filter(|lesson| lesson.has_recipe());
            shaped.extend(taught.flat_map(|it| &it.fingerprints).filter(|it| new.contains(it)));
            shaped.extend(specimen.sightings.iter().map(|sighting| sighting.fingerprint));
            if new.contains(&specimen.fingerprint) || !specimen.sightings.is_empty() {
                self.specimens.push(specimen);
            }
        }
        self.tally.particular += new.len() - shaped.len();
    }
}
