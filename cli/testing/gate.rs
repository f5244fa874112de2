//! The end of `run` and `merge`: the summary, and the flags that turn it into an exit code.

use mbhmpi_runner::{Decision, Failure, Shortfall};
use miette::{Result, miette};

use super::{last_run, report, summary};
use crate::exit::Exit;
use crate::output::{self, count, inert};
use crate::reporting::formats::wording;

#[derive(Clone, Copy, clap::Args)]
pub(super) struct Gate {
    /// Exit with 1 if the tests catch less than this percentage of the mutants, or with 2 if the
    /// results are incomplete
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    fail_under: Option<f64>,
    /// Exit with 1 if the tests miss a mutant that mbhmpi-accepted.toml does not accept, or with 2
    /// if the results are incomplete
    #[arg(long)]
    pub(super) fail_on_new: bool,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("expected a number from 0 to 100")
}

impl Gate {
    fn conditions(self) -> mbhmpi_runner::Gate {
        mbhmpi_runner::Gate { fail_under: self.fail_under, fail_on_new: self.fail_on_new }
    }

    pub(super) fn is_set(self) -> bool {
        self.conditions().is_set()
    }

    /// Prints the summary of the stored results, and decides on them.
    pub(super) fn conclude(self) -> Result<Exit> {
        let last = last_run()?;
        let summary = last.summary().map_err(report)?;
        output::styled(summary::text(&summary))?;
        summary::note_stale_entries(&last, summary::LEADING)?;
        let shortfalls = &summary.shortfalls;
        let failures = match self.conditions().decide(&summary.totals, shortfalls) {
            Decision::Pass => Vec::new(),
            Decision::Fail(failures) => failures,
            Decision::Undecided => {
                let missing = wording::shortfalls(shortfalls);
                return Err(miette!(
                    help = advice(&shortfalls[0]),
                    "the gate cannot pass on incomplete results. {}",
                    inert(&missing)
                ));
            }
        };
        if !shortfalls.is_empty() {
            output::note(inert(&wording::shortfalls(shortfalls)));
        }
        failures.iter().for_each(|failure| output::note(describe(failure)));
        Ok(if failures.is_empty() { Exit::Done } else { Exit::No })
    }
}

fn describe(failure: &Failure) -> String {
    match failure {
        Failure::ScoreUnder(least) => format!("The score is under {least}%."),
        Failure::NewMisses(number) => format!(
            "Missed and not accepted: {}. Add a test, or use `mbhmpi accept ID --reason TEXT`.",
            count(*number, "mutant")
        ),
    }
}

fn advice(shortfall: &Shortfall) -> &'static str {
    match shortfall {
        Shortfall::MissingShards(_)
        | Shortfall::ShardsOfDifferentCode
        | Shortfall::ShardsOfDifferentChoices => {
            "merge all the shards of one run, made from one commit with the same arguments"
        }
        Shortfall::UnreadableFiles(_) => {
            "mend what cannot be read, or leave it out with `exclude` in [tool.mbhmpi]"
        }
        _ => "the next `mbhmpi run` goes on from here",
    }
}
