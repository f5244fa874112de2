//! `handout`: a different mutant for each member of a class.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use mbhmpi_inspection::Planter;
use miette::{Result, bail, miette};

use super::planting::{Planting, Target, nothing_to_plant};
use super::store::{make_directory, shown};
use crate::exit::Exit;
use crate::files::{self, name_of};
use crate::output::{self, count, inert};

const MAX_ROSTER_BYTES: usize = 1 << 20;
/// So many repeats in a row mean that the file has no other mutant to give.
const MOST_REPEATS: usize = 200;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("class").required(true))]
pub(crate) struct Handout {
    /// A Python file, or FILE::function to plant only there
    file: PathBuf,
    #[command(flatten)]
    planting: Planting,
    /// A text file with one name a line
    #[arg(long, value_name = "ROSTER", group = "class")]
    names: Option<PathBuf>,
    /// Make this many, called copy-1 and so on
    #[arg(long, value_name = "N", group = "class", value_parser = clap::value_parser!(u16).range(1..))]
    copies: Option<u16>,
    /// The first seed; each mutant takes the next that gives a new one
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Where to write mutants/NAME.py and keys/NAME.json
    #[arg(short, long, value_name = "DIRECTORY")]
    output: PathBuf,
}

impl Handout {
    pub(super) fn run(self) -> Result<Exit> {
        let names = match (&self.names, self.copies.unwrap_or(0)) {
            (Some(path), _) => roster(path)?,
            (None, copies) => {
                (1..=copies).map(|it| format!("copy-{it:00$}", copies.to_string().len())).collect()
            }
        };
        let (mutants, keys) = (self.output.join("mutants"), self.output.join("keys"));
        let paths =
            |name: &String| [keys.join(format!("{name}.json")), mutants.join(format!("{name}.py"))];
        if let Some(taken) = names.iter().flat_map(paths).find(|path| path.exists()) {
            bail!(
                help = "choose another directory, or remove this one",
                "{} is there already",
                shown(&taken)
            );
        }
        let target = Target::of(&self.file);
        let ((source, focus), file) = (target.load()?, name_of(&target.path));
        let planter = Planter::new(&file, &source, &self.planting.matcher()?, &focus);
        let (mut made, mut seen, mut seed, mut repeats) =
            (Vec::new(), HashSet::new(), self.seed, 0);
        while made.len() < names.len() {
            let key = planter
                .plant(self.planting.count(), seed)
                .ok_or_else(|| nothing_to_plant(&target.path))?;
            (seed, repeats) = (seed.wrapping_add(1), repeats + 1);
            if seen.insert(key.mutant().tree().root().hash()) {
                made.push([key.to_json().into_bytes(), key.mutant().bytes().to_vec()]);
                repeats = 0;
            } else if repeats > MOST_REPEATS {
                let found = count(made.len(), "different mutant");
                bail!(
                    help = "try another -n, more rules or a longer file",
                    "{} gives only {found}",
                    shown(&target.path)
                );
            }
        }
        make_directory(&mutants)?;
        make_directory(&keys)?;
        for (path, bytes) in names.iter().flat_map(paths).zip(made.into_iter().flatten()) {
            output::write_file(&path, bytes)?;
        }
        let (mutants, keys) = (shown(&mutants), shown(&keys));
        output::note(format_args!(
            "Wrote {} to {mutants}. Keep {keys} to yourself.",
            count(names.len(), "mutant")
        ));
        Ok(Exit::Done)
    }
}

fn roster(path: &Path) -> Result<Vec<String>> {
    let bytes = files::read(path, MAX_ROSTER_BYTES)?;
    if bytes.len() > MAX_ROSTER_BYTES {
        bail!("{} is larger than 1 MiB", shown(path));
    }
    let text = String::from_utf8(bytes).map_err(|error| miette!("{}: {error}", shown(path)))?;
    let (mut names, mut seen) = (Vec::new(), HashSet::new());
    for (line, name) in (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim)) {
        if name.contains(['/', '\\']) || name.contains(char::is_control) {
            bail!("{}:{line}: {} cannot be the name of a file", shown(path), inert(name));
        } else if !name.is_empty() && !seen.insert(name.to_lowercase()) {
            bail!("{}:{line}: {name} is listed twice", shown(path));
        } else if !name.is_empty() {
            names.push(name.to_owned());
        }
    }
    if names.is_empty() {
        bail!("{} lists no name", shown(path));
    }
    Ok(names)
}
