//! The first line of an extract, which says what the others hold.

use mbhmpi_history::Tally;
use serde::{Deserialize, Serialize};

pub(super) const FORMAT: &str = "mbhmpi-extract";
pub(super) const VERSION: u32 = 1;
pub(super) const WRITER: &str = env!("CARGO_PKG_VERSION");

/// The part of the first line that every version has.
#[derive(Deserialize, Serialize)]
pub(super) struct Stamp {
    pub(super) format: String,
    pub(super) version: u32,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Header {
    /// The release of mbhmpi that wrote the file.
    pub written_by: String,
    /// The source as the user named it.
    pub source: String,
    /// For a source on disk: the end of its path, and what it is called beside a namesake.
    pub path_names: Option<[String; 2]>,
    /// The repository whose present files follow the records. A file of pairs has none.
    pub repository: Option<String>,
    pub finding: Finding,
    /// Whether `--commit` or `--pull` named the fixes.
    pub are_fixes_named: bool,
    pub tally: Tally,
    pub records: usize,
    pub present_files: usize,
}

/// The settings that decided what a fix is. They cannot be applied again without the history.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Finding {
    pub fix_pattern: Option<String>,
    pub fix_labels: Vec<String>,
    pub exclude: Vec<String>,
}

/// A line after the records: one of the product's files as it is today.
#[derive(Deserialize, Serialize)]
pub(super) struct PresentFile {
    pub(super) path: String,
    pub(super) code: String,
}
