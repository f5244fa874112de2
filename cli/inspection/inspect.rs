//! `inspect`: finds what to inspect, and starts or resumes its session.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use mbhmpi_inspection::{Focus, Planter, Session};
use mbhmpi_python::{Source, hash_bytes};
use mbhmpi_runtime::Matcher;
use miette::Result;

use super::planting::{Planting, Target, nothing_to_plant};
use super::rounds::{Ending, Rounds};
use super::score::Judging;
use super::store::{self, shown};
use crate::exit::Exit;
use crate::files::{self, name_of};
use crate::{changes, output};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true))]
pub(crate) struct Inspect {
    /// A Python file, or FILE::function to plant only there
    #[arg(group = "what")]
    file: Option<PathBuf>,
    /// Inspect the functions that changed since this git reference, file by file
    #[arg(long, value_name = "REF", group = "what")]
    diff: Option<String>,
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
        if let Some(reference) = &self.diff {
            return self.inspect_changes(reference, &matcher);
        }
        let target = Target::of(self.file.as_deref().unwrap_or(Path::new("")));
        let scope = target.function.as_deref().unwrap_or_default();
        let ending = self.inspect(&target.path, scope, &matcher, || target.load().map(Some))?;
        Ok(ending.ok_or_else(|| nothing_to_plant(&target.path))?.exit())
    }

    fn inspect_changes(&self, reference: &str, matcher: &Matcher) -> Result<Exit> {
        let mut changes = Vec::from_iter(changes::changed_lines(Path::new("."), reference)?);
        // The files before the one that was stopped at are done.
        let stopped_at = changes.iter().position(|(path, _)| record_of(path, DIFF).exists());
        changes.drain(..stopped_at.filter(|_| !self.restart).unwrap_or(0));
        let mut endings = Vec::new();
        for (path, lines) in changes {
            let load = || {
                let source = files::Found { path: path.clone(), is_named: false }.load()?;
                Ok(source
                    .map(|source| (Focus::touching(source.tree(), &lines), source))
                    .map(|(focus, source)| (source, focus)))
            };
            endings.extend(self.inspect(&path, DIFF, matcher, load)?);
            if endings.last() == Some(&Ending::Stopped) {
                break;
            }
        }
        if endings.is_empty() {
            output::note(format_args!(
                "There is nothing to plant in what changed since {}.",
                output::inert(reference)
            ));
        }
        Ok(endings.into_iter().map(Ending::exit).max().unwrap_or(Exit::Done))
    }

    /// `None` if there is nothing to plant.
    fn inspect(
        &self,
        path: &Path,
        scope: &str,
        matcher: &Matcher,
        load: impl FnOnce() -> Result<Option<(Source, Focus)>>,
    ) -> Result<Option<Ending>> {
        let record = record_of(path, scope);
        let session = if record.exists() && !self.restart {
            output::note(format_args!(
                "Resuming the inspection of {}; --restart starts afresh.",
                shown(path)
            ));
            let advised = |error| miette::miette!(help = "--restart starts afresh", "{error}");
            store::load(&record, "session", Session::from_json).map_err(advised)?
        } else {
            let Some((source, focus)) = load()? else { return Ok(None) };
            let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
            let key = Planter::new(&name_of(path), &source, matcher, &focus)
                .plant(self.planting.count(), seed);
            let Some(key) = key else { return Ok(None) };
            files::state_directory(Path::new("."))?;
            let is_free = |name: &String| !Path::new(SESSIONS).join(name).exists();
            Session::new(
                key,
                focus,
                (1u32..).map(|number| number.to_string()).find(is_free).unwrap_or_default(),
            )
        };
        let login = || ["USER", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok());
        let rounds = Rounds {
            path,
            folder: Path::new(SESSIONS).join(&session.folder),
            record,
            session,
            matcher,
            count: self.planting.count(),
            thresholds: self.judging.thresholds(),
            person: self.person.clone().or_else(login).unwrap_or("me".into()),
        };
        rounds.run().map(Some)
    }
}

const SESSIONS: &str = ".mbhmpi/inspect";
/// The scope of a `--diff` session. No function has this name.
const DIFF: &str = "--diff";

/// Where the session for one scope of one file is kept. It survives a move of the project.
fn record_of(path: &Path, scope: &str) -> PathBuf {
    let (file, here) = (store::identity(path), store::identity(Path::new(".")));
    let name = format!("{}::{scope}", name_of(file.strip_prefix(here).unwrap_or(&file)));
    Path::new(SESSIONS).join(format!("{:016x}.json", hash_bytes(0, name.as_bytes())))
}
