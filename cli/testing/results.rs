//! `results`: the verdicts of the last run.

use std::path::PathBuf;

use mbhmpi_runner::{Filter, Judged, LastRun, Results};
use miette::{IntoDiagnostic, Result};

use super::summary::{self, STATUSES, section};
use super::{chosen_results, report, test_records};
use crate::exit::Exit;
use crate::output::{self, inert};
use crate::reporting::formats::wording;

#[derive(clap::Args)]
pub(crate) struct ListResults {
    /// Directories, files, FILE::FUNCTION, FILE:FIRST-LAST or mutant ids [default: the project]
    #[arg(value_name = "TARGET")]
    targets: Vec<PathBuf>,
    /// Print every mutant with its status, as one JSON object a line
    #[arg(long)]
    json: bool,
    /// List the caught, skipped and accepted mutants too
    #[arg(long)]
    all: bool,
    /// List the tests with what each kills, after `run --all-killers`
    #[arg(long, conflicts_with = "all")]
    tests: bool,
}

impl ListResults {
    pub(super) fn run(self) -> Result<Exit> {
        let last = chosen_results(&self.targets)?;
        if self.tests {
            return test_records::print(&last, self.json).map(|()| Exit::Done);
        }
        let totals = last.totals().map_err(report)?;
        if self.json {
            print_json(&last)?;
        } else {
            let results = last.load(if self.all { Filter::All } else { Filter::FilesWithMisses });
            let results = results.map_err(report)?;
            output::styled(summary::all_gaps(&results))?;
            output::styled(summary::unchecked(&last.load(Filter::Unchecked).map_err(report)?))?;
            if self.all {
                output::styled(the_rest(&results))?;
            }
            output::styled(summary::totals(&totals))?;
        }
        summary::note_stale_entries(&last, usize::MAX)?;
        let shortfalls = last.shortfalls().map_err(report)?;
        if !shortfalls.is_empty() {
            output::note(inert(&wording::shortfalls(&shortfalls)));
        }
        if !totals.is_whole() || totals.is_edited {
            output::note(
                "Some verdicts are missing or out of date. `mbhmpi run` goes on with them.",
            );
        }
        Ok(Exit::Done)
    }
}

#[derive(serde::Serialize)]
struct JsonLine<'r> {
    #[serde(flatten)]
    judged: &'r Judged,
    #[serde(skip_serializing_if = "Option::is_none")]
    killers: Option<Vec<&'r str>>,
}

fn print_json(last: &LastRun) -> Result<()> {
    let matrix = last.kill_matrix().map_err(report)?;
    for name in last.file_names().map_err(report)? {
        let mut lines = String::new();
        for judged in last.load(Filter::File(&name)).map_err(report)?.mutants() {
            let line = JsonLine { judged, killers: matrix.killers_of(&judged.mutant.id) };
            lines += &serde_json::to_string(&line).into_diagnostic()?;
            lines.push('\n');
        }
        output::json_lines(&lines)?;
        output::stop_if_closed()?;
    }
    Ok(())
}

/// The accepted mutants with their reasons, and then those that are not missed.
fn the_rest(results: &Results) -> String {
    let accepted = results.mutants().filter_map(|judged| {
        let reason = inert(judged.accepted.as_ref()?);
        let indented: String = reason.lines().map(|line| format!("{:14}{line}\n", "")).collect();
        Some(summary::line(judged) + &indented)
    });
    let mut text = section("accepted", "missed, for a reason", accepted.collect());
    for status in STATUSES.into_iter().filter(|status| !status.is_missed()) {
        let lines = results.mutants().filter(|judged| judged.status == status).map(summary::line);
        text += &section(wording::status(status), summary::meaning(status).0, lines.collect());
    }
    text
}
