//! `handout`: a different mutant for each member of a class.

use std::path::{Path, PathBuf};

use mbhmpi_inspection::{
    ClassFolder, HandedOut, HandoutError, RosterError, copy_names, read_roster,
};
use miette::{MietteDiagnostic, Result, miette};

use super::paths::{is_taken, read_text, shown};
use super::planting::{FileArgument, Planting, nothing_to_plant};
use crate::exit::Exit;
use crate::output::{self, count, inert};

const MAX_ROSTER_BYTES: usize = 1 << 20;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("class").required(true))]
pub(crate) struct Handout {
    /// A Python file, or FILE::function to plant only there
    file: PathBuf,
    #[command(flatten)]
    planting: Planting,
    /// A text file with one name a line, or a CSV with a column of names
    #[arg(long, value_name = "ROSTER", group = "class")]
    names: Option<PathBuf>,
    /// The roster's column that holds the names [default: `name`, or the first and last name]
    #[arg(long, value_name = "TITLE", requires = "names")]
    column: Option<String>,
    /// Make this many, called copy-1 and so on
    #[arg(long, value_name = "N", group = "class", value_parser = clap::value_parser!(u16).range(1..))]
    copies: Option<u16>,
    /// The first seed; each mutant takes the next that gives a new one
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Where to write mutants/NAME.py and keys/NAME.json; those who have one there keep it
    #[arg(short, long, value_name = "DIRECTORY")]
    output: PathBuf,
}

impl Handout {
    pub(super) fn run(self) -> Result<Exit> {
        let names = match &self.names {
            Some(path) => self.roster(path)?,
            None => copy_names(self.copies.unwrap_or(0)),
        };
        let (argument, class) = (FileArgument::of(&self.file), ClassFolder(&self.output));
        let file = argument.read()?;
        let planter = file.planter(&self.planting.matcher()?);
        let handed_out = class.hand_out(&names, &planter, self.planting.count(), self.seed);
        let HandedOut { new, earlier } = handed_out.map_err(|error| match error {
            HandoutError::Taken(path) => is_taken(&path),
            HandoutError::TooFew(0) => nothing_to_plant(&argument.path),
            HandoutError::TooFew(found) => miette!(
                help = "try another -n, more rules or a longer file",
                "{} gives only {}",
                shown(&argument.path),
                count(found, "different mutant"),
            ),
            HandoutError::File(error) => output::report(error),
        })?;
        let earlier =
            if earlier == 0 { String::new() } else { format!(", beside the {earlier} there") };
        output::note(format_args!(
            "Wrote {} to {}{earlier}. Keep {} to yourself.",
            count(new, "mutant"),
            shown(&class.mutants()),
            shown(&class.keys()),
        ));
        Ok(Exit::Done)
    }

    fn roster(&self, path: &Path) -> Result<Vec<String>> {
        let is_csv = path.extension().is_some_and(|ending| {
            ending.eq_ignore_ascii_case("csv") || ending.eq_ignore_ascii_case("tsv")
        });
        let text = read_text(path, MAX_ROSTER_BYTES)?;
        read_roster(&text, self.column.as_deref(), is_csv).map_err(|error| {
            let mut diagnostic =
                MietteDiagnostic::new(format!("{}{}", shown(path), inert(&error.to_string())));
            let help = "give the table a row of titles, and name the column with --column";
            diagnostic.help = matches!(error, RosterError::NoNameColumn).then(|| help.into());
            diagnostic.into()
        })
    }
}
