//! The flag and the settings that every command which runs mutated code shares.

use std::path::Path;

use mbhmpi_project::sandbox::Options;
use miette::Result;

use crate::settings;

#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Confinement {
    /// Let mutated code write any file that you can, where the system cannot confine it
    #[arg(long)]
    unconfined: bool,
}

impl Confinement {
    /// The options for a sandbox of the project at `root`.
    pub(crate) fn options(self, root: &Path) -> Result<Options> {
        let settings: Options = settings::section(root)?;
        Ok(Options { unconfined: self.unconfined || settings.unconfined, ..settings })
    }
}
