//! Mutation testing.

mod accept;
mod apply;
mod gate;
mod interrupt;
mod merge;
mod meter;
mod packs;
mod results;
mod run;
mod show;
mod sources;
mod summary;

use std::path::Path;

use mbhmpi_runner::{
    Filter, Findings, Judged, JudgedFile, LastRun, Results, RunError, Settings, Store,
};
use miette::{MietteDiagnostic, Report, Result, bail};

pub(crate) use self::packs::packs;
pub(crate) use self::sources::files_at;
use crate::exit::Exit;
use crate::output::inert;

/// Tests run in the current directory, as they do under pytest.
const ROOT: &str = ".";
const STATE: &str = ".mbhmpi";

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Run the tests against each mutant, to find the faults that they would miss
    Run(run::Run),
    /// List the mutants that the tests missed in the last run
    Results(results::ListResults),
    /// Show a mutant, or those missed in a file, as a diff
    Show(show::Show),
    /// Write a mutant into its file
    Apply(apply::Apply),
    /// Record missed mutants as acceptable, in mbhmpi-accepted.toml
    Accept(accept::Accept),
    /// Join the results of `run --shard`
    Merge(merge::Merge),
}

impl Command {
    pub(crate) fn run(self) -> Result<Exit> {
        match self {
            Self::Run(command) => command.run(),
            Self::Results(command) => command.run(),
            Self::Show(command) => command.run(),
            Self::Apply(command) => command.run(),
            Self::Accept(command) => command.run(),
            Self::Merge(command) => command.run(),
        }
    }
}

/// The project's settings, ours and mutmut's.
pub(crate) fn settings() -> Result<Settings> {
    crate::settings::section::<Settings>(ROOT.as_ref())?.completed(ROOT.as_ref()).map_err(report)
}

/// What the runs in this directory have found.
pub(crate) fn last_run() -> Result<LastRun> {
    if !Store::path_in(Path::new(STATE)).exists() {
        bail!(help = "start with `mbhmpi run`", "there are no results in this directory");
    }
    LastRun::open(ROOT.as_ref(), STATE.as_ref()).map_err(report)
}

pub(crate) fn report(error: RunError) -> Report {
    let mut diagnostic = MietteDiagnostic::new(inert(error.to_string().trim_end()));
    diagnostic.help = error.advice().map(String::from);
    diagnostic.into()
}

fn all(results: &Results) -> impl Iterator<Item = (&JudgedFile, &Judged)> {
    results.files.iter().flat_map(|file| file.mutants.iter().map(move |judged| (file, judged)))
}

/// The one mutant that has this id.
fn find(last: &LastRun, id: &str) -> Result<Findings> {
    let findings = last.load(Filter::Id(id)).map_err(report)?;
    if findings.results.files.is_empty() {
        bail!(help = "`mbhmpi results` lists them", "no mutant has the id {}", inert(id));
    }
    Ok(findings)
}
