//! `run`: mutation testing.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use mbhmpi_runner::{Chosen, Listing, Plan, Scope, Settings, Shard, Store, Totals};
use miette::Result;
use rayon::iter::Either;
use rayon::prelude::*;

use super::gate::Gate;
use super::meter::Meter;
use super::{ROOT, STATE, interrupt, last_run, packs, report, sources, summary};
use crate::changes::changed_lines;
use crate::exit::Exit;
use crate::files;
use crate::output::{self, count};
use crate::packs::Rules;

#[derive(clap::Args)]
pub(crate) struct Run {
    /// Directories, files or mutant ids. Files and ids are judged again even if nothing changed
    #[arg(value_name = "PATH | ID")]
    targets: Vec<PathBuf>,
    /// Only the lines that have changed since this git reference
    #[arg(long, value_name = "REF")]
    diff: Option<String>,
    /// Only the Kth of N equal parts; `merge` joins their results
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    rules: Rules,
    /// How many mutants to test at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Test the likeliest gaps first, and start no mutant after this long; the next run goes on
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    max_time: Option<Duration>,
    #[command(flatten)]
    gate: Gate,
    /// Put each survivor to the whole suite in a new process as well
    #[arg(long)]
    confirm: bool,
    /// A shell command, such as "mypy src"; a survivor that it rejects is killed
    #[arg(long, value_name = "COMMAND")]
    type_check: Option<String>,
    /// Further arguments for pytest, quoted as in a shell; may be repeated
    #[arg(long, value_name = "ARGS", allow_hyphen_values = true, value_parser = words)]
    pytest_args: Vec<Words>,
    /// Leave out the tests that fail with no mutant
    #[arg(long)]
    ignore_failing: bool,
    /// A shell command to run in place of pytest; it fails to kill a mutant
    #[arg(long, value_name = "COMMAND")]
    test_command: Option<String>,
    /// The Python to test with [default: the active or local virtualenv's]
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
}

#[derive(Clone)]
struct Words(Vec<String>);

fn words(text: &str) -> Result<Words, &'static str> {
    shlex::split(text).map(Words).ok_or("a quote is not closed")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= 1e9);
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds above 0")
}

impl Run {
    pub(super) fn run(self) -> Result<Exit> {
        let (started, meter) = (Instant::now(), Meter::start());
        let settings = self.settings()?;
        let store = Store::open(&Store::path_in(STATE.as_ref())).ok();
        let scope = self.scope(store.as_ref())?;
        let (sources, packs) = rayon::join(
            || sources::names(&settings, &scope.paths),
            || packs(&settings, &self.rules),
        );
        let (sources, packs) = (sources?, packs?);
        let needed = scope.files(&sources, store.as_ref()).map_err(report)?;
        drop(store);
        let list = |name: &String| {
            let Some(source) = sources::found(name, &settings, &scope.paths).load()? else {
                return Ok(Either::Right(name.clone()));
            };
            Listing::of_packs(name.clone(), source, &packs, &settings)
                .map(Either::Left)
                .map_err(report)
        };
        let (listings, unreadable): (Vec<_>, Vec<_>) =
            needed.into_par_iter().map(list).collect::<Result<_>>()?;
        let chosen = scope.choose(&listings).map_err(report)?;

        let (root, state) = (ROOT.as_ref(), &files::state_directory(ROOT.as_ref())?);
        let run = mbhmpi_runner::Run { root, state, settings: &settings, confirm: self.confirm };
        let deadline = self.max_time.map(|time| started + time);
        let plan = Plan {
            sources: &sources,
            listings,
            unreadable: &unreadable,
            chosen: &chosen,
            deadline,
        };
        sum_up_if_stopped(meter.clone(), chosen.clone());
        let outcome = run.carry_out(plan, |event| meter.read().show(event));
        let mut reading = meter.read();
        reading.finish();
        outcome.map_err(report)?;

        let (tested, seconds) = (count(reading.tested, "mutant"), started.elapsed().as_secs_f64());
        output::note(format_args!("Tested {tested} in {seconds:.1} s."));
        let totals = sum_up(&chosen)?;
        if totals.pending() > 0 {
            let is_late = deadline.is_some();
            let why = if is_late { "The time ran out, which leaves" } else { "This leaves" };
            let left = count(totals.pending(), "mutant");
            output::note(format_args!("{why} {left} for the next run."));
        }
        Ok(self.gate.exit(&totals))
    }

    /// The project's settings, with the flags in their place.
    fn settings(&self) -> Result<Settings> {
        let mut settings = super::settings()?;
        settings.jobs = self.jobs.map(NonZero::get).or(settings.jobs);
        settings.test_command = self.test_command.clone().or(settings.test_command);
        settings.python = self.python.clone().or(settings.python);
        let type_check = self.type_check.clone().or(settings.type_check);
        settings.type_check = type_check.filter(|command| !command.trim().is_empty());
        settings.pytest_args.extend(self.pytest_args.iter().flat_map(|words| words.0.clone()));
        settings.ignore_failing |= self.ignore_failing;
        if settings.test_command.is_some() && !self.pytest_args.is_empty() {
            miette::bail!(
                help = "put them in the command",
                "a test command takes no --pytest-args"
            );
        }
        Ok(settings)
    }

    fn scope(&self, store: Option<&Store>) -> Result<Scope> {
        let (paths, ids): (Vec<_>, Vec<_>) = self.targets.iter().partition(|path| path.exists());
        let paths = paths.into_iter().map(|path| sources::relative(path)).collect::<Result<_>>()?;
        let mut scope =
            Scope::new(paths, ids.iter().map(|id| id.to_string_lossy().into()).collect());
        scope.shard = self.shard;
        scope.changes =
            self.diff.as_ref().map(|name| changed_lines(ROOT.as_ref(), name)).transpose()?;
        match store {
            // Shards must agree on the mutants, whatever each has stored.
            Some(store) if self.gate.fail_on_new && self.shard.is_none() => {
                scope.include_kills_by_changed_tests(ROOT.as_ref(), store).map_err(report)?;
            }
            _ if scope.changes_tests() => output::note(
                "Tests have changed too, and --diff does not see what they no longer catch. \
                 --fail-on-new does, given the results of an earlier run.",
            ),
            _ => {}
        }
        Ok(scope)
    }
}

fn sum_up(chosen: &Chosen) -> Result<Totals> {
    let last = last_run()?;
    let (findings, totals) = last.of_chosen(chosen).map_err(report)?;
    summary::show(&last, &findings, &totals)?;
    Ok(totals)
}

fn sum_up_if_stopped(meter: Meter, chosen: Chosen) {
    interrupt::before_stopping(move || {
        let mut reading = meter.read();
        reading.finish();
        let tested = count(reading.tested, "mutant");
        output::note(format_args!("\nStopped after {tested}. The same command goes on from here."));
        if let Some(scratch) = &reading.scratch {
            let _ = std::fs::remove_dir_all(scratch);
        }
        if let Some(Err(error)) = reading.is_reviewed.then(|| sum_up(&chosen)) {
            Exit::of(Err(error));
        }
        // The run must store and say nothing more, so the meter is never let go.
        std::mem::forget(reading);
    });
}
