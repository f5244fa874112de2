//! The flags that turn results into an exit code.

use mbhmpi_runner::Totals;

use crate::exit::Exit;
use crate::output::{self, count};

#[derive(clap::Args)]
pub(super) struct Gate {
    /// Exit with 1 if the tests catch less than this percentage of the mutants
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    fail_under: Option<f64>,
    /// Exit with 1 if the tests miss a mutant that mbhmpi-accepted.toml does not accept
    #[arg(long)]
    pub(super) fail_on_new: bool,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("expected a number from 0 to 100")
}

impl Gate {
    pub(super) fn exit(&self, totals: &Totals) -> Exit {
        let mut exit = Exit::Done;
        if let (Some(least), Some(score)) = (self.fail_under, totals.score_so_far())
            && score < least
        {
            let so_far = if totals.is_whole() { "" } else { " so far" };
            output::note(format_args!("The score{so_far} is under {least}%."));
            exit = Exit::No;
        }
        if self.fail_on_new && totals.new > 0 {
            output::note(format_args!(
                "Missed and not accepted: {}. Add a test, or use `mbhmpi accept ID --reason TEXT`.",
                count(totals.new, "mutant")
            ));
            exit = Exit::No;
        }
        let is_set = self.fail_on_new || self.fail_under.is_some();
        if is_set && exit == Exit::Done && !totals.is_whole() {
            output::note(
                "This passes on the mutants that were tested, and says nothing of the rest.",
            );
        }
        exit
    }
}
