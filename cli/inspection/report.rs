//! A score, as text for a person.

use std::collections::BTreeSet;

use anstyle::{AnsiColor, Style};
use mbhmpi_inspection::{
    Edit, FileKey, OpenSession, Passage, Planted, Score, Status, Thresholds, Verdict, dedented,
};
use mbhmpi_python::Source;
use similar::{DiffOp, TextDiff};

use crate::output::{count, inert};

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const GREEN: Style = AnsiColor::Green.on_default();
pub(super) const RED: Style = AnsiColor::Red.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();

const MOST_EDITS: usize = 12;
const MOST_ROWS: usize = 8;
/// How many of the repaired file's lines are shown on either side of a repair.
const CONTEXT: usize = 2;

/// One repaired file.
pub(super) struct Scored<'a> {
    pub(super) key: &'a FileKey,
    pub(super) fixed: &'a Source,
    pub(super) score: &'a Score,
}

impl<'a> Scored<'a> {
    pub(super) fn all(files: &[(&'a FileKey, &'a Source)], scores: &'a [Score]) -> Vec<Self> {
        let scored = |(&(key, fixed), score)| Self { key, fixed, score };
        files.iter().zip(scores).map(scored).collect()
    }

    fn mutations(&self) -> String {
        let mut text = String::new();
        for (fault, judged) in self.key.faults().iter().zip(&self.score.mutations) {
            let style = match judged.status {
                Status::Restored => GREEN,
                Status::Missed => RED,
                Status::Changed => YELLOW,
            };
            let (status, operator) = (judged.status.name(), inert(&judged.operator));
            text +=
                &format!("  {style}{status:8}{style:#}  line {:<4} {operator}", judged.fixed_line);
            if judged.status == Status::Restored && !fault.is_past_bug() {
                text += "\n";
                continue;
            }
            text += &fault.doc.as_ref().map_or("\n".into(), |doc| format!(": {}\n", inert(doc)));
            text += &self.versions(fault);
            if judged.status == Status::Changed {
                text += &rows("now      ", &self.lines_around(judged.fixed_line, 0), YELLOW);
            }
        }
        text
    }

    /// One repair beside the clean code, for the author to judge.
    pub(super) fn repair(&self, fault: usize) -> String {
        let line = self.score.mutations[fault].fixed_line;
        format!("\n{BOLD}{}:{line}{BOLD:#}\n", inert(self.key.file()))
            + &self.versions(&self.key.faults()[fault])
            + &rows("yours    ", &self.lines_around(line, CONTEXT), YELLOW)
    }

    fn versions(&self, fault: &Planted) -> String {
        let (clean, planted) = in_context(self.key.clean().text(), fault);
        rows("clean    ", &clean, GREEN) + &rows("planted  ", &planted, RED)
    }

    fn lines_around(&self, line: usize, context: usize) -> String {
        let lines =
            self.fixed.text().lines().take(line + context).skip(line.saturating_sub(context + 1));
        dedented(&lines.collect::<Vec<_>>().join("\n"))
    }

    fn own_work(&self) -> String {
        let (Score { own_edits, renamed, .. }, mut text) = (self.score, String::new());
        for edit in own_edits.iter().take(MOST_EDITS) {
            let (before, after) = (rows("- ", &edit.before, RED), rows("+ ", &edit.after, GREEN));
            text += &format!("  line {}\n{before}{after}", edit.line);
        }
        for local in renamed.iter().take(MOST_EDITS) {
            text += &format!(
                "  line {}: renamed {} to {}\n",
                local.line,
                inert(&local.before),
                inert(&local.after)
            );
        }
        let hidden =
            own_edits.len().saturating_sub(MOST_EDITS) + renamed.len().saturating_sub(MOST_EDITS);
        text + &if hidden > 0 { format!("  and {hidden} more\n") } else { String::new() }
    }
}

/// Each mutation's status. One that was not restored is shown, with what it does.
pub(super) fn mutations(files: &[Scored]) -> String {
    sections("Planted faults", files, Scored::mutations).join("\n")
}

pub(super) fn own_work(files: &[Scored]) -> String {
    let sections = sections("Your own edits", files, Scored::own_work);
    sections.into_iter().flat_map(|section| ["\n".into(), section]).collect()
}

/// The questions that would have led to the faults that were not restored.
pub(super) fn questions(file: &Scored) -> String {
    let judged = file.key.faults().iter().zip(&file.score.mutations);
    let open = judged.filter(|(_, judged)| judged.status != Status::Restored);
    let asks: BTreeSet<_> = open.filter_map(|(fault, _)| fault.ask.as_deref()).collect();
    let title = (!asks.is_empty()).then(|| format!("\n{BOLD}To ask next time{BOLD:#}\n"));
    title.into_iter().chain(asks.into_iter().map(|ask| format!("  {}\n", inert(ask)))).collect()
}

/// A section for each file that has something to show.
fn sections<'a>(title: &str, files: &[Scored<'a>], body: fn(&Scored<'a>) -> String) -> Vec<String> {
    let section = |file: &Scored<'a>| {
        let place =
            if files.len() > 1 { format!(" in {}", inert(file.key.file())) } else { String::new() };
        Some(body(file))
            .filter(|body| !body.is_empty())
            .map(|body| format!("{BOLD}{title}{place}{BOLD:#}\n{body}"))
    };
    files.iter().filter_map(section).collect()
}

/// A file of a session, and the lines to read in its copy. `None` if those are all of them.
pub(super) fn to_read(open: &OpenSession, file: usize) -> Option<String> {
    let passage = |Passage { name, lines }| {
        let name = name.map_or(String::new(), |name| format!(" ({name})"));
        match lines.into_inner() {
            (first, last) if first == last => format!("{first}{name}"),
            (first, last) => format!("{first}-{last}{name}"),
        }
    };
    let passages: Vec<_> = open.passages(file).into_iter().map(passage).collect();
    let name = open.session().files()[file].key().file();
    (!passages.is_empty()).then(|| inert(&format!("{name}: lines {}", passages.join(", "))).into())
}

/// The lines that a mutation touches, without it and with it.
fn in_context(clean: &str, fault: &Planted) -> (String, String) {
    let before = clean[..fault.range().start].rsplit(['\n', '\r']).next().unwrap_or_default();
    let after = match fault.mutation.original.ends_with(['\n', '\r']) {
        true => "",
        false => clean[fault.range().end..].split(['\n', '\r']).next().unwrap_or_default(),
    };
    let [clean, planted] = [&fault.mutation.original, &fault.mutation.replacement]
        .map(|code| [before, code, after].concat());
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

/// The figures and the verdict, which give no fault away.
pub(super) fn summary(score: &Score, thresholds: Thresholds) -> String {
    let restored = score.count(Status::Restored);
    let found = match score.unconfirmed().count() {
        0 => String::new(),
        unconfirmed => format!(
            "Found        {} of {}, with {} not known to be right\n",
            restored + unconfirmed,
            score.mutations.len(),
            count(unconfirmed, "repair"),
        ),
    };
    let at_least = |exact: bool| if exact { "" } else { "at least " };
    let (style, advice) = match score.verdict(thresholds) {
        Verdict::Continue => (GREEN, "enough faults were found, so go on with your work"),
        Verdict::Inspect => (RED, "too many faults are left, so read the code again"),
        Verdict::Remutate => (YELLOW, "much of the code is new, so plant faults in it afresh"),
    };
    let limits = [
        format!("; {} passes", percent(thresholds.tm)),
        format!("; from {} it counts as new", percent(thresholds.tc)),
    ];
    let ([tm, tc], by_paper) = match (thresholds.by_paper, score.paper()) {
        (false, _) => (limits, String::new()),
        (true, paper) => {
            let ([tm, tc], bound) = (limits, at_least(paper.exact));
            let [mdr, cmr] = [paper.mdr, paper.cmr].map(percent);
            (
                Default::default(),
                format!("By the paper MDR {bound}{mdr}{tm}, CMR {bound}{cmr}{tc}\n"),
            )
        }
    };
    let style = style.bold();
    format!(
        "\n{found}Restored     {restored} of {} (MDR {}{tm})\n\
         Own changes  {}{} of the inspected code (CMR{tc})\n\
         {by_paper}Verdict      {style}{}{style:#}: {advice}\n",
        count(score.mutations.len(), "planted fault"),
        percent(score.mdr()),
        at_least(score.is_exact()),
        percent(score.cmr()),
        score.verdict(thresholds).name(),
    )
}

/// The share is rounded down, so that a figure below a threshold never reads as equal to it.
pub(super) fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0 + 1e-9).floor() / 10.0)
}

/// An edit that is held back, beside the clean code.
pub(super) fn held_edit(edit: &Edit, file: &str) -> String {
    let name = edit.name.as_ref().map_or(String::new(), |name| format!(" ({name})"));
    let reason = edit.reason.as_deref().unwrap_or_default();
    let title = format!("Held back: the edit at {file}:{}{name}, because {reason}.", edit.line);
    let [before, after] = [&edit.before, &edit.after]
        .map(|code| code.lines().flat_map(|row| [row, "\n"]).collect::<String>());
    let changes = TextDiff::from_lines(&before, &after);
    let hunk = |operations: Vec<DiffOp>| {
        let (first, last) = (operations[0], operations[operations.len() - 1]);
        let rows = [
            first.old_range().start..last.old_range().end,
            first.new_range().start..last.new_range().end,
        ];
        let [old, new] = [0, 1].map(|side| {
            format!("{},{}", edit.first_lines[side] + rows[side].start, rows[side].len())
        });
        let lines = operations.iter().flat_map(|operation| changes.iter_changes(operation));
        let lines: String = lines.map(|line| format!("{}{}", line.tag(), line.value())).collect();
        format!("@@ -{old} +{new} @@\n{lines}")
    };
    let diff = match changes.grouped_ops(3).into_iter().map(hunk).collect::<String>() {
        diff if diff.is_empty() => "It only moves this code.\n".into(),
        diff => patch(diff.as_bytes()),
    };
    let warning = if edit.holds_fault { "Your version still holds a planted fault.\n" } else { "" };
    format!("\n{YELLOW}{}{YELLOW:#}\n{diff}{RED}{warning}{RED:#}", inert(&title))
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
