//! `mbhmpi check`

use std::path::{Path, PathBuf};

use mbhmpi_compiler::{Analysis, Document, Errors, Severity};
use miette::Result;

use super::{diagnostics, sources};
use crate::exit::Exit;
use crate::output::{self, count, inert};

#[derive(clap::Args)]
pub(crate) struct Check {
    /// .mbr files, directories that hold them, or std:NAME
    #[arg(required = true)]
    rules: Vec<PathBuf>,
    /// Fail on a warning too
    #[arg(long)]
    strict: bool,
}

impl Check {
    pub(super) fn run(&self) -> Result<Exit> {
        sources::for_each(&self.rules, |source| self.check(source))
    }

    fn check(&self, source: &Path) -> Result<Exit> {
        let analysis =
            Analysis::of(Document::open(source).map_err(|errors| diagnostics::report(&errors))?);
        if !analysis.errors().is_empty() {
            return Err(diagnostics::report(&Errors(analysis.errors().to_vec())));
        }
        let findings = mbhmpi_compiler::check::check(&analysis);
        findings.diagnostics.iter().for_each(diagnostics::show);
        let failed = findings
            .diagnostics
            .iter()
            .filter(|finding| finding.severity == Severity::Error)
            .count();
        let warnings = findings.diagnostics.len() - failed;
        output::data(format!(
            "{}: {}, {} of {} passed, {}\n",
            inert(&source.to_string_lossy()),
            count(findings.operators, "operator"),
            findings.examples - failed,
            count(findings.examples, "example"),
            count(warnings, "warning"),
        ))?;
        Ok(if failed > 0 || self.strict && warnings > 0 { Exit::No } else { Exit::Done })
    }
}
