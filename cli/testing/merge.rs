//! `merge`: one set of results from those of several shards.

use std::path::PathBuf;

use mbhmpi_runner::Store;
use miette::{IntoDiagnostic, Result};

use super::summary::{self, Threshold};
use super::{ROOT, report};
use crate::exit::Exit;
use crate::files;
use crate::output::{self, count};

#[derive(clap::Args)]
pub(crate) struct Merge {
    /// Each shard's results.sqlite, or the directory that holds it
    #[arg(required = true, value_name = "RESULTS")]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    threshold: Threshold,
}

impl Merge {
    pub(super) fn run(self) -> Result<Exit> {
        let state = files::state_directory(ROOT.as_ref())?;
        let scratch = tempfile::tempdir_in(&state).into_diagnostic()?;
        let draft = Store::path_in(scratch.path());
        let store = Store::create(&draft).map_err(report)?;
        for shard in self.shards {
            let path = if shard.is_dir() { Store::path_in(&shard) } else { shard };
            store.merge(&path).map_err(report)?;
        }
        let results = store.results().map_err(report)?;
        drop(store);
        let replaced = Store::path_in(&state);
        // Closing it takes away any journal that a killed run left, which would not fit the draft.
        drop(Store::open(&replaced));
        std::fs::rename(draft, replaced).into_diagnostic()?;
        if results.pending > 0 {
            output::note(format_args!(
                "In none of the shards: {}.",
                count(results.pending, "mutant")
            ));
        }
        summary::show(&results)?;
        Ok(self.threshold.exit(&results))
    }
}
