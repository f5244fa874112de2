//! `mutants`

use std::fmt::Write;
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use mbhmpi_runtime::{Matcher, Mutant};
use miette::{IntoDiagnostic, Result, Severity, miette};

use crate::exit::Exit;
use crate::files::{self, Found};
use crate::output::{self, count, inert};
use crate::packs::Rules;
use crate::parallel;

#[derive(clap::Args)]
pub(crate) struct Mutants {
    /// Python files, or directories to search
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    rules: Rules,
    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
    /// Keep the N mutants of highest weight in each outermost function
    #[arg(long, value_name = "N")]
    limit_per_function: Option<usize>,
}

/// One file's part of the output.
struct Page {
    text: Vec<u8>,
    mutants: usize,
}

impl Mutants {
    pub(crate) fn run(self) -> Result<Exit> {
        let matcher = self.rules.matcher(&["std:inspect"])?;
        let found = files::python_files(&self.paths)?;
        let (mut exit, mut mutants, mut files) = (Exit::Done, 0, 0);
        parallel::in_order(
            &found,
            |file| self.page(&matcher, file),
            |page| {
                match page {
                    Ok(Some(page)) => {
                        (mutants, files) = (mutants + page.mutants, files + 1);
                        if self.json {
                            output::data(page.text)?
                        } else {
                            output::styled(String::from_utf8_lossy(&page.text))?
                        }
                    }
                    Ok(None) => {}
                    Err(error) => exit = Exit::of(Err(error)),
                }
                Ok(())
            },
        )?;
        if !self.json && exit == Exit::Done {
            output::note(format_args!("{} in {}.", count(mutants, "mutant"), count(files, "file")));
        }
        Ok(exit)
    }

    fn page(&self, matcher: &Matcher, file: &Found) -> Result<Option<Page>> {
        let Some(source) = file.load()? else { return Ok(None) };
        let name = files::name_of(&file.path);
        let listing = matcher.mutants(&name, &source, self.limit_per_function);
        if let Some(place) = listing.crowded.first() {
            output::show(&miette!(
                severity = Severity::Warning,
                help = "a pattern with fewer `$$` runs, or fewer holes taken from `locals`, is searched in full",
                "{}:{}:{}: a pattern matches here in too many ways, so some mutants are left out",
                inert(&name),
                place.line,
                place.column
            ));
        }
        let mut text = Vec::new();
        for mutant in &listing.mutants {
            if self.json {
                serde_json::to_writer(&mut text, mutant).into_diagnostic()?;
            } else {
                text.extend(describe(mutant, source.text()).bytes());
            }
            text.push(b'\n');
        }
        Ok(Some(Page { text, mutants: listing.mutants.len() }))
    }
}

/// The mutant's place, and its lines before and after.
fn describe(mutant: &Mutant, source: &str) -> String {
    /// Of a longer line, only this much is shown on either side of the edit.
    const CONTEXT: usize = 120;
    let (range, bold) = (&mutant.range, Style::new().bold());
    let before = source
        [source.floor_char_boundary(range.start.saturating_sub(CONTEXT))..range.start]
        .rsplit(['\n', '\r', '\u{feff}'])
        .next();
    let after = source[range.end..source.floor_char_boundary(range.end + CONTEXT)]
        .split(['\n', '\r'])
        .next();
    let after = after.filter(|_| !mutant.original.ends_with(['\n', '\r']));
    let mut text = format!(
        "{bold}{}:{}:{}{bold:#}  {}  {}\n",
        inert(&mutant.file),
        mutant.line,
        mutant.column,
        inert(&mutant.operator),
        mutant.id
    );
    for (sign, colour, code) in
        [('-', AnsiColor::Red, &mutant.original), ('+', AnsiColor::Green, &mutant.replacement)]
    {
        let style = colour.on_default();
        for line in
            inert(&[before.unwrap_or_default(), code, after.unwrap_or_default()].concat()).lines()
        {
            let _ = writeln!(text, "{style}{sign} {line}{style:#}");
        }
    }
    text
}
