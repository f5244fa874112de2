//! Mutation testing.

mod apply;
mod listing;
mod merge;
mod results;
mod run;
mod selection;
mod show;
mod summary;

use std::path::Path;

use mbhmpi_runner::{Judged, JudgedFile, Results, RunError, Store};
use miette::{MietteDiagnostic, Report, Result, bail, miette};

use crate::exit::Exit;
use crate::output::inert;

/// Tests run in the current directory, as they do under pytest.
const ROOT: &str = ".";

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
            Self::Merge(command) => command.run(),
        }
    }
}

/// The results of the last run in this directory.
pub(crate) fn stored_results() -> Result<Results> {
    let path = Store::path_in(Path::new(".mbhmpi"));
    if !path.exists() {
        bail!(help = "start with `mbhmpi run`", "there are no results in this directory");
    }
    Store::open(&path).and_then(|store| store.results()).map_err(report)
}

fn report(error: RunError) -> Report {
    let mut diagnostic = MietteDiagnostic::new(inert(error.to_string().trim_end()));
    diagnostic.help = error.advice().map(String::from);
    diagnostic.into()
}

fn all(results: &Results) -> impl Iterator<Item = (&JudgedFile, &Judged)> {
    results.files.iter().flat_map(|file| file.mutants.iter().map(move |judged| (file, judged)))
}

fn find<'r>(results: &'r Results, id: &str) -> Result<(&'r JudgedFile, &'r Judged)> {
    all(results).find(|(_, judged)| judged.mutant.id == id).ok_or_else(|| {
        miette!(help = "`mbhmpi results` lists them", "no mutant has the id {}", inert(id))
    })
}
