//! `mbhmpi fmt`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mbhmpi_compiler::{Diagnostic, Document, Errors};
use miette::{Result, bail};
use similar::TextDiff;

use super::{diagnostics, sources};
use crate::escaping::without_commands;
use crate::exit::Exit;
use crate::output::{self, inert};

#[derive(clap::Args)]
pub(crate) struct Fmt {
    /// .mbr files, directories that hold them, or - for stdin to stdout
    #[arg(required = true)]
    rules: Vec<PathBuf>,
    /// Change nothing: show what would change, and fail if anything would
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub(super) fn run(&self) -> Result<Exit> {
        sources::for_each(&self.rules, |source| self.format(source))
    }

    fn format(&self, source: &Path) -> Result<Exit> {
        let is_stdin = source == Path::new("-");
        let opened = if is_stdin {
            Document::read(Path::new("<stdin>"), std::io::stdin())
        } else {
            Document::open(source)
        };
        let document = opened.map_err(|errors| diagnostics::report(&errors))?;
        let formatted = formatted(&document)?;
        let name = inert(&document.path().to_string_lossy()).into_owned();
        if is_stdin && !self.check {
            output::data(formatted)?;
        } else if formatted == document.text() {
            // An untouched file keeps its time stamp.
        } else if self.check {
            let diff =
                TextDiff::configure().timeout(DIFF_TIME).diff_lines(document.text(), &formatted);
            let diff = diff.unified_diff().header(&name, &name).to_string();
            output::note(format_args!("{name} is not formatted"));
            // The answer stands even if nobody reads the diff to its end.
            let _ = output::data(without_commands(&inert(&diff)));
            return Ok(Exit::No);
        } else if document.standard_name().is_some() {
            bail!("{name} is built in, and cannot be changed");
        } else {
            output::write_file(source, formatted)?;
            output::note(format_args!("formatted {name}"));
        }
        Ok(Exit::Done)
    }
}

/// Past this, the diff is correct but no longer the shortest.
const DIFF_TIME: std::time::Duration = std::time::Duration::from_secs(1);

fn formatted(document: &Arc<Document>) -> Result<String> {
    mbhmpi_grammar::format(document.text()).map_err(|errors| {
        let errors = errors.iter().map(|error| Diagnostic::of_syntax(document, error));
        diagnostics::report(&Errors(errors.collect()))
    })
}
