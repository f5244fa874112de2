//! `report`: the results of the last run, for a browser or another program.

use std::path::{Path, PathBuf};

use mbhmpi_report::{elements_json, github_annotations, junit_xml, results_page, sarif};
use miette::Result;

use crate::exit::Exit;
use crate::files::name_of;
use crate::output::{self, count, inert};
use crate::testing::stored_results;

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
}

impl Format {
    fn of_file(path: &Path) -> Option<Self> {
        let name = path.to_string_lossy().to_lowercase();
        let endings = [
            (".sarif", Self::Sarif),
            (".sarif.json", Self::Sarif),
            (".json", Self::Json),
            (".xml", Self::Junit),
        ];
        endings.into_iter().find_map(|(ending, format)| name.ends_with(ending).then_some(format))
    }
}

impl Report {
    pub(crate) fn run(self) -> Result<Exit> {
        let results = stored_results()?;
        let by_ending = self.output.as_deref().and_then(Format::of_file);
        let format = self.format.or(by_ending).unwrap_or(Format::Html);
        let text = match format {
            Format::Html => results_page(&results),
            Format::Json => elements_json(&results),
            Format::Sarif => sarif(&results, &path_in_repository()),
            Format::Junit => junit_xml(&results),
            Format::Github => github_annotations(&results, &path_in_repository()),
        };
        match self.output.or_else(|| (format == Format::Html).then(|| USUAL_PAGE.into())) {
            Some(path) => {
                output::write_file(&path, text)?;
                output::note(format_args!("Wrote {}.", inert(&name_of(&path))));
            }
            None => output::data(text)?,
        }
        if results.pending > 0 {
            let pending = count(results.pending, "mutant");
            output::note(format_args!("The report leaves out {pending} that no run has tested."));
        }
        Ok(Exit::Done)
    }
}

/// From the top of the git work tree to the current directory: empty, or ending in `/`.
fn path_in_repository() -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let top = here.ancestors().find(|folder| folder.join(".git").exists());
    let below = top.and_then(|top| here.strip_prefix(top).ok());
    below.into_iter().flatten().map(|name| format!("{}/", name.to_string_lossy())).collect()
}
