//! Reports and shell set-up.

mod completions;
pub(crate) mod formats;
mod report;

pub(crate) use report::path_in_repository;

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Render the last run's results as HTML, Markdown, JSON, SARIF, JUnit XML or GitHub annotations
    Report(report::Report),
    /// Print a completion script for a shell
    Completions(completions::Completions),
}

impl Command {
    pub(crate) fn run(self) -> miette::Result<Exit> {
        match self {
            Self::Report(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}
