//! Outputs that people go on to edit: grades, feedback and patches.
//!
//! A mark that a teacher has changed looks like one of ours, so no format can tell an untouched
//! output from a person's work. Each write therefore leaves an empty file in `.mbhmpi/written/`,
//! named by the hash of what was written, and only such bytes are replaced.

use std::path::{Path, PathBuf};

use mbhmpi_python::hash_bytes;
use miette::Result;

use crate::{destination, files, output};

const RECEIPTS: &str = ".mbhmpi/written";

/// The numbers are part of the receipts' names.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Grades = 1,
    Feedback = 2,
    OwnFixes = 3,
    ReviewerDiff = 4,
}

pub(super) struct Editable {
    pub(super) kind: Kind,
    pub(super) path: PathBuf,
    pub(super) bytes: Vec<u8>,
}

impl Editable {
    /// Refuses a path that holds anything but these bytes, or an untouched output of this kind.
    pub(super) fn check(&self) -> Result<()> {
        let what = match self.kind {
            Kind::Grades => "a table as `grade` wrote it",
            Kind::Feedback => "feedback as `grade` wrote it",
            Kind::OwnFixes => "a patch as `score` wrote it",
            Kind::ReviewerDiff => "a diff as `mutate` wrote it",
        };
        destination::check(&self.path, what, |old| old == self.bytes || self.receipt(old).exists())
    }

    pub(super) fn write(&self) -> Result<()> {
        output::write_file(&self.path, &self.bytes)?;
        if self.path.is_file() && !self.bytes.is_empty() {
            // Without a receipt, as in a read-only directory, the next run refuses to replace the file.
            let _ = files::state_directory(Path::new("."));
            let _ = std::fs::create_dir(RECEIPTS);
            let _ = std::fs::File::create(self.receipt(&self.bytes));
        }
        Ok(())
    }

    fn receipt(&self, bytes: &[u8]) -> PathBuf {
        Path::new(RECEIPTS).join(format!("{:016x}", hash_bytes(self.kind as u64, bytes)))
    }
}
