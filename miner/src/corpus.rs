//! What is kept of the fixes: each edit's shape and code, and the functions that held them.

use mbhmpi_history::{Certainty, Fix, Reference};
use mbhmpi_python::{Kind, Node};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diff::Edit;
use crate::location::Location;
use crate::names::Names;
use crate::revision::{Revision, Snippet, Tally, fingerprint, statements_changed};
use crate::shape::{self, Shape};
use crate::sketch::Sketch;

/// A fix that changes more statements is a rewrite.
const MAX_STATEMENTS: usize = 40;
/// A module with more nodes is not kept as the healthy code around an edit.
const MAX_MODULE_NODES: usize = 3_000;

#[derive(Default)]
pub(crate) struct Corpus {
    pub(crate) tally: Tally,
    pub(crate) origins: Vec<Origin>,
    pub(crate) specimens: Vec<Specimen>,
    fingerprints: FxHashSet<u64>,
}

/// Where a fix can be read.
pub(crate) struct Origin {
    pub(crate) repository: String,
    pub(crate) citation: String,
    pub(crate) is_pull_request: bool,
    pub(crate) title: String,
    pub(crate) link: Option<String>,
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
        let citation = fix.citation();
        // The commits of a pull request come one after another, and are one fix.
        if self.origins.last().is_none_or(|last| last.citation != citation) {
            self.tally.fixes += 1;
            let (repository, title) = (fix.repository.clone(), fix.title.clone());
            let is_pull_request = matches!(fix.reference, Reference::PullRequest(_));
            self.origins.push(Origin {
                repository,
                citation,
                is_pull_request,
                title,
                link: fix.link.clone(),
            });
        }
        for specimen in &mut specimens {
            specimen.origin = self.origins.len() - 1;
            specimen.sightings.retain(|sighting| new.contains(&sighting.fingerprint));
        }
        self.specimens
            .extend(specimens.into_iter().filter(|specimen| !specimen.sightings.is_empty()));
    }
}

/// All that one fix shows, before it is compared with earlier ones.
#[derive(Default)]
struct Study {
    tally: Tally,
    fingerprints: Vec<u64>,
    specimens: Vec<Specimen>,
}

impl Study {
    fn of(fix: &Fix) -> Self {
        let mut study = Self::default();
        let revisions = Revision::all_of(fix, &mut study.tally);
        let edits: Vec<_> = revisions.iter().map(Revision::edits).collect();
        let unread = fix.files.len() - revisions.len();
        match edits.iter().map(|edits| statements_changed(edits)).sum() {
            0 => study.tally.reformatted += usize::from(unread == 0),
            statements @ ..=MAX_STATEMENTS => {
                let count = edits.iter().map(Vec::len).sum::<usize>();
                let credit = credit(fix.certainty, count.max(statements) + unread);
                for (revision, edits) in revisions.iter().zip(&edits) {
                    study.add_file(revision.path, edits, credit);
                }
            }
            _ => study.tally.too_large += 1,
        }
        study
    }

    fn add_file(&mut self, path: &str, edits: &[Edit<'_>], credit: f32) {
        let mut by_unit: FxHashMap<_, Vec<_>> = FxHashMap::default();
        edits.iter().for_each(|edit| by_unit.entry(edit.unit.fixed.id()).or_default().push(edit));
        let mut by_unit = Vec::from_iter(by_unit);
        by_unit.sort_by_key(|&(unit, _)| unit);
        for (_, edits) in by_unit {
            self.fingerprints.extend(edits.iter().map(|edit| fingerprint(edit)));
            let unit = edits[0].unit;
            let is_module = unit.fixed.kind() == Kind::Module;
            if is_module && unit.fixed.size() > MAX_MODULE_NODES {
                continue;
            }
            let names = Names::of(unit.fixed);
            self.specimens.push(Specimen {
                origin: 0,
                path: path.into(),
                is_module,
                fixed: Snippet::of(unit.fixed),
                buggy: Snippet::of(unit.buggy),
                sightings: edits.iter().filter_map(|edit| sighting(edit, &names, credit)).collect(),
            });
        }
    }
}

fn sighting<'t>(edit: &Edit<'t>, names: &Names<'t>, credit: f32) -> Option<Sighting> {
    let instance = shape::instance(edit, names)?;
    let (holes, chosen) = instance.bindings.split_at(instance.shape.holes);
    let wrong_name = chosen.iter().flatten().next().map(|name| name.label());
    let starts = holes.iter().map(|nodes| nodes.first().copied());
    Some(Sighting {
        fingerprint: fingerprint(edit),
        identity: Identity::new(edit.unit.fixed, instance.anchor, starts, wrong_name),
        location: Location::of_match(&instance.shape, instance.anchor),
        sketches: holes.iter().map(|nodes| Sketch::all_of(nodes, names)).collect(),
        shape: instance.shape,
        credit,
    })
}

/// The only edit of a sure fix was the mistake. One edit among many more often follows from another.
fn credit(certainty: Certainty, edits: usize) -> f32 {
    let trust = match certainty {
        Certainty::Sure => 1.0,
        Certainty::Likely => crate::knob("LIKELY", 0.7),
        Certainty::Doubtful => crate::knob("DOUBT", 0.3),
    };
    trust / (edits as f32).powf(crate::knob("POW", 1.5))
}
