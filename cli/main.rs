//! The `mbhmpi` command: arguments, settings, finding files and the terminal.

mod changes;
mod confinement;
mod destination;
mod editor;
mod escaping;
mod exit;
mod files;
mod help;
mod inspection;
mod lsp;
mod matching;
mod mining;
mod output;
mod packs;
mod parallel;
mod regress;
mod reporting;
mod settings;
mod snippet;
mod suggest;
mod testing;
mod threads;
mod workbench;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::exit::Exit;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Turns a Python project's past bugs into checks on its present code.
#[derive(Parser)]
#[command(name = "mbhmpi", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Mining(mining::Command),
    #[command(flatten)]
    Matching(matching::Command),
    #[command(flatten)]
    Workbench(workbench::Command),
    #[command(flatten)]
    Inspection(inspection::Command),
    #[command(flatten)]
    Testing(testing::Command),
    /// Undo past fixes on today's code, to see which bugs could come back with every test passing
    Regress(regress::Regress),
    /// Say why the tests miss each mutant, and write tests that kill them
    Suggest(suggest::Suggest),
    #[command(flatten)]
    Reporting(reporting::Command),
}

impl Command {
    fn run(self) -> miette::Result<Exit> {
        match self {
            Self::Mining(command) => command.run(),
            Self::Matching(command) => command.run(),
            Self::Workbench(command) => command.run(),
            Self::Inspection(command) => command.run(),
            Self::Testing(command) => command.run(),
            Self::Regress(command) => command.run(),
            Self::Suggest(command) => command.run(),
            Self::Reporting(command) => command.run(),
        }
    }
}

fn main() -> std::process::ExitCode {
    let matches = help::grouped(Arguments::command()).get_matches();
    let command =
        Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).command;
    Exit::of(output::set_up().and_then(|()| threads::on_large_stacks(|| command.run()))).into()
}
