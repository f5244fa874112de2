//! `inspect`: finds what to inspect, and starts or resumes its session.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use mbhmpi_inspection::{CleanFile, FileError, OpenSession, SessionRecord};
use miette::{Result, miette};

use super::change::Diff;
use super::choice::{Chooser, Reader};
use super::paths::shown;
use super::planting::{FileArgument, Planting, nothing_to_plant};
use super::rounds::Rounds;
use super::score::Judging;
use super::suite::Testing;
use super::tested::Tests;
use crate::exit::Exit;
use crate::output::{self, inert};

#[derive(clap::Args)]
pub(crate) struct Inspect {
    /// A Python file, or FILE::function to plant only there; with --diff, any files or directories
    #[arg(value_name = "FILE", required_unless_present = "diff")]
    paths: Vec<PathBuf>,
    /// Inspect what changed since this git reference, or in this range A..B, as one session
    #[arg(long, value_name = "REF")]
    diff: Option<String>,
    #[command(flatten)]
    testing: Testing,
    #[command(flatten)]
    planting: Planting,
    #[command(flatten)]
    judging: Judging,
    /// The same seed gives the same mutant [default: a new one each time]
    #[arg(long)]
    seed: Option<u64>,
    /// Start afresh, and do not resume a session that was stopped
    #[arg(long)]
    restart: bool,
    /// Whose history gets the results [default: $USER]
    #[arg(long, value_name = "NAME")]
    person: Option<String>,
}

impl Inspect {
    pub(super) fn run(self) -> Result<Exit> {
        let chooser = Chooser::new(&self.planting, &self.testing, Reader::Author)?;
        let open = match &self.diff {
            Some(since) => self.open_change(&Diff { since, paths: &self.paths }, &chooser)?,
            None => Some(self.open_file(&FileArgument::only(&self.paths)?, &chooser)?),
        };
        let Some(open) = open else { return Ok(Exit::Done) };
        let login = || ["USER", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok());
        let rounds = Rounds {
            open,
            chooser: &chooser,
            thresholds: self.judging.thresholds(),
            tests: Tests::new(&self.testing),
            person: self.person.clone().or_else(login).unwrap_or("me".into()),
        };
        rounds.run()
    }

    fn open_file(&self, argument: &FileArgument, chooser: &Chooser) -> Result<OpenSession> {
        let FileArgument { path, function } = argument;
        let record = SessionRecord::of_file(Path::new("."), path, function.as_deref());
        if record.exists() && !self.restart {
            return resume(record, &shown(path));
        }
        self.start(record, &[argument.read()?], chooser)?.ok_or_else(|| nothing_to_plant(path))
    }

    /// `None` if there is nothing to plant.
    fn open_change(&self, diff: &Diff, chooser: &Chooser) -> Result<Option<OpenSession>> {
        let files = diff.clean_files(Path::new("."))?;
        let record = SessionRecord::of_change(Path::new("."), diff.since, diff.paths, &files);
        if record.exists() && !self.restart {
            return resume(record, &format!("what changed since {}", inert(diff.since))).map(Some);
        }
        let open = self.start(record, &files, chooser)?;
        if open.is_none() {
            output::note(format_args!("There is {}.", diff.nothing_to_plant()));
        }
        Ok(open)
    }

    /// `None` if there is nothing to plant.
    fn start(
        &self,
        record: SessionRecord,
        files: &[CleanFile],
        chooser: &Chooser,
    ) -> Result<Option<OpenSession>> {
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
        let Some(session) = chooser.session(files, seed)? else { return Ok(None) };
        let (open, earlier) = OpenSession::start(record, session).map_err(output::report)?;
        if let Some(path) = earlier {
            output::note(format_args!("The session that was stopped stays in {}.", shown(&path)));
        }
        Ok(Some(open))
    }
}

fn resume(record: SessionRecord, what: &str) -> Result<OpenSession> {
    let open = OpenSession::resume(record).map_err(|error| match error {
        FileError::Unusable { .. } => {
            miette!(help = "--restart starts afresh", "{}", inert(&error.to_string()))
        }
        _ => output::report(error),
    })?;
    output::note(format_args!("Resuming the inspection of {what}; --restart starts afresh."));
    Ok(open)
}
