//! From rules to bytecode to mutants.

mod compile;
mod mutants;

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Compile rules to matcher bytecode
    Compile(compile::Compile),
    /// List every single mutant of some Python files
    Mutants(mutants::Mutants),
}

impl Command {
    pub(crate) fn run(self) -> miette::Result<Exit> {
        match self {
            Self::Compile(command) => command.run(),
            Self::Mutants(command) => command.run(),
        }
    }
}
