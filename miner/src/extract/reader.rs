//! Reads an extract a batch at a time, and checks that it is whole.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use mbhmpi_history::Snapshot;
use serde::de::DeserializeOwned;

use super::header::{CurrentFile, FORMAT, Header, Stamp, VERSION};
use crate::record::Record;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const BATCH_BYTES: usize = 4 << 20;
/// Several times what the largest fix that is kept can take.
const MAX_LINE_BYTES: u64 = 512 << 20;

#[derive(Debug, thiserror::Error)]
pub enum ExtractError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{} is not a file that `mbhmpi extract` wrote", path.display())]
    Foreign { path: PathBuf },
    #[error("{} is damaged or half-written: {cause}", path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error("{} is an extract of version {version}, and this mbhmpi reads up to version {VERSION}", path.display())]
    Newer { path: PathBuf, version: u32 },
}

pub(crate) struct Reader {
    pub(crate) header: Header,
    lines: Lines,
    records_left: usize,
}

impl Reader {
    /// Whether `path` is meant as an extract, to go by its name or its first bytes.
    pub(crate) fn recognises(path: &Path) -> bool {
        let is_gzip = || first_bytes(path).is_ok_and(|bytes| bytes == GZIP_MAGIC);
        is_named_so(path) && !path.is_dir() || path.is_file() && is_gzip()
    }

    /// Reads the header alone.
    pub(crate) fn open(path: &Path) -> Result<Self, ExtractError> {
        let unreadable = |cause| ExtractError::Unreadable { path: path.into(), cause };
        if !GZIP_MAGIC.starts_with(&first_bytes(path).map_err(unreadable)?) {
            return Err(ExtractError::Foreign { path: path.into() });
        }
        let input = BufReader::new(MultiGzDecoder::new(File::open(path).map_err(unreadable)?));
        let mut lines = Lines { path: path.into(), input, line: Vec::new(), number: 0 };
        lines.advance()?;
        match lines.parse::<Stamp>().ok().filter(|stamp| stamp.format == FORMAT) {
            Some(Stamp { version, .. }) if version > VERSION => {
                Err(ExtractError::Newer { path: path.into(), version })
            }
            Some(_) => {
                let header: Header = lines.parse()?;
                Ok(Self { records_left: header.records, header, lines })
            }
            None => {
                // Only the checksum tells another program's file from one of ours that is damaged.
                while lines.has_more()? {
                    lines.advance_over_anything()?;
                }
                Err(ExtractError::Foreign { path: path.into() })
            }
        }
    }

    /// The next few megabytes of records, or `None` after the last.
    pub(crate) fn batch(&mut self) -> Result<Option<Vec<Record>>, ExtractError> {
        let (mut records, mut bytes) = (Vec::new(), 0);
        while self.records_left > 0 && bytes < BATCH_BYTES {
            self.lines.advance()?;
            let mut record: Record = self.lines.parse()?;
            // The file may come from a stranger, and the review page makes a link of this.
            record
                .link
                .take_if(|link| !link.starts_with("https://") && !link.starts_with("http://"));
            records.push(record);
            bytes += self.lines.line.len();
            self.records_left -= 1;
        }
        Ok(Some(records).filter(|records| !records.is_empty()))
    }

    /// Reads what follows the records. The checksum comes last, so the file is not known to be
    /// whole until this succeeds.
    pub(crate) fn finish(mut self, wants_snapshot: bool) -> Result<Option<Snapshot>, ExtractError> {
        while self.batch()?.is_some() {}
        let mut files = Vec::new();
        for _ in 0..self.header.current_files {
            self.lines.advance()?;
            if wants_snapshot {
                let CurrentFile { path, code } = self.lines.parse()?;
                files.push((path, code.into_bytes()));
            }
        }
        if self.lines.has_more()? {
            return Err(self.lines.damaged("it holds more than its first line says".into()));
        }
        let repository = self.header.repository.filter(|_| wants_snapshot);
        Ok(repository.map(|repository| Snapshot { repository, files }))
    }
}

/// Whether `extract` wrote the file. Of a file whose start is damaged, only the name can tell.
pub fn is_extract(path: &Path) -> bool {
    match Reader::open(path) {
        Ok(_) | Err(ExtractError::Newer { .. }) => true,
        Err(ExtractError::Damaged { .. }) => is_named_so(path),
        Err(ExtractError::Foreign { .. } | ExtractError::Unreadable { .. }) => false,
    }
}

fn is_named_so(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "mbx")
}

fn first_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(GZIP_MAGIC.len() as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

struct Lines {
    path: PathBuf,
    input: BufReader<MultiGzDecoder<File>>,
    line: Vec<u8>,
    number: usize,
}

impl Lines {
    /// Reads a line that must be there.
    fn advance(&mut self) -> Result<(), ExtractError> {
        match self.advance_over_anything()? {
            0 => Err(self.broken(&io::ErrorKind::UnexpectedEof.into())),
            _ => Ok(()),
        }
    }

    fn advance_over_anything(&mut self) -> Result<usize, ExtractError> {
        self.line.clear();
        self.number += 1;
        let read = self.input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut self.line);
        read.map_err(|error| self.broken(&error))
    }

    fn has_more(&mut self) -> Result<bool, ExtractError> {
        let has_more = self.input.fill_buf().map(|rest| !rest.is_empty());
        has_more.map_err(|error| self.broken(&error))
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<T, ExtractError> {
        serde_json::from_slice(&self.line).map_err(|error| {
            let cause = error.to_string();
            let cause = cause.split(" at line ").next().unwrap_or_default();
            self.damaged(format!("line {}: {cause:.200}", self.number))
        })
    }

    fn broken(&self, error: &io::Error) -> ExtractError {
        self.damaged(match error.kind() {
            io::ErrorKind::UnexpectedEof => "it ends too soon".into(),
            _ => error.to_string(),
        })
    }

    fn damaged(&self, cause: String) -> ExtractError {
        ExtractError::Damaged { path: self.path.clone(), cause }
    }
}
