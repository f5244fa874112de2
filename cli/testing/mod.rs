//! Mutation testing.

mod accept;
mod apply;
mod browse;
mod diffs;
mod flags;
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
mod targets;
mod test_records;

use std::path::Path;

use mbhmpi_runner::{Filter, LastRun, Results, RunError, SetAside, Settings, Store};
use miette::{MietteDiagnostic, Report, Result, Severity, bail, miette};

pub(crate) use self::diffs::print_diff;
pub(crate) use self::flags::{TestFlags, VerdictFlags, seconds};
pub(crate) use self::meter::Meter;
pub(crate) use self::packs::packs;
pub(crate) use self::sources::{files_at, relative};
pub(crate) use self::targets::{chosen_results, scope_of};
use crate::exit::Exit;
use crate::files::name_of;
use crate::output::{self, inert};

/// Tests run in the current directory, as they do under pytest.
pub(crate) const ROOT: &str = ".";
pub(crate) const STATE: &str = ".mbhmpi";
/// Where `regress` keeps the verdicts on its undoings.
pub(crate) const REGRESS_STATE: &str = ".mbhmpi/regress";

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Run the tests against each mutant, to find the faults that they would miss
    Run(run::Run),
    /// List the mutants that the tests missed in the last run
    Results(results::ListResults),
    /// Step through the gaps in the terminal, and accept or close each
    Browse(browse::Browse),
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
            Self::Browse(command) => command.run(),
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
    LastRun::open(ROOT.as_ref(), with_results(STATE)?).map_err(report)
}

/// This state directory, if a command has left results in it.
pub(crate) fn with_results(state: &'static str) -> Result<&'static Path> {
    if !has_results(state) {
        let help = format!("start with `mbhmpi {}`", command_of(state.as_ref()));
        bail!(help = help, "there are no results in this directory");
    }
    Ok(Path::new(state))
}

fn has_results(state: &str) -> bool {
    Store::path_in(state.as_ref()).exists()
}

/// The command whose results are in a state directory.
pub(crate) fn command_of(state: &Path) -> &'static str {
    if state == Path::new(REGRESS_STATE) { "regress" } else { "run" }
}

/// The state directory of `run`, unless only that of `regress` has results, or the mutant with this id.
pub(crate) fn state_with(id: Option<&String>) -> Result<&'static Path> {
    let has_mutant = |state: &str| {
        let id = id.filter(|_| has_results(state));
        id.map_or(Ok(false), |id| Store::lists(state.as_ref(), id)).map_err(report)
    };
    let is_of_regress = !has_results(STATE) && has_results(REGRESS_STATE)
        || !has_mutant(STATE)? && has_mutant(REGRESS_STATE)?;
    with_results(if is_of_regress { REGRESS_STATE } else { STATE })
}

/// The store that a command has claimed, after a warning if it replaces a damaged one.
pub(crate) fn claimed(outcome: Result<(Store, Option<SetAside>), RunError>) -> Result<Store> {
    let (store, set_aside) = outcome.map_err(report)?;
    if let Some(SetAside { cause, moved_to }) = set_aside {
        let (cause, name) = (inert(&cause), name_of(&moved_to));
        output::show(&miette!(
            severity = Severity::Warning,
            "the earlier results are damaged ({cause}), so they were set aside as {name}"
        ));
    }
    Ok(store)
}

pub(crate) fn report(error: RunError) -> Report {
    let mut diagnostic = MietteDiagnostic::new(inert(error.to_string().trim_end()));
    diagnostic.help = error.advice().map(String::from);
    diagnostic.into()
}

/// The one mutant that has this id.
fn find(last: &LastRun, id: &str) -> Result<Results> {
    let results = last.load(Filter::Id(id)).map_err(report)?;
    if results.files.is_empty() { Err(unknown_mutant(id)) } else { Ok(results) }
}

fn unknown_mutant(id: &str) -> Report {
    miette!(help = "`mbhmpi results` lists them", "no mutant has the id {}", inert(id))
}
