//! The first line of an extract, which says what the others hold.

use mbhmpi_history::{Options, Tally};
use serde::{Deserialize, Serialize};

pub(super) const FORMAT: &str = "mbhmpi-extract";
/// Version 1 was never masked, and had ids of blobs where a record now has its `span`.
pub(super) const VERSION: u32 = 2;
pub(crate) const WRITER: &str = env!("CARGO_PKG_VERSION");

/// The part of the first line that every version has.
#[derive(Deserialize, Serialize)]
pub(super) struct Stamp {
    pub(super) format: String,
    pub(super) version: u32,
}

#[derive(Deserialize, Serialize)]
pub(crate) struct Header {
    /// The release of mbhmpi that wrote the file.
    pub(crate) written_by: String,
    /// The source as the user named it.
    pub(crate) source: String,
    /// For a source on disk: the end of its path, and what it is called beside another of that name.
    pub(crate) path_names: Option<[String; 2]>,
    /// The repository whose current files follow the records. A file of pairs has none.
    pub(crate) repository: Option<String>,
    #[serde(rename = "finding")]
    pub(crate) criteria: Criteria,
    #[serde(default)]
    pub(crate) is_masked: bool,
    /// Whether `--commit` or `--pull` named the fixes.
    pub(crate) are_fixes_named: bool,
    pub(crate) tally: Tally,
    pub(crate) records: usize,
    #[serde(rename = "present_files")]
    pub(crate) current_files: usize,
}

/// The settings that decided what a fix is. They cannot be applied again without the history.
#[derive(Deserialize, Serialize)]
pub(crate) struct Criteria {
    pub(crate) fix_pattern: Option<String>,
    pub(crate) fix_labels: Vec<String>,
    pub(crate) exclude: Vec<String>,
}

impl Criteria {
    pub(crate) fn of(options: &Options) -> Self {
        Self {
            fix_pattern: options.fix_pattern.as_ref().map(|pattern| pattern.as_str().into()),
            fix_labels: options.fix_labels.clone(),
            exclude: options.exclude.written().into(),
        }
    }
}

/// A line after the records: one of the product's files as it is today.
#[derive(Deserialize, Serialize)]
pub(super) struct CurrentFile {
    pub(super) path: String,
    pub(super) code: String,
}
