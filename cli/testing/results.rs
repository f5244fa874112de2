//! `results`: the verdicts of the last run.

use mbhmpi_runner::{Filter, Findings, Judged, LastRun};
use miette::{IntoDiagnostic, Result};
use serde::Serialize;

use super::summary::{self, BOLD, STATUSES};
use super::{all, last_run, report};
use crate::exit::Exit;
use crate::output::{self, inert};

#[derive(clap::Args)]
pub(crate) struct ListResults {
    /// Print every mutant with its status, as one JSON object a line
    #[arg(long)]
    json: bool,
    /// List the caught, skipped and accepted mutants too
    #[arg(long)]
    all: bool,
}

/// A line of `results --json`.
#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    judged: &'a Judged,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    tests: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    accepted: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    out_of_date: bool,
}

impl ListResults {
    pub(super) fn run(self) -> Result<Exit> {
        let last = last_run()?;
        let totals = last.totals().map_err(report)?;
        if self.json {
            print_json(&last)?;
        } else {
            let findings = last.load(if self.all { Filter::All } else { Filter::FilesWithMisses });
            let findings = findings.map_err(report)?;
            output::styled(summary::all_gaps(&findings))?;
            if self.all {
                output::styled(the_rest(&findings))?;
            }
            output::styled(summary::totals(&totals))?;
        }
        summary::note_stale_entries(&last, usize::MAX)?;
        if !totals.is_whole() || totals.is_edited {
            output::note(
                "Some verdicts are missing or out of date. `mbhmpi run` goes on with them.",
            );
        }
        Ok(Exit::Done)
    }
}

fn print_json(last: &LastRun) -> Result<()> {
    for name in last.file_names().map_err(report)? {
        let Findings { results, notes } = last.load(Filter::File(&name)).map_err(report)?;
        let mut text = Vec::new();
        for (_, judged) in all(&results) {
            let line = Line {
                judged,
                reason: notes.reason(judged),
                tests: notes.tests(judged),
                accepted: notes.accepted(judged),
                out_of_date: notes.is_out_of_date(judged),
            };
            serde_json::to_writer(&mut text, &line).into_diagnostic()?;
            text.push(b'\n');
        }
        output::data(text)?;
    }
    Ok(())
}

/// The accepted mutants with their reasons, and then those that are not missed.
fn the_rest(Findings { results, notes }: &Findings) -> String {
    let mutants = || all(results).map(|(_, judged)| judged);
    let section = |name: &str, meaning: &str, lines: String| match lines.is_empty() {
        true => lines,
        false => format!("{BOLD}{name}{BOLD:#} ({meaning})\n{lines}\n"),
    };
    let accepted = mutants().filter_map(|judged| {
        Some(format!(
            "{}{:14}{}\n",
            summary::line(notes, judged),
            "",
            inert(notes.accepted(judged)?)
        ))
    });
    let mut text = section("accepted", "missed, for a reason", accepted.collect());
    for status in STATUSES.into_iter().filter(|status| !status.is_missed()) {
        let lines = mutants().filter(|judged| judged.status == status);
        let (name, meaning, _) = summary::words(status);
        text += &section(name, meaning, lines.map(|judged| summary::line(notes, judged)).collect());
    }
    text
}
