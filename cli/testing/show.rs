//! `show`: mutants as diffs.

use std::path::PathBuf;

use mbhmpi_runner::suggest::CAVEAT;
use mbhmpi_runner::{Filter, Judged, LastRun, MutatedFile, Results};
use miette::Result;
use similar::{ChangeTag, TextDiff};

use super::diffs::{is_safe, print_diff};
use super::sources::relative;
use super::summary::{self, BOLD};
use super::{ROOT, find, report, state_with};
use crate::exit::Exit;
use crate::files::name_of;
use crate::output::{self, inert};
use crate::reporting::formats::wording;

const CONTEXT_LINES: usize = 3;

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
        let name = name_of(&relative(&self.target)?);
        let last = LastRun::open(ROOT.as_ref(), state_with(Some(&name))?).map_err(report)?;
        let of_file = last.load(Filter::File(&name)).map_err(report)?;
        let is_id = of_file.files.is_empty() && !self.target.exists();
        let mut unchecked = last.load(Filter::Unchecked).map_err(report)?;
        unchecked.files.retain_mut(|file| {
            file.mutants.retain(|judged| judged.mutant.id == name);
            !file.mutants.is_empty()
        });
        let results = if !unchecked.files.is_empty() {
            output::note(format_args!("This mutant is {}.", summary::NOT_YET_CHECKED));
            unchecked
        } else if is_id {
            find(&last, &name)?
        } else {
            of_file
        };
        let is_shown = |judged: &Judged| is_id || self.all || judged.is_new();
        let shown: Vec<_> = results.mutants().filter(|judged| is_shown(judged)).collect();
        if results.files.is_empty() {
            output::note(format_args!("No mutant of {} has a current verdict.", inert(&name)));
        } else if shown.is_empty() {
            let name = inert(&name);
            output::note(format_args!("No mutant of {name} is missed and not accepted."));
        }
        for judged in shown {
            output::styled(heading(&results, judged))?;
            last.mutated_files(&judged.mutant)
                .map_err(report)?
                .iter()
                .try_for_each(print_change)?;
        }
        Ok(Exit::Done)
    }
}

fn heading(results: &Results, judged: &Judged) -> String {
    let (mutant, status) = (&judged.mutant, wording::status(judged.status));
    let (meaning, _) = summary::meaning(judged.status);
    let killer = judged.killed_by.as_ref().or(judged.reason.as_ref());
    let meaning = killer.map_or(meaning.into(), |killer| format!("by {killer}"));
    let mut lines = vec![summary::operator(results, judged)];
    if judged.is_out_of_date {
        let is_undoing = mutant.operator.starts_with("regress.");
        let command = if is_undoing { "regress".into() } else { format!("run {}", mutant.id) };
        lines.push(format!("This is out of date: `mbhmpi {command}` tests it again."));
    }
    lines.extend(judged.accepted.as_ref().map(|reason| format!("Accepted: {reason}")));
    lines.extend(wording::former_killer(judged).into_iter().chain(wording::why(judged)));
    lines.extend(summary::tests(judged, usize::MAX));
    if let Some(test) = judged.suggestion() {
        lines.push(format!(
            "A test for {} that kills it. {CAVEAT}\n{}",
            test.file,
            wording::with_imports(test)
        ));
    }
    // Every line is a comment, so that the output is still a patch.
    let comment = |text: &str| inert(text).replace('\n', "\n# ");
    let lines: String = lines.iter().map(|line| format!("# {}\n", comment(line))).collect();
    format!("{BOLD}# {} {status}{BOLD:#} ({})\n{lines}", inert(&mutant.id), comment(&meaning))
}

/// Context that would have to be escaped is left out, so that `patch` still applies the diff.
fn print_change(file: &MutatedFile) -> Result<()> {
    let lines = TextDiff::from_lines(file.source.text(), &file.mutated);
    let diff = |radius| {
        lines.unified_diff().context_radius(radius).header(&file.name, &file.name).to_string()
    };
    let has_safe_context = |radius: &usize| {
        let operations = lines.grouped_ops(*radius).concat();
        let mut changes = operations.iter().flat_map(|operation| lines.iter_changes(operation));
        changes.all(|change| change.tag() != ChangeTag::Equal || is_safe(change.value()))
    };
    let fits = |radius: &usize| output::is_redirected_to_file() || has_safe_context(radius);
    let diff = diff((1..=CONTEXT_LINES).rev().find(fits).unwrap_or(0));
    print_diff(diff.as_bytes(), &file.source)
}
