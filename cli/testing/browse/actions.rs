//! What the keys do to the project. Each action gives a sentence that says what it did.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use mbhmpi_python::{MAX_SOURCE_BYTES, Source};
use mbhmpi_runner::{AcceptRequest, Filter, Which};
use miette::{IntoDiagnostic, Result, bail, miette};

use super::Browse;
use super::list::Shown;
use crate::exit::Exit;
use crate::output::{self, count};
use crate::testing::sources::relative;
use crate::testing::{ROOT, STATE, accept, last_run, report};
use crate::{editor, files};

/// How much to accept.
#[derive(Clone, Copy)]
pub(super) enum Extent {
    Mutant,
    Gap,
}

pub(super) fn accept(shown: &Shown<'_>, extent: Extent, reason: &str) -> Result<String> {
    let ids: Vec<_> = match extent {
        Extent::Mutant => vec![shown.judged.mutant.id.clone()],
        Extent::Gap => shown.gap.members.iter().map(|member| member.id.clone()).collect(),
    };
    let request = AcceptRequest { which: Which::Ids(&ids), reason, prune: false };
    let outcome = mbhmpi_runner::accept(ROOT.as_ref(), STATE.as_ref(), &request);
    Ok(format!("Accepted {}.", count(outcome.map_err(accept::explain)?.added, "mutant")))
}

pub(super) fn write_test(shown: &Shown<'_>) -> Result<String> {
    let Some(test) = shown.judged.suggestion() else {
        bail!("This mutant has no suggested test. Press s to look for one.");
    };
    let (path, source) = test_file(&test.file)?;
    let changed = test.added_to(&source);
    let Some(bytes) = changed.as_ref().and_then(|changed| source.encode(changed.text())) else {
        bail!("{} has this test already, or no longer has the one that it follows.", test.file);
    };
    output::write_file(&path, bytes)?;
    Ok(format!("Added {}. Press t to read it, and r to test again.", test.test))
}

pub(super) fn edit_code(shown: &Shown<'_>) -> Result<String> {
    edit(&relative(shown.file.name.as_ref())?, shown.judged.mutant.line)
}

/// Opens the suggested test, or else the nearest one that runs the mutant.
pub(super) fn edit_test(shown: &Shown<'_>) -> Result<String> {
    let judged = shown.judged;
    let mut tests = judged.once_killed_by.iter().chain(&judged.tests);
    let (file, names) = match (judged.suggestion(), tests.find_map(|id| place_of_test(id))) {
        (Some(new), _) => {
            let name = new.test.rsplit([':', '.']).next();
            (
                new.file.clone(),
                name.into_iter().chain(new.follows.last().map(String::as_str)).collect(),
            )
        }
        (None, Some((file, name))) => (file, vec![name]),
        (None, None) => bail!("No test file is known to run this code."),
    };
    let (path, source) = test_file(&file)?;
    let definition =
        |name| source.tree().root().descendants().find(|node| node.defined_name() == Some(name));
    let start = names.into_iter().find_map(definition).map_or(0, |node| node.name().range().start);
    edit(&path, source.tree().position(start).line)
}

/// The file and the function of a test, from pytest's id or unittest's.
fn place_of_test(id: &str) -> Option<(String, &str)> {
    let id = id.split('[').next()?;
    let files: Vec<_> = match id.split_once("::") {
        Some((file, _)) => vec![file.to_owned()],
        None => {
            id.rmatch_indices('.').map(|(end, _)| id[..end].replace('.', "/") + ".py").collect()
        }
    };
    let file = files.into_iter().find(|file| Path::new(file).is_file())?;
    Some((file, id.rsplit([':', '.']).next()?))
}

fn test_file(name: &str) -> Result<(PathBuf, Source)> {
    let path = relative(name.as_ref())?;
    let source = Source::decode_unchecked(files::read(&path, MAX_SOURCE_BYTES)?);
    Ok((path, source.map_err(|error| miette!("{name}: {error}"))?))
}

fn edit(path: &Path, line: usize) -> Result<String> {
    // With `./` before it, no name can pass for an option.
    editor::open(&Path::new(".").join(path), Some(line)).map_err(|failure| miette!("{failure}"))?;
    Ok("Press r to test the gap again.".to_owned())
}

pub(super) fn suggest(shown: &Shown<'_>, browse: &Browse) -> Result<String> {
    let ids = shown.gap.members.iter().map(|member| member.id.clone());
    run("suggest", browse.flags.tests.arguments()?, ids)?;
    let (last, mut killed) = (last_run()?, 0);
    for member in &shown.gap.members {
        let results = last.load(Filter::Id(&member.id)).map_err(report)?;
        killed += results.mutants().filter(|judged| judged.suggestion().is_some()).count();
    }
    Ok(format!("A test was found for {killed} of {}.", count(shown.gap.members.len(), "mutant")))
}

pub(super) fn test_again(shown: &Shown<'_>, browse: &Browse) -> Result<String> {
    let (mut targets, mut is_edited) = (BTreeSet::new(), false);
    for member in &shown.gap.members {
        let (file, _) = shown.list.mutant_of(member);
        // An edit may have given the mutants other ids.
        let is_same = std::fs::read(&file.name).is_ok_and(|bytes| bytes == file.source.bytes());
        is_edited |= !is_same;
        targets.insert(match &member.function {
            _ if is_same => member.id.clone(),
            Some(function) => format!("{}::{function}", file.name),
            None => file.name.clone(),
        });
    }
    let mut flags = browse.flags.arguments()?;
    flags.extend(browse.rules.packs.iter().flat_map(|pack| ["--rules".into(), pack.into()]));
    run("run", flags, targets.into_iter())?;
    if is_edited {
        return Ok("Tested the edited code.".to_owned());
    }
    let missed = last_run()?.load(Filter::Missed).map_err(report)?;
    let missed: BTreeSet<_> = missed.mutants().map(|judged| &judged.mutant.id).collect();
    let caught = shown.gap.members.iter().filter(|member| !missed.contains(&member.id)).count();
    Ok(format!("The tests now catch {caught} of {}.", count(shown.gap.members.len(), "mutant")))
}

/// Runs another command of this program, which shows its progress. Ctrl-C stops only that one.
fn run(command: &str, flags: Vec<OsString>, targets: impl Iterator<Item = String>) -> Result<()> {
    let mut program = Command::new(std::env::current_exe().into_diagnostic()?);
    program.arg(command).args(flags).arg("--").args(targets).stdout(Stdio::null());
    match program.status().into_diagnostic()?.code() {
        Some(code) if code < Exit::BadInput as i32 => Ok(()),
        Some(_) => {
            output::note("Press Enter to go back.");
            std::io::stdin().read_line(&mut String::new()).into_diagnostic()?;
            bail!("`mbhmpi {command}` failed.")
        }
        None => bail!("`mbhmpi {command}` was stopped."),
    }
}
