//! `mutants`

use std::borrow::Borrow;
use std::fmt::Write;
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use mbhmpi_runner::{Listed, Listing, Pack, Settings};
use mbhmpi_runtime::Matcher;
use miette::{IntoDiagnostic, Result, Severity, miette};

use crate::exit::Exit;
use crate::files::{self, Found};
use crate::output::{self, count, inert};
use crate::packs::Rules;
use crate::{parallel, testing};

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
    /// List the mutants that `run` would test, with its default rules and the project's settings
    #[arg(long, conflicts_with = "limit_per_function")]
    for_run: bool,
}

/// One file's part of the output.
struct Page {
    text: Vec<u8>,
    mutants: usize,
}

impl Mutants {
    pub(crate) fn run(self) -> Result<Exit> {
        if self.for_run {
            let settings = testing::settings()?;
            let packs = testing::packs(&settings, &self.rules)?;
            let found = testing::files_at(&settings, &self.paths)?;
            return self.print(&found, |file| self.page_for_run(&packs, &settings, file));
        }
        let matcher = self.rules.matcher(&["std:inspect"])?;
        self.print(&files::python_files(&self.paths)?, |file| self.page(&matcher, file))
    }

    fn print(
        &self,
        found: &[Found],
        page_of: impl Fn(&Found) -> Result<Option<Page>> + Sync,
    ) -> Result<Exit> {
        let (mut exit, mut mutants, mut files) = (Exit::Done, 0, 0);
        parallel::in_order(found, page_of, |page| {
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
        })?;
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
        self.page_of(listing.mutants.into_iter().map(Listed::from), source.text()).map(Some)
    }

    fn page_for_run(
        &self,
        packs: &[Pack],
        settings: &Settings,
        file: &Found,
    ) -> Result<Option<Page>> {
        let Some(source) = file.load()? else { return Ok(None) };
        let listing = Listing::of_packs(files::name_of(&file.path), source, packs, settings);
        let listing = listing.map_err(testing::report)?;
        self.page_of(listing.mutants_to_test(), listing.source().text()).map(Some)
    }

    fn page_of(
        &self,
        mutants: impl Iterator<Item = impl Borrow<Listed>>,
        source: &str,
    ) -> Result<Page> {
        let mut page = Page { text: Vec::new(), mutants: 0 };
        for mutant in mutants {
            if self.json {
                serde_json::to_writer(&mut page.text, mutant.borrow()).into_diagnostic()?;
            } else {
                page.text.extend(describe(mutant.borrow(), source).bytes());
            }
            page.text.push(b'\n');
            page.mutants += 1;
        }
        Ok(page)
    }
}

/// The mutant's place, and its lines before and after.
fn describe(mutant: &Listed, source: &str) -> String {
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
