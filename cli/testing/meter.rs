//! Showing how far a run has come: a bar on a terminal, and a line now and then in a log.

use std::io::IsTerminal;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use mbhmpi_runner::Event;

use crate::output::{self, count, inert};

/// A log gets its first line after this long. The pauses then double up to the longest.
const FIRST_PAUSE: Duration = Duration::from_secs(4);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub(crate) struct Meter(Arc<Mutex<Reading>>);

pub(crate) struct Reading {
    bar: ProgressBar,
    stage: Stage,
    /// When the first mutant of this stage was done.
    first_done: Option<Instant>,
    /// The time left by the run's own estimate, which knows that mutants differ in cost.
    forecast: Option<Duration>,
    /// Whether the store is up to date with the project.
    pub(crate) is_reviewed: bool,
    pub(crate) tested: usize,
    missed: usize,
    rejected: usize,
    /// How far the baseline has come, while it is being taken.
    baseline: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Listing,
    Testing,
    TypeChecking,
    Finished,
}

impl Meter {
    pub(crate) fn start() -> Self {
        let meter = Self(Arc::new(Mutex::new(Reading {
            bar: ProgressBar::hidden(),
            stage: Stage::Listing,
            first_done: None,
            forecast: None,
            is_reviewed: false,
            tested: 0,
            missed: 0,
            rejected: 0,
            baseline: None,
        })));
        if !std::io::stderr().is_terminal() {
            let meter = meter.clone();
            std::thread::spawn(move || meter.keep_log());
        }
        meter
    }

    /// The run waits at its next event for as long as this is held.
    pub(crate) fn read(&self) -> MutexGuard<'_, Reading> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn keep_log(&self) {
        let (started, mut pause) = (Instant::now(), FIRST_PAUSE);
        loop {
            std::thread::sleep(pause);
            pause = LONGEST_PAUSE.min(2 * pause);
            let Some(line) = self.read().line() else { return };
            output::note(format_args!("[{} s] {line}", started.elapsed().as_secs()));
        }
    }
}

impl Reading {
    pub(crate) fn show(&mut self, event: Event<'_>) {
        match event {
            Event::Reviewed => self.is_reviewed = true,
            Event::Baseline(due) => {
                self.note(format!(
                    "Running the tests as they are, then on {}.",
                    count(due, "mutant")
                ));
                self.begin(Stage::Testing, due);
            }
            Event::BaselineProgress(done, count) => {
                self.show_baseline(format!("Ran {done} of {count} tests with no mutant"));
            }
            Event::PlainBaseline => {
                self.show_baseline("Running the tests again with no mutant, plainly".to_owned());
            }
            Event::BaselineDone(due) => {
                self.baseline = None;
                self.bar.set_length(due as u64);
            }
            Event::Outlook(why) => self.note(format!("This run will be long: {why}.")),
            Event::TimeLeft(left) => self.forecast = Some(left),
            Event::OneWorker(why) => {
                self.note(format!("Using one worker: the tests {why}."));
            }
            Event::NoForks(why) => {
                self.note(format!("Each mutant gets a new process: {why}."));
            }
            Event::Judged(mutant, status) => {
                self.tested += 1;
                self.missed += usize::from(status.is_missed());
                self.advance(format!("{} missed  {}", self.missed, inert(&mutant.file)));
            }
            Event::LeftOut(tests) => {
                let number = count(tests.len(), "failing test");
                self.note(format!("Leaving out {number}:\n  {}", tests.join("\n  ")));
            }
            Event::Flaky(test) => {
                self.note(format!("{test} is flaky, so mutants are judged without it."));
            }
            Event::Withdrawn => {
                self.tested -= 1;
                self.bar.dec(1);
            }
            Event::TypeChecking(survivors) => {
                self.note(format!("Running the type checker on {}.", count(survivors, "survivor")));
                self.begin(Stage::TypeChecking, survivors);
            }
            Event::TypeChecked { is_rejected } => {
                self.rejected += usize::from(is_rejected);
                self.advance(format!("{} rejected", self.rejected));
            }
            Event::NotTypeChecked(left) => {
                self.note(format!("No time was left to type-check {}.", count(left, "survivor")));
            }
            Event::TypeCheckerIgnores(file) => self.note(format!(
                "The type checker does not read {file}. Give it paths from the project's root."
            )),
        }
    }

    pub(crate) fn finish(&mut self) {
        self.bar.finish_and_clear();
        if std::mem::replace(&mut self.stage, Stage::Finished) == Stage::TypeChecking {
            self.note(format!("The type checker killed {}.", count(self.rejected, "survivor")));
        }
    }

    fn begin(&mut self, stage: Stage, mutants: usize) {
        self.bar.finish_and_clear();
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len}{prefix}  {wide_msg}");
        let style = style.expect("the template is well formed");
        self.bar = ProgressBar::new(mutants as u64).with_style(style);
        (self.stage, self.first_done, self.forecast) = (stage, None, None);
    }

    fn show_baseline(&mut self, progress: String) {
        self.bar.set_message(self.baseline.insert(progress).clone());
    }

    fn advance(&mut self, message: String) {
        self.first_done.get_or_insert_with(Instant::now);
        if let Some(left) = self.time_left() {
            self.bar.set_prefix(format!(", {left:#} left"));
        }
        self.bar.set_message(message);
        self.bar.inc(1);
    }

    fn time_left(&self) -> Option<HumanDuration> {
        let (done, all) = (self.bar.position(), self.bar.length().unwrap_or(0));
        let first = self.first_done.filter(|_| done > 1 && self.baseline.is_none())?;
        let by_count = || first.elapsed().mul_f64(all.saturating_sub(done) as f64 / done as f64);
        Some(HumanDuration(self.forecast.unwrap_or_else(by_count)))
    }

    fn note(&self, message: String) {
        self.bar.suspend(|| output::note(inert(&message)));
    }

    /// A line for the log, unless the run is over.
    fn line(&self) -> Option<String> {
        let (done, all) = (self.bar.position(), self.bar.length().unwrap_or(0));
        let so_far = match self.stage {
            Stage::Finished => return None,
            Stage::Listing => return Some("Listing the mutants.".to_owned()),
            Stage::Testing if let Some(progress) = &self.baseline => {
                let caught = count(self.tested, "mutant");
                return Some(format!("{progress}; {caught} caught meanwhile."));
            }
            Stage::Testing if done == all => {
                return Some("Checking the survivors in plain runs.".to_owned());
            }
            Stage::Testing if done == 0 => return Some("No mutant has a verdict yet.".to_owned()),
            Stage::Testing => format!("Tested {done} of {all} mutants, {} missed", self.missed),
            Stage::TypeChecking => format!("Type-checked {done} of {all} survivors"),
        };
        Some(match self.time_left() {
            Some(left) => format!("{so_far}; about {left} left."),
            None => so_far + ".",
        })
    }
}
