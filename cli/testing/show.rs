//! `show`: mutants as diffs.

use std::path::PathBuf;

use anstyle::Style;
use mbhmpi_runner::{Judged, JudgedFile, Results};
use miette::Result;
use similar::TextDiff;

use super::listing::relative;
use super::summary::{self, BAD, BOLD, GOOD};
use super::{all, find, stored_results};
use crate::exit::Exit;
use crate::files::name_of;
use crate::output::{self, inert};

#[derive(clap::Args)]
pub(crate) struct Show {
    /// A mutant's id, or a file for all that the tests missed in it
    #[arg(value_name = "ID | FILE")]
    target: PathBuf,
    /// With a file, show the caught and skipped mutants too
    #[arg(long)]
    all: bool,
}

impl Show {
    pub(super) fn run(self) -> Result<Exit> {
        let (results, name) = (stored_results()?, name_of(&relative(&self.target)?));
        let mut shown: Vec<_> = all(&results).filter(|(file, _)| file.name == name).collect();
        if shown.is_empty() && !self.target.exists() {
            shown.push(find(&results, &name)?);
        } else if shown.is_empty() {
            output::note(format_args!("The last run tested no mutant of {}.", inert(&name)));
        } else {
            shown.retain(|(_, judged)| self.all || judged.status.is_missed());
            if shown.is_empty() {
                output::note(format_args!("The tests missed no mutant of {}.", inert(&name)));
            }
        }
        for (file, judged) in shown {
            output::styled(heading(&results, judged) + &diff(file, judged))?;
        }
        Ok(Exit::Done)
    }
}

fn heading(results: &Results, judged: &Judged) -> String {
    let (mutant, (status, meaning, _)) = (&judged.mutant, summary::words(judged.status));
    let meaning = judged.killed_by.as_ref().map_or(meaning.into(), |test| format!("by {test}"));
    let note = results.operators.get(&mutant.operator);
    let sentences = note.into_iter().flat_map(|note| [&note.doc, &note.ask]).flatten();
    let about: String = sentences.flat_map(|sentence| [" ", sentence]).collect();
    let (id, operator) = (inert(&mutant.id), inert(&mutant.operator));
    format!("{BOLD}# {id} {status}{BOLD:#} ({})\n# {operator}:{}\n", inert(&meaning), inert(&about))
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
