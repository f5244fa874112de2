//! What the commands that plant faults have in common.

use std::path::{Path, PathBuf};

use mbhmpi_inspection::{CleanFile, Focus};
use mbhmpi_runtime::Matcher;
use miette::{Report, Result, bail, miette};

use super::paths::shown;
use crate::files::{self, name_of};
use crate::output::inert;
use crate::packs::Rules;

pub(super) const DEFAULT_PACKS: &[&str] = &["std:inspect"];

#[derive(clap::Args)]
pub(super) struct Planting {
    #[command(flatten)]
    pub(super) rules: Rules,
    /// How many mutations to plant
    #[arg(short = 'n', long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
}

impl Planting {
    pub(super) fn matcher(&self) -> Result<Matcher> {
        self.rules.matcher(DEFAULT_PACKS)
    }

    pub(super) fn count(&self) -> usize {
        self.count as usize
    }
}

/// A `FILE` or a `FILE::function` argument.
pub(super) struct FileArgument {
    pub(super) path: PathBuf,
    pub(super) function: Option<String>,
}

impl FileArgument {
    pub(super) fn of(argument: &Path) -> Self {
        let split =
            argument.to_str().filter(|_| !argument.exists()).and_then(|text| text.split_once("::"));
        match split {
            Some((path, function)) => Self { path: path.into(), function: Some(function.into()) },
            None => Self { path: argument.into(), function: None },
        }
    }

    /// The one argument of a command that takes several only with `--diff`.
    pub(super) fn only(arguments: &[PathBuf]) -> Result<Self> {
        match arguments {
            [only] => Ok(Self::of(only)),
            _ => bail!("name one file, or use --diff for the files of a change"),
        }
    }

    pub(super) fn read(&self) -> Result<CleanFile> {
        let source = files::load_source(&self.path)?;
        let focus = match &self.function {
            None => Focus::WholeFile,
            Some(function) => Focus::named(source.tree(), function).ok_or_else(|| {
                let help = format!("`mbhmpi hotspots {}` lists its functions", shown(&self.path));
                miette!(help = help, "{} defines no {}", shown(&self.path), inert(function))
            })?,
        };
        let (name, name_in_project) = (name_of(&self.path), files::name_in_project(&self.path));
        Ok(CleanFile { name, name_in_project, source, focus, changed: None })
    }
}

pub(super) fn nothing_to_plant(path: &Path) -> Report {
    let help = format!(
        "`mbhmpi explain {}` says why no rule fires; logging and dead code are left alone",
        shown(path)
    );
    miette!(help = help, "there is nothing to plant in {}", shown(path))
}
