//! `regress`: which past bugs could come back with every test passing?
//!
//! `fixes` reads the fixes and has the miner undo each on today's code, `judging` runs the tests
//! against the undoings, and the result is a `row` for each fix. The other modules show the rows.

mod diff;
mod fixes;
mod judging;
mod markdown;
mod page;
mod reports;
mod row;
mod sarif;
mod text;
mod wording;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use mbhmpi_miner::KnownLiterals;
use mbhmpi_miner::undo::Today;
use mbhmpi_python::Source;
use mbhmpi_runner::Settings;
use miette::{Result, bail};
use rayon::prelude::*;

use self::fixes::Reader;
use self::judging::Judge;
use self::reports::{Format, Reports};
use self::row::{Guard, Row};
use crate::exit::Exit;
use crate::files::{self, Found};
use crate::mining::SearchFlags;
use crate::output::{self, inert};
use crate::testing::{ROOT, VerdictFlags, relative, report, seconds};

/// A source of the project, with its name from the project's root.
type File = (String, Source);
type Files = [File];

#[derive(clap::Args)]
pub(crate) struct Regress {
    /// Only the fixes of the code in these files and directories
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Take the work tree's change since this git reference as the one fix
    #[arg(long, value_name = "REF", conflicts_with_all = ["commits", "pulls", "since", "until"])]
    diff: Option<String>,
    /// Undo the fixes, and run no test
    #[arg(long)]
    list: bool,
    /// Print one JSON object a line
    #[arg(long, conflicts_with = "format")]
    json: bool,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Write a report too, in the format that FILE's ending names: .html, .md or .sarif; may be repeated
    #[arg(short, long, value_name = "FILE")]
    output: Vec<PathBuf>,
    /// In reports, keep the old literals, comments and titles whole, with any secret that they hold
    #[arg(long)]
    keep_strings: bool,
    /// Start no undoing after this long; the next run goes on
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    max_time: Option<Duration>,
    #[command(flatten, next_help_heading = "Running the tests")]
    tests: VerdictFlags,
    #[command(flatten)]
    search: SearchFlags,
}

impl Regress {
    pub(crate) fn run(self) -> Result<Exit> {
        let deadline = self.max_time.map(|time| Instant::now() + time);
        let reports = Reports::new(self.format, &self.output)?;
        let (settings, paths) = (self.tests.settings()?, self.paths_from_root()?);
        let (names, files) = sources(&settings, &paths)?;
        let masks = reports.are_shared() && !self.keep_strings;
        let reader = Reader::new(&files, &paths, masks)?;
        let mut rows = {
            let today = Today::new(&files);
            match &self.diff {
                Some(reference) => reader.change(&today, reference)?,
                None => reader.history(&today, &self.search.options()?)?,
            }
        };
        let known = (masks || !self.list)
            .then(|| KnownLiterals::of(files.iter().map(|(_, source)| source.tree())));
        if let Some(known) = known.as_ref().filter(|_| !self.list) {
            let judge = Judge {
                flags: &self.tests,
                settings: &settings,
                names: &names,
                files: &files,
                known,
            };
            judge.judge(&mut rows, deadline)?;
            reader.find_own_tests(&mut rows);
        }
        if self.json {
            rows.iter().try_for_each(|row| output::json(&row.json(&files)))?;
        }
        rows.sort_by_key(Row::urgency);
        let shown = reports::Shown {
            rows: &rows,
            files: &files,
            known: known.as_ref().filter(|_| masks),
            is_listing: self.list,
        };
        reports.write(&shown, self.json)?;
        output::note(wording::tally(&rows));
        let is_untested = |row: &Row| !self.list && row.guard().is_none();
        if rows.iter().any(|row| row.guard() == Some(Guard::Unguarded) && row.accepted().is_none())
        {
            Ok(Exit::No)
        } else if rows.iter().any(is_untested) {
            output::note("Some fixes have no verdict yet. The same command goes on from here.");
            Ok(Exit::BadInput)
        } else {
            Ok(Exit::Done)
        }
    }

    fn paths_from_root(&self) -> Result<Vec<PathBuf>> {
        if let Some(path) = self.paths.iter().find(|path| !path.exists()) {
            bail!(
                help = "name a commit with --commit",
                "{} does not exist",
                inert(&path.to_string_lossy())
            );
        }
        self.paths.iter().map(|path| relative(path)).collect()
    }
}

/// The names of the project's sources, and those of them that can be read.
fn sources(settings: &Settings, asked: &[PathBuf]) -> Result<(Vec<String>, Vec<File>)> {
    let sources = settings.sources(ROOT.as_ref(), asked).map_err(report)?;
    sources.unreadable.iter().for_each(files::warn_of);
    let names: Vec<_> = sources.names().map(String::from).collect();
    if names.is_empty() {
        sources.summary(|_| true).iter().for_each(files::note_left_out);
        bail!(help = "name it, or set `paths` in [tool.mbhmpi]", "found no Python code");
    }
    let load = |name: &String| {
        let source = Found { path: name.into(), is_named: false }.load().transpose()?;
        Some(source.map(|source| (name.clone(), source)))
    };
    let files = names.par_iter().filter_map(load).collect::<Result<_>>()?;
    Ok((names, files))
}
