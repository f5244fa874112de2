//! `apply`: the one command that writes a mutant into the user's file.

use std::path::{Path, PathBuf};

use mbhmpi_python::MAX_SOURCE_BYTES;
use miette::{Result, bail};

use super::sources::relative;
use super::{STATE, find, last_run};
use crate::exit::Exit;
use crate::files;
use crate::output::{self, inert};

#[derive(clap::Args)]
pub(crate) struct Apply {
    /// The mutant's id
    id: String,
}

impl Apply {
    pub(super) fn run(self) -> Result<Exit> {
        let results = find(&last_run()?, &self.id)?;
        let (file, mutant) = (&results.files[0], &results.files[0].mutants[0].mutant);
        let (path, name) = (relative(Path::new(&file.name))?, inert(&file.name));
        if files::read(&path, MAX_SOURCE_BYTES)? != file.source.bytes() {
            bail!(help = "run again first", "{name} has changed since this mutant was tested");
        }
        let Some(mutated) = mutant.bytes_in(&file.source) else {
            bail!(help = "run again first", "this mutant does not fit {name}");
        };
        let copy = keep_copy(&path, file.source.bytes())?;
        output::write_file(&path, mutated)?;
        output::note(format_args!(
            "Wrote the mutant into {name}, at line {}. The file as it was is in {}.",
            mutant.line,
            inert(&files::name_of(&copy))
        ));
        Ok(Exit::Done)
    }
}

/// Saves a file's bytes under a new name in the state directory, as the mutant may remove code that
/// is not committed yet.
fn keep_copy(path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let numbered = |number: usize| Path::new(STATE).join(format!("{name}.{number}.orig"));
    let is_free = |copy: &PathBuf| std::fs::read(copy).ok().is_none_or(|saved| saved == bytes);
    let copy = (1..).map(numbered).find(is_free).expect("a directory holds only so many files");
    output::write_file(&copy, bytes)?;
    Ok(copy)
}
