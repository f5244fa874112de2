//! An inspection of one or more files, round by round, which can be stopped and taken up again.
//!
//! A [`Session`] is the state, and `steps` says what the user may do next in it. An [`OpenSession`]
//! keeps that state on disk, with the copies that the user edits.

mod file;
mod format;
mod open;
mod steps;
#[cfg(test)]
mod tests;
mod version_1;

pub use file::{Hint, SessionFile};
use mbhmpi_python::Source;
pub use open::{Applied, OpenSession, SessionRecord};
pub use steps::{Next, Step};

use crate::{CleanFile, FileKey, Key, Score};

/// The files under inspection, which share a number of faults and a verdict.
pub struct Session {
    /// Some files may have no fault.
    files: Vec<SessionFile>,
    /// The round counts from 1, and has mutants of its own.
    round: u32,
    /// The file that the editor opens next.
    current: usize,
    /// How many of the files have been opened in this round.
    opened: usize,
}

impl Session {
    /// Each key is that of the file beside it.
    pub fn new<'f>(planted: impl IntoIterator<Item = (&'f CleanFile, FileKey)>) -> Self {
        let file = |(file, key): (&CleanFile, _)| SessionFile::new(file.source.clone(), file, key);
        Self { files: planted.into_iter().map(file).collect(), round: 1, current: 0, opened: 0 }
    }

    /// The round with these keys for the `edited` files.
    fn next_round(&self, edited: &[CleanFile], keys: Vec<FileKey>) -> Self {
        let files = (self.files.iter().zip(edited).zip(keys))
            .map(|((file, edited), key)| SessionFile::new(file.original.clone(), edited, key));
        Self { files: files.collect(), round: self.round + 1, current: 0, opened: 0 }
    }

    pub fn next_seed(&self) -> u64 {
        self.files[0].key.seed().wrapping_add(1)
    }

    pub fn files(&self) -> &[SessionFile] {
        &self.files
    }

    pub fn round(&self) -> u32 {
        self.round
    }

    /// The index of the file that the editor opens next.
    pub fn current(&self) -> usize {
        self.current
    }

    pub fn planted(&self) -> usize {
        self.files.iter().map(|file| file.key.faults().len()).sum()
    }

    /// Each file's key, with the repair of its mutant.
    pub fn repairs<'s>(&'s self, fixed: &'s [Source]) -> Vec<(&'s FileKey, &'s Source)> {
        self.files.iter().map(SessionFile::key).zip(fixed).collect()
    }

    /// The score of each file.
    pub fn scores(&self, fixed: &[Source]) -> Vec<Score> {
        self.files.iter().zip(fixed).map(|(file, fixed)| file.score(fixed)).collect()
    }

    /// The next hint at a missed fault, and its file. The current file's faults come first.
    fn hint(&mut self, scores: &[Score]) -> Option<(usize, Hint)> {
        let order = (self.current..self.files.len()).chain(0..self.current);
        let next = |file: usize| Some((file, self.files[file].next_to_hint(&scores[file])?));
        let (file, fault) = (order.filter_map(next))
            .min_by_key(|&(file, fault)| self.files[file].has_had_all_hints(fault))?;
        Some((file, self.files[file].hint_at(fault, &scores[file].mutations[fault])))
    }

    /// This round's answers, as `score` takes them.
    fn key(&self) -> Key {
        match &self.files[..] {
            [only] => Key::of_file(only.key.clone()),
            all => {
                let keys = all.iter().map(|file| file.key.clone());
                Key::of_project(keys.collect(), std::iter::empty())
            }
        }
    }
}
