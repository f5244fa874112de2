//! Writes an extract of the newest version.

use std::io::{self, BufWriter, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use mbhmpi_python::Source;
use serde::Serialize;

use super::header::{CurrentFile, FORMAT, Header, Stamp, VERSION};
use crate::record::{Record, as_utf8};

/// Higher levels take twice as long, and save a few per cent.
const COMPRESSION: Compression = Compression::new(4);

#[derive(Serialize)]
struct FirstLine<'a> {
    #[serde(flatten)]
    stamp: Stamp,
    #[serde(flatten)]
    header: &'a Header,
}

pub(crate) fn encode(
    header: &Header,
    records: &[Record],
    files: Vec<(String, Vec<u8>)>,
) -> Vec<u8> {
    let write = || {
        let mut output = BufWriter::with_capacity(1 << 16, GzEncoder::new(Vec::new(), COMPRESSION));
        let stamp = Stamp { format: FORMAT.into(), version: VERSION };
        write_line(&mut output, &FirstLine { stamp, header })?;
        records.iter().try_for_each(|record| write_line(&mut output, record))?;
        files.into_iter().try_for_each(|file| write_line(&mut output, &current_file(file)))?;
        output.into_inner()?.finish()
    };
    write().expect("memory takes every write")
}

/// A file that is not in its own encoding keeps its path, which may still mark a package.
fn current_file((path, bytes): (String, Vec<u8>)) -> CurrentFile {
    let code = String::from_utf8(bytes).unwrap_or_else(|error| {
        Source::decode_unchecked(error.into_bytes()).as_ref().map(as_utf8).unwrap_or_default()
    });
    CurrentFile { path, code }
}

fn write_line(output: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *output, value)?;
    output.write_all(b"\n")
}
