//! Writing and keeping rules.

mod check;
pub(crate) mod diagnostics;
mod fmt;
mod operators;
mod sources;

use miette::IntoDiagnostic;

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Lint rule files and run their examples
    Check(check::Check),
    /// Format rule files
    Fmt(fmt::Fmt),
    /// List the operators of rule packs
    Operators(operators::Operators),
    /// Serve an editor as the language server for rule files
    Lsp {
        /// Some editors pass this; stdin and stdout are the only transport
        #[arg(long, hide = true)]
        stdio: bool,
    },
}

impl Command {
    pub(crate) fn run(self) -> miette::Result<Exit> {
        match self {
            Self::Check(command) => command.run(),
            Self::Fmt(command) => command.run(),
            Self::Operators(command) => command.run(),
            // The protocol asks for exit code 1 if the editor leaves without a shutdown.
            Self::Lsp { .. } => {
                Ok(if crate::lsp::serve().into_diagnostic()? { Exit::Done } else { Exit::No })
            }
        }
    }
}
