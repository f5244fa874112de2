//! `scan`: the code that still has a known mistake, each place with its fix.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anstyle::{AnsiColor, Style};
use mbhmpi_history::{Patch, is_product};
use mbhmpi_miner::twins::{Example, Search, Twin};
use mbhmpi_python::MAX_SOURCE_BYTES;
use mbhmpi_runtime::Matcher;
use mbhmpi_runtime::scan::{File, Finding, findings_of_pack, likeliest_first};
use miette::{Result, Severity, bail, miette};

use super::sources::Masking;
use crate::changes::explain;
use crate::exit::Exit;
use crate::files::{self, Found};
use crate::output::{self, count, inert};
use crate::{packs, parallel};

/// How many unchanged lines are shown around a fix.
const CONTEXT_LINES: usize = 1;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("knowledge").required(true).args(["like", "rules"]))]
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

    /// With --like, also list the places that are much less alike
    #[arg(long, conflicts_with = "rules")]
    all: bool,

    #[command(flatten)]
    masking: Masking,

    /// Print one JSON object a line
    #[arg(long, conflicts_with = "format")]
    json: bool,

    /// Print SARIF for code scanning, or annotations for GitHub Actions
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Sarif,
    Github,
}

impl Scan {
    pub(crate) fn run(self) -> Result<Exit> {
        let read = |revision| Patch::read(Path::new("."), revision).map_err(explain);
        let patch = self.like.as_deref().map(read).transpose()?;
        // The twins of a fix to tests alone are in tests.
        let is_for_tests = |patch: &Patch| !patch.files.iter().any(|file| is_product(&file.path));
        let mut project = Project::at(&self.paths, patch.as_ref().is_some_and(is_for_tests))?;
        let files = count(project.files.len(), "file");
        let findings = match self.like.as_ref().zip(patch) {
            Some((revision, patch)) => self.like(revision, patch, &mut project)?,
            None => self.by_rules(&mut project)?,
        };
        self.print(&findings)?;
        if !self.json {
            output::note(format_args!("{} in {files}.", count(findings.len(), "finding")));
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

    fn like(&self, revision: &str, patch: Patch, project: &mut Project) -> Result<Vec<Twin>> {
        let example = Example::of(patch, self.masking.strings());
        project.unread += example.unreadable.len();
        for path in &example.unreadable {
            let (path, revision) = (inert(path), inert(revision));
            output::show(&miette!(
                severity = Severity::Warning,
                "skipped {path}: it does not parse before or after {revision}"
            ));
        }
        // A file that cannot be read is reported when it is loaded.
        let read = |file: &Found| files::read(&file.path, MAX_SOURCE_BYTES).unwrap_or_default();
        let search = Search::new(&example, &project.files, read, self.all);
        if !search.has_lessons() {
            output::note(format_args!(
                "{} makes no small edit to existing Python code, so there is nothing to look for.",
                inert(revision)
            ));
            return Ok(Vec::new());
        }
        let mut indices = 0..;
        project.files.retain(|file| {
            indices.next().is_some_and(|index| search.is_worth_parsing(index, &file.path))
                || file.is_named
        });
        let twins = project.search(|path, file| search.twins_in(path, file))?;
        Ok(search.findings(&twins))
    }

    fn by_rules(&self, project: &mut Project) -> Result<Vec<Twin>> {
        let programs =
            self.rules.iter().map(|pack| packs::load(pack)).collect::<Result<Vec<_>>>()?;
        for (pack, program) in self.rules.iter().zip(&programs) {
            let mut rewrites = program.pack.operators.iter().flat_map(|own| &own.rewrites);
            if !rewrites.any(|rewrite| rewrite.is_fix) {
                output::note(format_args!(
                    "No operator of {} has a `fix`, so it can find nothing.",
                    inert(&files::name_of(pack))
                ));
            }
        }
        let finder = Matcher::for_fixes(programs);
        let mut findings = project.search(|_, file| findings_of_pack(&finder, file))?;
        likeliest_first(&mut findings);
        Ok(findings.into_iter().map(Twin::exact).collect())
    }

    fn print(&self, findings: &[Twin]) -> Result<()> {
        let write = match self.format {
            _ if self.json => return findings.iter().try_for_each(print_json),
            Format::Text => {
                return findings.iter().try_for_each(|twin| output::styled(describe(&twin.shown)));
            }
            Format::Sarif => crate::reporting::formats::findings_sarif,
            Format::Github => crate::reporting::formats::findings_annotations,
        };
        let reported: Vec<_> = findings.iter().map(for_report).collect();
        output::data(write(&reported, &crate::reporting::path_in_repository()))
    }
}

/// The files to search.
struct Project {
    files: Vec<Found>,
    /// How many files and folders could not be read. Each may hide a finding.
    unread: usize,
}

impl Project {
    /// The product's files at `paths`, or else all their Python files.
    fn at(paths: &[PathBuf], wants_all: bool) -> Result<Self> {
        let search = match wants_all {
            true => mbhmpi_project::Search::for_all_files(paths),
            false => mbhmpi_project::Search::for_sources(paths),
        };
        let search = search.map_err(output::report)?;
        let unread = search.unreadable.len();
        Ok(Self { files: files::taken(search).iter().map(Found::from).collect(), unread })
    }

    fn search<R: IntoIterator<Item: Send> + Send>(
        &mut self,
        work: impl Fn(&Path, File) -> R + Sync,
    ) -> Result<Vec<R::Item>> {
        let here = std::env::current_dir().unwrap_or_default();
        let search = |found: &Found, _: &dyn Fn(_)| {
            let name = files::name_of(found.path.strip_prefix(&here).unwrap_or(&found.path));
            Ok(found.load()?.map(|source| work(&found.path, File { name, source })))
        };
        let mut results = Vec::new();
        parallel::in_order(&self.files, search, |result: Result<Option<R>>| {
            match result {
                Ok(Some(found)) => results.extend(found),
                Ok(None) => self.unread += 1,
                Err(error) => {
                    output::show(&error);
                    self.unread += 1;
                }
            }
            Ok(())
        })?;
        Ok(results)
    }
}

/// A program may apply the replacement, so it is exact or else `null`, and never masked.
fn print_json(twin: &Twin) -> Result<()> {
    let fix = &twin.finding.fix;
    if twin.is_current {
        return output::json(fix);
    }
    let mut line = serde_json::json!(fix);
    line["replacement"].take();
    output::json(&line)
}

fn for_report(twin: &Twin) -> crate::reporting::formats::Finding<'_> {
    let Finding { file, fix, place, doc, ask } = &twin.finding;
    // A fix that also edits other places would make the remark cover all between them.
    let lines = |range: &std::ops::Range<usize>| file.source.text()[range.clone()].lines().count();
    let is_local = lines(&fix.range) <= lines(place) + 2 * CONTEXT_LINES;
    let diff = twin.shown.diff(0).into_iter().map(|(sign, line)| format!("\n{sign} {line}"));
    crate::reporting::formats::Finding {
        id: &fix.id,
        file: &file.name,
        source: &file.source,
        range: if is_local { fix.range.clone() } else { place.clone() },
        operator: &fix.operator,
        doc: doc.as_deref(),
        ask: ask.as_deref(),
        message: format!(
            "{}{}",
            doc.as_deref().unwrap_or(&fix.operator),
            diff.into_iter().collect::<String>()
        ),
        fix: (is_local && twin.is_harmless).then_some(&fix.replacement),
        weight: fix.weight,
    }
}

/// The finding's place, what is wrong there, and the fix as a diff.
fn describe(finding: &Finding) -> String {
    let (fix, bold) = (&finding.fix, Style::new().bold());
    let (file, operator) = (inert(&fix.file), inert(&fix.operator));
    let mut text =
        format!("{bold}{file}:{}:{}{bold:#}  {operator}  {}\n", fix.line, fix.column, fix.weight);
    finding.doc.iter().for_each(|doc| _ = writeln!(text, "{}", inert(doc)));
    for (sign, line) in finding.diff(CONTEXT_LINES) {
        let style = match sign {
            '-' => AnsiColor::Red.on_default(),
            '+' => AnsiColor::Green.on_default(),
            _ => Style::new(),
        };
        _ = writeln!(text, "{style}{}{style:#}", format!("{sign} {}", inert(&line)).trim_end());
    }
    text + "\n"
}
