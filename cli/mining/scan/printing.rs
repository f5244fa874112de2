//! Findings for a person, as JSON, as SARIF and as annotations.

use std::fmt::Write;
use std::path::Path;

use anstyle::{AnsiColor, Style};
use mbhmpi_inspection::real_path;
use mbhmpi_miner::twins::Twin;
use mbhmpi_project::repository_top;
use mbhmpi_runtime::program::Severity;
use mbhmpi_runtime::scan::{Finding, Remedy};
use miette::Result;
use serde_json::json;

use crate::files::name_of;
use crate::output::{self, inert};
use crate::reporting::formats::{self, MAX_SARIF_RESULTS};
use crate::reporting::path_in_repository;

/// How many unchanged lines are shown around a fix.
const CONTEXT_LINES: usize = 1;

#[derive(clap::Args)]
pub(super) struct Printing {
    /// Print one JSON object a line
    #[arg(long, conflicts_with = "format")]
    pub(super) json: bool,

    /// Print SARIF for code scanning, or annotations for GitHub Actions
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Sarif,
    Github,
}

impl Printing {
    /// `category` tells this scan's SARIF from that of others.
    pub(super) fn print(&self, findings: &[Twin], category: &str) -> Result<()> {
        if self.json {
            return findings.iter().try_for_each(print_json);
        }
        if self.format == Format::Text {
            return findings.iter().try_for_each(|twin| output::styled(describe(twin)));
        }
        let paths: Vec<_> = findings.iter().map(|twin| in_repository(&twin.finding)).collect();
        let reported: Vec<_> =
            findings.iter().zip(&paths).map(|(twin, path)| for_report(twin, path)).collect();
        if self.format == Format::Github {
            return output::data(formats::findings_annotations(&reported, ""));
        }
        if let Some(more @ 1..) = findings.len().checked_sub(MAX_SARIF_RESULTS) {
            output::note(format_args!(
                "GitHub keeps {MAX_SARIF_RESULTS} results at most, so the last {more} are left out."
            ));
        }
        let category = format!("{category}/{}", path_in_repository());
        output::data(formats::findings_sarif(&reported, "", category.trim_end_matches('/')))
    }
}

/// A finding's file from the top of its repository. Outside any, the current directory or else the
/// file's project stands in for that.
fn in_repository(finding: &Finding) -> String {
    let (path, here) = (real_path(Path::new(&finding.fix.file)), real_path(Path::new(".")));
    let below = path.strip_prefix(repository_top(&path).unwrap_or(&here));
    below.map_or_else(|_| finding.file.name.clone(), name_of)
}

/// A program may apply the replacement, so it is exact or else `null`, and never masked.
fn print_json(Twin { finding, shown, is_current, .. }: &Twin) -> Result<()> {
    let mut line = json!(finding.fix);
    let has_fix = *is_current && finding.remedy != Remedy::None;
    if !has_fix {
        line["replacement"].take();
    }
    line["fixable"] = json!(has_fix && finding.remedy == Remedy::Safe);
    line["message"] = json!(shown.words());
    line["severity"] = json!(finding.severity);
    line["link"] = json!(finding.link);
    output::json(&line)
}

fn for_report<'a>(twin: &'a Twin, path: &'a str) -> formats::Finding<'a> {
    let Finding { file, fix, place, doc, ask, link, severity, remedy, .. } = &twin.finding;
    // A fix that also edits other places would make the remark cover all between them.
    let lines = |range: &std::ops::Range<usize>| file.source.text()[range.clone()].lines().count();
    let is_local = lines(&fix.range) <= lines(place) + 2 * CONTEXT_LINES;
    let mut message = twin.finding.words().unwrap_or(&fix.operator).to_owned();
    for (sign, line) in twin.shown.diff(0).into_iter().filter(|_| *remedy != Remedy::None) {
        _ = write!(message, "\n{sign} {line}");
    }
    formats::Finding {
        id: &fix.id,
        file: path,
        source: &file.source,
        range: if is_local { fix.range.clone() } else { place.clone() },
        operator: &fix.operator,
        doc: doc.as_deref(),
        ask: ask.as_deref(),
        message,
        fix: (is_local && twin.is_harmless && *remedy == Remedy::Safe).then_some(&fix.replacement),
        weight: fix.weight,
        severity: *severity,
        link: link.as_deref(),
    }
}

/// The finding's place, what is wrong there, and the fix as a diff.
fn describe(Twin { shown: finding, .. }: &Twin) -> String {
    let (fix, bold, dim) = (&finding.fix, Style::new().bold(), Style::new().dimmed());
    let (file, operator) = (inert(&fix.file), inert(&fix.operator));
    let mut text = format!("{bold}{file}:{}:{}{bold:#}  {operator}", fix.line, fix.column);
    if fix.weight != 1.0 {
        _ = write!(text, "  {}", fix.weight);
    }
    if finding.severity != Severity::default() {
        _ = write!(text, "  {bold}{}{bold:#}", finding.severity);
    }
    text.push('\n');
    finding.words().iter().for_each(|words| _ = writeln!(text, "{}", inert(words)));
    for (sign, line) in finding.diff(CONTEXT_LINES) {
        let style = match sign {
            '-' | '>' => AnsiColor::Red.on_default(),
            '+' => AnsiColor::Green.on_default(),
            _ => Style::new(),
        };
        _ = writeln!(text, "{style}{}{style:#}", format!("{sign} {}", inert(&line)).trim_end());
    }
    if finding.remedy == Remedy::Shown {
        _ = writeln!(
            text,
            "{dim}This fix deletes code that has a comment, so --fix leaves it to you.{dim:#}"
        );
    }
    finding.link.iter().for_each(|link| _ = writeln!(text, "{dim}{}{dim:#}", inert(link)));
    text + "\n"
}
