//! The account of a mining run, for a person.

use anstyle::Style;
use indicatif::HumanCount;
use mbhmpi_history::{Skip, Tally};

use crate::output::inert;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

pub(super) fn of_sources(tallies: &[(String, Tally)]) -> String {
    let mut text = String::new();
    for (name, tally) in tallies {
        let (fixes, changes) =
            (count(tally.fixes, "fix", "fixes"), count(tally.changes, "change", "changes"));
        text += &format!("{BOLD}{}{BOLD:#}: {fixes} among {changes}\n", inert(name));
        let described = |(reason, &number): (&Skip, _)| (number, reason.describe());
        text += &left_out("left out", tally.skipped.iter().map(described));
        text +=
            &left_out("files left out of those fixes", tally.skipped_files.iter().map(described));
        if tally.skipped.contains_key(&Skip::MissingObject) {
            text += "  A full clone, or the repository's GitHub name, may give more.\n";
        } else if tally.fixes == 0 && tally.skipped.contains_key(&Skip::NotAFix) {
            text += "  If the project marks fixes its own way, use --fix-pattern or --fix-label.\n";
        }
    }
    text
}

fn left_out<'a>(heading: &str, reasons: impl IntoIterator<Item = (usize, &'a str)>) -> String {
    let reasons = reasons.into_iter().filter(|&(number, _)| number > 0);
    let rows: String = reasons
        .map(|(number, reason)| {
            format!("  {:>7} {reason}\n", HumanCount(number as u64).to_string())
        })
        .collect();
    if rows.is_empty() { rows } else { format!("{DIM}  {heading}:\n{rows}{DIM:#}") }
}

fn count(number: usize, one: &str, many: &str) -> String {
    format!("{} {}", HumanCount(number as u64), if number == 1 { one } else { many })
}
