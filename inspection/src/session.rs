//! An inspection that can be stopped and taken up again.

use mbhmpi_python::Source;
use serde::{Deserialize, Serialize};

use crate::stored::{self, StoreError};
use crate::{Focus, Key, Score, Status};

const VERSION: u32 = 1;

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
}

#[derive(Serialize, Deserialize)]
struct Stored {
    focus: Focus,
    folder: String,
    round: u32,
    hints: Vec<u8>,
    key: serde_json::Value,
    original: String,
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
        Self { original, focus, folder, round: 1, key, hints }
    }

    pub fn from_json(json: &str) -> Result<Self, StoreError> {
        let Stored { focus, folder, round, mut hints, key, original } =
            stored::read(json, VERSION)?;
        let key = Key::from_json(&key.to_string())?;
        hints.resize(key.mutations().len(), 0);
        let original = Source::from_text(original).map_err(|error| {
            StoreError::Damaged(format!("its source is not Python, at {error}"))
        })?;
        Ok(Self { original, focus, folder, round, key, hints })
    }

    pub fn to_json(&self) -> String {
        let stored = Stored {
            focus: self.focus.clone(),
            folder: self.folder.clone(),
            round: self.round,
            hints: self.hints.clone(),
            key: serde_json::from_str(&self.key.to_json()).expect("a key is JSON"),
            original: self.original.text().into(),
        };
        stored::write(&stored, VERSION)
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
        self.key = key;
    }

    /// The next hint at a mutation that is not restored. Once all are given, the first line again.
    pub fn hint(&mut self, score: &Score) -> Option<Hint> {
        let mut open =
            (0..self.hints.len()).filter(|&it| score.mutations[it].status != Status::Restored);
        let index = open.clone().find(|&it| self.hints[it] < 3).or_else(|| open.next())?;
        let (mutation, judged) = (&self.key.mutations()[index], &score.mutations[index]);
        self.hints[index] = self.hints[index].saturating_add(1);
        let about_operator = || format!("Look for a fault of the kind {}.", mutation.operator);
        Some(match self.hints[index] {
            1 => Hint::Question(mutation.ask.clone().unwrap_or_else(about_operator)),
            2 => Hint::Function(judged.function.clone()),
            _ => Hint::Line(judged.fixed_line),
        })
    }
}
