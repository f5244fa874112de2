//! What a miner holds of its input until it learns: a sample of bounded size.

use std::cmp::Reverse;

use mbhmpi_history::FilePair;
use mbhmpi_python::hash_bytes;
use rayon::prelude::*;

use crate::corpus::{Corpus, FixAnalysis};
use crate::current_tree::CurrentTree;
use crate::record::Record;
use crate::sample::Sample;
use crate::tally::Tally;

/// The memory, in bytes, that the sampled fixes may take together with all that is made of them.
const FIXES_BUDGET: usize = 600 << 20;
/// About what the shape, the rewrites and the surveyed matches of one edit take.
const BYTES_PER_EDIT: usize = 6_000;
/// The bytes of current code that are kept, about a million lines. Its trees take far more.
const CURRENT_BUDGET: usize = 32 << 20;

/// The higher confidence first, and among equals by a hash. The last number counts the fixes as they come.
type FixRank = (Reverse<u32>, u64, usize);
/// Repositories by a hash of their names, each as a whole, with the files that mark its packages first.
type FileRank = (u64, String, bool, String);

#[derive(Default)]
pub(crate) struct Intake {
    fixes: Sample<FixRank, Record, FIXES_BUDGET>,
    files: Sample<FileRank, Vec<u8>, CURRENT_BUDGET>,
    offered: usize,
    /// Counts all fixes, sampled or not.
    tally: Tally,
}

impl Intake {
    pub(crate) fn add_fix(&mut self, record: Record) {
        let change = &record.change;
        self.tally += change.tally(None);
        if change.has_code() {
            self.offered += 1;
            let name = format!("{} {:?} {}", record.repository, record.reference, record.title);
            // The bits of a positive float sort as the float does.
            let rank = (Reverse(record.confidence().to_bits()), shuffled(&name), self.offered);
            let cost = change.size() + change.edits as usize * BYTES_PER_EDIT;
            self.fixes.offer(rank, record, cost);
        }
    }

    pub(crate) fn add_file(&mut self, repository: &str, path: String, code: Vec<u8>) {
        let cost = path.len() + code.len();
        let rank = (shuffled(repository), repository.into(), !path.ends_with("/__init__.py"), path);
        self.files.offer(rank, code, cost);
    }

    /// The sampled fixes, in the order of their repositories and dates.
    pub(crate) fn records(&self) -> Vec<&Record> {
        let mut records: Vec<_> = self.fixes.iter().collect();
        records.sort_by_key(|((.., number), record)| (&record.repository, record.date, *number));
        records.into_iter().map(|(_, record)| record).collect()
    }

    /// `files` gives a record's code.
    pub(crate) fn corpus(&self, files: fn(&Record) -> Vec<FilePair>) -> Corpus {
        let analyses =
            self.records().into_par_iter().map(|record| FixAnalysis::of(record, &files(record)));
        let mut corpus = Corpus::of(analyses.collect());
        corpus.tally += Tally { unsampled: self.fixes.dropped, ..self.tally };
        corpus
    }

    pub(crate) fn current(&self) -> CurrentTree {
        let files =
            self.files.iter().map(|((_, repository, _, path), code)| (repository, path, code));
        let mut files: Vec<_> = files.into_iter().collect();
        files.sort_by_key(|&(repository, path, _)| (repository, path));
        let mut current = CurrentTree::default();
        for own in files.chunk_by(|a, b| a.0 == b.0) {
            let files = own.iter().map(|&(_, path, code)| (path.clone(), code.clone()));
            current.add(own[0].0, files.collect());
        }
        current
    }
}

/// A key that sorts names as if at random.
fn shuffled(name: &str) -> u64 {
    hash_bytes(0, name.as_bytes())
}
