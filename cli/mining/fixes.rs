//! `fixes`: what a source yields, for trying out a pattern, a label or a date.

use jiff::Timestamp;
use mbhmpi_history::{Certainty, LeftOut, Options, Skip};
use mbhmpi_miner::{Batch, Record};
use miette::Result;
use serde::Serialize;

use super::sources::SourceFlags;
use super::summary;
use crate::exit::Exit;
use crate::output::{self, inert};

#[derive(clap::Args)]
pub(crate) struct Fixes {
    /// List the changes that are not taken for fixes, each with the reason
    #[arg(long)]
    left_out: bool,

    /// Print one JSON object a line
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    sources: SourceFlags,
}

#[derive(Serialize)]
struct Line<'a> {
    reference: String,
    title: &'a str,
    link: Option<&'a str>,
    date: Option<Timestamp>,
    certainty: Certainty,
    files: Vec<&'a str>,
}

#[derive(Serialize)]
struct LeftOutLine<'a> {
    reference: &'a str,
    title: &'a str,
    link: Option<&'a str>,
    date: Option<Timestamp>,
    reason: Skip,
}

impl Fixes {
    pub(crate) fn run(self) -> Result<Exit> {
        let lists_left_out = self.left_out;
        let sources = self.sources.open_with(|options| Options { lists_left_out, ..options })?;
        let mut printed = Ok(());
        let tallies = self.sources.read(&sources, |batch| {
            if let (Batch::Records(records), Ok(()), false) = (batch, &printed, self.left_out) {
                printed = records.iter().try_for_each(|fix| self.print(fix));
            }
        })?;
        printed?;
        for (name, tally) in tallies.iter().filter(|_| self.left_out) {
            tally.left_out.iter().try_for_each(|change| self.print_left_out(change))?;
            if tally.left_out.len() < tally.changes - tally.fixes {
                let name = inert(name);
                output::note(format!("{name}: an extract only counts what was left out."));
            }
        }
        output::note(summary::of_sources(&tallies).trim_end());
        Ok(Exit::Done)
    }

    fn print(&self, fix: &Record) -> Result<()> {
        if self.json {
            return output::json(&Line {
                reference: fix.citation(),
                title: &fix.title,
                link: fix.link.as_deref(),
                date: fix.date,
                certainty: fix.certainty,
                files: fix.paths().collect(),
            });
        }
        let certainty = format!("{:?}", fix.certainty).to_lowercase();
        print_row(fix.date, &format!("{certainty:8}  {}  {}", fix.citation(), fix.title))
    }

    fn print_left_out(&self, change: &LeftOut) -> Result<()> {
        let LeftOut { citation, title, link, date, reason } = change;
        if self.json {
            let (link, date, reason) = (link.as_deref(), *date, *reason);
            return output::json(&LeftOutLine { reference: citation, title, link, date, reason });
        }
        print_row(*date, &format!("{citation}  {title}  ({})", reason.describe()))
    }
}

fn print_row(date: Option<Timestamp>, rest: &str) -> Result<()> {
    let day = date.map(|date| date.strftime("%F").to_string()).unwrap_or_default();
    output::data(inert(&format!("{day:10}  {rest}")).replace('\n', " ") + "\n")
}
