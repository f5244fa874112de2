//! The inspection of one file, which can be stopped and taken up again.

use mbhmpi_python::{Source, hash_bytes};
use serde::{Deserialize, Serialize};

use crate::stored::{self, StoreError};
use crate::{Assessment, Focus, Judged, Key, Lines, Score, Status, key, text};

const VERSION: u32 = 1;
/// A question, a function and a line.
const HINTS: u8 = 3;

pub struct Session {
    /// The user's file when the session began.
    pub original: Source,
    pub focus: Focus,
    /// The name of the directory that holds the copies.
    pub folder: String,
    /// From 1. Each round has a mutant of its own.
    pub round: u32,
    key: Key,
    /// For each mutation, how many hints it has had.
    hints: Vec<u8>,
    pub(crate) changed: Option<Lines>,
    confirmed: Vec<Confirmation>,
}

/// That the repair of a mutation was judged to be right. It lapses when the repair is edited.
#[derive(Clone, Serialize, Deserialize)]
struct Confirmation {
    mutation: usize,
    code: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Stored {
    focus: Focus,
    folder: String,
    round: u32,
    hints: Vec<u8>,
    key: stored::Versioned<key::Stored>,
    original: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    changed: Option<Lines>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    confirmed: Vec<Confirmation>,
}

/// The hints for one mutation, in the order in which they are given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hint {
    Question(String),
    /// `None` is outside any function.
    Function(Option<String>),
    Line(usize),
}

impl Session {
    pub fn new(key: Key, focus: Focus, folder: String) -> Self {
        let (original, hints) = (key.clean().clone(), vec![0; key.mutations().len()]);
        Self { original, focus, folder, round: 1, key, hints, changed: None, confirmed: Vec::new() }
    }

    pub fn from_json(json: &str) -> Result<Self, StoreError> {
        Self::of(stored::read(json, VERSION)?)
    }

    pub(crate) fn of(stored: Stored) -> Result<Self, StoreError> {
        let Stored { focus, folder, round, mut hints, key, original, changed, confirmed } = stored;
        let key = Key::of_file(key.content)?;
        hints.resize(key.mutations().len(), 0);
        let original = Source::from_text(original).map_err(|error| {
            StoreError::Damaged(format!("its source is not Python, at {error}"))
        })?;
        Ok(Self { original, focus, folder, round, key, hints, changed, confirmed })
    }

    pub fn to_json(&self) -> String {
        stored::write(&self.stored(), VERSION)
    }

    pub(crate) fn stored(&self) -> Stored {
        Stored {
            focus: self.focus.clone(),
            folder: self.folder.clone(),
            round: self.round,
            hints: self.hints.clone(),
            key: self.key.stored(),
            original: self.original.text().into(),
            changed: self.changed.clone(),
            confirmed: self.confirmed.clone(),
        }
    }

    pub fn key(&self) -> &Key {
        &self.key
    }

    /// For each mutation of this round, how many hints it has had.
    pub fn hints(&self) -> &[u8] {
        &self.hints
    }

    pub fn begin_round(&mut self, key: Key) {
        (self.round, self.hints) = (self.round + 1, vec![0; key.mutations().len()]);
        (self.key, self.confirmed) = (key, Vec::new());
    }

    /// Whether it covers what changed in the file, and not a part that the user named.
    pub fn is_of_change(&self) -> bool {
        self.changed.is_some()
    }

    /// Scores the repair of this round's mutant, with the confirmations that still hold.
    pub fn assess(&self, fixed: &Source) -> Assessment {
        let assessment = Assessment::of(&self.key, fixed, &[]);
        let is_confirmed = |&index: &usize| {
            let mut confirmations = self.confirmed.iter().filter(|it| it.mutation == index);
            confirmations.any(|it| it.code == code_hash(fixed, &assessment, index))
        };
        match Vec::from_iter((0..self.hints.len()).filter(is_confirmed))[..] {
            [] => assessment,
            ref confirmed => Assessment::of(&self.key, fixed, confirmed),
        }
    }

    /// Records that the repair of a mutation is right, as `fixed` has it.
    pub fn confirm(&mut self, mutation: usize, fixed: &Source, assessment: &Assessment) {
        self.confirmed
            .push(Confirmation { mutation, code: code_hash(fixed, assessment, mutation) });
    }

    /// The next hint at a mutation that is missed. Once all are given, the first line again.
    pub fn hint(&mut self, score: &Score) -> Option<Hint> {
        let found = Vec::from_iter(score.mutations.iter().map(|it| it.status != Status::Missed));
        let index = self.next_to_hint(&found)?;
        Some(self.hint_at(index, &score.mutations[index]))
    }

    pub(crate) fn next_to_hint(&self, found: &[bool]) -> Option<usize> {
        (0..self.hints.len()).filter(|&it| !found[it]).min_by_key(|&it| self.is_spent(it))
    }

    /// Whether a mutation has had all its hints.
    pub(crate) fn is_spent(&self, index: usize) -> bool {
        self.hints[index] >= HINTS
    }

    pub(crate) fn hint_at(&mut self, index: usize, judged: &Judged) -> Hint {
        let mutation = &self.key.mutations()[index];
        self.hints[index] = self.hints[index].saturating_add(1);
        let about_operator =
            || format!("Look for a fault of the kind {}.", mutation.mutation.operator);
        match self.hints[index] {
            1 => Hint::Question(mutation.ask.clone().unwrap_or_else(about_operator)),
            2 => Hint::Function(judged.function.clone()),
            _ => Hint::Line(judged.fixed_line),
        }
    }
}

/// A hash of the site's line. If that is as planted, the repair lies somewhere in the whole file.
fn code_hash(fixed: &Source, assessment: &Assessment, mutation: usize) -> String {
    let judged = &assessment.mutations[mutation];
    let line = text::lines(fixed.text()).nth(judged.fixed_line - 1).unwrap_or_default().trim();
    let code = if judged.status == Status::Missed { fixed.text() } else { line };
    format!("{:016x}", hash_bytes(0, code.as_bytes()))
}
