//! Learning rules from history.

mod fixes;
mod sources;
mod summary;

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List the changes that `mine` takes for bug fixes
    Fixes(fixes::Fixes),
}

impl Command {
    pub(crate) fn run(self) -> miette::Result<Exit> {
        match self {
            Self::Fixes(command) => command.run(),
        }
    }
}
