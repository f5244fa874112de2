//! The key: the clean source, and the mutations that make the mutant of it.

use std::ops::Range;

use mbhmpi_python::{Source, SourceError};
use serde::{Deserialize, Serialize};

use crate::stored::{self, StoreError};

const VERSION: u32 = 1;

/// One planted fault, as a place in the clean source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mutation {
    pub id: String,
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// Offsets into the file's bytes.
    pub start: usize,
    pub end: usize,
    pub original: String,
    pub replacement: String,
    pub operator: String,
    pub rule: String,
    pub keyword: String,
    pub weight: f64,
    pub doc: Option<String>,
    pub ask: Option<String>,
    /// The offset into the source as UTF-8, where the file's encoding makes that differ.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) text_start: Option<usize>,
}

impl Mutation {
    /// The range in the clean text.
    pub fn range(&self) -> Range<usize> {
        let start = self.text_start.unwrap_or(self.start);
        start..start.saturating_add(self.original.len())
    }
}

#[derive(Clone, Debug)]
pub struct Key {
    stored: Stored,
    clean: Source,
    mutant: Source,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Stored {
    file: String,
    seed: u64,
    /// In order of position.
    mutations: Vec<Mutation>,
    source: String,
}

impl Key {
    /// The mutations must lie apart. It is an error if they do not compile together.
    pub(crate) fn new(
        file: &str,
        seed: u64,
        clean: Source,
        mut mutations: Vec<Mutation>,
    ) -> Result<Self, SourceError> {
        mutations.sort_by_key(|mutation| (mutation.start, mutation.end));
        let mutant = Source::from_text(splice(clean.text(), &mutations))?;
        let stored = Stored { file: file.into(), seed, mutations, source: clean.text().into() };
        Ok(Self { stored, clean, mutant })
    }

    pub fn from_json(json: &str) -> Result<Self, StoreError> {
        let Stored { file, seed, mutations, source } = stored::read(json, VERSION)?;
        let mut reached = 0;
        for mutation in &mutations {
            let range = mutation.range();
            if range.start < reached || source.get(range.clone()) != Some(&mutation.original) {
                return Err(StoreError::Damaged(format!(
                    "mutation {} does not fit the source",
                    mutation.id
                )));
            }
            reached = range.end;
        }
        if mutations.is_empty() {
            return Err(StoreError::Damaged("it lists no mutation".into()));
        }
        let damaged =
            |what, error| StoreError::Damaged(format!("its {what} is not Python, at {error}"));
        let clean = Source::from_text(source).map_err(|error| damaged("source", error))?;
        Self::new(&file, seed, clean, mutations).map_err(|error| damaged("mutant", error))
    }

    pub fn to_json(&self) -> String {
        stored::write(&self.stored, VERSION)
    }

    pub fn file(&self) -> &str {
        &self.stored.file
    }

    pub fn seed(&self) -> u64 {
        self.stored.seed
    }

    pub fn mutations(&self) -> &[Mutation] {
        &self.stored.mutations
    }

    pub fn clean(&self) -> &Source {
        &self.clean
    }

    pub fn mutant(&self) -> &Source {
        &self.mutant
    }

    /// For each mutation, the range of its replacement in the mutant's text.
    pub(crate) fn planted_ranges(&self) -> Vec<Range<usize>> {
        let (mut added, mut removed) = (0, 0);
        let planted = |mutation: &Mutation| {
            let start = mutation.range().start + added - removed;
            added += mutation.replacement.len();
            removed += mutation.original.len();
            start..start + mutation.replacement.len()
        };
        self.mutations().iter().map(planted).collect()
    }
}

/// The clean text with some of its mutations, which are in order.
pub(crate) fn splice<'a>(clean: &str, mutations: impl IntoIterator<Item = &'a Mutation>) -> String {
    let (mut text, mut copied) = (String::with_capacity(clean.len()), 0);
    for mutation in mutations {
        text += &clean[copied..mutation.range().start];
        text += &mutation.replacement;
        copied = mutation.range().end;
    }
    text + &clean[copied..]
}
