//! `history`: the kinds of fault that each person tends to miss.

use std::path::Path;

use mbhmpi_inspection::History;
use miette::Result;

use super::report::{BOLD, DIM};

use crate::exit::Exit;

use crate::output::{self, inert};

#[derive(clap::Args)]
pub(crate) struct ShowHistory {
    /// Show only this person
    #[arg(long, value_name = "NAME")]
    person: Option<String>,
    /// Print one JSON object for each person and operator
    #[arg(long)]
    json: bool,
}

impl ShowHistory {
    pub(super) fn run(self) -> Result<Exit> {
        let mut tendencies = History::load(Path::new(".")).map_err(output::report)?.tendencies();
        tendencies.retain(|tendency| {
            self.person.as_ref().is_none_or(|person| *person == tendency.person)
        });
        if tendencies.is_empty() {
            output::note(
                "No history yet: `inspect`, `score --person NAME` and `grade --record` keep one.",
            );
        }
        if self.json {
            return tendencies.iter().try_for_each(output::json).map(|()| Exit::Done);
        }
        for rows in tendencies.chunk_by(|a, b| a.person == b.person) {
            let mut text = format!(
                "{BOLD}{}{BOLD:#}\n{DIM}  missed  hinted  operator{DIM:#}\n",
                inert(&rows[0].person)
            );
            for row in rows {
                let share = format!("{} of {}", row.missed, row.planted);
                let ask =
                    row.ask.as_deref().filter(|_| row.missed + row.hinted > 0).unwrap_or_default();
                text += format!(
                    "{share:>8}  {:6}  {:24}  {}",
                    row.hinted,
                    inert(&row.operator),
                    inert(ask)
                )
                .trim_end();
                text += "\n";
            }
            output::styled(text)?;
        }
        Ok(Exit::Done)
    }
}
