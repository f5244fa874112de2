//! The account of a mining run, for a person.

use std::cmp::Reverse;

use anstyle::Style;
use indicatif::HumanCount;
use mbhmpi_history::{Skip, Tally};
use mbhmpi_miner::{Library, MinedOperator};

use crate::output::inert;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const SHOWN_OPERATORS: usize = 5;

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

pub(super) fn of_learning(tally: &mbhmpi_miner::Tally, library: &Library) -> String {
    let operators = count(library.operators.len(), "operator", "operators");
    let (edits, fixes) = (count(tally.edits, "edit", "edits"), count(tally.fixes, "fix", "fixes"));
    let mut text = format!("{BOLD}Learned {operators}{BOLD:#} from {edits} in {fixes}\n");
    text += &left_out(
        "left out",
        [
            (tally.reformatted, "fixes of layout, comments, annotations or imports alone"),
            (tally.too_large, "fixes too large to show one mistake"),
            (tally.unsampled, "fixes beyond the sample, which holds the plainest"),
            (tally.repeated, "edits that an earlier fix had made"),
            (
                tally.particular,
                "edits of no general kind, such as a changed message or half of a larger edit",
            ),
            (tally.python2, "files in Python 2"),
            (tally.unparsable, "other files that do not parse"),
            (library.known, "operators that --against already covers"),
        ],
    );
    let (specific, mut general): (Vec<_>, Vec<_>) =
        library.operators.iter().partition(|operator| operator.specific);
    general.sort_by_key(|operator| Reverse(operator.support));
    let has_places = specific.iter().any(|operator| operator.places.is_some());
    let column =
        if has_places { "the places where each can be made today" } else { "the number of fixes" };
    let mistakes = count(specific.len(), "specific mistake", "specific mistakes");
    text += &listed(&format!("{mistakes}; the latest, with {column}"), &specific, |operator| {
        operator.places.unwrap_or(operator.support)
    });
    let suspects: usize = specific.iter().map(|operator| operator.suspects.len()).sum();
    if suspects > 0 {
        let places = count(suspects, "place has", "places have");
        text +=
            &format!("  {places} the form of a fixed bug today; --html and --json list them.\n");
    }
    let heading = "the commonest mistakes, by the number of fixes";
    text + &listed(heading, &general, |operator| operator.support)
}

fn listed(
    heading: &str,
    operators: &[&MinedOperator],
    number: impl Fn(&MinedOperator) -> usize,
) -> String {
    let shown = &operators[..operators.len().min(SHOWN_OPERATORS)];
    let Some(width) = shown.iter().map(|operator| operator.name.chars().count()).max() else {
        return String::new();
    };
    let row = |operator: &&MinedOperator| {
        format!(
            "  {:>7} {:width$}  {}\n",
            number(operator),
            operator.name,
            inert(operator.title.as_ref().unwrap_or(&operator.doc))
        )
    };
    format!("  {heading}:\n{}", shown.iter().map(row).collect::<String>())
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
