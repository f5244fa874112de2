//! mbhmpi-accepted.toml: the missed mutants that a team has decided to live with.
//!
//! The file is made to be reviewed and merged. An entry holds no line number, so edits elsewhere
//! leave it alone. Entries are sorted by file and function, so two branches seldom add theirs at
//! one place. When they do, the entries differ in their first and last lines, so git's conflict
//! holds both whole.
//!
//! An entry's id is only its name. Its `anchor` says which code it means, and `following` finds that.

mod anchor;
mod code;
mod document;
mod editing;
mod following;
mod guards;
mod quoting;
mod version_1;

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use self::anchor::Anchor;
pub use self::editing::{AcceptError, AcceptOutcome, AcceptRequest, Which, accept};
pub(crate) use self::following::Accepted;
pub use self::following::{StaleEntry, Staleness};
use crate::RunError;

pub const ACCEPTED_FILE: &str = "mbhmpi-accepted.toml";
const VERSION: u32 = 2;

/// A project's entries, by id.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct AcceptedFile {
    #[serde(rename = "version")]
    _version: Option<u32>,
    #[serde(default)]
    mutants: BTreeMap<String, Entry>,
}

#[derive(Deserialize)]
struct Entry {
    reason: String,
    file: String,
    #[serde(default)]
    function: String,
    #[serde(default)]
    clean: String,
    #[serde(default)]
    mutated: String,
    /// The first format has none.
    anchor: Option<Anchor>,
    /// How often the mutant was accepted again for the same reason.
    #[serde(default)]
    renewed: u32,
}

impl Entry {
    fn stamp(&self, id: &str) -> String {
        stamp(id, &self.reason, self.renewed)
    }
}

/// What tells one act of accepting a mutant from another.
fn stamp(id: &str, reason: &str, renewed: u32) -> String {
    format!("{id} {renewed} {:016x}", mbhmpi_python::hash_bytes(0, reason.as_bytes()))
}

#[derive(Deserialize)]
struct Versioned {
    version: Option<u32>,
}

impl AcceptedFile {
    /// Reads the project's file. A project without one has accepted nothing.
    pub(crate) fn read(root: &Path) -> Result<Self, RunError> {
        Self::parse(&read_text(root)?)
    }

    fn parse(text: &str) -> Result<Self, RunError> {
        let refuse = |error| RunError::bad(ACCEPTED_FILE, error);
        // A line end within a reason must not depend on how the file was saved.
        let text = text.replace("\r\n", "\n");
        let Versioned { version } = toml::from_str(&text).map_err(refuse)?;
        if let Some(version) = version.filter(|version| *version > VERSION) {
            let cause = format!("it has format {version}, from a newer release; upgrade mbhmpi");
            return Err(RunError::bad(ACCEPTED_FILE, cause));
        }
        toml::from_str(&text).map_err(refuse)
    }
}

fn read_text(root: &Path) -> Result<String, RunError> {
    mbhmpi_project::config::read_text(&root.join(ACCEPTED_FILE)).map_err(RunError::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newer_or_broken_file_is_refused_with_its_cause() {
        let cause = |text| AcceptedFile::parse(text).err().unwrap().to_string();
        assert!(cause("version = 3\nother = 1").contains("newer release"));
        assert!(cause("[mutants.aa]\nfile = 'a.py'").contains("missing field `reason`"));
        assert!(cause("version = 1\n<<<<<<< HEAD\n").contains("line 2"));
    }
}
