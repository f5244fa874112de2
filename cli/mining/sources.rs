//! The arguments that name the sources of `mine`, `eval` and `fixes`.

use std::ffi::OsString;
use std::path::Path;

use mbhmpi_history::{Options, Skip, Tally};
use mbhmpi_miner::{Batch, SourceError, Sources, Strings};
use miette::{MietteDiagnostic, Report, Result};

use super::progress::Meter;
use super::search::SearchFlags;
use crate::output::{self, inert};

#[derive(clap::Args)]
pub(super) struct SourceFlags {
    /// owner/repo, a GitHub URL, a local clone, a .mbx from `extract`, or a .jsonl of
    /// {"buggy": …, "fixed": …} pairs. NAME=PATH also says what to call a local one
    #[arg(required = true, value_name = "SOURCE", value_hint = clap::ValueHint::AnyPath)]
    sources: Vec<OsString>,

    #[command(flatten)]
    masking: Masking,

    #[command(flatten)]
    search: SearchFlags,
}

#[derive(clap::Args)]
pub(super) struct Masking {
    /// Keep the history's literals, comments and titles whole, with any secret that they hold
    #[arg(long)]
    keep_strings: bool,
}

impl Masking {
    pub(super) fn strings(&self) -> Strings {
        if self.keep_strings { Strings::Kept } else { Strings::Masked }
    }
}

impl SourceFlags {
    /// With `wants_snapshot`, each history's current files are read too.
    pub(super) fn open(&self, wants_snapshot: bool) -> Result<Sources> {
        self.open_with(|options| Options { wants_snapshot, ..options })
    }

    /// `adjust` adds what no flag says.
    pub(super) fn open_with(&self, adjust: impl FnOnce(Options) -> Options) -> Result<Sources> {
        let options = adjust(self.search.options()?);
        Sources::open(&self.sources, options, self.masking.strings()).map_err(explain)
    }

    /// Reads the `sources` that [`Self::open`] gave, and shows the progress.
    pub(super) fn read(
        &self,
        sources: &Sources,
        consume: impl FnMut(Batch),
    ) -> Result<Vec<(String, Tally)>> {
        let meter = Meter::new();
        let tallies = sources.read(&|name, event| meter.show(name, event), consume);
        drop(meter);
        let tallies = tallies.map_err(explain)?;
        let has_skipped = |(_, tally): &(_, Tally)| tally.skipped.contains_key(&Skip::Unwanted);
        if self.search.has_skips() && !tallies.iter().any(has_skipped) {
            output::note("--skip names no fix of these sources; `mbhmpi fixes` lists them.");
        }
        Ok(tallies)
    }

    /// The arguments, taken as paths.
    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.sources.iter().map(Path::new)
    }
}

pub(super) fn explain(error: SourceError) -> Report {
    let mut diagnostic = MietteDiagnostic::new(inert(&error.to_string()));
    diagnostic.help = error.advice().map(|advice| inert(&advice).into_owned());
    diagnostic.into()
}
