//! The flags and settings that say how to find the fixes of a history, and the search itself.

use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar};
use jiff::Timestamp;
use jiff::civil::Time;
use mbhmpi_history::{Certainty, Choice, Fix, Options, Origin, Progress, Reading};
use mbhmpi_miner::Finding;
use miette::{Result, bail, miette};
use serde::Deserialize;

use crate::changes::explain;
use crate::output::{self, inert};
use crate::settings;

const FINDING: &str = "Finding fixes";
const GITHUB: &str = "GitHub (a token is read from GITHUB_TOKEN or GH_TOKEN)";

#[derive(clap::Args)]
pub(super) struct SearchFlags {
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
    habits: Habits,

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
struct Habits {
    /// A fix is a change whose title or body has this regex, in place of the usual words
    #[arg(long, value_name = "REGEX")]
    fix_pattern: Option<String>,

    /// A pull request with this label is a fix, in place of the usual labels; may be repeated
    #[arg(long = "fix-label", value_name = "LABEL")]
    fix_labels: Vec<String>,

    /// Leave out these paths, besides tests and docs; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,

    /// Only fixes that are at least this certain [default: doubtful]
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
    mine: Habits,
}

/// The flags and the settings together.
pub(super) struct Search {
    pub(super) options: Options,
    pub(super) choice: Choice,
    pub(super) finding: Finding,
}

impl Search {
    /// Gives the fixes of `origin` to `consume`, and shows the progress.
    pub(super) fn read(&self, origin: &Origin, consume: impl FnMut(Vec<Fix>)) -> Result<Reading> {
        let (name, bar) = (origin.to_string(), spinner());
        bar.set_message(inert(&name).into_owned());
        let observer = |step| show(&bar, &name, step);
        let reading = origin.read_chosen(&self.options, &self.choice, &observer, consume);
        bar.finish_and_clear();
        let reading = reading.map_err(explain)?;
        if reading.lacks_pull_requests {
            output::note(inert(&format!(
                "{name}: its pull requests are turned off, so only its default branch is read"
            )));
        }
        Ok(reading)
    }
}

impl SearchFlags {
    pub(super) fn resolve(&self) -> Result<Search> {
        let (flags, saved) = (&self.habits, settings::section::<Settings>(Path::new(""))?.mine);
        let labels =
            if flags.fix_labels.is_empty() { &saved.fix_labels } else { &flags.fix_labels };
        let finding = Finding {
            fix_pattern: flags.fix_pattern.clone().or(saved.fix_pattern.clone()),
            fix_labels: labels.clone(),
            exclude: [&flags.exclude[..], &saved.exclude].concat(),
        };
        Ok(Search { options: self.options(&finding)?, choice: self.choice(&saved), finding })
    }

    pub(super) fn has_skips(&self) -> bool {
        !self.habits.skip.is_empty()
    }

    fn choice(&self, saved: &Habits) -> Choice {
        Choice {
            commits: self.commits.clone(),
            pulls: self.pulls.clone(),
            certainty: self.habits.certainty.or(saved.certainty).map(|level| match level {
                Level::Sure => Certainty::Sure,
                Level::Likely => Certainty::Likely,
                Level::Doubtful => Certainty::Doubtful,
            }),
            skipped: [&self.habits.skip[..], &saved.skip].concat(),
            ..Choice::default()
        }
    }

    fn options(&self, finding: &Finding) -> Result<Options> {
        if self.since.zip(self.until).is_some_and(|(since, until)| since > until) {
            bail!("--since is later than --until");
        }
        let pattern = finding.fix_pattern.as_deref().map(Options::pattern);
        let exclude = Options::globs(finding.exclude.iter());
        let refuse = |name: &str, error: String| miette!("bad {name}: {}", inert(&error));
        Ok(Options {
            since: self.since,
            until: self.until,
            fix_pattern: pattern.transpose().map_err(|e| refuse("fix-pattern", e.to_string()))?,
            fix_labels: finding.fix_labels.clone(),
            exclude: exclude.map_err(|e| refuse("exclude", e.to_string()))?,
            api_url: self.api_url.clone().filter(|url| !url.is_empty()),
            token: Options::token_in_environment(),
            cache_dir: self.cache_dir.clone(),
            max_wait: Duration::from_secs(self.max_wait),
        })
    }
}

fn instant(text: &str, time: Time) -> Result<Timestamp, &'static str> {
    Options::instant(text, time).ok_or("expected a day such as 2024-03-31, or 2024-03-31T12:00:00Z")
}

/// For work of unknown length. It is hidden when stderr is not a terminal.
pub(super) fn spinner() -> ProgressBar {
    let spinner = ProgressBar::new_spinner();
    spinner.enable_steady_tick(Duration::from_millis(120));
    spinner
}

fn show(bar: &ProgressBar, source: &str, step: Progress) {
    let say = |text: &str| bar.set_message(inert(&format!("{source}: {text}")).into_owned());
    // A pause goes to logs too, where there is no bar and it would look like a hang.
    let announce = |text: &str| bar.suspend(|| output::note(inert(&format!("{source}: {text}"))));
    match step {
        Progress::Renamed(name) => announce(&format!("it is now called {name}")),
        Progress::Listing { known } => say(&format!("listing pull requests ({known} merged)")),
        Progress::Fetching(what) => say(&format!("fetching {what}")),
        Progress::Queued => announce("waiting for another run that uses the same cache"),
        Progress::Waiting { pause, reason } => {
            let pause = HumanDuration(pause.max(Duration::from_secs(1)));
            announce(&format!("{reason}; trying again in {pause}"));
        }
        Progress::Reading { done: 0, total } => {
            bar.reset();
            bar.set_style(output::progress(0).style());
            bar.set_length(total as u64);
            say("reading fixes");
        }
        Progress::Reading { done, .. } => bar.set_position(done as u64),
    }
}
