//! `inspect`: finds what to inspect, and starts or resumes its session.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use mbhmpi_inspection::{Inspection, Placed, Subject, real_path};
use mbhmpi_python::hash_bytes;
use mbhmpi_runtime::Matcher;
use miette::Result;

use super::change::Change;
use super::planting::{Planting, Target, nothing_to_plant};
use super::rounds::Rounds;
use super::score::Judging;
use super::store::{self, shown};
use crate::exit::Exit;
use crate::files::{self, name_of};
use crate::output::{self, inert};

const SESSIONS: &str = ".mbhmpi/inspect";
/// The scope of a `--diff` session. No function has this name.
const DIFF: &str = "--diff";

#[derive(clap::Args)]
pub(crate) struct Inspect {
    /// A Python file, or FILE::function to plant only there; with --diff, any files or directories
    #[arg(value_name = "FILE", required_unless_present = "diff")]
    paths: Vec<PathBuf>,
    /// Inspect what changed since this git reference, or in this range A..B, as one session
    #[arg(long, value_name = "REF")]
    diff: Option<String>,
    /// A shell command that runs the tests, to judge repairs that differ from the clean code
    #[arg(long, value_name = "COMMAND")]
    test: Option<String>,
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
        let matcher = self.planting.matcher()?;
        match &self.diff {
            Some(since) => self.inspect_change(&Change { since, paths: &self.paths }, &matcher),
            None => self.inspect_file(&Target::only(&self.paths)?, &matcher),
        }
    }

    fn inspect_file(&self, target: &Target, matcher: &Matcher) -> Result<Exit> {
        let record = record_of(&target.path, target.function.as_deref().unwrap_or_default());
        let inspection = match self.resume(&record, &shown(&target.path))? {
            Some(inspection) => inspection,
            None => self
                .start(&[target.subject()?], matcher)?
                .ok_or_else(|| nothing_to_plant(&target.path))?,
        };
        self.run_rounds(inspection, vec![Placed::of(&target.path)], record, matcher)
    }

    fn inspect_change(&self, change: &Change, matcher: &Matcher) -> Result<Exit> {
        let subjects = change.subjects(Path::new("."))?;
        let paths = change.paths.iter().map(|path| name_of(path));
        let scope = Vec::from_iter([DIFF, change.since].map(String::from).into_iter().chain(paths));
        // A session of version 1 is of one file of the change.
        let mut earlier = subjects.iter().map(|subject| record_of(subject.name.as_ref(), DIFF));
        let record = earlier.find(|record| record.exists());
        let record = record.unwrap_or_else(|| record_of(Path::new("."), &scope.join(" ")));
        let inspection =
            match self.resume(&record, &format!("what changed since {}", inert(change.since)))? {
                Some(inspection) => Some(inspection),
                None => self.start(&subjects, matcher)?,
            };
        let Some(inspection) = inspection else {
            output::note(format_args!("There is {}.", change.nothing_to_plant()));
            return Ok(Exit::Done);
        };
        let files =
            inspection.files.iter().map(|file| Placed::of(file.key().file().as_ref())).collect();
        self.run_rounds(inspection, files, record, matcher)
    }

    fn resume(&self, record: &Path, what: &str) -> Result<Option<Inspection>> {
        if !record.exists() || self.restart {
            return Ok(None);
        }
        output::note(format_args!("Resuming the inspection of {what}; --restart starts afresh."));
        let advised = |error| miette::miette!(help = "--restart starts afresh", "{error}");
        store::load(record, "session", Inspection::from_json).map(Some).map_err(advised)
    }

    /// `None` if there is nothing to plant.
    fn start(&self, subjects: &[Subject], matcher: &Matcher) -> Result<Option<Inspection>> {
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
        let is_free = |name: &String| !Path::new(SESSIONS).join(name).exists();
        let folder = (1u32..).map(|number| number.to_string()).find(is_free).unwrap_or_default();
        let inspection = Inspection::plant(subjects, matcher, self.planting.count(), seed, &folder);
        if inspection.is_some() {
            files::state_directory(Path::new("."))?;
        }
        Ok(inspection)
    }

    fn run_rounds(
        &self,
        inspection: Inspection,
        files: Vec<Placed>,
        record: PathBuf,
        matcher: &Matcher,
    ) -> Result<Exit> {
        let login = || ["USER", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok());
        let rounds = Rounds {
            files,
            folder: Path::new(SESSIONS).join(&inspection.files[0].folder),
            record,
            inspection,
            matcher,
            count: self.planting.count(),
            thresholds: self.judging.thresholds(),
            test_command: self.test.as_deref(),
            person: self.person.clone().or_else(login).unwrap_or("me".into()),
        };
        rounds.run()
    }
}

/// Where the session for one scope of one file is kept. It survives a move of the project.
fn record_of(path: &Path, scope: &str) -> PathBuf {
    let (file, here) = (real_path(path), real_path(Path::new(".")));
    let name = format!("{}::{scope}", name_of(file.strip_prefix(here).unwrap_or(&file)));
    Path::new(SESSIONS).join(format!("{:016x}.json", hash_bytes(0, name.as_bytes())))
}
