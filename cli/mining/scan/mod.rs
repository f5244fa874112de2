//! `scan`: the code that has a known mistake, each place with its fix if there is one.

mod fixing;
mod like;
mod printing;
mod project;
mod rules;

use std::path::PathBuf;

use mbhmpi_miner::twins::Twin;
use mbhmpi_runtime::program::Severity;
use mbhmpi_runtime::scan::Remedy;
use miette::{Result, bail};

use self::like::Like;
use self::printing::Printing;
use self::project::Project;
use self::rules::{Inline, Rules};
use super::sources::Masking;
use crate::exit::Exit;
use crate::output::{self, count};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("knowledge").required(true).args(["like", "rules", "pattern"]))]
pub(crate) struct Scan {
    /// Python files, or directories to search
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,

    /// Look for the bug that this commit, or this range A..B, fixed
    #[arg(long, value_name = "REV")]
    like: Option<String>,

    /// Look for the mistakes of a pack: a .mbr, a .mbc or std:NAME; may be repeated
    #[arg(long, value_name = "RULES")]
    rules: Vec<PathBuf>,

    #[command(flatten)]
    inline: Inline,

    /// With --like, also list the places that are much less alike
    #[arg(long, conflicts_with_all = ["rules", "pattern"])]
    all: bool,

    /// Write the fixes into the files, and list the findings that are left
    #[arg(long)]
    fix: bool,

    /// List only the findings that the code at this git reference does not have
    #[arg(long, value_name = "REF")]
    diff: Option<String>,

    /// List only the findings that are at least this severe: note, warning or error
    #[arg(long, value_name = "LEVEL", default_value = "note")]
    #[arg(value_parser = |text: &str| text.parse::<Severity>().or(Err("expected note, warning or error")))]
    severity: Severity,

    /// Search every Python file of a directory, not only the product's
    #[arg(long)]
    all_files: bool,

    #[command(flatten)]
    masking: Masking,

    #[command(flatten)]
    printing: Printing,
}

/// What is looked for.
enum Knowledge {
    Like(Box<Like>),
    Rules(Box<Rules>),
}

impl Scan {
    pub(crate) fn run(self) -> Result<Exit> {
        let knowledge = match &self.like {
            Some(revision) => {
                Knowledge::Like(Like::read(revision, self.masking.strings(), self.all)?.into())
            }
            None => Knowledge::Rules(Rules::load(&self.rules, &self.inline, self.fix)?.into()),
        };
        let mut project = match &knowledge {
            Knowledge::Like(like) => {
                Project::at(&self.paths, self.all_files || like.is_for_tests, |_| false)
            }
            Knowledge::Rules(rules) => {
                Project::at(&self.paths, self.all_files, |name| rules.scanner.asks_for(name))
            }
        }?;
        if let Some(reference) = &self.diff {
            project.compare_with(reference)?;
        }
        let files = count(project.files.len(), "file");
        let mut findings = self.findings(&knowledge, &mut project)?;
        let mut unwritten = 0;
        if self.fix {
            let scanner =
                if let Knowledge::Rules(rules) = &knowledge { Some(&rules.scanner) } else { None };
            let outcome = fixing::fix(&findings, scanner, &project)?;
            unwritten = outcome.unwritten;
            if outcome.files > 0 {
                let fixed = count(outcome.fixes, "finding");
                output::note(format_args!("Fixed {fixed} in {}.", count(outcome.files, "file")));
                findings = self.findings(&knowledge, &mut project)?;
            }
        }
        self.printing.print(&findings, &self.category())?;
        if !self.printing.json {
            self.sum_up(&findings, &files);
        }
        match &knowledge {
            Knowledge::Like(like) => project.unread += like.unreadable(),
            Knowledge::Rules(rules) if findings.is_empty() => {
                rules.advice.iter().for_each(output::note)
            }
            Knowledge::Rules(_) => {}
        }
        if unwritten > 0 {
            bail!("{} could not be fixed", count(unwritten, "file"));
        }
        if project.unread > 0 {
            bail!(
                help = "mend what is named above, or name the paths to search",
                "the scan is incomplete: {} could not be read",
                count(project.unread, "file")
            );
        }
        Ok(if findings.is_empty() { Exit::Done } else { Exit::No })
    }

    fn findings(&self, knowledge: &Knowledge, project: &mut Project) -> Result<Vec<Twin>> {
        let mut findings = match knowledge {
            Knowledge::Like(like) => like.findings(project)?,
            Knowledge::Rules(rules) => rules.findings(project)?,
        };
        findings.retain(|twin| twin.finding.severity >= self.severity);
        Ok(findings)
    }

    fn sum_up(&self, findings: &[Twin], files: &str) {
        let noun = if self.diff.is_some() { "new finding" } else { "finding" };
        let left = if self.fix { " left" } else { "" };
        let fixable =
            findings.iter().filter(|twin| twin.is_current && twin.finding.remedy == Remedy::Safe);
        let advice = match fixable.count() {
            fixable if fixable == 0 || self.fix || self.like.is_some() => String::new(),
            fixable => format!(" --fix mends {fixable}."),
        };
        output::note(format_args!("{}{left} in {files}.{advice}", count(findings.len(), noun)));
    }

    /// What tells this scan's SARIF from that of another in the same job.
    fn category(&self) -> String {
        let packs = self.rules.iter().filter_map(|pack| pack.file_stem()?.to_str());
        let kind = if self.like.is_some() {
            Some("like")
        } else {
            self.inline.pattern.as_ref().map(|_| "pattern")
        };
        ["scan"].into_iter().chain(kind).chain(packs).collect::<Vec<_>>().join("/")
    }
}
