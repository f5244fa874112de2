//! A score, as text for a person.

use std::path::Path;

use anstyle::{AnsiColor, Style};
use mbhmpi_inspection::{Key, Mutation, OwnFixes, Score, Status, Thresholds, Verdict};

use super::store::shown;
use crate::output::inert;

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
const GREEN: Style = AnsiColor::Green.on_default();
const RED: Style = AnsiColor::Red.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();

const MOST_EDITS: usize = 12;
const MOST_ROWS: usize = 8;

/// Each mutation's status. One that was not restored is shown, with what it does.
pub(super) fn mutations(key: &Key, score: &Score) -> String {
    let mut text = String::new();
    for (mutation, judged) in key.mutations().iter().zip(&score.mutations) {
        let style = match judged.status {
            Status::Restored => GREEN,
            Status::Missed => RED,
            Status::Changed => YELLOW,
        };
        let (status, operator) = (judged.status.name(), inert(&judged.operator));
        text += &format!("{style}{status:8}{style:#}  line {:<4} {operator}", judged.fixed_line);
        if judged.status == Status::Restored {
            text += "\n";
            continue;
        }
        text += &mutation.doc.as_ref().map_or("\n".into(), |doc| format!(": {}\n", inert(doc)));
        let (clean, planted) = in_context(key.clean().text(), mutation);
        text += &(rows("clean    ", &clean, GREEN) + &rows("planted  ", &planted, RED));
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
        Verdict::Continue => (GREEN, "Enough of the faults were found."),
        Verdict::Inspect => (RED, "Too many faults are left: read the code again."),
        Verdict::Remutate => (YELLOW, "Much of the code is new: it needs faults of its own."),
    };
    let (bound, literal, style) =
        (at_least(paper.exact), if by_paper { BOLD } else { DIM }, style.bold());
    format!(
        "\nRestored     {} of {} (MDR {:.2}; {tm} to continue)\n\
         Own changes  {}{:.1}% of the code (CMR; {}% to mutate again)\n\
         {literal}Paper        MDR {bound}{:.2}, CMR {bound}{:.3}, {bound}{} edits from the clean file{literal:#}\n\
         Verdict      {style}{}{style:#}. {advice}\n",
        score.count(Status::Restored),
        score.mutations.len(),
        score.mdr,
        at_least(score.exact),
        score.cmr * 100.0,
        (tc * 1e6).round() / 1e4,
        paper.mdr,
        paper.cmr,
        paper.distance_to_clean,
        score.verdict.name(),
    )
}

/// Says which of the author's edits the patch lacks, and that `copy` still has them.
pub(super) fn left_out(fixes: &OwnFixes, copy: &Path) -> Option<String> {
    let lines: Vec<_> = fixes.left_out.iter().map(|edit| edit.line.to_string()).collect();
    let (edits, are) =
        if lines.len() == 1 { ("edit at line", "It is") } else { ("edits at lines", "They are") };
    (!lines.is_empty()).then(|| {
        format!(
            "{YELLOW}The patch leaves out all or part of your {edits} {}, which might carry a planted fault.{YELLOW:#} {are} still in {}.",
            lines.join(", "),
            shown(copy),
        )
    })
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
