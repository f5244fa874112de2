//! The key: the clean source, and the mutations that make the mutant of it.

use std::ops::Range;

use mbhmpi_python::{Source, SourceError, Tree};
use mbhmpi_runtime::Mutation;
use serde::{Deserialize, Serialize};

use crate::stored::{self, StoreError};
use crate::text::{self, Replacement};

const VERSION: u32 = 1;

/// One planted fault, as a place in the clean source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Planted {
    #[serde(flatten)]
    pub mutation: Mutation,
    pub doc: Option<String>,
    pub ask: Option<String>,
    /// The offset into the source as UTF-8, where the file's encoding makes that differ.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) text_start: Option<usize>,
}

impl Planted {
    /// The range in the clean text.
    pub fn range(&self) -> Range<usize> {
        let start = self.text_start.unwrap_or(self.mutation.start);
        start..start.saturating_add(self.mutation.original.len())
    }
}

#[derive(Clone, Debug)]
pub struct Key {
    stored: Stored,
    clean: Source,
    mutant: Source,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Stored {
    pub(crate) file: String,
    pub(crate) seed: u64,
    /// In order of position.
    pub(crate) mutations: Vec<Planted>,
    pub(crate) source: String,
}

impl Key {
    /// The mutations must lie apart. It is an error if they do not compile together.
    pub(crate) fn new(
        file: &str,
        seed: u64,
        clean: Source,
        mut mutations: Vec<Planted>,
    ) -> Result<Self, SourceError> {
        mutations.sort_by_key(|mutation| (mutation.mutation.start, mutation.mutation.end));
        let mutant = Source::from_text(splice(clean.text(), &mutations))?;
        let stored = Stored { file: file.into(), seed, mutations, source: clean.text().into() };
        Ok(Self { stored, clean, mutant })
    }

    pub fn from_json(json: &str) -> Result<Self, StoreError> {
        let key = Self::of_file(stored::read(json, VERSION)?)?;
        if key.mutations().is_empty() {
            return Err(StoreError::Damaged("it lists no mutation".into()));
        }
        Ok(key)
    }

    /// One file among several may have no mutation.
    pub(crate) fn of_file(
        Stored { file, seed, mutations, source }: Stored,
    ) -> Result<Self, StoreError> {
        let mut reached = 0;
        for mutation in &mutations {
            let range = mutation.range();
            if range.start < reached
                || source.get(range.clone()) != Some(&mutation.mutation.original)
            {
                return Err(StoreError::Damaged(format!(
                    "mutation {} does not fit the source",
                    mutation.mutation.id
                )));
            }
            reached = range.end;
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

    pub fn mutations(&self) -> &[Planted] {
        &self.stored.mutations
    }

    pub fn clean(&self) -> &Source {
        &self.clean
    }

    pub fn mutant(&self) -> &Source {
        &self.mutant
    }

    pub(crate) fn stored(&self) -> stored::Versioned<Stored> {
        stored::Versioned { version: VERSION, content: self.stored.clone() }
    }

    /// The clean file with some of its mutations, or the mutant if they do not parse without the rest.
    pub(crate) fn with_faults(&self, is_planted: impl Fn(usize) -> bool) -> Tree {
        let planted = self.mutations().iter().enumerate().filter(|&(index, _)| is_planted(index));
        let text = splice(self.clean.text(), planted.map(|(_, mutation)| mutation));
        Tree::parse(&text).unwrap_or_else(|_| self.mutant.tree().clone())
    }

    /// The clean file with one mutation, if that compiles alone.
    pub fn with_fault(&self, index: usize) -> Option<Source> {
        Source::from_text(splice(self.clean.text(), [&self.mutations()[index]])).ok()
    }

    /// For each mutation, the range of its replacement in the mutant's text.
    pub(crate) fn planted_ranges(&self) -> Vec<Range<usize>> {
        let (mut added, mut removed) = (0, 0);
        let planted = |mutation: &Planted| {
            let start = mutation.range().start + added - removed;
            added += mutation.mutation.replacement.len();
            removed += mutation.mutation.original.len();
            start..start + mutation.mutation.replacement.len()
        };
        self.mutations().iter().map(planted).collect()
    }
}

/// The clean text with some of its mutations, which are in order.
pub(crate) fn splice<'a>(clean: &str, mutations: impl IntoIterator<Item = &'a Planted>) -> String {
    let planted =
        |it: &Planted| Replacement { range: it.range(), text: it.mutation.replacement.clone() };
    text::replaced(clean, &Vec::from_iter(mutations.into_iter().map(planted)))
}
