//! The repairs that scoring cannot judge, each as a version of the files that tests can run on.

use mbhmpi_python::Source;

use crate::outline::mix;
use crate::{FileKey, Judged, Patch, Score, Status, text};

/// What the author did about one fault that is not restored.
pub struct RepairToTest {
    pub file: usize,
    pub fault: usize,
    /// The clean files with this fault alone.
    pub faulty: Vec<Source>,
    /// The clean files with the edits that may depend on this fault, unless those break a file.
    pub repaired: Option<Vec<Source>>,
}

impl RepairToTest {
    /// An edit away from a fault's own line may make up for that fault, but seldom does.
    pub fn all(
        files: &[(&FileKey, &Source)],
        scores: &[Score],
        wants_edits_elsewhere: bool,
    ) -> Vec<Self> {
        if !Score::total(scores).may_hold_repair() {
            return Vec::new();
        }
        let (patch, mut repairs) = (Patch::of(files), Vec::new());
        let clean: Vec<_> = files.iter().map(|(key, _)| key.clean().clone()).collect();
        for (file, score) in scores.iter().enumerate() {
            for (fault, judged) in score.mutations.iter().enumerate() {
                let is_at_site = judged.found || is_on_edited_line(judged, score);
                if judged.status == Status::Restored
                    || !(is_at_site || wants_edits_elsewhere)
                    || !patch.has_edit_for(file, fault)
                {
                    continue;
                }
                let mut faulty = clean.clone();
                faulty[file] =
                    files[file].0.with_fault(fault).unwrap_or_else(|| clean[file].clone());
                let repaired = Patch::trial(files, file, fault).ok();
                if repaired.as_deref().map(code_hash) != Some(code_hash(&faulty)) {
                    repairs.push(Self { file, fault, faulty, repaired });
                }
            }
        }
        repairs
    }

    /// Equal for two repairs of which the tests will say the same.
    pub fn fingerprint(&self) -> u64 {
        mix(code_hash(&self.faulty), self.repaired.as_deref().map_or(0, code_hash))
    }
}

fn is_on_edited_line(judged: &Judged, score: &Score) -> bool {
    score.own_edits.iter().any(|edit| {
        (edit.line..edit.line + text::lines(&edit.after).count()).contains(&judged.fixed_line)
    })
}

fn code_hash(files: &[Source]) -> u64 {
    files.iter().map(|file| file.tree().root().hash()).fold(0, mix)
}
