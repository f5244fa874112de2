//! The inspection loop.

mod mutate;
mod planting;
mod report;
mod score;
mod store;

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Plant faults in a copy of a Python file, for a person to hunt
    Mutate(mutate::Mutate),
    /// Score a repaired mutant against its key
    Score(score::Score),
}

impl Command {
    pub(crate) fn run(self) -> miette::Result<Exit> {
        match self {
            Self::Mutate(command) => command.run(),
            Self::Score(command) => command.run(),
        }
    }
}
