//! `fixes`: what a source yields, for trying out a pattern, a label or a date.

use jiff::Timestamp;
use mbhmpi_history::Certainty;
use mbhmpi_miner::{Batch, Record};
use miette::Result;
use serde::Serialize;

use super::sources::SourceFlags;
use super::summary;
use crate::exit::Exit;
use crate::output::{self, inert};

#[derive(clap::Args)]
pub(crate) struct Fixes {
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

impl Fixes {
    pub(crate) fn run(self) -> Result<Exit> {
        let mut printed = Ok(());
        let tallies = self.sources.read(&self.sources.open(false)?, |batch| {
            if let (Batch::Records(records), Ok(())) = (batch, &printed) {
                printed = records.iter().try_for_each(|fix| self.print(fix));
            }
        })?;
        printed?;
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
        let day = fix.date.map(|date| date.strftime("%F").to_string()).unwrap_or_default();
        let certainty = format!("{:?}", fix.certainty).to_lowercase();
        let line = format!("{day:10}  {certainty:8}  {}  {}", fix.citation(), fix.title);
        output::data(inert(&line).replace('\n', " ") + "\n")
    }
}
