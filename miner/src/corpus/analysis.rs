//! Reads one fix: its edits, their shapes, and how much each says about the bug.

use std::cell::LazyCell;
use std::sync::Arc;

use mbhmpi_history::FilePair;
use mbhmpi_python::term;
use mbhmpi_python::{Kind, Model};
use rustc_hash::FxHashMap;

use super::unit::{ChangedUnit, Identity, Occurrence, Origin};
use crate::diff::Edit;
use crate::location::Location;
use crate::mistake::{distinct, mistakes};
use crate::names::Names;
use crate::placeholder::is_placeholder_term;
use crate::record::Record;
use crate::revision::{EditedLines, Revision, Snippet, fingerprint};
use crate::shape::{self, Shape};
use crate::sketch::Sketch;
use crate::tally::Tally;

/// A fix that changes more statements gives no specific operator.
const MAX_SPECIFIC_STATEMENTS: u32 = 16;
/// A module with more nodes is not kept as the healthy code around an edit.
const MAX_MODULE_NODES: usize = 3_000;

/// At how many levels of detail the mistakes of a fix are written, for specific operators.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Levels {
    None,
    /// Only the plain levels, which are all that a long history can use.
    Brief,
    Full,
}

/// All that one fix shows, before it is compared with earlier ones.
pub(crate) struct FixAnalysis {
    pub(super) origin: Origin,
    pub(super) fingerprints: Vec<u64>,
    pub(super) units: Vec<ChangedUnit>,
}

impl FixAnalysis {
    /// `files` are the record's, masked or not.
    pub(crate) fn of(record: &Record, files: &[FilePair], levels: Levels) -> Self {
        let change = &record.change;
        let mut analysis =
            Self { origin: Origin::of(record), fingerprints: Vec::new(), units: Vec::new() };
        let is_small = change.statements <= MAX_SPECIFIC_STATEMENTS;
        let levels = if is_small { levels } else { Levels::None };
        for revision in &Revision::all_of(files, &mut Tally::default()) {
            analysis.add_file(revision, &revision.edits(), record.confidence(), levels);
        }
        let mistakes =
            distinct(analysis.units.iter().flat_map(|unit| &unit.mistakes).map(Arc::as_ref));
        let mistake_confidence =
            record.fix_confidence() / (mistakes + change.unread()).max(1) as f32;
        analysis.units.iter_mut().for_each(|unit| unit.mistake_confidence = mistake_confidence);
        analysis
    }

    fn add_file<'t>(
        &mut self,
        revision: &'t Revision<'_>,
        edits: &[Edit<'t>],
        confidence: f32,
        levels: Levels,
    ) {
        let [fixed, buggy] = [&revision.fixed, &revision.buggy]
            .map(|source| LazyCell::new(|| Model::of(source.tree())));
        let mut by_unit: FxHashMap<_, Vec<_>> = FxHashMap::default();
        edits.iter().for_each(|edit| by_unit.entry(edit.unit.fixed.id()).or_default().push(edit));
        let mut by_unit: Vec<_> = by_unit.into_iter().collect();
        by_unit.sort_by_key(|&(unit, _)| unit);
        for (_, edits) in by_unit {
            self.fingerprints.extend(edits.iter().map(|edit| fingerprint(edit)));
            let unit = edits[0].unit;
            let is_module = unit.fixed.kind() == Kind::Module;
            if is_module && unit.fixed.size() > MAX_MODULE_NODES {
                continue;
            }
            let names = Names::of(&fixed, unit.fixed);
            let mistakes = match levels {
                Levels::None => Vec::new(),
                _ => mistakes(
                    &edits,
                    &names,
                    &Names::of(&buggy, unit.buggy),
                    levels == Levels::Brief,
                ),
            };
            // Half of a mistake is no mistake, and joins no family.
            let is_whole = |occurrence: &Occurrence| {
                !mistakes.iter().any(|mistake| {
                    mistake.is_tangled() && mistake.fingerprints.contains(&occurrence.fingerprint)
                })
            };
            let occurrences = edits.iter().filter_map(|edit| occurrence(edit, &names, confidence));
            self.units.push(ChangedUnit {
                origin: 0,
                path: revision.path.into(),
                is_module,
                fixed: Snippet::of(unit.fixed),
                buggy: Snippet::of(unit.buggy),
                confidence: confidence * edits.len() as f32,
                mistake_confidence: 0.0,
                fingerprint: fingerprint(edits[0]),
                occurrences: occurrences.filter(is_whole).map(Arc::new).collect(),
                mistakes: mistakes.into_iter().map(Arc::new).collect(),
            });
        }
    }
}

fn occurrence<'t>(edit: &Edit<'t>, names: &Names<'_, 't>, confidence: f32) -> Option<Occurrence> {
    let instance = shape::instance(edit, names)?;
    let Shape { pattern, replacement, .. } = &instance.shape;
    if term::parts(pattern).chain(term::parts(replacement)).any(is_placeholder_term) {
        return None;
    }
    let (holes, chosen) = instance.bindings.split_at(instance.shape.holes);
    let wrong_name = chosen.iter().flatten().next().map(|name| name.label());
    let starts = holes.iter().map(|nodes| nodes.first().copied());
    Some(Occurrence {
        fingerprint: fingerprint(edit),
        identity: Identity::new(edit.unit.fixed, instance.anchor, starts, wrong_name),
        location: Location::of_match(&instance.shape, instance.anchor),
        sketches: holes.iter().map(|nodes| Sketch::all_of(nodes, names)).collect(),
        shape: instance.shape,
        lines: EditedLines::of([edit]),
        confidence,
    })
}
