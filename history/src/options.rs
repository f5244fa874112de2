//! What the caller can choose, and what it is told meanwhile.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use globset::{Glob, GlobSet};
use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use regex::{Regex, RegexBuilder};

use crate::citation::cites;
use crate::{Certainty, Reference, Skip};

/// How to read a source. It has no `Debug`, so that the token cannot reach a log.
#[derive(Clone, Default)]
pub struct Options {
    /// Leaves out what landed before this instant.
    pub since: Option<Timestamp>,
    /// Leaves out what landed after this instant.
    pub until: Option<Timestamp>,
    /// Marks a fix by its title or body, in place of the usual words.
    pub fix_pattern: Option<Regex>,
    /// Marks a pull request as a fix, in place of the usual labels.
    pub fix_labels: Vec<String>,
    /// Paths to leave out, besides tests, docs and the like.
    pub exclude: Globs,
    /// Revisions to learn from. With `pulls`, they replace the search for fixes.
    pub commits: Vec<String>,
    pub pulls: Vec<u64>,
    /// The least certainty that counts.
    pub certainty: Option<Certainty>,
    /// Citations of changes to leave out, with or without the repository's name.
    pub skipped: Vec<String>,
    /// Looks only at so many of a history's newest changes.
    pub latest: Option<usize>,
    /// Unless empty, leaves out the changes that modify none of these files, named from the top.
    pub only_paths: Vec<String>,
    /// Also read the code as it is at the end of the history.
    pub wants_snapshot: bool,
    /// Also list each change that is left out, in [`crate::Tally::left_out`].
    pub lists_left_out: bool,
    /// The [`crate::Fix::span`] of each fix that the caller has already. Those come without files.
    pub known_spans: HashSet<String>,
    /// GitHub's REST API, if not github.com's.
    pub api_url: Option<String>,
    pub token: Option<String>,
    /// Where to keep what was fetched, if not in the user's cache directory.
    pub cache_dir: Option<PathBuf>,
    /// The longest pause to sit out for a rate limit.
    pub max_wait: Duration,
}

impl Options {
    /// A value for `fix_pattern`. It ignores case, and `^` and `$` match at every line.
    pub fn pattern(text: &str) -> Result<Regex, regex::Error> {
        RegexBuilder::new(text).case_insensitive(true).multi_line(true).build()
    }

    /// A value for `since` or `until`: a full timestamp, or a day in UTC at the given time.
    pub fn instant(text: &str, time: Time) -> Option<Timestamp> {
        let on_day = |day: Date| TimeZone::UTC.to_timestamp(day.to_datetime(time));
        text.parse().or_else(|_| text.parse().and_then(on_day)).ok()
    }

    /// A value for `token`, from the variables that GitHub's own tools read.
    pub fn token_in_environment() -> Option<String> {
        let variable = |name| Some(std::env::var(name).ok()?.trim().to_owned());
        ["GITHUB_TOKEN", "GH_TOKEN"]
            .into_iter()
            .filter_map(variable)
            .find(|token| !token.is_empty())
    }

    /// Whether changes are named, and so count whatever their titles and dates.
    pub fn names_changes(&self) -> bool {
        !self.commits.is_empty() || !self.pulls.is_empty()
    }

    /// Why a fix that was found earlier, under other options, is not wanted now.
    pub fn reason_to_skip(
        &self,
        repository: &str,
        reference: &Reference,
        date: Option<Timestamp>,
        certainty: Certainty,
    ) -> Option<Skip> {
        if date.is_some_and(|date| !self.covers(date)) {
            Some(Skip::OutsideDates)
        } else if self.skips(repository, reference) {
            Some(Skip::Unwanted)
        } else {
            self.certainty.is_some_and(|least| certainty < least).then_some(Skip::Uncertain)
        }
    }

    pub(crate) fn skips(&self, repository: &str, reference: &Reference) -> bool {
        self.skipped.iter().any(|citation| cites(citation, repository, reference))
    }

    pub(crate) fn covers(&self, date: Timestamp) -> bool {
        self.since.is_none_or(|since| since <= date) && self.until.is_none_or(|until| date <= until)
    }
}

/// Patterns of paths, as written and compiled.
#[derive(Clone, Debug, Default)]
pub struct Globs {
    written: Vec<String>,
    set: GlobSet,
}

impl Globs {
    /// A directory may be written with a `/` at its end.
    pub fn new(written: Vec<String>) -> Result<Self, globset::Error> {
        let globs = written.iter().map(|glob| Glob::new(glob.trim_end_matches('/')));
        let set = globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new)?;
        Ok(Self { written, set })
    }

    /// Whether a pattern matches this path, or a directory that holds it.
    pub(crate) fn covers(&self, path: &str) -> bool {
        let folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        !self.set.is_empty() && folders.chain([path]).any(|path| self.set.is_match(path))
    }

    pub fn written(&self) -> &[String] {
        &self.written
    }
}

/// What the reader is busy with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    /// GitHub knows the repository by this name now.
    Renamed(String),
    /// Asking GitHub for pull requests; this many merged ones are known.
    Listing { known: usize },
    /// The repository has turned pull requests off, so only its commits are read.
    NoPullRequests,
    /// Running `git fetch` for these things.
    Fetching(&'static str),
    /// Waiting for another run to be done with the same cache.
    Queued,
    /// Pausing before another try.
    Waiting { pause: Duration, reason: String },
    /// Reading the files of the changes that look like fixes.
    Reading { done: usize, total: usize },
}

pub(crate) type Observer<'a> = &'a (dyn Fn(Progress) + Sync);
