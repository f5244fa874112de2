//! `score --findings`: a reviewer's score.

use std::path::Path;

use mbhmpi_inspection::{Key, Review, ReviewFinding};
use miette::{Result, miette};

use super::paths::{read_text, shown};
use super::report::{BOLD, DIM, GREEN, RED};
use crate::output::{self, count, inert};

const MAX_FINDINGS_BYTES: usize = 256 << 20;
const MOST_ALARMS: usize = 12;

pub(super) fn score(
    key: &Key,
    findings: &Path,
    baseline: Option<&Path>,
    is_json: bool,
) -> Result<()> {
    let baseline = baseline.map(read).transpose()?.unwrap_or_default();
    let review = Review::of(key, &read(findings)?, &baseline);
    if is_json { output::json(&review) } else { output::styled(text(&review)) }
}

fn read(path: &Path) -> Result<Vec<ReviewFinding>> {
    let text = read_text(path, MAX_FINDINGS_BYTES)?;
    let findings = ReviewFinding::read_all(&text).map_err(|error| {
        let help = "give SARIF, or lines that begin path:line";
        miette!(
            help = help,
            "cannot read findings from {}: {}",
            shown(path),
            inert(&error.to_string())
        )
    })?;
    if findings.is_empty() {
        output::note(format_args!("{} names no place, as `path:line` would.", shown(path)));
    }
    Ok(findings)
}

fn text(review: &Review) -> String {
    let mut text = format!("{BOLD}Planted faults{BOLD:#}\n");
    for fault in &review.mutations {
        let (status, style) = if fault.found { ("found", GREEN) } else { ("missed", RED) };
        let (file, operator) = (inert(&fault.file), inert(&fault.operator));
        text += &format!("  {style}{status:6}{style:#}  {file}:{}  {operator}\n", fault.line);
        if let Some(message) = fault.message.as_deref().filter(|message| !message.is_empty()) {
            text += &format!("    {DIM}{}{DIM:#}\n", inert(message));
        }
    }
    if !review.alarms.is_empty() {
        text += &format!("\n{BOLD}False alarms{BOLD:#}\n");
    }
    for ReviewFinding { file, line, message, .. } in review.alarms.iter().take(MOST_ALARMS) {
        text += &format!("  {}:{line}  {DIM}{}{DIM:#}\n", inert(file), inert(message));
    }
    if review.alarms.len() > MOST_ALARMS {
        text += &format!("  and {} more\n", review.alarms.len() - MOST_ALARMS);
    }
    text += &format!("\n{BOLD}  found  missed  operator{BOLD:#}\n");
    for tally in &review.operators {
        text += &format!("{:7}  {:6}  {}\n", tally.found, tally.missed, inert(&tally.operator));
    }
    text += &format!(
        "\nFound         {} of {}\nFalse alarms  {}\n",
        review.found,
        count(review.planted, "planted fault"),
        review.false_alarms,
    );
    if review.also_in_clean > 0 {
        text += &format!(
            "Left out      {} that the clean code gets too\n",
            count(review.also_in_clean, "finding")
        );
    }
    text
}
