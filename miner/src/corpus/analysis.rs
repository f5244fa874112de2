//! Reads one fix: its edits, their shapes, and how much each says about the bug.

use mbhmpi_history::FilePair;
use mbhmpi_python::{Kind, Model};

use super::unit::{ChangedUnit, Identity, Occurrence, Origin};
use crate::diff::{Edit, by_unit};
use crate::generalise::{Generalised, Level, Shape, Vocabulary, generalise, group_edits};
use crate::location::Location;
use crate::names::Names;
use crate::record::Record;
use crate::revision::{EditedLines, Revision, Snippet, fingerprint};
use crate::sketch::Sketch;
use crate::tally::Tally;

/// A module with more nodes is not kept as the healthy code around an edit.
const MAX_MODULE_NODES: usize = 3_000;

/// All that one fix shows, before it is compared with earlier ones.
pub(crate) struct FixAnalysis {
    pub(super) origin: Origin,
    pub(super) fingerprints: Vec<u64>,
    pub(super) units: Vec<ChangedUnit>,
}

impl FixAnalysis {
    /// `files` are the record's, masked or not.
    pub(crate) fn of(record: &Record, files: &[FilePair]) -> Self {
        let mut analysis =
            Self { origin: Origin::of(record), fingerprints: Vec::new(), units: Vec::new() };
        for revision in &Revision::all_of(files, &mut Tally::default()) {
            analysis.add_file(revision, record.confidence());
        }
        analysis
    }

    fn add_file(&mut self, revision: &Revision<'_>, confidence: f32) {
        let models = [revision.fixed, revision.buggy].map(|source| Model::of(source.tree()));
        for edits in by_unit(&revision.edits()) {
            self.fingerprints.extend(edits.iter().map(|edit| fingerprint(edit)));
            let unit = edits[0].unit;
            let is_module = unit.fixed.kind() == Kind::Module;
            if is_module && unit.fixed.size() > MAX_MODULE_NODES {
                continue;
            }
            let (fixed, buggy) =
                (Names::of(&models[0], unit.fixed), Names::of(&models[1], unit.buggy));
            let words = Vocabulary::new(&fixed, &buggy);
            // Half of a mistake is no mistake, and joins no family.
            let whole = group_edits(&edits, &words).into_iter().filter(|group| group.len() == 1);
            let occurrences = whole.filter_map(|group| occurrence(group[0], &words, confidence));
            self.units.push(ChangedUnit {
                origin: 0,
                path: revision.path.into(),
                name: unit.fixed.defined_name().map(String::from),
                fixed: Snippet::of(unit.fixed),
                buggy: Snippet::of(unit.buggy),
                lines: EditedLines::of(edits.iter().copied()),
                confidence: confidence * edits.len() as f32,
                fingerprint: fingerprint(edits[0]),
                occurrences: occurrences.collect(),
            });
        }
    }
}

fn occurrence<'t>(
    edit: &Edit<'t>,
    words: &Vocabulary<'_, 't>,
    confidence: f32,
) -> Option<Occurrence> {
    let Generalised { rewrite, anchor, bindings, .. } =
        generalise(&[edit], words, Level::Shape).filter(|found| found.is_complete)?;
    let shape = Shape::of(rewrite)?;
    let (holes, chosen) = bindings.split_at(shape.holes);
    let wrong_name = chosen.iter().flatten().next().map(|name| name.label());
    let starts = holes.iter().map(|nodes| nodes.first().copied());
    Some(Occurrence {
        fingerprint: fingerprint(edit),
        identity: Identity::new(edit.unit.fixed, anchor, starts, wrong_name),
        location: Location::of_match(&shape, anchor),
        sketches: holes.iter().map(|nodes| Sketch::all_of(nodes, words.own)).collect(),
        shape,
        lines: EditedLines::of([edit]),
        confidence,
    })
}
