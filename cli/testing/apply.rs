//! `apply`: the one command that writes a mutant into the user's file.

use std::path::Path;

use mbhmpi_python::MAX_SOURCE_BYTES;
use miette::{Result, bail};

use super::listing::relative;
use super::{find, stored_results};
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
        let results = stored_results()?;
        let (file, judged) = find(&results, &self.id)?;
        let (path, name) = (relative(Path::new(&file.name))?, inert(&file.name));
        let (clean, mutant) = (file.source.bytes(), &judged.mutant);
        if files::read(&path, MAX_SOURCE_BYTES)? != clean {
            bail!(help = "run again first", "{name} has changed since this mutant was tested");
        }
        let parts = (
            clean.get(..mutant.start),
            file.source.encode(&mutant.replacement),
            clean.get(mutant.end..),
        );
        let (Some(before), Some(replacement), Some(after)) = parts else {
            bail!(help = "run again first", "this mutant does not fit {name}");
        };
        output::write_file(&path, [before, &replacement, after].concat())?;
        output::note(format_args!("Wrote the mutant into {name}, at line {}.", mutant.line));
        Ok(Exit::Done)
    }
}
