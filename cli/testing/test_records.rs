//! `results --tests`: what each test kills.

use std::cmp::Reverse;

use mbhmpi_runner::{Filter, LastRun, Status, TestRecord};
use miette::{Result, ensure};

use super::report;
use super::summary::{BOLD, section};
use crate::output::{self, count, inert};

pub(super) fn print(last: &LastRun, as_json: bool) -> Result<()> {
    let (matrix, totals) = (last.kill_matrix().map_err(report)?, last.totals().map_err(report)?);
    ensure!(
        !matrix.mutants.is_empty() && (matrix.has_killers || totals.caught() == 0),
        help = "`mbhmpi run --all-killers` finds that",
        "it is not known which tests kill these mutants"
    );
    let mut records = matrix.by_test();
    if as_json {
        records.iter().try_for_each(output::json)?;
    } else {
        records.sort_by_key(|record| (Reverse(record.kills), Reverse(record.runs)));
        output::styled(text(&records))?;
    }
    let results = last.load(Filter::All).map_err(report)?;
    let mut killed = results.mutants().filter(|judged| judged.status == Status::Killed);
    let lacks_some = killed.any(|judged| !matrix.mutants.contains_key(&judged.mutant.id));
    if lacks_some || totals.is_edited || !totals.is_whole() {
        output::note(
            "The killers of some mutants are unknown or out of date, so a test may kill more. \
             `mbhmpi run --all-killers` finds them.",
        );
    }
    Ok(())
}

fn text(records: &[TestRecord<'_>]) -> String {
    let row = |record: &TestRecord<'_>| {
        let TestRecord { test, runs, kills, kills_alone } = record;
        format!("{runs:>7}{kills:>7}{kills_alone:>7}  {}\n", inert(test))
    };
    let (running, apart): (Vec<_>, Vec<_>) = records.iter().partition(|record| record.runs > 0);
    let (killing, idle): (Vec<_>, Vec<_>) =
        running.into_iter().partition(|record| record.kills > 0);
    let mut text = format!("{BOLD}   runs  kills  alone  test{BOLD:#}\n");
    text.extend(killing.iter().copied().map(row));
    text += "\n";
    let rows = idle.iter().copied().map(row).collect();
    text += &section("kill nothing", "they run mutated code, and pass with every mutant", rows);
    text + &format!(
        "{}: {} with a kill, {} with none, and {} that no mutant touches.\n",
        count(records.len(), "test"),
        killing.len(),
        idle.len(),
        apart.len()
    )
}
