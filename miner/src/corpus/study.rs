//! Reads one fix: its edits, their shapes, and how much each says about the bug.

use std::cell::LazyCell;
use std::sync::Arc;

use mbhmpi_history::FilePair;
use mbhmpi_python::{Kind, Model};
use rustc_hash::FxHashMap;

use super::{Identity, Origin, Sighting, Specimen};
use crate::cluster::{Location, Sketch};
use crate::diff::Edit;
use crate::names::Names;
use crate::placeholder::is_placeholder_term;
use crate::record::Record;
use crate::revision::{EditedLines, Revision, Snippet, fingerprint};
use crate::shape::{self, Shape};
use crate::specific::{distinct, lessons};
use crate::tally::Tally;
use crate::term;

/// A fix that changes more statements gives no specific operator.
const MAX_TAUGHT_STATEMENTS: u32 = 16;
/// A module with more nodes is not kept as the healthy code around an edit.
const MAX_MODULE_NODES: usize = 3_000;

/// Which lessons are drawn from a fix, for specific operators.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Teaching {
    None,
    /// Those that a long history can use.
    Brief,
    Full,
}

/// All that one fix shows, before it is compared with earlier ones.
pub(crate) struct Study {
    pub(super) origin: Origin,
    pub(super) fingerprints: Vec<u64>,
    pub(super) specimens: Vec<Specimen>,
}

impl Study {
    /// `files` are the record's, masked or not.
    pub(crate) fn of(record: &Record, files: &[FilePair], teaching: Teaching) -> Self {
        let change = &record.change;
        let mut study =
            Self { origin: Origin::of(record), fingerprints: Vec::new(), specimens: Vec::new() };
        let is_small = change.statements <= MAX_TAUGHT_STATEMENTS;
        let teaching = if is_small { teaching } else { Teaching::None };
        for revision in &Revision::all_of(files, &mut Tally::default()) {
            study.add_file(revision, &revision.edits(), record.credit(), teaching);
        }
        let mistakes = distinct(study.specimens.iter().flat_map(|it| &it.lessons).map(|it| &**it));
        let mistake_credit = record.trust() / (mistakes + change.unread()).max(1) as f32;
        study.specimens.iter_mut().for_each(|it| it.mistake_credit = mistake_credit);
        study
    }

    fn add_file<'t>(
        &mut self,
        revision: &'t Revision<'_>,
        edits: &[Edit<'t>],
        credit: f32,
        teaching: Teaching,
    ) {
        let [fixed, buggy] =
            [&revision.fixed, &revision.buggy].map(|it| LazyCell::new(|| Model::of(it.tree())));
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
            let names = Names::of(&fixed, unit.fixed);
            let lessons = match teaching {
                Teaching::None => Vec::new(),
                _ => lessons(
                    &edits,
                    &names,
                    &Names::of(&buggy, unit.buggy),
                    teaching == Teaching::Brief,
                ),
            };
            // Half of a mistake is no mistake, and teaches no family.
            let is_whole = |sighting: &Sighting| {
                !lessons
                    .iter()
                    .any(|it| it.is_tangled() && it.fingerprints.contains(&sighting.fingerprint))
            };
            let sightings = edits.iter().filter_map(|edit| sighting(edit, &names, credit));
            self.specimens.push(Specimen {
                origin: 0,
                path: revision.path.into(),
                is_module,
                fixed: Snippet::of(unit.fixed),
                buggy: Snippet::of(unit.buggy),
                credit: credit * edits.len() as f32,
                mistake_credit: 0.0,
                fingerprint: fingerprint(edits[0]),
                sightings: sightings.filter(is_whole).map(Arc::new).collect(),
                lessons: lessons.into_iter().map(Arc::new).collect(),
            });
        }
    }
}

fn sighting<'t>(edit: &Edit<'t>, names: &Names<'_, 't>, credit: f32) -> Option<Sighting> {
    let instance = shape::instance(edit, names)?;
    let Shape { pattern, replacement, .. } = &instance.shape;
    if term::parts(pattern).chain(term::parts(replacement)).any(is_placeholder_term) {
        return None;
    }
    let (holes, chosen) = instance.bindings.split_at(instance.shape.holes);
    let wrong_name = chosen.iter().flatten().next().map(|name| name.label());
    let starts = holes.iter().map(|nodes| nodes.first().copied());
    Some(Sighting {
        fingerprint: fingerprint(edit),
        identity: Identity::new(edit.unit.fixed, instance.anchor, starts, wrong_name),
        location: Location::of_match(&instance.shape, instance.anchor),
        sketches: holes.iter().map(|nodes| Sketch::all_of(nodes, names)).collect(),
        shape: instance.shape,
        lines: EditedLines::of([edit]),
        credit,
    })
}
