//! From rules to bytecode to mutants.

mod compile;
mod explain;
mod mutants;

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Compile rules to matcher bytecode
    Compile(compile::Compile),
    /// List every single mutant of some Python files
    Mutants(mutants::Mutants),
    /// Draw a file's nesting tree, and say why each rule did or did not fire
    Explain(explain::Explain),
}

impl Command {
    pub(crate) fn run(self) -> miette::Result<Exit> {
        match self {
            Self::Compile(command) => command.run(),
            Self::Explain(command) => command.run(),
            Self::Mutants(command) => command.run(),
        }
    }
}
