//! One file's part of a key.

use std::ops::Range;

use mbhmpi_python::{Source, SourceError, Tree};
use mbhmpi_runtime::Mutation;
use serde::{Deserialize, Serialize};

use crate::text::{self, Replacement};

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

/// A clean file, the faults that were planted in it, and the mutant that they make.
#[derive(Clone, Debug)]
pub struct FileKey {
    file: String,
    seed: u64,
    faults: Vec<Planted>,
    clean: Source,
    mutant: Source,
}

impl FileKey {
    /// The faults must lie apart. It is an error if they do not compile together.
    pub(crate) fn new(
        file: &str,
        seed: u64,
        clean: Source,
        mut faults: Vec<Planted>,
    ) -> Result<Self, SourceError> {
        faults.sort_by_key(|fault| (fault.mutation.start, fault.mutation.end));
        let mutant = Source::from_text(splice(clean.text(), &faults))?;
        Ok(Self { file: file.into(), seed, faults, clean, mutant })
    }

    pub fn file(&self) -> &str {
        &self.file
    }

    pub(crate) fn seed(&self) -> u64 {
        self.seed
    }

    /// The faults in order of position.
    pub fn faults(&self) -> &[Planted] {
        &self.faults
    }

    pub fn clean(&self) -> &Source {
        &self.clean
    }

    pub fn mutant(&self) -> &Source {
        &self.mutant
    }

    /// The clean file with some of its faults, or the mutant if they do not parse without the rest.
    pub(crate) fn with_faults(&self, is_planted: impl Fn(usize) -> bool) -> Tree {
        let planted = self.faults.iter().enumerate().filter(|&(index, _)| is_planted(index));
        let text = splice(self.clean.text(), planted.map(|(_, fault)| fault));
        Tree::parse(&text).unwrap_or_else(|_| self.mutant.tree().clone())
    }

    /// The clean file with one fault, if that compiles alone.
    pub(crate) fn with_fault(&self, index: usize) -> Option<Source> {
        Source::from_text(splice(self.clean.text(), [&self.faults[index]])).ok()
    }

    /// For each fault, the range of its replacement in the mutant's text.
    pub(crate) fn planted_ranges(&self) -> Vec<Range<usize>> {
        let (mut added, mut removed) = (0, 0);
        let planted = |fault: &Planted| {
            let start = fault.range().start + added - removed;
            added += fault.mutation.replacement.len();
            removed += fault.mutation.original.len();
            start..start + fault.mutation.replacement.len()
        };
        self.faults.iter().map(planted).collect()
    }
}

/// The clean text with some of its faults, which are in order.
pub(crate) fn splice<'a>(clean: &str, faults: impl IntoIterator<Item = &'a Planted>) -> String {
    let replacement = |fault: &Planted| Replacement {
        range: fault.range(),
        text: fault.mutation.replacement.clone(),
    };
    text::replaced(clean, &faults.into_iter().map(replacement).collect::<Vec<_>>())
}
