//! Mutation testing.

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {}

impl Command {
    pub(crate) fn run(self) -> miette::Result<Exit> {
        match self {}
    }
}
