//! `run`: mutation testing.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use mbhmpi_runner::{Listing, Plan, Scope, Shard, Store};
use miette::Result;
use rayon::iter::Either;
use rayon::prelude::*;

use super::gate::Gate;
use super::sources::InScope;
use super::{
    Meter, ROOT, VerdictFlags, claimed, interrupt, packs, report, scope_of, seconds, sources,
};
use crate::changes::changed_lines;
use crate::exit::Exit;
use crate::files;
use crate::output::{self, count};
use crate::packs::Rules;

#[derive(clap::Args)]
pub(crate) struct Run {
    /// Directories, files, FILE::FUNCTION, FILE:FIRST-LAST or mutant ids. All but directories are
    /// judged again even if nothing changed
    #[arg(value_name = "TARGET")]
    targets: Vec<PathBuf>,
    /// Only the lines that have changed since this git reference
    #[arg(long, value_name = "REF")]
    diff: Option<String>,
    /// Only the Kth of N equal parts; `merge` joins their results
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    rules: Rules,
    /// Test the likeliest gaps first, and start no mutant after this long; the next run goes on
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    max_time: Option<Duration>,
    #[command(flatten)]
    gate: Gate,
    #[command(flatten)]
    tests: VerdictFlags,
}

impl Run {
    pub(super) fn run(self) -> Result<Exit> {
        let (started, meter) = (Instant::now(), Meter::start());
        let settings = self.tests.settings()?;
        let mut scope = self.scope()?;
        let asked = scope.asked();
        let (sources, packs) =
            rayon::join(|| sources::find(&settings, &asked), || packs(&settings, &self.rules));
        let (sources, packs) = (sources?, packs?);
        let (root, state) = (ROOT.as_ref(), &files::state_directory(ROOT.as_ref())?);
        let store = &claimed(Store::claim(state))?;
        self.follow_changed_tests(&mut scope, store)?;
        let InScope { to_list, mut unreadable } =
            sources::in_scope(&sources, &settings, &scope, store)?;
        let list = |name: &String| {
            let Some(source) = sources::found(name, &settings, &asked).load()? else {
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
            sandbox: &self.tests.sandbox(root)?,
            confirm: self.tests.confirm,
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

    fn scope(&self) -> Result<Scope> {
        let mut scope = scope_of(&self.targets)?;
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
