//! `accept`: recording the missed mutants that a team will live with.

use mbhmpi_runner::{ACCEPTED_FILE, Filter, Findings, LastRun};
use miette::{Result, bail};

use super::{all, find, last_run, report, summary};
use crate::exit::Exit;
use crate::output::{self, count, inert};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
pub(crate) struct Accept {
    /// The ids of missed mutants
    #[arg(value_name = "ID", group = "what", requires = "reason")]
    ids: Vec<String>,
    /// Accept every missed mutant that is not accepted yet
    #[arg(long, group = "what", requires = "reason", conflicts_with = "ids")]
    all: bool,
    /// Why no test needs to catch them
    #[arg(long, value_name = "TEXT", value_parser = reason)]
    reason: Option<String>,
    /// Remove the entries whose mutant is now killed or gone
    #[arg(long, group = "what")]
    prune: bool,
}

fn reason(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty()).ok_or("expected a few words")
}

impl Accept {
    pub(super) fn run(self) -> Result<Exit> {
        let last = last_run()?;
        if self.prune && last.is_edited() {
            bail!(help = "`mbhmpi run` first", "Python files have changed since the last run");
        }
        let chosen = self.chosen(&last)?;
        let stale = if self.prune { last.stale_entries().map_err(report)? } else { Vec::new() };
        let is_partial = self.all && !last.totals().map_err(report)?.is_whole();

        let (mut accepted, mut added) = (last.into_accepted(), 0);
        for (file, judged) in chosen.iter().flat_map(|findings| all(&findings.results)) {
            if !self.all || accepted.reason(&judged.mutant.id).is_none() {
                accepted.add(&judged.mutant, &file.source, self.reason.as_deref().unwrap_or(""));
                added += 1;
            }
        }
        stale.iter().for_each(|entry| accepted.remove(&entry.id));
        if added + stale.len() > 0 {
            output::write_file(ACCEPTED_FILE.as_ref(), accepted.to_text())?;
        }
        if self.all || !self.ids.is_empty() {
            output::note(format_args!("Accepted {} in {ACCEPTED_FILE}.", count(added, "mutant")));
        }
        if self.prune {
            let removed = count(stale.len(), "mutant");
            output::note(format_args!("Removed {removed} from {ACCEPTED_FILE}."));
        }
        if is_partial {
            output::note("Some mutants have no current verdict, so `mbhmpi run` may find more.");
        }
        Ok(Exit::Done)
    }

    fn chosen(&self, last: &LastRun) -> Result<Vec<Findings>> {
        if self.all {
            return Ok(vec![last.load(Filter::Missed).map_err(report)?]);
        }
        let missed = |id: &String| {
            let findings = find(last, id)?;
            if let Some((_, judged)) = all(&findings.results).find(|(_, j)| !j.status.is_missed()) {
                let (status, ..) = summary::words(judged.status);
                bail!("only a missed mutant can be accepted, and {} is {status}", inert(id));
            }
            Ok(findings)
        };
        self.ids.iter().map(missed).collect()
    }
}
