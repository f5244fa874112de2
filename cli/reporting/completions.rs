//! `completions`: a shell's completion script.

use clap::CommandFactory;
use miette::Result;

use crate::exit::Exit;
use crate::{Arguments, output};

#[derive(clap::Args)]
pub(crate) struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub(crate) fn run(self) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Arguments::command(), "mbhmpi", &mut script);
        output::data(script)?;
        Ok(Exit::Done)
    }
}
