//! `report`: the results of the last run, for a browser or another program.

use std::path::{Path, PathBuf};

use mbhmpi_runner::Filter;
use miette::Result;

use crate::destination;
use crate::exit::Exit;
use crate::files::name_of;
use crate::output::{self, count, inert};
use crate::reporting::formats::{self, MAX_SARIF_RESULTS};
use crate::testing::{last_run, report};

const USUAL_PAGE: &str = ".mbhmpi/report.html";

#[derive(clap::Args)]
pub(crate) struct Report {
    /// [default: by the ending of FILE, or else html]
    #[arg(long)]
    format: Option<Format>,

    /// Write the report here [default: .mbhmpi/report.html for html, else stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// One offline page that shows the source with its mutants
    Html,
    /// The mutation-testing-report-schema
    Json,
    /// SARIF, for code scanning
    Sarif,
    /// JUnit XML, for a CI server's test view
    Junit,
    /// Annotations, for a step of GitHub Actions
    Github,
    /// The gaps in the tests, for a pull request's comment or a job's summary
    Markdown,
}

impl Format {
    fn of_file(path: &Path) -> Option<Self> {
        let name = path.to_string_lossy().to_lowercase();
        let endings = [
            (".sarif", Self::Sarif),
            (".sarif.json", Self::Sarif),
            (".json", Self::Json),
            (".xml", Self::Junit),
            (".md", Self::Markdown),
        ];
        endings.into_iter().find_map(|(ending, format)| name.ends_with(ending).then_some(format))
    }
}

impl Report {
    pub(crate) fn run(self) -> Result<Exit> {
        let by_ending = self.output.as_deref().and_then(Format::of_file);
        let format = self.format.or(by_ending).unwrap_or(Format::Html);
        if let Some(path) = &self.output {
            destination::check(path, "an earlier report", formats::is_report)?;
        }
        // The summary of a pull request is about the mutants that its run chose.
        let is_summary = format == Format::Markdown;
        let last = if is_summary { last_run()?.narrowed_to_change() } else { last_run()? };
        let untested = if format == Format::Json { last.untested() } else { Ok(Vec::new()) };
        let report = formats::Report {
            results: &last.load(Filter::All).map_err(report)?,
            totals: last.totals().map_err(report)?,
            shortfalls: &last.shortfalls().map_err(report)?,
            untested: &untested.map_err(report)?,
            matrix: &last.kill_matrix().map_err(report)?,
            stale_entries: &last.stale_entries().map_err(report)?,
        };
        let text = match format {
            Format::Html => report.page(),
            Format::Json => report.elements(),
            Format::Sarif => report.sarif(&path_in_repository()),
            Format::Junit => report.junit(),
            Format::Github => report.annotations(&path_in_repository()),
            Format::Markdown => report.markdown(),
        };
        match self.output.or_else(|| (format == Format::Html).then(|| USUAL_PAGE.into())) {
            Some(path) => {
                output::write_file(&path, text)?;
                output::note(format_args!("Wrote {}.", inert(&name_of(&path))));
            }
            None => output::data(text)?,
        }
        let totals = &report.totals;
        if let Some(text) = report.incompleteness() {
            output::note(inert(&text));
        } else if totals.untested > 0 {
            let untested = count(totals.untested, "mutant");
            output::note(format_args!("The report leaves out {untested} that no run has tested."));
        }
        let old = report.results.mutants().filter(|judged| judged.is_out_of_date).count();
        if old > 0 {
            let old = count(old, "missed mutant");
            output::note(format_args!("The report marks {old} as out of date."));
        }
        if format == Format::Sarif && totals.new > MAX_SARIF_RESULTS {
            output::note(format_args!(
                "GitHub takes {MAX_SARIF_RESULTS} results at most, so the report leaves out the \
                 {} that are least likely to matter.",
                totals.new - MAX_SARIF_RESULTS
            ));
        }
        Ok(Exit::Done)
    }
}

/// From the top of the git work tree to the current directory: empty, or ending in `/`.
pub(crate) fn path_in_repository() -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let top = mbhmpi_project::repository_top(&here);
    let below = top.and_then(|top| here.strip_prefix(top).ok());
    below.into_iter().flatten().map(|name| format!("{}/", name.to_string_lossy())).collect()
}
