//! Which formats are asked for, and where each goes.

use std::path::{Path, PathBuf};

use mbhmpi_miner::KnownLiterals;
use miette::{Result, miette};

use super::row::{Piece, Row};
use super::{Files, markdown, page, sarif, text};
use crate::destination;
use crate::files::name_of;
use crate::output::{self, inert};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    /// A row for each fix, for a terminal
    Text,
    /// For a pull request's comment or a job's summary
    Markdown,
    /// SARIF, for code scanning
    Sarif,
    /// One offline page
    Html,
}

/// What a report shows.
pub(super) struct Shown<'a> {
    /// The most urgent first.
    pub(super) rows: &'a [Row],
    pub(super) files: &'a Files,
    /// `None` if nothing is to be masked.
    pub(super) known: Option<&'a KnownLiterals<'a>>,
    /// Whether no test was to run.
    pub(super) is_listing: bool,
}

impl Shown<'_> {
    /// The pieces of a row that need attention, and so are shown as diffs.
    pub(super) fn open_pieces<'r>(&self, row: &'r Row) -> Vec<&'r Piece> {
        match self.is_listing {
            true => row.whole.iter().collect(),
            false => row.missed().into_iter().filter(|piece| piece.accepted().is_none()).collect(),
        }
    }
}

pub(super) struct Reports<'p> {
    printed: Format,
    files: Vec<(&'p Path, Format)>,
}

impl<'p> Reports<'p> {
    /// Checks the `paths` before any work is done.
    pub(super) fn new(printed: Format, paths: &'p [PathBuf]) -> Result<Self> {
        let check = |path: &'p PathBuf| {
            let name = path.to_string_lossy().to_lowercase();
            let endings = [
                (".html", Format::Html),
                (".md", Format::Markdown),
                (".sarif", Format::Sarif),
                (".sarif.json", Format::Sarif),
            ];
            let (_, format) = endings
                .into_iter()
                .find(|(ending, _)| name.ends_with(ending))
                .ok_or_else(|| {
                    miette!(
                        help = "--format prints a report, to be redirected",
                        "{} does not end in .html, .md or .sarif",
                        inert(&name_of(path))
                    )
                })?;
            destination::check(path, "an earlier report of `regress`", is_report)?;
            Ok((path.as_path(), format))
        };
        Ok(Self { printed, files: paths.iter().map(check).collect::<Result<_>>()? })
    }

    /// Whether any is made to be passed on to others.
    pub(super) fn are_shared(&self) -> bool {
        self.printed != Format::Text || !self.files.is_empty()
    }

    pub(super) fn write(&self, shown: &Shown<'_>, is_stdout_taken: bool) -> Result<()> {
        let render = |format| match format {
            Format::Text => text::text(shown),
            Format::Markdown => markdown::markdown(shown),
            Format::Sarif => sarif::sarif(shown),
            Format::Html => page::page(shown),
        };
        match self.printed {
            _ if is_stdout_taken => {}
            Format::Text => output::styled(render(Format::Text))?,
            format => output::data(render(format))?,
        }
        for &(path, format) in &self.files {
            output::write_file(path, render(format))?;
            output::note(format_args!("Wrote {}.", inert(&name_of(path))));
        }
        Ok(())
    }
}

fn is_report(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).is_ok_and(|text| {
        text.starts_with(markdown::OPENING) || page::is_page(text) || sarif::is_log(text)
    })
}
