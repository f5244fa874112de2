//! `results`: the verdicts of the last run.

use miette::Result;

use super::summary::{self, BOLD, STATUSES};
use super::{all, stored_results};
use crate::exit::Exit;
use crate::output::{self, count};

#[derive(clap::Args)]
pub(crate) struct ListResults {
    /// Print every mutant with its status, as one JSON object a line
    #[arg(long)]
    json: bool,
    /// List the caught and skipped mutants too
    #[arg(long)]
    all: bool,
}

impl ListResults {
    pub(super) fn run(self) -> Result<Exit> {
        let results = stored_results()?;
        if self.json {
            all(&results).try_for_each(|(_, judged)| output::json(judged))?;
        } else {
            for status in STATUSES.into_iter().filter(|status| self.all || status.is_missed()) {
                let mutants = summary::most_like_real_bugs(&results, |own| own == status);
                let lines: String = mutants.into_iter().map(summary::line).collect();
                if !lines.is_empty() {
                    let (name, meaning, _) = summary::words(status);
                    output::styled(format!("{BOLD}{name}{BOLD:#} ({meaning})\n{lines}\n"))?;
                }
            }
            output::styled(summary::totals(&results))?;
        }
        if results.pending > 0 {
            let pending = count(results.pending, "mutant");
            output::note(format_args!(
                "Not tested yet: {pending}. `mbhmpi run` goes on with them."
            ));
        }
        Ok(Exit::Done)
    }
}
