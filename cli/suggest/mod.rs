//! `suggest`: why the tests miss each mutant, and tests that kill them.

mod meter;
mod patches;
mod text;

use std::path::{Path, PathBuf};
use std::time::Instant;

use mbhmpi_runner::suggest::{CAVEAT, Session, Study};
use mbhmpi_runner::{Filter, Judged, LastRun, Results};
use miette::{Result, bail};
use serde::Serialize;

use self::meter::Meter;
use self::patches::TestFiles;
use crate::exit::Exit;
use crate::output::{self, count, inert};
use crate::testing::{
    REGRESS_STATE, ROOT, TestFlags, command_of, report, scope_of, state_with, with_results,
};

#[derive(clap::Args)]
pub(crate) struct Suggest {
    /// Directories, files, FILE::FUNCTION, FILE:FIRST-LAST or mutant ids
    #[arg(value_name = "PATH | ID")]
    targets: Vec<PathBuf>,
    /// Study the undoings that `regress` found missed, and not the mutants of `run`
    #[arg(long)]
    regress: bool,
    /// Print one JSON object a line, for each mutant
    #[arg(long)]
    json: bool,
    /// Add the suggested tests to the test files
    #[arg(long)]
    write: bool,
    #[command(flatten, next_help_heading = "Running the tests")]
    tests: TestFlags,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    judged: &'a Judged,
    patch: Option<String>,
    /// The id of the test that the patch adds.
    suggested_test: Option<&'a str>,
}

impl Suggest {
    pub(crate) fn run(self) -> Result<Exit> {
        let (started, scope) = (Instant::now(), scope_of(&self.targets)?);
        let state = match self.regress {
            true => with_results(REGRESS_STATE)?,
            false => state_with(scope.ids.iter().next())?,
        };
        let mut last = LastRun::open(ROOT.as_ref(), state).map_err(report)?;
        if !self.targets.is_empty() {
            last = last.narrowed(&scope).map_err(report)?;
        }
        let mut results = last.load(Filter::FilesWithMisses).map_err(report)?;
        let is_wanted = |judged: &Judged| {
            judged.is_new() || judged.status.is_missed() && scope.ids.contains(&judged.mutant.id)
        };
        let (stale, missed): (Vec<_>, Vec<_>) = results
            .mutants()
            .filter(|judged| is_wanted(judged))
            .partition(|one| one.is_out_of_date);
        let command = command_of(state);
        match (stale.len(), missed.is_empty()) {
            (0, true) => {
                output::note("There is no missed mutant to study.");
                return Ok(Exit::Done);
            }
            (0, false) => {}
            (_, true) => bail!(
                help = format!("`mbhmpi {command}` brings them up to date"),
                "the project has changed since these mutants were tested"
            ),
            (stale, false) => output::note(format_args!(
                "Left out {} that `mbhmpi {command}` must test again.",
                count(stale, "missed mutant")
            )),
        }
        let studies = self.studies(&last, &missed, &scope.paths)?;
        let ids: Vec<_> = missed.iter().map(|judged| judged.mutant.id.clone()).collect();
        attach(&mut results, ids.into_iter().zip(studies).collect());
        self.conclude(&results)?;
        output::note(text::tally(&results, started.elapsed()));
        Ok(Exit::Done)
    }

    fn studies(&self, last: &LastRun, missed: &[&Judged], paths: &[PathBuf]) -> Result<Vec<Study>> {
        let (root, settings) = (Path::new(ROOT), self.tests.settings()?);
        // The run may have been given files that are not among the usual sources.
        let files = missed.iter().map(|judged| PathBuf::from(&judged.mutant.file));
        let asked: std::collections::BTreeSet<_> = paths.iter().cloned().chain(files).collect();
        let sources =
            settings.sources(root, &asked.into_iter().collect::<Vec<_>>()).map_err(report)?;
        let session = Session {
            root,
            settings: &settings,
            sandbox: &self.tests.sandbox(root)?,
            sources: &sources.names().map(String::from).collect::<Vec<_>>(),
            overlay: &[],
        };
        let meter = Meter::start(missed.len());
        session.study(last, missed, |progress| meter.show(progress)).map_err(report)
    }

    fn conclude(&self, results: &Results) -> Result<()> {
        let mut files = TestFiles::of(results.mutants().filter_map(Judged::suggestion))?;
        if self.json {
            for judged in results.mutants().filter(|judged| judged.study.is_some()) {
                let test = judged.suggestion();
                let patch =
                    test.map(|test| String::from_utf8_lossy(&files.patch_of(test)).into_owned());
                output::json(&Line {
                    judged,
                    patch,
                    suggested_test: test.map(|test| test.test.as_str()),
                })?;
            }
            results.mutants().filter_map(Judged::suggestion).for_each(|test| drop(files.add(test)));
        } else {
            text::print(results, &mut files)?;
        }
        if results.mutants().any(|judged| judged.suggestion().is_some()) {
            output::note(CAVEAT);
        }
        if self.write {
            for (name, tests) in files.write()? {
                output::note(format_args!("Added {} to {}.", count(tests, "test"), inert(&name)));
            }
        }
        Ok(())
    }
}

/// Leaves each mutant with its new study, or with none.
fn attach(results: &mut Results, mut studies: std::collections::HashMap<String, Study>) {
    for judged in results.files.iter_mut().flat_map(|file| &mut file.mutants) {
        judged.study = studies.remove(&judged.mutant.id);
    }
}
