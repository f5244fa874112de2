//! `show`: mutants as diffs.

use std::path::PathBuf;

use anstyle::Style;
use mbhmpi_runner::{Filter, Findings, Judged, JudgedFile};
use miette::Result;
use similar::TextDiff;

use super::sources::relative;
use super::summary::{self, BAD, BOLD, GOOD};
use super::{all, find, last_run, report};
use crate::exit::Exit;
use crate::files::name_of;
use crate::output::{self, inert};

#[derive(clap::Args)]
pub(crate) struct Show {
    /// A mutant's id, or a file for all that the tests missed in it
    #[arg(value_name = "ID | FILE")]
    target: PathBuf,
    /// With a file, show the caught, skipped and accepted mutants too
    #[arg(long)]
    all: bool,
}

impl Show {
    pub(super) fn run(self) -> Result<Exit> {
        let (last, name) = (last_run()?, name_of(&relative(&self.target)?));
        let of_file = last.load(Filter::File(&name)).map_err(report)?;
        let is_id = of_file.results.files.is_empty() && !self.target.exists();
        let findings = if is_id { find(&last, &name)? } else { of_file };
        let is_shown = |judged| is_id || self.all || findings.notes.is_new(judged);
        let shown: Vec<_> = all(&findings.results).filter(|(_, judged)| is_shown(judged)).collect();
        if findings.results.files.is_empty() {
            output::note(format_args!("No mutant of {} has a current verdict.", inert(&name)));
        } else if shown.is_empty() {
            let name = inert(&name);
            output::note(format_args!("No mutant of {name} is missed and not accepted."));
        }
        for (file, judged) in shown {
            output::styled(heading(&findings, judged) + &diff(file, judged))?;
        }
        Ok(Exit::Done)
    }
}

fn heading(Findings { results, notes }: &Findings, judged: &Judged) -> String {
    let (mutant, (status, meaning, _)) = (&judged.mutant, summary::words(judged.status));
    let killer = judged.killed_by.as_deref().or(notes.reason(judged));
    let meaning = killer.map_or(meaning.into(), |killer| format!("by {killer}"));
    let note = results.operators.get(&mutant.operator);
    let sentences = note.into_iter().flat_map(|note| [&note.doc, &note.ask]).flatten();
    let about: String = sentences.flat_map(|sentence| [" ", sentence]).collect();
    let mut lines = vec![format!("{}:{about}", mutant.operator)];
    if notes.is_out_of_date(judged) {
        lines.push(format!("This is out of date: `mbhmpi run {}` tests it again.", mutant.id));
    }
    lines.extend(notes.accepted(judged).map(|reason| format!("Accepted: {reason}")));
    lines.extend(summary::tests(notes, judged, usize::MAX));
    // Every line is a comment, so that the output is still a patch.
    let comment = |text: &str| inert(text).replace('\n', "\n# ");
    let lines: String = lines.iter().map(|line| format!("# {}\n", comment(line))).collect();
    format!("{BOLD}# {} {status}{BOLD:#} ({})\n{lines}", inert(&mutant.id), comment(&meaning))
}

fn diff(file: &JudgedFile, judged: &Judged) -> String {
    let mutated = judged.mutant.text_in(&file.source);
    let lines = TextDiff::from_lines(file.source.text(), &mutated);
    let diff = lines.unified_diff().header(&file.name, &file.name).to_string();
    let coloured = |line: &str| {
        let style = match line.as_bytes().first() {
            Some(b'-') => BAD,
            Some(b'+') => GOOD,
            _ => Style::new(),
        };
        format!("{style}{line}{style:#}\n")
    };
    inert(&diff).lines().map(coloured).collect()
}
