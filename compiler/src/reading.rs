//! Reads a rule file's text from disk, from a stream or from the standard packs.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use mbhmpi_grammar::{MAX_BYTES, did_you_mean};
use mbhmpi_runtime::program::Program;

use crate::diagnostic::Errors;
use crate::document::{Document, STANDARD, standard_name};

impl Document {
    /// Reads a .mbr file, or `std:NAME`.
    pub fn open(source: &Path) -> Result<Arc<Self>, Errors> {
        let Some(name) = standard_name(source) else {
            return Self::read(
                source,
                File::open(source).map_err(|error| unreadable(source, &error))?,
            );
        };
        let text = mbhmpi_rules::text(name)
            .ok_or_else(|| refusal(source, "no such standard pack", standard_help(name)))?;
        Ok(Self::new(source, text))
    }

    /// Reads rule text, to be known as `source`.
    pub fn read(source: &Path, reader: impl Read) -> Result<Arc<Self>, Errors> {
        let mut bytes = Vec::new();
        let mut reader = reader.take(MAX_BYTES as u64 + 1);
        reader.read_to_end(&mut bytes).map_err(|error| unreadable(source, &error))?;
        if Program::is_compiled(&bytes) {
            let help = "name the .mbr file that it was compiled from".to_owned();
            return Err(refusal(source, "this is a compiled pack, not rule text", help));
        }
        if bytes.len() > MAX_BYTES {
            let message = format!("a rule file may hold at most {} MiB", MAX_BYTES >> 20);
            return Err(refusal(source, &message, None));
        }
        String::from_utf8(bytes).map(|text| Self::new(source, text)).map_err(|error| {
            let byte = error.utf8_error().valid_up_to();
            let readable = Self::new(source, String::from_utf8_lossy(error.as_bytes()));
            let error = readable.at(&(byte..byte)).error("this byte is not UTF-8");
            Errors(vec![error.help("save the file as UTF-8".to_owned())])
        })
    }
}

/// An error about a whole file.
fn refusal(source: &Path, message: &str, help: impl Into<Option<String>>) -> Errors {
    Errors(vec![Document::new(source, "").at(&(0..0)).error(message).help(help)])
}

fn unreadable(source: &Path, error: &std::io::Error) -> Errors {
    refusal(source, &format!("cannot read this file: {error}"), None)
}

fn standard_help(name: &str) -> String {
    let known = mbhmpi_rules::names();
    did_you_mean(name, known.iter().copied()).map_or_else(
        || format!("the standard packs are {STANDARD}{}", known.join(&format!(", {STANDARD}"))),
        |help| help.replacen('`', &format!("`{STANDARD}"), 1),
    )
}
