//! Reads one fix: its edits, their shapes, and how much each says about the bug.

use std::cell::LazyCell;
use std::sync::Arc;

use mbhmpi_history::{Certainty, Fix};
use mbhmpi_python::{Kind, Model};
use rustc_hash::FxHashMap;

use super::{Identity, Origin, Sighting, Specimen};
use crate::cluster::{Location, Sketch};
use crate::diff::Edit;
use crate::names::Names;
use crate::revision::{EditedLines, Revision, Snippet, fingerprint, statements_changed};
use crate::shape;
use crate::specific::{distinct, lessons};
use crate::tally::Tally;

/// A fix that changes more statements is a rewrite.
const MAX_STATEMENTS: usize = 40;
/// A fix that changes more statements gives no specific operator.
const MAX_TAUGHT_STATEMENTS: usize = 16;
/// A module with more nodes is not kept as the healthy code around an edit.
const MAX_MODULE_NODES: usize = 3_000;
/// What a change counts for when it does not plainly say that it is a fix.
const LIKELY_TRUST: f32 = 0.7;
const DOUBTFUL_TRUST: f32 = 0.3;
/// The only edit of a sure fix was the mistake, and one among many more often follows from another.
/// So an edit's credit falls with this power of the number of edits in its fix.
const CREDIT_DECAY: f32 = 2.0;

/// All that one fix shows, before it is compared with earlier ones.
pub(crate) struct Study {
    pub(super) origin: Origin,
    pub(super) tally: Tally,
    pub(super) fingerprints: Vec<u64>,
    pub(super) specimens: Vec<Specimen>,
}

impl Study {
    pub(crate) fn of(fix: &Fix) -> Self {
        let mut study = Self {
            origin: Origin::of(fix),
            tally: Tally::default(),
            fingerprints: Vec::new(),
            specimens: Vec::new(),
        };
        let revisions = Revision::all_of(fix, &mut study.tally);
        let edits: Vec<_> = revisions.iter().map(Revision::edits).collect();
        let unread = fix.files.len() - revisions.len();
        match edits.iter().map(|edits| statements_changed(edits)).sum() {
            0 => study.tally.reformatted += usize::from(unread == 0),
            statements @ ..=MAX_STATEMENTS => {
                let count = edits.iter().map(Vec::len).sum::<usize>();
                let credit = trust(fix.certainty)
                    / ((count.max(statements) + unread) as f32).powf(CREDIT_DECAY);
                for (revision, edits) in revisions.iter().zip(&edits) {
                    study.add_file(revision, edits, credit, statements <= MAX_TAUGHT_STATEMENTS);
                }
                let mistakes =
                    distinct(study.specimens.iter().flat_map(|it| &it.lessons).map(|it| &**it));
                let mistake_credit = trust(fix.certainty) / (mistakes + unread).max(1) as f32;
                study.specimens.iter_mut().for_each(|it| it.mistake_credit = mistake_credit);
            }
            _ => study.tally.too_large += 1,
        }
        study
    }

    fn add_file<'t>(
        &mut self,
        revision: &'t Revision<'_>,
        edits: &[Edit<'t>],
        credit: f32,
        is_small: bool,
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
            let lessons = match is_small {
                true => lessons(&edits, &names, &Names::of(&buggy, unit.buggy)),
                false => Vec::new(),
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

fn trust(certainty: Certainty) -> f32 {
    match certainty {
        Certainty::Sure => 1.0,
        Certainty::Likely => LIKELY_TRUST,
        Certainty::Doubtful => DOUBTFUL_TRUST,
    }
}
