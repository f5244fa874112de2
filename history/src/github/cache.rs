//! What is kept of a repository between runs: a clone, and a journal of its pull requests.
//!
//! The journal is JSON lines: the format's version, then one record for each page that brought
//! news. It is only appended to, so an interruption can cut nothing but its last line.

use std::collections::BTreeMap;
use std::fs::{DirBuilder, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use url::Url;

use super::api::Repository;
use crate::options::Observer;
use crate::wording::Wording;
use crate::{HistoryError, Options, Progress};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Record {
    pulls: Vec<MergedPull>,
    coverage: Coverage,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct MergedPull {
    pub(super) number: u64,
    pub(super) wording: Wording,
    pub(super) merged: Timestamp,
    pub(super) landing: Option<String>,
    pub(super) head: String,
    pub(super) base: String,
}

/// Every pull request last updated between the backlog and `newest` is known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Coverage {
    pub(super) newest: Option<Timestamp>,
    pub(super) backlog: Option<Backlog>,
}

/// The pages that are still to be fetched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Backlog {
    pub(super) query: String,
    pub(super) updated_by: Timestamp,
}

pub(super) struct Cache {
    path: PathBuf,
    /// Locked, which also keeps other runs out of the clone.
    journal: File,
    pulls: BTreeMap<u64, MergedPull>,
    pub(super) coverage: Coverage,
}

impl Cache {
    pub(super) fn open(
        options: &Options,
        api: &Url,
        repository: &Repository,
        observer: Observer,
    ) -> Result<Self, HistoryError> {
        // The id tells a repository from an earlier one of the same name.
        let name = format!("{}+{}+{}", api.authority(), repository.full_name, repository.id);
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c), "+");
        let folder = options.cache_dir.clone().unwrap_or_else(usual_folder).join(name);
        let mut builder = DirBuilder::new();
        // The cache may hold private code.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&folder).map_err(HistoryError::file(&folder))?;
        Self::load(&folder.join("pulls.jsonl"), observer)
    }

    fn load(path: &Path, observer: Observer) -> Result<Self, HistoryError> {
        let (journal, text) = open_journal(path, observer).map_err(HistoryError::file(path))?;
        let damaged = |line| {
            move |error: serde_json::Error| HistoryError::DamagedCache {
                path: path.to_owned(),
                line,
                cause: error.to_string(),
            }
        };
        let (pulls, coverage) = Default::default();
        let mut cache = Self { path: path.to_owned(), journal, pulls, coverage };
        let mut lines = text.split_inclusive(|&byte| byte == b'\n');
        match lines.next().map(serde_json::from_slice).transpose().map_err(damaged(1))? {
            None => cache.append(&Header { version: VERSION })?,
            Some(Header { version: ..=VERSION }) => {}
            Some(Header { version }) => {
                return Err(HistoryError::NewerCache { path: cache.path, version });
            }
        }
        for (record, line) in lines.zip(2..) {
            cache.apply(serde_json::from_slice(record).map_err(damaged(line))?);
        }
        Ok(cache)
    }

    pub(super) fn clone_path(&self) -> PathBuf {
        self.path.with_file_name("clone.git")
    }

    /// In order of number.
    pub(super) fn pulls(&self) -> impl ExactSizeIterator<Item = &MergedPull> {
        self.pulls.values()
    }

    pub(super) fn record(
        &mut self,
        mut pulls: Vec<MergedPull>,
        coverage: Coverage,
    ) -> Result<(), HistoryError> {
        pulls.retain(|pull| self.pulls.get(&pull.number) != Some(pull));
        if !pulls.is_empty() || coverage != self.coverage {
            let record = Record { pulls, coverage };
            self.append(&record)?;
            self.apply(record);
        }
        Ok(())
    }

    fn apply(&mut self, record: Record) {
        self.pulls.extend(record.pulls.into_iter().map(|pull| (pull.number, pull)));
        self.coverage = record.coverage;
    }

    fn append(&mut self, value: &impl Serialize) -> Result<(), HistoryError> {
        let line = serde_json::to_string(value).expect("records are plain data") + "\n";
        self.journal.write_all(line.as_bytes()).map_err(HistoryError::file(&self.path))
    }
}

fn usual_folder() -> PathBuf {
    let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let in_home = || std::env::home_dir().unwrap_or_default().join(".cache");
    chosen.filter(|path| path.is_absolute()).unwrap_or_else(in_home).join("mbhmpi")
}

/// The locked journal and its whole lines. A last line that was cut short is removed.
fn open_journal(path: &Path, observer: Observer) -> io::Result<(File, Vec<u8>)> {
    let mut journal = File::options().read(true).append(true).create(true).open(path)?;
    if let Err(TryLockError::WouldBlock) = journal.try_lock() {
        observer(Progress::Queued);
        journal.lock()?;
    }
    let mut text = Vec::new();
    journal.read_to_end(&mut text)?;
    let whole = text.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    if whole < text.len() {
        File::options().write(true).open(path)?.set_len(whole as u64)?;
        text.truncate(whole);
    }
    Ok((journal, text))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &str = include_str!("../../samples/pulls-v1.jsonl");

    fn load(folder: &Path, text: &str) -> Result<Cache, HistoryError> {
        std::fs::write(folder.join("pulls.jsonl"), text).unwrap();
        Cache::load(&folder.join("pulls.jsonl"), &|_| {})
    }

    #[test]
    fn a_journal_of_version_1_opens() {
        let cache = load(tempfile::tempdir().unwrap().path(), SAMPLE).unwrap();
        let titles: Vec<_> = cache.pulls().map(|pull| pull.wording.title.as_str()).collect();
        assert_eq!(titles, ["Add coupons", "Fix the total of an empty cart"]);
        assert_eq!(cache.coverage.backlog, None);
    }

    #[test]
    fn a_cut_line_is_dropped_and_the_journal_goes_on() {
        let folder = tempfile::tempdir().unwrap();
        let mut cache = load(folder.path(), &SAMPLE[..SAMPLE.len() - 9]).unwrap();
        assert!(cache.coverage.backlog.is_some());
        cache.record(Vec::new(), Coverage::default()).unwrap();
        let path = cache.path.clone();
        drop(cache);
        let cache = Cache::load(&path, &|_| {}).unwrap();
        assert_eq!((cache.pulls().len(), &cache.coverage), (1, &Coverage::default()));
    }

    #[test]
    fn a_newer_or_damaged_journal_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let newer = load(folder.path(), "{\"version\": 2}\nanything\n");
        assert!(matches!(newer, Err(HistoryError::NewerCache { version: 2, .. })));
        let damaged = load(folder.path(), "{\"version\": 1}\nanything\n");
        assert!(matches!(damaged, Err(HistoryError::DamagedCache { line: 2, .. })));
    }
}
