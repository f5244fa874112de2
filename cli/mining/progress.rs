//! Shows what mining is busy with.

use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};
use mbhmpi_history::Progress;
use mbhmpi_miner::Event;

use crate::output::{self, inert};

/// A line on stderr, hidden when that is not a terminal, and cleared when the meter is dropped.
pub(super) struct Meter(ProgressBar);

impl Meter {
    pub(super) fn new() -> Self {
        let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        spinner.enable_steady_tick(Duration::from_millis(120));
        Self(spinner)
    }

    pub(super) fn saying(message: &'static str) -> Self {
        let meter = Self::new();
        meter.0.set_message(message);
        meter
    }

    pub(super) fn show(&self, source: &str, event: Event) {
        let bar = &self.0;
        let say = |text: &str| bar.set_message(inert(&format!("{source}: {text}")).into_owned());
        // These go to logs too, where there is no bar and a pause would look like a hang.
        let announce =
            |text: &str| bar.suspend(|| output::note(inert(&format!("{source}: {text}"))));
        match event {
            Event::Started => {
                bar.set_style(ProgressStyle::default_spinner());
                bar.set_message(inert(source).into_owned());
            }
            Event::LaterSnapshot => {
                announce(
                    "--until leaves out its later fixes, but its current code is as extracted",
                );
            }
            Event::AlreadyMasked => {
                announce("its strings stay masked, as it was extracted without --keep-strings");
            }
            Event::Damaged(error) => announce(&format!("{error}. It will be made anew.")),
            Event::History(Progress::Renamed(name)) => {
                announce(&format!("it is now called {name}"))
            }
            Event::History(Progress::NoPullRequests) => {
                announce("its pull requests are turned off, so only its default branch is read");
            }
            Event::History(Progress::Listing { known }) => {
                say(&format!("listing pull requests ({known} merged)"));
            }
            Event::History(Progress::Fetching(what)) => say(&format!("fetching {what}")),
            Event::History(Progress::Queued) => {
                announce("waiting for another run that uses the same cache");
            }
            Event::History(Progress::Waiting { pause, reason }) => {
                let pause = HumanDuration(pause.max(Duration::from_secs(1)));
                announce(&format!("{reason}; trying again in {pause}"));
            }
            Event::History(Progress::Reading { done: 0, total }) => {
                bar.reset();
                bar.set_style(output::progress(0).style());
                bar.set_length(total as u64);
                say("reading fixes");
            }
            Event::History(Progress::Reading { done, .. }) => bar.set_position(done as u64),
        }
    }
}
