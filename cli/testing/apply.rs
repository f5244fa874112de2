//! `apply`: the one command that writes a mutant into the user's file.

use std::path::Path;

use mbhmpi_python::MAX_SOURCE_BYTES;
use miette::{Result, bail};

use super::sources::relative;
use super::{find, last_run};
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
        output::write_file(&path, mutated)?;
        output::note(format_args!("Wrote the mutant into {name}, at line {}.", mutant.line));
        Ok(Exit::Done)
    }
}
