//! Gathers the records of one source, with what an earlier extract already has, and writes them.

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use mbhmpi_history::{Fix, Reading};
use mbhmpi_python::Source;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::header::{FORMAT, Header, PresentFile, Stamp, VERSION, WRITER};
use super::reader::{ExtractError, ExtractReader};
use super::record::{Change, Record, as_utf8};

/// Higher levels take twice as long, and save a few per cent.
const COMPRESSION: Compression = Compression::new(4);

#[derive(Default)]
pub struct Extraction {
    /// What an earlier extract holds, by the ids of the files that it was made from.
    known: FxHashMap<String, Change>,
    records: Vec<Record>,
    /// How many of the records were made from files that had to be read.
    pub read: usize,
}

#[derive(Serialize)]
struct FirstLine<'a> {
    #[serde(flatten)]
    stamp: Stamp,
    #[serde(flatten)]
    header: &'a Header,
}

impl Extraction {
    /// Starts from an earlier extract. One by another release may have split its fixes otherwise,
    /// so then every fix is read again.
    pub fn after(mut earlier: ExtractReader) -> Result<Self, ExtractError> {
        let mut known = FxHashMap::default();
        while let Some(records) = earlier.batch()? {
            let records = records.into_iter().filter(|_| earlier.header.written_by == WRITER);
            known.extend(records.filter_map(|record| Some((record.blobs?, record.change))));
        }
        earlier.finish(false)?;
        Ok(Self { known, ..Self::default() })
    }

    /// A value for [`mbhmpi_history::Choice::known_blobs`].
    pub fn known_blobs(&self) -> HashSet<String> {
        self.known.keys().cloned().collect()
    }

    pub fn add(&mut self, fixes: Vec<Fix>) {
        self.read += fixes.iter().filter(|fix| !fix.files.is_empty()).count();
        self.records.extend(Record::all_of(fixes));
    }

    /// The bytes of the file, and how many edits it holds. This completes the `header`.
    pub fn finish(mut self, header: &mut Header, reading: Reading) -> (Vec<u8>, usize) {
        for (record, blobs) in self.records.iter_mut().zip(reading.blobs) {
            if let Some(change) = blobs.as_ref().and_then(|blobs| self.known.remove(blobs)) {
                record.change = change;
            }
            record.blobs = blobs;
        }
        let (repository, files) = reading.snapshot.map(|it| (it.repository, it.files)).unzip();
        let present = Vec::from_iter(files.into_iter().flatten().map(present_file));
        header.written_by = WRITER.into();
        header.repository = repository;
        header.tally = reading.tally;
        (header.records, header.present_files) = (self.records.len(), present.len());
        let kept = self.records.iter().filter(|record| record.change.has_code());
        let edits = kept.map(|record| record.change.edits as usize).sum();
        (encode(header, &self.records, &present).expect("memory takes every write"), edits)
    }
}

/// A file that is not in its own encoding keeps its path, which may still mark a package.
fn present_file((path, bytes): (String, Vec<u8>)) -> PresentFile {
    let code = String::from_utf8(bytes).unwrap_or_else(|error| {
        Source::decode_unchecked(error.into_bytes()).as_ref().map(as_utf8).unwrap_or_default()
    });
    PresentFile { path, code }
}

fn encode(header: &Header, records: &[Record], present: &[PresentFile]) -> io::Result<Vec<u8>> {
    let mut output = BufWriter::with_capacity(1 << 16, GzEncoder::new(Vec::new(), COMPRESSION));
    let stamp = Stamp { format: FORMAT.into(), version: VERSION };
    write_line(&mut output, &FirstLine { stamp, header })?;
    records.iter().try_for_each(|record| write_line(&mut output, record))?;
    present.iter().try_for_each(|file| write_line(&mut output, file))?;
    output.into_inner()?.finish()
}

fn write_line(output: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *output, value)?;
    output.write_all(b"\n")
}
