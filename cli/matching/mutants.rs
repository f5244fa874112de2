//! `mutants`

use std::fmt::Write;
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use mbhmpi_project::{Listed, Reason, Search};
use mbhmpi_python::{Position, Source};
use mbhmpi_runner::Listing;
use mbhmpi_runtime::Mutation;
use miette::{Result, Severity, miette};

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
    /// Take every Python file of a directory, not only the product's
    #[arg(long, conflicts_with = "for_run")]
    all_files: bool,
    /// List the files in place of their mutants, each with the reason if it is left out
    #[arg(long)]
    files: bool,
}

/// Some of one file's output.
#[derive(Default)]
struct Page {
    text: Vec<u8>,
    mutants: usize,
    /// Whether this is the last page of a file that could be read.
    ends_file: bool,
}

/// A longer page is printed without waiting for the rest of its file.
const PAGE_BYTES: usize = 4 << 20;

impl Mutants {
    pub(crate) fn run(self) -> Result<Exit> {
        let settings = self.for_run.then(testing::settings).transpose()?;
        let search = match &settings {
            Some(settings) => testing::files_at(settings, &self.paths)?,
            None if self.all_files => Search::for_all_files(&self.paths).map_err(output::report)?,
            None => Search::for_sources(&self.paths).map_err(output::report)?,
        };
        if self.files {
            search.unreadable.iter().for_each(files::warn_of);
            search.files.iter().try_for_each(|file| self.print_file(file))?;
            return Ok(Exit::Done);
        }
        let found = files::taken(search);
        if let Some(settings) = settings {
            let packs = testing::packs(&settings, &self.rules)?;
            return self.print(&found, |name, source, add| {
                let listing = Listing::new(name.to_owned(), source, &packs, &settings);
                let listing = listing.map_err(testing::report)?;
                listing.mutants_to_test().for_each(|mutant| add(mutant, listing.source()));
                Ok(())
            });
        }
        let matcher = self.rules.matcher(&["std:inspect"])?;
        self.print(&found, |name, source, add| {
            let crowded = matcher.each_mutant(name, &source, self.limit_per_function, |mutant| {
                add(&mutant.mutation, &source);
            });
            crowded.first().into_iter().for_each(|&place| warn_of_crowding(name, place));
            Ok(())
        })
    }

    fn print_file(&self, file: &Listed) -> Result<()> {
        let path = files::name_of(&file.path);
        if self.json {
            return output::json(&serde_json::json!({ "file": path, "left_out": file.reason }));
        }
        output::styled(format!(
            "{:22}{}\n",
            file.reason.map_or("source", Reason::label),
            inert(&path)
        ))
    }

    /// `list` gets a file's name in its project, its source, and a function to call with each of its mutants.
    fn print(
        &self,
        found: &[Listed],
        list: impl Fn(&str, Source, &mut dyn FnMut(&Mutation, &Source)) -> Result<()> + Sync,
    ) -> Result<Exit> {
        let pages = |file: &Listed, send_ahead: &dyn Fn(Result<Page>)| {
            let mut page = Page::default();
            let Some(source) = Found::from(file).load()? else { return Ok(page) };
            let path = files::name_of(&file.path);
            list(&file.name, source, &mut |mutant, source| {
                // The id comes from the name, but `file` must open from where the user stands.
                let moved =
                    (path != file.name).then(|| Mutation { file: path.clone(), ..mutant.clone() });
                self.add_to(&mut page, moved.as_ref().unwrap_or(mutant), source);
                if page.text.len() > PAGE_BYTES {
                    send_ahead(Ok(std::mem::take(&mut page)));
                }
            })?;
            Ok(Page { ends_file: true, ..page })
        };
        let (mut exit, mut mutants, mut files) = (Exit::Done, 0, 0);
        parallel::in_order(found, pages, |page| {
            match page {
                Ok(page) => {
                    (mutants, files) =
                        (mutants + page.mutants, files + usize::from(page.ends_file));
                    let text = String::from_utf8(page.text).expect("only text is written");
                    if self.json { output::json_lines(&text)? } else { output::styled(text)? }
                }
                Err(error) => exit = Exit::of(Err(error)),
            }
            output::stop_if_closed()
        })?;
        if !self.json && exit == Exit::Done {
            output::note(format_args!("{} in {}.", count(mutants, "mutant"), count(files, "file")));
        }
        Ok(exit)
    }

    fn add_to(&self, page: &mut Page, mutant: &Mutation, source: &Source) {
        if self.json {
            serde_json::to_writer(&mut page.text, mutant).expect("a mutant is plain data");
        } else {
            page.text.extend(describe(mutant, source.text()).bytes());
        }
        page.text.push(b'\n');
        page.mutants += 1;
    }
}

fn warn_of_crowding(name: &str, Position { line, column }: Position) {
    output::show(&miette!(
        severity = Severity::Warning,
        help = "a pattern with fewer `$$` runs, or fewer holes taken from `locals`, is searched in full",
        "{}:{line}:{column}: a pattern matches here in too many ways, so some mutants are left out",
        inert(name),
    ));
}

/// The mutant's place, and its lines before and after.
fn describe(mutant: &Mutation, source: &str) -> String {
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
