//! The flags and settings that say how to find the fixes of a history.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Time;
use mbhmpi_history::{Certainty, Globs, Options};
use miette::{Result, bail};
use serde::Deserialize;

use crate::{output, settings};

const FINDING: &str = "Finding fixes";
const GITHUB: &str = "GitHub (a token is read from GITHUB_TOKEN or GH_TOKEN)";

#[derive(clap::Args, Default)]
pub(crate) struct SearchFlags {
    /// Only fixes that landed on this day (2024-03-31, in UTC) or later
    #[arg(long, value_name = "DATE", help_heading = FINDING)]
    #[arg(value_parser = |text: &str| instant(text, Time::MIN))]
    since: Option<Timestamp>,

    /// Only fixes that landed on this day or earlier
    #[arg(long, value_name = "DATE", help_heading = FINDING)]
    #[arg(value_parser = |text: &str| instant(text, Time::MAX))]
    until: Option<Timestamp>,

    /// Learn from this commit alone, whatever its title; may be repeated
    #[arg(long = "commit", value_name = "REV", help_heading = FINDING)]
    commits: Vec<String>,

    /// Learn from this pull request alone, whatever its title; may be repeated
    #[arg(long = "pull", value_name = "N", help_heading = FINDING)]
    #[arg(value_parser = |text: &str| text.trim_start_matches('#').parse::<u64>())]
    pulls: Vec<u64>,

    #[command(flatten, next_help_heading = FINDING)]
    filters: Filters,

    /// The REST API. For GitHub Enterprise, it ends in /api/v3
    #[arg(long, value_name = "URL", help_heading = GITHUB)]
    #[arg(env = "GITHUB_API_URL", hide_env_values = true)]
    api_url: Option<String>,

    /// Where to keep what was fetched [default: ~/.cache/mbhmpi]
    #[arg(long, value_name = "DIR", env = "MBHMPI_CACHE_DIR", help_heading = GITHUB)]
    cache_dir: Option<PathBuf>,

    /// Stop, to resume later, if a rate limit asks for a longer pause
    #[arg(long, value_name = "SECONDS", default_value_t = 300, help_heading = GITHUB)]
    max_wait: u64,
}

// A project's own way of marking fixes: flags, or the same keys in `[tool.mbhmpi.mine]`.
#[derive(clap::Args, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Filters {
    /// A fix is a change whose title or body has this regex, in place of the usual words and
    /// the changelog
    #[arg(long, value_name = "REGEX")]
    fix_pattern: Option<String>,

    /// A pull request with this label is a fix, in place of the usual labels; may be repeated
    #[arg(long = "fix-label", value_name = "LABEL")]
    fix_labels: Vec<String>,

    /// Leave out these paths, besides tests and docs; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,

    /// Only fixes that are at least this certain [default: likely]
    #[arg(long, value_enum)]
    certainty: Option<Level>,

    /// Leave out this fix, cited as in a pack: owner/repo#12, #12 or a commit id; may be repeated
    #[arg(long, value_name = "REFERENCE")]
    skip: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Level {
    Sure,
    Likely,
    Doubtful,
}

#[derive(Default, Deserialize)]
struct Settings {
    #[serde(default)]
    mine: Filters,
}

impl SearchFlags {
    /// The flags and the settings together.
    pub(crate) fn options(&self) -> Result<Options> {
        let (flags, saved) = (&self.filters, settings::section::<Settings>(Path::new(""))?.mine);
        if self.since.zip(self.until).is_some_and(|(since, until)| since > until) {
            bail!("--since is later than --until");
        }
        let refuse =
            |name, error: &dyn Display| output::report(format_args!("bad {name}: {error}"));
        let pattern = flags.fix_pattern.as_ref().or(saved.fix_pattern.as_ref());
        let pattern = pattern.map(|text| Options::pattern(text)).transpose();
        let exclude = Globs::new([&flags.exclude[..], &saved.exclude].concat());
        let has_labels = !flags.fix_labels.is_empty();
        Ok(Options {
            since: self.since,
            until: self.until,
            fix_pattern: pattern.map_err(|error| refuse("fix-pattern", &error))?,
            fix_labels: if has_labels { flags.fix_labels.clone() } else { saved.fix_labels },
            exclude: exclude.map_err(|error| refuse("exclude", &error))?,
            commits: self.commits.clone(),
            pulls: self.pulls.clone(),
            certainty: Some(match flags.certainty.or(saved.certainty) {
                Some(Level::Sure) => Certainty::Sure,
                Some(Level::Likely) | None => Certainty::Likely,
                Some(Level::Doubtful) => Certainty::Doubtful,
            }),
            skipped: [&flags.skip[..], &saved.skip].concat(),
            api_url: self.api_url.clone().filter(|url| !url.is_empty()),
            token: Options::token_in_environment(),
            cache_dir: self.cache_dir.clone(),
            max_wait: Duration::from_secs(self.max_wait),
            ..Options::default()
        })
    }

    pub(super) fn has_skips(&self) -> bool {
        !self.filters.skip.is_empty()
    }
}

fn instant(text: &str, time: Time) -> Result<Timestamp, &'static str> {
    Options::instant(text, time).ok_or("expected a day such as 2024-03-31, or 2024-03-31T12:00:00Z")
}
