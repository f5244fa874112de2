//! An extract as a source.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use mbhmpi_history::{Options, Snapshot, Tally};

use super::error::SourceError;
use crate::extract::{Criteria, ExtractError, Header, Reader};
use crate::record::Record;

/// An extract of which only the header has been read, as there may be more than can be kept open.
pub(super) struct Stored {
    pub(super) path: PathBuf,
    pub(super) header: Header,
    /// Whether another source's path ends in the same name.
    pub(super) shares_name: bool,
}

impl Stored {
    /// The extract that a SOURCE argument names, if it names one.
    pub(super) fn path_in(argument: &OsStr) -> Result<Option<&Path>, SourceError> {
        let path = Path::new(argument);
        if let Some((name, file)) = argument.to_str().and_then(|text| text.split_once('='))
            && !path.exists()
            && Path::new(file).exists()
            && Reader::recognises(Path::new(file))
        {
            return Err(SourceError::RenamedExtract { name: name.into(), path: file.into() });
        }
        Ok(Some(path).filter(|path| Reader::recognises(path)))
    }

    pub(super) fn open(path: &Path, options: &Options) -> Result<Self, SourceError> {
        let header = Reader::open(path)?.header;
        let (asked, used) = (Criteria::of(options), &header.criteria);
        let conflicts = [
            ("fix-pattern", asked.fix_pattern.is_some() && asked.fix_pattern != used.fix_pattern),
            ("fix-label", !asked.fix_labels.is_empty() && asked.fix_labels != used.fix_labels),
            ("exclude", asked.exclude.iter().any(|glob| !used.exclude.contains(glob))),
            ("commit", !options.commits.is_empty()),
            ("pull", !options.pulls.is_empty()),
        ];
        match conflicts.into_iter().find(|&(_, is_in_conflict)| is_in_conflict) {
            Some((flag, _)) => Err(SourceError::NeedsHistory { flag, path: path.into() }),
            None => Ok(Self { path: path.into(), header, shares_name: false }),
        }
    }

    /// Gives `consume` the records that `options` do not leave out.
    pub(super) fn read(
        &self,
        options: &Options,
        mut consume: impl FnMut(Vec<Record>),
    ) -> Result<(Tally, Option<Snapshot>), ExtractError> {
        let mut reader = Reader::open(&self.path)?;
        if self.header.is_masked && !reader.header.is_masked {
            let cause = "it was replaced while the sources were read".into();
            return Err(ExtractError::Damaged { path: self.path.clone(), cause });
        }
        let mut tally = reader.header.tally.clone();
        while let Some(mut records) = reader.batch()? {
            records.retain_mut(|Record { repository, reference, date, certainty, .. }| {
                self.qualify(repository);
                let reason = options.reason_to_skip(repository, reference, *date, *certainty);
                reason.map(|reason| tally.skip_after_all(reason)).is_none()
            });
            consume(records);
        }
        let mut snapshot = reader.finish(options.wants_snapshot)?;
        snapshot.iter_mut().for_each(|snapshot| self.qualify(&mut snapshot.repository));
        Ok((tally, snapshot))
    }

    /// Tells a repository from another of its name, as if both had been read from their paths.
    fn qualify(&self, repository: &mut String) {
        if let Some([short, long]) = &self.header.path_names
            && self.shares_name
            && repository == short
        {
            repository.clone_from(long);
        }
    }
}
