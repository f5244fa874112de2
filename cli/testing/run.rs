//! `run`: mutation testing.

use std::num::NonZero;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use mbhmpi_runner::{Listing, Plan, Scope, Settings, Shard, Store};
use miette::Result;
use rayon::iter::Either;
use rayon::prelude::*;

use super::gate::Gate;
use super::meter::Meter;
use super::sources::InScope;
use super::{ROOT, claimed, interrupt, packs, report, sources};
use crate::changes::changed_lines;
use crate::confinement::Confinement;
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
    /// The Python to test with [default: that of the active, the project's or the workspace's virtualenv]
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    #[command(flatten)]
    confinement: Confinement,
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
        let mut scope = self.scope()?;
        let (sources, packs) = rayon::join(
            || sources::find(&settings, &scope.paths),
            || packs(&settings, &self.rules),
        );
        let (sources, packs) = (sources?, packs?);
        let (root, state) = (ROOT.as_ref(), &files::state_directory(ROOT.as_ref())?);
        let store = &claimed(Store::claim(state))?;
        self.follow_changed_tests(&mut scope, store)?;
        let InScope { to_list, mut unreadable } =
            sources::in_scope(&sources, &settings, &scope, store)?;
        let list = |name: &String| {
            let Some(source) = sources::found(name, &settings, &scope.paths).load()? else {
                return Ok(Either::Right(name.clone()));
            };
            Listing::new(name.clone(), source, &packs, &settings).map(Either::Left).map_err(report)
        };
        let (listings, unparsed): (Vec<_>, Vec<_>) =
            to_list.par_iter().map(list).collect::<Result<_>>()?;
        unreadable.extend(unparsed);
        let chosen = scope.choose(&listings).map_err(report)?;

        let run = mbhmpi_runner::Run {
            root,
            state,
            store,
            settings: &settings,
            sandbox: &self.confinement.options(root)?,
            confirm: self.confirm,
        };
        let deadline = self.max_time.map(|time| started + time);
        let plan = Plan {
            sources: &sources.names().map(String::from).collect::<Vec<_>>(),
            listings,
            unreadable: &unreadable,
            chosen: &chosen,
            deadline,
        };
        conclude_if_stopped(meter.clone(), self.gate);
        let outcome = run.carry_out(plan, |event| meter.read().show(event));
        let mut reading = meter.read();
        reading.finish();
        outcome.map_err(report)?;

        let (tested, seconds) = (count(reading.tested, "mutant"), started.elapsed().as_secs_f64());
        output::note(format_args!("Tested {tested} in {seconds:.1} s."));
        if deadline.is_some_and(|deadline| deadline <= Instant::now()) {
            output::note("The time ran out. The next run goes on with any mutants that are left.");
        }
        self.gate.conclude()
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

    fn scope(&self) -> Result<Scope> {
        let (paths, ids): (Vec<_>, Vec<_>) = self.targets.iter().partition(|path| path.exists());
        let paths = paths.into_iter().map(|path| sources::relative(path)).collect::<Result<_>>()?;
        let mut scope =
            Scope::new(paths, ids.iter().map(|id| id.to_string_lossy().into()).collect());
        scope.shard = self.shard;
        scope.changes =
            self.diff.as_ref().map(|name| changed_lines(ROOT.as_ref(), name)).transpose()?;
        Ok(scope)
    }

    fn follow_changed_tests(&self, scope: &mut Scope, store: &Store) -> Result<()> {
        // Shards must agree on the mutants, whatever each has stored.
        if self.gate.fail_on_new && self.shard.is_none() && store.has_verdicts().map_err(report)? {
            scope.include_kills_by_changed_tests(ROOT.as_ref(), store).map_err(report)?;
        } else if scope.changes_tests() {
            output::note(
                "Tests have changed too, and --diff does not see what they no longer catch. \
                 --fail-on-new does, given the results of an earlier run.",
            );
        }
        Ok(())
    }
}

/// A stopped run ends by its signal, unless it has a gate, whose exit code is then the answer.
fn conclude_if_stopped(meter: Meter, gate: Gate) {
    interrupt::before_stopping(move || {
        let mut reading = meter.read();
        reading.finish();
        let tested = count(reading.tested, "mutant");
        output::note(format_args!("\nStopped after {tested}. The same command goes on from here."));
        let exit = if reading.is_reviewed { Exit::of(gate.conclude()) } else { Exit::BadInput };
        if gate.is_set() {
            std::process::exit(exit as i32);
        }
        // The run must store and say nothing more, so the meter is never let go.
        std::mem::forget(reading);
    });
}
