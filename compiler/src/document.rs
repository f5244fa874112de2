//! The text of one rule file, from disk, from an editor or from the standard packs.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use mbhmpi_bytecode::Program;
use mbhmpi_grammar::{MAX_BYTES, Span, did_you_mean};
use mbhmpi_python::Position;

use crate::{Errors, Location};

const STANDARD: &str = "std:";

pub struct Document {
    path: PathBuf,
    text: String,
    line_starts: OnceLock<Vec<usize>>,
}

impl Document {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into(), line_starts: OnceLock::new() })
    }

    /// Reads a .mbr file, or `std:NAME`.
    pub fn open(source: &Path) -> Result<Arc<Self>, Errors> {
        let Some(name) = standard_name(source) else {
            return Self::read(source, File::open(source).map_err(|it| unreadable(source, &it))?);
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

    /// As the user gave it, or `std:NAME`.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The `NAME` of `std:NAME`.
    pub fn standard_name(&self) -> Option<&str> {
        standard_name(&self.path)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn at(self: &Arc<Self>, span: &Span) -> Location {
        Location { document: Arc::clone(self), span: span.clone() }
    }

    pub fn position(&self, offset: usize) -> Position {
        let (index, line) = self.line_at(offset);
        let before = &self.text[line.start..offset.clamp(line.start, line.end)];
        Position { line: index + 1, column: before.chars().count() + 1 }
    }

    /// The index, from 0, and the span of the line that holds `offset`.
    pub fn line_at(&self, offset: usize) -> (usize, Span) {
        let index = self.line_starts().partition_point(|&start| start <= offset).saturating_sub(1);
        (index, self.line(index))
    }

    /// A line without its end. Past the last line, the end of the text.
    pub fn line(&self, index: usize) -> Span {
        let start_of = |index: usize| *self.line_starts().get(index).unwrap_or(&self.text.len());
        let start = start_of(index);
        start..start + self.text[start..start_of(index + 1)].trim_end_matches(['\r', '\n']).len()
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let first = self.text.len() - self.text.trim_start_matches('\u{feff}').len();
            let ends = self.text.match_indices(['\r', '\n']).map(|(end, _)| end);
            let ends = ends.filter(|&end| !self.text[end..].starts_with("\r\n"));
            std::iter::once(first).chain(ends.map(|end| end + 1)).collect()
        })
    }
}

/// Without the text, which would drown whatever else is being shown.
impl std::fmt::Debug for Document {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.fmt(f)
    }
}

/// An error about a whole file.
fn refusal(source: &Path, message: &str, help: impl Into<Option<String>>) -> Errors {
    Errors(vec![Document::new(source, "").at(&(0..0)).error(message).help(help)])
}

fn unreadable(source: &Path, error: &std::io::Error) -> Errors {
    refusal(source, &format!("cannot read this file: {error}"), None)
}

fn standard_name(source: &Path) -> Option<&str> {
    source.to_str()?.strip_prefix(STANDARD)
}

fn standard_help(name: &str) -> String {
    let known = mbhmpi_rules::names();
    did_you_mean(name, known.iter().copied()).map_or_else(
        || format!("the standard packs are {STANDARD}{}", known.join(&format!(", {STANDARD}"))),
        |help| help.replacen('`', &format!("`{STANDARD}"), 1),
    )
}
