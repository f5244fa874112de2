//! Makes the extract of one source, with what an earlier extract already has.

use std::ffi::OsStr;
use std::path::Path;

use mbhmpi_history::{Options, Origin, Tally};

use super::error::SourceError;
use super::source::{Batch, Event, Known, Observer, Source};
use super::stored::Stored;
use crate::extract::{Criteria, ExtractError, Header, Reader, WRITER, encode};
use crate::mask::Strings;

/// An extract that is ready to be written.
pub struct Extraction {
    pub bytes: Vec<u8>,
    /// How many of the fixes had to be read.
    pub new_fixes: usize,
    pub edits: usize,
    header: Header,
    /// The source of the earlier extract, if some of its fixes are in this one.
    continued: Option<String>,
}

impl Extraction {
    /// Reads the source that `argument` names. Fixes that the extract at `earlier` has already are
    /// taken from there.
    pub fn of(
        argument: &OsStr,
        earlier: &Path,
        options: Options,
        strings: Strings,
        observer: Observer<'_>,
    ) -> Result<Self, SourceError> {
        if let Some(path) = Stored::path_in(argument)? {
            return Err(SourceError::AlreadyExtracted(path.into()));
        }
        let (origin, is_masked) = (Origin::parse(argument)?, strings == Strings::Masked);
        let (source, path_names) = (origin.to_string(), origin.path_names());
        let (earlier_source, known) = match known_records(earlier, is_masked) {
            Err(error @ ExtractError::Damaged { .. }) => {
                observer(&source, Event::Damaged(error));
                Default::default()
            }
            outcome => outcome?,
        };
        let known_spans = known.keys().cloned().collect();
        let options = Options { wants_snapshot: true, known_spans, ..options };
        let (mut records, mut repository, mut files) = (Vec::new(), None, Vec::new());
        let keep = |batch| match batch {
            Batch::Records(mut batch) => {
                batch.iter_mut().for_each(|record| record.unmasked = None);
                records.append(&mut batch);
            }
            Batch::Snapshot(all) => (repository, files) = (Some(all.repository), all.files),
        };
        let tally = Source::Live(origin).read(&options, strings, &known, observer, keep)?;
        let header = Header {
            written_by: WRITER.into(),
            source,
            path_names,
            repository,
            criteria: Criteria::of(&options),
            is_masked,
            are_fixes_named: options.names_changes(),
            tally,
            records: records.len(),
            current_files: files.len(),
        };
        let spans = records.iter().filter_map(|record| record.span.as_ref());
        let reused = spans.filter(|&span| known.contains_key(span)).count();
        let with_code = records.iter().filter(|record| record.change.has_code());
        Ok(Self {
            bytes: encode(&header, &records, files),
            new_fixes: records.len() - reused,
            edits: with_code.map(|record| record.change.edits as usize).sum(),
            header,
            continued: earlier_source.filter(|_| reused > 0),
        })
    }

    /// Refuses to take the place of another source's extract.
    pub fn check_replaces(&self, path: &Path) -> Result<(), SourceError> {
        let (own, other) = match has_contents(path).then(|| Reader::open(path)) {
            None | Some(Err(ExtractError::Damaged { .. })) => return Ok(()),
            Some(reader) => (&self.header, reader?.header),
        };
        let is_same_place = own.repository == other.repository
            && (own.repository.is_some() || own.path_names == other.path_names);
        // A repository that has been renamed still has its old fixes.
        let is_continued = self.continued.as_ref() == Some(&other.source);
        if own.source == other.source || is_same_place || is_continued {
            return Ok(());
        }
        let (found, wanted) = (other.source, own.source.clone());
        Err(SourceError::OtherExtract { path: path.into(), found, wanted })
    }

    pub fn source(&self) -> &str {
        &self.header.source
    }

    pub fn tally(&self) -> &Tally {
        &self.header.tally
    }

    pub fn current_files(&self) -> usize {
        self.header.current_files
    }
}

fn has_contents(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
}

/// The source of the extract at `path`, and the records that need not be made again. Another
/// release may have split its fixes otherwise, so none of its records is used.
fn known_records(path: &Path, is_masked: bool) -> Result<(Option<String>, Known), ExtractError> {
    if !has_contents(path) {
        return Ok(Default::default());
    }
    let (mut reader, mut known) = (Reader::open(path)?, Known::default());
    let is_usable = reader.header.written_by == WRITER && reader.header.is_masked == is_masked;
    while let Some(records) = reader.batch()? {
        let records = records.into_iter().filter(|_| is_usable);
        known.extend(records.filter_map(|record| Some((record.span.clone()?, record))));
    }
    let source = reader.header.source.clone();
    reader.finish(false)?;
    Ok((Some(source), known))
}
