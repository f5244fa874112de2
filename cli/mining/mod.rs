//! Learning rules from history.

mod eval;
mod extract;
mod fixes;
mod lock;
mod mine;
mod progress;
mod scan;
mod search;
mod sources;
mod summary;
mod update;

pub(crate) use self::search::SearchFlags;
use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Learn a rule pack from the bug fixes in a history
    Mine(mine::Mine),
    /// List the code that still has a known mistake, each place with its fix
    Scan(scan::Scan),
    /// List the changes that `mine` takes for bug fixes
    Fixes(fixes::Fixes),
    /// Count the real bugs that rules re-create from the fixed code
    Eval(eval::Eval),
    /// Save what `mine` and `eval` need from one source, in one file
    Extract(extract::Extract),
}

impl Command {
    pub(crate) fn run(self) -> miette::Result<Exit> {
        match self {
            Self::Mine(command) => command.run(),
            Self::Scan(command) => command.run(),
            Self::Fixes(command) => command.run(),
            Self::Eval(command) => command.run(),
            Self::Extract(command) => command.run(),
        }
    }
}
