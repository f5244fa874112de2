//! Showing how far the study has come: a bar on a terminal, and a line now and then in a log.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use mbhmpi_runner::suggest::Progress;

use crate::output::{self, count};

const PAUSE: Duration = Duration::from_secs(20);

pub(super) struct Meter {
    bar: ProgressBar,
    last_line: Mutex<Instant>,
}

impl Meter {
    pub(super) fn start(mutants: usize) -> Self {
        output::note(format_args!("Studying {}.", count(mutants, "missed mutant")));
        Self { bar: output::progress(mutants as u64), last_line: Mutex::new(Instant::now()) }
    }

    pub(super) fn show(&self, progress: Progress) {
        match progress {
            Progress::Studied(mutants) => {
                self.bar.inc(mutants as u64);
                let mut last_line = self.last_line.lock().unwrap_or_else(PoisonError::into_inner);
                if self.bar.is_hidden() && last_line.elapsed() > PAUSE {
                    *last_line = Instant::now();
                    let (done, all) = (self.bar.position(), self.bar.length().unwrap_or_default());
                    output::note(format_args!("Studied {done} of {all}."));
                }
            }
            Progress::Verifying(drafts) => {
                self.bar.finish_and_clear();
                if drafts > 0 {
                    output::note(format_args!(
                        "Verifying new tests for {}.",
                        count(drafts, "mutant")
                    ));
                }
            }
        }
    }
}
