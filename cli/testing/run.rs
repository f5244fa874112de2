//! `run`: mutation testing.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Instant;

use indicatif::ProgressBar;
use mbhmpi_runner::{Progress, Selection, Settings};
use miette::Result;

use super::selection::Choice;
use super::summary::{self, Threshold};
use super::{ROOT, listing, report};
use crate::exit::Exit;
use crate::output::{self, count, inert};
use crate::packs::Rules;
use crate::{files, settings};

#[derive(clap::Args)]
pub(crate) struct Run {
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    rules: Rules,
    /// How many mutants to test at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    #[command(flatten)]
    threshold: Threshold,
    /// Put each survivor to the whole suite in a new process as well
    #[arg(long)]
    confirm: bool,
    /// A shell command to run in place of pytest; it fails to kill a mutant
    #[arg(long, value_name = "COMMAND")]
    test_command: Option<String>,
    /// The Python to test with [default: the active or local virtualenv's]
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
}

impl Run {
    pub(super) fn run(self) -> Result<Exit> {
        let (root, started) = (Path::new(ROOT), Instant::now());
        let mut settings = settings::section::<Settings>(root)?.completed(root).map_err(report)?;
        settings.jobs = self.jobs.map(NonZero::get).or(settings.jobs);
        settings.test_command = self.test_command.or(settings.test_command);
        settings.python = self.python.or(settings.python);

        let listings = listing::list(&settings, &self.rules, &self.choice.paths()?)?;
        let chosen = self.choice.resolve(&listings)?;
        let state = &files::state_directory(root)?;
        let run = mbhmpi_runner::Run { root, state, settings: &settings, confirm: self.confirm };
        let mut meter = Meter { bar: ProgressBar::hidden(), judged: 0, missed: 0 };
        let results = run.judge(
            listings,
            |mutant| chosen.get(&mutant.id).copied().unwrap_or(Selection::Leave),
            |progress| meter.show(progress),
        );
        meter.bar.finish_and_clear();
        let mut results = results.map_err(report)?;

        for file in &mut results.files {
            file.mutants.retain(|judged| chosen.contains_key(&judged.mutant.id));
        }
        let seconds = started.elapsed().as_secs_f64();
        output::note(format_args!("Tested {} in {seconds:.1} s.", count(meter.judged, "mutant")));
        summary::show(&results)?;
        Ok(self.threshold.exit(&results))
    }
}

struct Meter {
    bar: ProgressBar,
    judged: usize,
    missed: usize,
}

impl Meter {
    fn show(&mut self, progress: Progress<'_>) {
        match progress {
            Progress::Baseline(due) => {
                let mutants = count(due, "mutant");
                output::note(format_args!("Running the tests as they are, then on {mutants}."));
                self.bar = output::progress(due as u64);
            }
            Progress::OneWorker(why) => {
                output::note(format_args!("Using one worker: the tests {}.", inert(why)));
            }
            Progress::NoForks(why) => {
                output::note(format_args!("Each mutant gets a new process: {}.", inert(why)));
            }
            Progress::Judged(mutant, status) => {
                if self.judged == 0 {
                    self.bar.reset_eta();
                }
                self.judged += 1;
                self.missed += usize::from(status.is_missed());
                self.bar.set_message(format!("{} missed  {}", self.missed, inert(&mutant.file)));
                self.bar.inc(1);
            }
        }
    }
}
