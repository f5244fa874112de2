//! One file of a session, with its hints and its confirmed repairs.

use mbhmpi_python::{Source, hash_bytes};
use serde::{Deserialize, Serialize};

use crate::{CleanFile, FileKey, Focus, Judged, Lines, Passage, Score, Status, text};

/// A question, a function and a line.
const HINTS: u8 = 3;

pub struct SessionFile {
    /// The user's file when the session began.
    pub(super) original: Source,
    pub(super) focus: Focus,
    pub(super) changed: Option<Lines>,
    /// The key of this round.
    pub(super) key: FileKey,
    /// For each fault, how many hints it has had.
    pub(super) hints: Vec<u8>,
    pub(super) confirmed: Vec<Confirmation>,
}

/// A judgement that the repair of a fault is right. It lapses when the repair is edited.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Confirmation {
    mutation: usize,
    code: String,
}

/// The hints for one fault, in the order in which they are given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hint {
    Question(String),
    /// `None` is outside any function.
    Function(Option<String>),
    Line(usize),
}

impl SessionFile {
    pub(super) fn new(original: Source, clean: &CleanFile, key: FileKey) -> Self {
        Self {
            original,
            focus: clean.focus.clone(),
            changed: clean.changed.clone(),
            hints: vec![0; key.faults().len()],
            key,
            confirmed: Vec::new(),
        }
    }

    pub fn key(&self) -> &FileKey {
        &self.key
    }

    /// What there is to read in the user's copy, unless that is the whole file.
    pub(super) fn passages(&self, copy: &Source) -> Vec<Passage> {
        self.focus.passages(self.key.clean(), copy)
    }

    /// The file for the next round, in which the author's edits get faults too.
    pub(super) fn with_edits(&self, name_in_project: String, source: Source) -> CleanFile {
        let clean = self.key.clean();
        CleanFile {
            name: self.key.file().into(),
            name_in_project,
            focus: self.focus.with_edits(clean, &source),
            changed: self.changed.as_ref().map(|lines| lines.with_edits(clean, &source)),
            source,
        }
    }

    /// Scores the repair of this round's mutant, with the confirmations that still hold.
    pub(super) fn score(&self, fixed: &Source) -> Score {
        let score = Score::of(&self.key, fixed, &[]);
        let still_holds = |Confirmation { mutation, code }: &&Confirmation| {
            score.mutations.get(*mutation).is_some_and(|judged| *code == code_hash(fixed, judged))
        };
        let confirmed: Vec<_> =
            self.confirmed.iter().filter(still_holds).map(|repair| repair.mutation).collect();
        if confirmed.is_empty() { score } else { Score::of(&self.key, fixed, &confirmed) }
    }

    pub(super) fn confirm(&mut self, mutation: usize, fixed: &Source, score: &Score) {
        let code = code_hash(fixed, &score.mutations[mutation]);
        self.confirmed.push(Confirmation { mutation, code });
    }

    /// The first fault that is not found and has hints left, or else the first that is not found.
    pub(super) fn next_to_hint(&self, score: &Score) -> Option<usize> {
        let missed = (0..self.hints.len()).filter(|&fault| !score.mutations[fault].found);
        missed.min_by_key(|&fault| self.has_had_all_hints(fault))
    }

    pub(super) fn has_had_all_hints(&self, fault: usize) -> bool {
        self.hints[fault] >= HINTS
    }

    pub(super) fn hint_at(&mut self, fault: usize, judged: &Judged) -> Hint {
        self.hints[fault] = self.hints[fault].saturating_add(1);
        let about_operator = || format!("Look for a fault of the kind {}.", judged.operator);
        match self.hints[fault] {
            1 => {
                Hint::Question(self.key.faults()[fault].ask.clone().unwrap_or_else(about_operator))
            }
            2 => Hint::Function(judged.function.clone()),
            _ => Hint::Line(judged.fixed_line),
        }
    }
}

/// A hash of the site's line. If that is as planted, the repair lies somewhere in the whole file.
fn code_hash(fixed: &Source, judged: &Judged) -> String {
    let line = text::lines(fixed.text()).nth(judged.fixed_line - 1).unwrap_or_default().trim();
    let code = if judged.status == Status::Missed { fixed.text() } else { line };
    format!("{:016x}", hash_bytes(0, code.as_bytes()))
}
