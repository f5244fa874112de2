//! `show`: mutants as diffs.

use std::path::PathBuf;

use anstyle::Style;
use mbhmpi_runner::{Filter, Judged, JudgedFile, Results};
use miette::Result;
use similar::TextDiff;

use super::sources::relative;
use super::summary::{self, BAD, BOLD, GOOD};
use super::{find, last_run, report};
use crate::exit::Exit;
use crate::files::name_of;
use crate::output::{self, inert};
use crate::reporting::formats::wording;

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
        let is_id = of_file.files.is_empty() && !self.target.exists();
        let results = if is_id { find(&last, &name)? } else { of_file };
        let is_shown = |judged: &Judged| is_id || self.all || judged.is_new();
        let shown: Vec<_> =
            results.mutants_with_files().filter(|(_, judged)| is_shown(judged)).collect();
        if results.files.is_empty() {
            output::note(format_args!("No mutant of {} has a current verdict.", inert(&name)));
        } else if shown.is_empty() {
            let name = inert(&name);
            output::note(format_args!("No mutant of {name} is missed and not accepted."));
        }
        for (file, judged) in shown {
            output::styled(heading(&results, judged) + &diff(file, judged))?;
        }
        Ok(Exit::Done)
    }
}

fn heading(results: &Results, judged: &Judged) -> String {
    let (mutant, status) = (&judged.mutant, wording::status(judged.status));
    let (meaning, _) = summary::meaning(judged.status);
    let killer = judged.killed_by.as_ref().or(judged.reason.as_ref());
    let meaning = killer.map_or(meaning.into(), |killer| format!("by {killer}"));
    let note = results.operators.get(&mutant.operator);
    let sentences = note.into_iter().flat_map(|note| [&note.doc, &note.ask]).flatten();
    let about: String = sentences.flat_map(|sentence| [" ", sentence]).collect();
    let mut lines = vec![format!("{}:{about}", mutant.operator)];
    if judged.is_out_of_date {
        lines.push(format!("This is out of date: `mbhmpi run {}` tests it again.", mutant.id));
    }
    lines.extend(judged.accepted.as_ref().map(|reason| format!("Accepted: {reason}")));
    lines.extend(summary::tests(judged, usize::MAX));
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
