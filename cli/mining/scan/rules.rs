//! `--rules` and `--pattern`: the findings of packs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mbhmpi_compiler::ellipsis_advice;
use mbhmpi_grammar::quote;
use mbhmpi_history::{ChangedFile, is_product};
use mbhmpi_miner::twins::Twin;
use mbhmpi_project::Listed;
use mbhmpi_python::Source;
use mbhmpi_runtime::program::Program;
use mbhmpi_runtime::scan::{File, Finding, Scanner, likeliest_first, new_findings};
use miette::{Result, bail};
use rayon::prelude::*;

use super::project::{Project, shown};
use crate::files::name_of;
use crate::output::{self, inert};
use crate::packs;
use crate::workbench::diagnostics;

/// A rule that is given on the command line.
#[derive(clap::Args)]
pub(super) struct Inline {
    /// Look for this Python with holes, such as '$session.post($url)'
    #[arg(long, short, allow_hyphen_values = true)]
    pub(super) pattern: Option<String>,

    /// With --pattern, a condition on the match, such as '$url is fstring'
    #[arg(long = "where", value_name = "CONDITION", requires = "pattern")]
    #[arg(conflicts_with_all = ["like", "rules"])]
    condition: Option<String>,

    /// With --pattern, the code that mends a match
    #[arg(long, value_name = "REPLACEMENT", requires = "pattern", allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["like", "rules"])]
    rewrite: Option<String>,
}

impl Inline {
    fn compile(&self, pattern: &str, wants_fix: bool) -> Result<Program> {
        let pattern = quote::fragment(pattern);
        let search = match &self.rewrite {
            Some(replacement) => format!("fix {pattern}\n=> {}", quote::fragment(replacement)),
            None if wants_fix => bail!("--fix needs a --rewrite for the --pattern"),
            None => format!("find {pattern}"),
        };
        let condition =
            self.condition.as_ref().map(|text| format!("where {text}")).unwrap_or_default();
        let text = format!(
            "rule all {{ match k: _  apply any.pattern at k }}  operator any.pattern {{\n\
             {search}\n{condition} }}"
        );
        mbhmpi_compiler::compile("--pattern", &text).map_err(|errors| diagnostics::report(&errors))
    }
}

pub(super) struct Rules {
    pub(super) scanner: Scanner,
    /// What to say if nothing is found.
    pub(super) advice: Option<String>,
}

impl Rules {
    pub(super) fn load(packs: &[PathBuf], inline: &Inline, wants_fix: bool) -> Result<Self> {
        let mut programs =
            packs.iter().map(|pack| packs::load(pack)).collect::<Result<Vec<_>>>()?;
        let idle = packs
            .iter()
            .zip(&programs)
            .filter(|(_, program)| program.pack.searches().next().is_none());
        let idle: Vec<_> = idle.map(|(pack, _)| inert(&name_of(pack)).into_owned()).collect();
        if !idle.is_empty() {
            let cause = format!(
                "no rule of {} applies an operator with a `fix` or a `find`",
                idle.join(" or ")
            );
            if idle.len() == packs.len() {
                bail!(
                    help = "a plain rewrite makes a mistake; `find` or `fix` before a pattern looks for one",
                    "this scan can find nothing: {cause}"
                );
            }
            output::note(format_args!("Note that {cause}."));
        }
        programs.extend(
            inline
                .pattern
                .as_ref()
                .map(|pattern| inline.compile(pattern, wants_fix))
                .transpose()?,
        );
        let mut searches = programs.iter().flat_map(|program| program.pack.searches());
        let advice = searches.find_map(|search| {
            let advice = ellipsis_advice(&search.pattern)?;
            Some(format!("In {}, {advice}.", inert(&quote::fragment(&search.pattern))))
        });
        drop(searches);
        Ok(Self { scanner: Scanner::new(programs), advice })
    }

    pub(super) fn findings(&self, project: &mut Project) -> Result<Vec<Twin>> {
        // A change to a callee can bring a finding to a file that stays as it was.
        let wants_all = project.changes.is_none()
            || self.scanner.reads_other_files() && !project.earlier_files().is_empty();
        let is_wanted = |file: &Listed| wants_all || project.change_of(&file.path).is_some();
        let wanted: Vec<_> = project.files.iter().map(is_wanted).collect();
        let search = |listed: &Listed, file| {
            findings_in(&self.scanner, &Arc::new(file), &listed.path, listed.reason.is_some())
        };
        let mut findings = project.search(|index, _| wanted[index], search)?;
        if project.changes.is_some() && !findings.is_empty() {
            let earlier = self.earlier_findings(project, &findings);
            findings = new_findings(findings, earlier);
        }
        likeliest_first(&mut findings);
        Ok(findings.into_iter().map(Twin::exact).collect())
    }

    /// The findings that the project had before its changes: in the changed files that are searched, in
    /// the product's files that are gone, whose code may have moved, and in the unchanged files that have
    /// one `now`. A version that does not parse has none.
    fn earlier_findings(&self, project: &Project, now: &[Finding]) -> Vec<Finding> {
        let scanner = self.scanner.overlaid(&project.earlier_files());
        let old = |name, path: &Path, change: &ChangedFile| {
            let source = Source::decode(change.old.clone()?).ok()?.saved_at(path);
            Some(Arc::new(File { name, source }))
        };
        let with_findings: HashMap<_, _> =
            now.iter().map(|finding| (finding.file.source.path(), &finding.file)).collect();
        let searched =
            project.files.par_iter().filter_map(|Listed { name, path, reason, .. }| {
                let file = match project.change_of(path) {
                    Some(change) => old(name.clone(), path, change)?,
                    None => Arc::clone(with_findings.get(&Some(path.as_path()))?),
                };
                Some(findings_in(&scanner, &file, path, reason.is_some()))
            });
        let gone = project.changes.iter().flatten().filter(|(path, _)| !path.exists());
        let gone = gone.filter_map(|(path, change)| {
            let name = Some(name_of(&change.path)).filter(|name| is_product(name))?;
            Some(findings_in(&scanner, &old(name, path, change)?, path, false))
        });
        searched.collect::<Vec<_>>().into_iter().chain(gone).flatten().collect()
    }
}

fn findings_in(scanner: &Scanner, file: &Arc<File>, path: &Path, is_extra: bool) -> Vec<Finding> {
    let mut findings = scanner.findings(file, is_extra);
    let path = if findings.is_empty() { String::new() } else { shown(path) };
    findings.iter_mut().for_each(|finding| finding.fix.file.clone_from(&path));
    findings
}
