//! `merge`: one set of results from those of several shards.

use std::path::PathBuf;

use mbhmpi_runner::Store;
use miette::Result;

use super::gate::Gate;
use super::{ROOT, claimed};
use crate::exit::Exit;
use crate::files;

#[derive(clap::Args)]
pub(crate) struct Merge {
    /// Each shard's results.sqlite, or the directory that holds it
    #[arg(required = true, value_name = "RESULTS")]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    gate: Gate,
}

impl Merge {
    pub(super) fn run(self) -> Result<Exit> {
        let state = files::state_directory(ROOT.as_ref())?;
        let _held_until_decided = claimed(Store::merge(&state, &self.shards))?;
        self.gate.conclude()
    }
}
