//! The inspection loop.

mod change;
mod choice;
mod console;
mod editable;
mod findings;
mod grade;
mod handout;
mod held_back;
mod history;
mod hotspots;
mod inspect;
mod mutate;
mod offer;
mod past_bugs;
mod paths;
mod planting;
mod replay;
mod report;
mod rounds;
mod score;
mod suite;
mod tested;
mod trials;

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Plant faults in a copy of a Python file or of a change, for a reviewer to hunt
    Mutate(mutate::Mutate),
    /// Score a repaired mutant, or a reviewer's findings, against its key
    Score(score::ScoreCommand),
    /// Hunt planted faults in your own code, in your editor, round by round
    Inspect(inspect::Inspect),
    /// Rank functions by cognitive complexity, each with a checklist
    Hotspots(hotspots::Hotspots),
    /// Make a different mutant for each member of a class
    Handout(handout::Handout),
    /// Score many repairs into one CSV
    Grade(grade::Grade),
    /// Show which kinds of fault a person tends to miss
    History(history::ShowHistory),
}

impl Command {
    pub(crate) fn run(self) -> miette::Result<Exit> {
        match self {
            Self::Mutate(command) => command.run(),
            Self::Score(command) => command.run(),
            Self::Inspect(command) => command.run(),
            Self::Hotspots(command) => command.run(),
            Self::Handout(command) => command.run(),
            Self::Grade(command) => command.run(),
            Self::History(command) => command.run(),
        }
    }
}
