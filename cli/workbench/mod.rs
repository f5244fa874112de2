//! Writing and keeping rules.

pub(crate) mod diagnostics;

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {}

impl Command {
    pub(crate) fn run(self) -> miette::Result<Exit> {
        match self {}
    }
}
