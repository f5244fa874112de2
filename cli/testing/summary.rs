//! What a set of results comes to, in words and as an exit code.

use anstyle::{AnsiColor, Style};
use mbhmpi_runner::{Judged, Results, Status};
use miette::Result;

use super::all;
use crate::exit::Exit;
use crate::output::{self, inert};

const LEADING_SURVIVORS: usize = 5;
const LONGEST_QUOTE: usize = 48;
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const GOOD: Style = AnsiColor::Green.on_default();
pub(super) const BAD: Style = AnsiColor::Red.on_default();

#[derive(clap::Args)]
pub(super) struct Threshold {
    /// Exit with 1 if the tests catch less than this percentage of the mutants
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    fail_under: Option<f64>,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|number| (0.0..=100.0).contains(number)).ok_or("expected a number from 0 to 100")
}

impl Threshold {
    pub(super) fn exit(&self, results: &Results) -> Exit {
        match (self.fail_under, score(results)) {
            (Some(least), Some(score)) if score < least => {
                output::note(format_args!("The score is under {least}%."));
                Exit::No
            }
            _ => Exit::Done,
        }
    }
}

fn score(results: &Results) -> Option<f64> {
    Status::score(all(results).map(|(_, judged)| judged.status))
}

/// The survivors most like real bugs, then the totals.
pub(super) fn show(results: &Results) -> Result<()> {
    let mut survivors = most_like_real_bugs(results, |status| status == Status::Survived);
    let mut lines = std::collections::BTreeSet::new();
    survivors.retain(|judged| lines.insert((&judged.mutant.file, judged.mutant.line)));
    let mut text = String::new();
    if !survivors.is_empty() {
        text += &format!("{BOLD}The survivors most like real bugs{BOLD:#}\n");
        for judged in survivors.iter().take(LEADING_SURVIVORS) {
            text += &line(judged);
            let note = results.operators.get(&judged.mutant.operator);
            if let Some(doc) = note.and_then(|note| note.doc.as_ref()) {
                text += &format!("{:14}{}\n", "", inert(doc));
            }
        }
        text += "`mbhmpi show ID` shows one, and `mbhmpi results` lists them all.\n\n";
    }
    output::styled(text + &totals(results))
}

pub(super) fn most_like_real_bugs(
    results: &Results,
    keep: impl Fn(Status) -> bool,
) -> Vec<&Judged> {
    let mut kept: Vec<_> = all(results).map(|(_, judged)| judged).collect();
    kept.retain(|judged| keep(judged.status));
    kept.sort_by(|a, b| results.by_likeness(a, b));
    kept
}

pub(super) fn totals(results: &Results) -> String {
    let mut text = String::new();
    for status in STATUSES {
        let (name, meaning, style) = words(status);
        let count = all(results).filter(|(_, judged)| judged.status == status).count();
        if count > 0 {
            text += &format!("{style}{count:>7} {name:<12}{style:#}{meaning}\n");
        }
    }
    text + &match score(results) {
        // Rounded down, so that 100% means all.
        Some(score) => {
            let score = (score * 10.0).floor() / 10.0;
            format!("{BOLD}The tests catch {score:.1}% of the mutants.{BOLD:#}\n")
        }
        None => "There are no mutants to score.\n".to_owned(),
    }
}

pub(super) const STATUSES: [Status; 5] =
    [Status::Survived, Status::NoCoverage, Status::Killed, Status::Timeout, Status::Skipped];

/// A status's name, its meaning and its colour.
pub(super) fn words(status: Status) -> (&'static str, &'static str, Style) {
    match status {
        Status::Killed => ("killed", "good: a test failed", GOOD),
        Status::Timeout => ("timed out", "good: the tests never finished", GOOD),
        Status::Survived => ("survived", "bad: every test still passed", BAD),
        Status::NoCoverage => ("not covered", "bad: no test runs this code", BAD),
        Status::Skipped => ("skipped", "left out at your request", Style::new()),
    }
}

/// A mutant's id, place and change.
pub(super) fn line(judged: &Judged) -> String {
    let mutant = &judged.mutant;
    let change = match (quote(&mutant.original), quote(&mutant.replacement)) {
        (old, new) if new.is_empty() => format!("drops {BAD}{old}{BAD:#}"),
        (old, new) if old.is_empty() => format!("adds {GOOD}{new}{GOOD:#}"),
        (old, new) => format!("{BAD}{old}{BAD:#} → {GOOD}{new}{GOOD:#}"),
    };
    format!("{}  {}:{}  {change}\n", inert(&mutant.id), inert(&mutant.file), mutant.line)
}

fn quote(code: &str) -> String {
    let mut code = code.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = code.char_indices().nth(LONGEST_QUOTE) {
        code.replace_range(end.., "…");
    }
    inert(&code).into_owned()
}
