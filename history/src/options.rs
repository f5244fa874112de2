//! What the caller can choose, and what it is told meanwhile.

use std::path::PathBuf;
use std::time::Duration;

use globset::{Glob, GlobSet};
use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use regex::{Regex, RegexBuilder};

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
    pub exclude: GlobSet,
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

    /// A value for `exclude`. A directory may be written with a `/` at its end.
    pub fn globs<'a>(globs: impl Iterator<Item = &'a String>) -> Result<GlobSet, globset::Error> {
        let globs = globs.map(|glob| Glob::new(glob.trim_end_matches('/')));
        globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new)
    }

    /// A value for `token`, from the variables that GitHub's own tools read.
    pub fn token_in_environment() -> Option<String> {
        let variable = |name| Some(std::env::var(name).ok()?.trim().to_owned());
        ["GITHUB_TOKEN", "GH_TOKEN"].into_iter().filter_map(variable).find(|it| !it.is_empty())
    }

    pub(crate) fn covers(&self, date: Timestamp) -> bool {
        self.since.is_none_or(|since| since <= date) && self.until.is_none_or(|until| date <= until)
    }
}

/// What the reader is busy with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    /// GitHub knows the repository by this name now.
    Renamed(String),
    /// Asking GitHub for pull requests; this many merged ones are known.
    Listing { known: usize },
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
