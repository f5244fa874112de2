//! `eval`: how many of a history's real bugs a pack re-creates.

use std::fmt::Write;

use anstyle::Style;
use mbhmpi_miner::{Batch, Evaluation, Evaluator, Evidence, LargerBugs, Recall};
use miette::Result;
use similar::{ChangeTag, TextDiff};

use super::sources::SourceFlags;
use crate::exit::Exit;
use crate::output::{self, count, inert};
use crate::packs::Rules;

const BOLD: Style = Style::new().bold();
/// How many changed lines of a missed bug are shown.
const MAX_LINES: usize = 6;

#[derive(clap::Args)]
pub(crate) struct Eval {
    #[command(flatten)]
    rules: Rules,

    /// How many of the missed bugs to show; --json has them all
    #[arg(long, value_name = "N", default_value_t = 10)]
    missed: usize,

    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    sources: SourceFlags,
}

impl Eval {
    pub(crate) fn run(self) -> Result<Exit> {
        let matcher = self.rules.matcher(&["std:inspect"])?;
        let mut evaluator = Evaluator::new(&matcher);
        let tallies = self.sources.read(&self.sources.open(false)?, |batch| {
            if let Batch::Records(records) = batch {
                evaluator.add(&records);
            }
        })?;
        output::note(super::summary::of_sources(&tallies).trim_end());
        let evaluation = evaluator.finish();
        if self.json {
            output::json(&evaluation)?;
        } else {
            output::styled(report(&evaluation, self.missed))?;
        }
        Ok(Exit::Done)
    }
}

fn report(evaluation: &Evaluation, most_missed: usize) -> String {
    let Evaluation { bugs, recall, operators, missed, skipped, larger, .. } = evaluation;
    let mut text =
        format!("{BOLD}{}{BOLD:#} that a change to one statement repaired", count(*bugs, "bug"));
    _ = writeln!(text, " (fixes too large to try: {})", skipped.too_large - larger.bugs);
    if *bugs > 0 {
        text += &table(recall);
    }
    let (useful, idle): (Vec<_>, Vec<_>) = operators.iter().partition(|row| row.recreated > 0);
    if !useful.is_empty() {
        _ = writeln!(text, "\n{BOLD}re-created  at 10  mutants  operator{BOLD:#}");
    }
    for row in useful {
        let (all, early, name) = (row.recreated, row.recreated_at_10, inert(&row.name));
        _ = writeln!(text, "{all:>10}  {early:>5}  {:>7}  {name}", row.mutants);
    }
    if !idle.is_empty() {
        let mutants = count(idle.iter().map(|row| row.mutants).sum(), "mutant");
        _ = writeln!(text, "{} made {mutants} and no bug.", count(idle.len(), "operator"));
    }
    if !missed.is_empty() {
        _ = writeln!(
            text,
            "\n{BOLD}Missed: {}{BOLD:#} (- buggy, + fixed)",
            count(missed.len(), "bug")
        );
    }
    text.extend(missed.iter().rev().take(most_missed).map(missed_bug));
    if missed.len() > most_missed {
        _ = writeln!(text, "… and {} more; --missed N shows them.", missed.len() - most_missed);
    }
    text + &larger_bugs(larger)
}

fn larger_bugs(LargerBugs { bugs, recall, .. }: &LargerBugs) -> String {
    let heading = "that changes to two to five statements of a function repaired";
    match bugs {
        0 => String::new(),
        _ => format!("\n{BOLD}{}{BOLD:#} {heading}\n{}", count(*bugs, "larger bug"), table(recall)),
    }
}

fn table(recall: &[Recall]) -> String {
    let mut text = format!("\n{BOLD}limit  re-created  recall  mutants a function{BOLD:#}\n");
    for row in recall {
        let limit = row.limit.map_or("none".into(), |limit| limit.to_string());
        let (percent, mutants) = (100.0 * row.recall, row.mutants_per_function);
        _ = writeln!(text, "{limit:>5}  {:>10}  {percent:>5.1}%  {mutants:>18.1}", row.recreated);
    }
    text
}

fn missed_bug(bug: &Evidence) -> String {
    let diff = TextDiff::from_lines(&bug.buggy, &bug.fixed);
    let changed = diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Equal);
    let lines = changed
        .take(MAX_LINES)
        .map(|change| format!("  {} {}\n", change.tag(), change.value().trim()));
    let heading = format!("{}  {}", bug.citation, bug.title.lines().next().unwrap_or_default());
    inert(&format!("{}\n{}", heading.trim_end(), lines.collect::<String>())).into_owned()
}
