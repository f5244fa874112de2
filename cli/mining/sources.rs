//! The sources that `mine`, `eval` and `fixes` read: histories, files of pairs and extracts.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::Path;

use mbhmpi_history::{Fix, Origin, Skip, Snapshot, Tally};
use mbhmpi_miner::Record;
use miette::{Result, bail};

use super::search::{Search, SearchFlags};
use super::stored::{self, Stored};
use crate::changes::explain;
use crate::output;

#[derive(clap::Args)]
pub(crate) struct Sources {
    /// owner/repo, a GitHub URL, a local clone, a .mbx from `extract`, or a .jsonl of
    /// {"buggy": …, "fixed": …} pairs. NAME=PATH also says what to call a local one
    #[arg(required = true, value_name = "SOURCE", value_hint = clap::ValueHint::AnyPath)]
    sources: Vec<OsString>,

    #[command(flatten)]
    search: SearchFlags,
}

/// A part of what a source holds.
pub(super) enum Batch {
    Fixes(Vec<Fix>),
    Records(Vec<Record>),
    Present(Snapshot),
}

/// The sources, known to exist and ready to be read.
pub(super) struct Opened {
    sources: Vec<Source>,
    search: Search,
    has_skips: bool,
}

enum Source {
    Live(Origin),
    Stored(Box<Stored>),
}

impl Sources {
    pub(super) fn open(&self) -> Result<Opened> {
        let search = self.search.resolve()?;
        let (mut sources, mut extracts) = (Vec::new(), HashSet::new());
        for argument in &self.sources {
            if let Some(path) = stored::path_in(argument)? {
                let stored = Stored::open(path, &search)?;
                if extracts.insert(path.canonicalize().unwrap_or_else(|_| path.into())) {
                    sources.push(Source::Stored(stored.into()));
                }
                continue;
            }
            let origin = Origin::parse_all(&[argument]).map_err(explain)?.remove(0);
            if !sources.iter().any(|it| matches!(it, Source::Live(other) if *other == origin)) {
                sources.push(Source::Live(origin));
            }
        }
        if search.choice.names_changes() && sources.len() > 1 {
            bail!(
                "--commit and --pull name changes of one source, but there are {}",
                sources.len()
            );
        }
        tell_namesakes_apart(&mut sources);
        Ok(Opened { sources, search, has_skips: self.search.has_skips() })
    }

    /// The arguments, taken as paths.
    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.sources.iter().map(Path::new)
    }
}

fn tell_namesakes_apart(sources: &mut [Source]) {
    let names = sources.iter().map(|source| match source {
        Source::Live(origin) => origin.path_names(),
        Source::Stored(stored) => stored.header.path_names.clone(),
    });
    let names = Vec::from_iter(names.map(|names| names.map(|[short, _]| short)));
    let mut uses = HashMap::<_, usize>::new();
    names.iter().for_each(|name| *uses.entry(name).or_default() += 1);
    for (source, _) in sources.iter_mut().zip(&names).filter(|(_, name)| uses[name] > 1) {
        match source {
            Source::Live(origin) => origin.qualify(),
            Source::Stored(stored) => stored.has_namesake = true,
        }
    }
}

impl Opened {
    /// Whether `--commit` or `--pull` named the fixes, now or when they were extracted.
    pub(super) fn are_fixes_named(&self) -> bool {
        let is_named = |it: &Source| matches!(it, Source::Stored(it) if it.header.are_fixes_named);
        self.search.choice.names_changes() || self.sources.iter().all(is_named)
    }

    /// Also reads each history's present code.
    pub(super) fn want_present(&mut self) {
        self.search.choice.wants_snapshot = true;
    }

    /// Gives all that the sources hold to `consume`, and returns each one's name and tally. They
    /// are read in the order of their names, so that the order of the arguments cannot decide
    /// which copy of a repeated edit counts.
    pub(super) fn read(&self, mut consume: impl FnMut(Batch)) -> Result<Vec<(String, Tally)>> {
        let mut tallies =
            Vec::from_iter(self.sources.iter().map(|it| (it.name(), Tally::default())));
        let mut by_name = Vec::from_iter(self.sources.iter().zip(&mut tallies));
        by_name.sort_by(|(_, (a, _)), (_, (b, _))| a.cmp(b));
        for (source, (_, tally)) in by_name {
            let reading = match source {
                Source::Live(origin) => self.search.read(origin, |it| consume(Batch::Fixes(it))),
                Source::Stored(stored) => {
                    stored.read(&self.search, |it| consume(Batch::Records(it)))
                }
            }?;
            reading.snapshot.into_iter().for_each(|it| consume(Batch::Present(it)));
            *tally = reading.tally;
        }
        let has_skipped = tallies.iter().any(|(_, it)| it.skipped.contains_key(&Skip::Unwanted));
        if self.has_skips && !has_skipped {
            output::note("--skip names no fix of these sources; `mbhmpi fixes` lists them.");
        }
        Ok(tallies)
    }
}

impl Source {
    fn name(&self) -> String {
        match self {
            Self::Live(origin) => origin.to_string(),
            Self::Stored(stored) => stored.header.source.clone(),
        }
    }
}
