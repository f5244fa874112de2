//! `handout`: a different mutant for each member of a class.

use std::path::{Path, PathBuf};

use mbhmpi_inspection::{RosterError, TooFew, distinct_mutants, read_roster, same_name};
use miette::{MietteDiagnostic, Result, bail, miette};

use super::planting::{Planting, Target, nothing_to_plant};
use super::store::{self, make_directory, shown};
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
        let mut names = match (&self.names, self.copies.unwrap_or(0)) {
            (Some(path), _) => self.roster(path)?,
            (None, copies) => {
                (1..=copies).map(|it| format!("copy-{it:00$}", copies.to_string().len())).collect()
            }
        };
        let (mutants, keys) = (self.output.join("mutants"), self.output.join("keys"));
        let paths =
            |name: &String| [keys.join(format!("{name}.json")), mutants.join(format!("{name}.py"))];
        let given = if keys.is_dir() { store::keys_in(&keys)? } else { Vec::new() };
        let first = paths(&names[0]);
        names.retain(|name| !given.iter().any(|(served, _)| same_name(served, name)));
        let taken = if names.is_empty() {
            first.into_iter().next()
        } else {
            names.iter().flat_map(paths).find(|it| it.exists())
        };
        if let Some(taken) = taken {
            bail!(
                help = "choose another directory, or remove this one",
                "{} is there already",
                shown(&taken)
            );
        }
        let target = Target::of(&self.file);
        let (subject, given) =
            (target.subject()?, Vec::from_iter(given.into_iter().map(|(_, key)| key)));
        let planter = subject.planter(&self.planting.matcher()?);
        let made =
            distinct_mutants(&planter, self.planting.count(), self.seed, names.len(), &given);
        let made = made.map_err(|TooFew(found)| match found {
            0 => nothing_to_plant(&target.path),
            _ => miette!(
                help = "try another -n, more rules or a longer file",
                "{} gives only {}",
                shown(&target.path),
                count(found, "different mutant"),
            ),
        })?;
        make_directory(&mutants)?;
        make_directory(&keys)?;
        for ([key_path, mutant_path], key) in names.iter().map(paths).zip(made) {
            output::write_file(&key_path, key.to_json())?;
            output::write_file(&mutant_path, key.mutant().bytes())?;
        }
        let earlier = if given.is_empty() {
            String::new()
        } else {
            format!(", beside the {} there", given.len())
        };
        output::note(format_args!(
            "Wrote {} to {}{earlier}. Keep {} to yourself.",
            count(names.len(), "mutant"),
            shown(&mutants),
            shown(&keys),
        ));
        Ok(Exit::Done)
    }

    fn roster(&self, path: &Path) -> Result<Vec<String>> {
        let is_csv = path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("csv") || it.eq_ignore_ascii_case("tsv"));
        let text = store::read_text(path, MAX_ROSTER_BYTES)?;
        read_roster(&text, self.column.as_deref(), is_csv).map_err(|error| {
            let mut diagnostic =
                MietteDiagnostic::new(format!("{}{}", shown(path), inert(&error.to_string())));
            let help = "give the table a row of titles, and name the column with --column";
            diagnostic.help = matches!(error, RosterError::NoNameColumn).then(|| help.into());
            diagnostic.into()
        })
    }
}
