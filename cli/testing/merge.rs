//! `merge`: one set of results from those of several shards.

use std::path::PathBuf;

use mbhmpi_runner::{Filter, Store};
use miette::Result;

use super::gate::Gate;
use super::{ROOT, last_run, report, summary};
use crate::exit::Exit;
use crate::files;
use crate::output::{self, count};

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
        Store::replace_with_merged(&state, &self.shards).map_err(report)?;
        let last = last_run()?;
        let totals = last.totals().map_err(report)?;
        if totals.pending() > 0 {
            let pending = count(totals.pending(), "mutant");
            output::note(format_args!("In none of the shards: {pending}."));
        }
        let findings = last.load(Filter::FilesWithMisses).map_err(report)?;
        summary::show(&last, &findings, &totals)?;
        Ok(self.gate.exit(&totals))
    }
}
