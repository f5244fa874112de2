//! A score, as text for a person.

use std::path::Path;

use anstyle::{AnsiColor, Style};
use mbhmpi_inspection::{Key, Mutation, OwnFixes, Score, Status, Thresholds, Verdict};
use mbhmpi_python::Source;

use super::store::shown;
use crate::output::{count, inert};

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
const GREEN: Style = AnsiColor::Green.on_default();
const RED: Style = AnsiColor::Red.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();

const MOST_EDITS: usize = 12;
const MOST_ROWS: usize = 8;

/// Each mutation's status. One that was not restored is shown, with what it does.
pub(super) fn mutations(key: &Key, fixed: &Source, score: &Score) -> String {
    let mut text = format!("{BOLD}Planted faults{BOLD:#}\n");
    for (mutation, judged) in key.mutations().iter().zip(&score.mutations) {
        let style = match judged.status {
            Status::Restored => GREEN,
            Status::Missed => RED,
            Status::Changed => YELLOW,
        };
        let (status, operator) = (judged.status.name(), inert(&judged.operator));
        text += &format!("  {style}{status:8}{style:#}  line {:<4} {operator}", judged.fixed_line);
        if judged.status == Status::Restored {
            text += "\n";
            continue;
        }
        text += &mutation.doc.as_ref().map_or("\n".into(), |doc| format!(": {}\n", inert(doc)));
        let (clean, planted) = in_context(key.clean().text(), mutation);
        text += &(rows("clean    ", &clean, GREEN) + &rows("planted  ", &planted, RED));
        if judged.status == Status::Changed {
            let yours = fixed.text().lines().nth(judged.fixed_line - 1).unwrap_or_default();
            text += &rows("now      ", yours.trim(), YELLOW);
        }
    }
    text
}

/// The lines that a mutation touches, without it and with it.
fn in_context(clean: &str, mutation: &Mutation) -> (String, String) {
    let before = clean[..mutation.range().start].rsplit(['\n', '\r']).next().unwrap_or_default();
    let after = match mutation.original.ends_with(['\n', '\r']) {
        true => "",
        false => clean[mutation.range().end..].split(['\n', '\r']).next().unwrap_or_default(),
    };
    let [clean, planted] =
        [&mutation.original, &mutation.replacement].map(|it| [before, it, after].concat());
    let code = || clean.lines().chain(planted.lines()).filter(|row| !row.trim().is_empty());
    let shared =
        code().map(|row| row.len() - row.trim_start_matches([' ', '\t']).len()).min().unwrap_or(0);
    let dedented = |text: &str| {
        let rows: Vec<_> =
            text.lines().filter(|row| !row.trim().is_empty()).map(|row| &row[shared..]).collect();
        if rows.is_empty() { "(nothing)".into() } else { rows.join("\n") }
    };
    (dedented(&clean), dedented(&planted))
}

fn rows(label: &str, code: &str, style: Style) -> String {
    let shown = code
        .lines()
        .take(MOST_ROWS)
        .map(|row| format!("    {DIM}{label}{DIM:#}{style}{}{style:#}\n", inert(row)));
    let hidden = code.lines().skip(MOST_ROWS).count();
    shown
        .chain((hidden > 0).then(|| format!("    {DIM}{label}and {hidden} more lines{DIM:#}\n")))
        .collect()
}

pub(super) fn own_work(score: &Score) -> String {
    if score.own_edits.is_empty() && score.renamed.is_empty() {
        return String::new();
    }
    let mut text = format!("\n{BOLD}Your own edits{BOLD:#}\n");
    for edit in score.own_edits.iter().take(MOST_EDITS) {
        text += &format!(
            "  line {}\n{}{}",
            edit.line,
            rows("- ", &edit.before, RED),
            rows("+ ", &edit.after, GREEN)
        );
    }
    for renamed in score.renamed.iter().take(MOST_EDITS) {
        text += &format!(
            "  line {}: renamed {} to {}\n",
            renamed.line,
            inert(&renamed.before),
            inert(&renamed.after)
        );
    }
    let hidden = score.own_edits.len().saturating_sub(MOST_EDITS)
        + score.renamed.len().saturating_sub(MOST_EDITS);
    text + &if hidden > 0 { format!("  and {hidden} more\n") } else { String::new() }
}

/// The figures and the verdict, which give no fault away.
pub(super) fn summary(score: &Score, thresholds: Thresholds) -> String {
    let at_least = |exact: bool| if exact { "" } else { "at least " };
    let (paper, Thresholds { tm, tc, by_paper }) = (&score.paper, thresholds);
    let (style, advice) = match score.verdict {
        Verdict::Continue => (GREEN, "enough faults were found, so go on with your work"),
        Verdict::Inspect => (RED, "too many faults are left, so read the code again"),
        Verdict::Remutate => (YELLOW, "much of the code is new, so plant faults in it afresh"),
    };
    let limits =
        [format!("; {} passes", percent(tm)), format!("; from {} it counts as new", percent(tc))];
    let ([tm, tc], [paper_tm, paper_tc], literal) = match by_paper {
        true => (Default::default(), limits, Style::new()),
        false => (limits, Default::default(), DIM),
    };
    let (bound, style) = (at_least(paper.exact), style.bold());
    format!(
        "\nRestored     {} of {} (MDR {}{tm})\n\
         Own changes  {}{} of the inspected code (CMR{tc})\n\
         {literal}By the paper MDR {bound}{}{paper_tm}, CMR {bound}{}{paper_tc}{literal:#}\n\
         Verdict      {style}{}{style:#}: {advice}\n",
        score.count(Status::Restored),
        count(score.mutations.len(), "planted fault"),
        percent(score.mdr),
        at_least(score.exact),
        percent(score.cmr),
        percent(paper.mdr),
        percent(paper.cmr),
        score.verdict.name(),
    )
}

/// Rounded down, so that a figure below a threshold never reads as equal to it.
fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0 + 1e-9).floor() / 10.0)
}

/// What to know before applying the patch, a line each. `copy` holds the repair.
pub(super) fn cautions(fixes: &OwnFixes, copy: &Path) -> Vec<String> {
    let left_out = fixes.left_out.iter().take(MOST_EDITS).map(|edit| {
        let place = format!("{}:{}", shown(copy), edit.line);
        format!(
            "The patch lacks all or part of your edit at {place}: it might carry a planted fault."
        )
    });
    let more = fixes.left_out.len().saturating_sub(MOST_EDITS);
    let more = (more > 0).then(|| format!("The same goes for {}.", count(more, "further edit")));
    let rewritten = fixes.rewritten.iter().map(|name| {
        format!("You wrote {} anew. Check that no planted fault misled you.", inert(name))
    });
    left_out.chain(more).chain(rewritten).map(|it| format!("{YELLOW}{it}{YELLOW:#}")).collect()
}

/// A unified diff in colour.
pub(super) fn patch(diff: &[u8]) -> String {
    let row = |row: &str| {
        let style = match row.as_bytes().first() {
            Some(b'+') => GREEN,
            Some(b'-') => RED,
            Some(b'@') => DIM,
            _ => Style::new(),
        };
        format!("{style}{}{style:#}\n", inert(row))
    };
    String::from_utf8_lossy(diff).lines().map(row).collect()
}
