//! `accept`: recording the missed mutants that a team will live with.

use std::path::Path;

use mbhmpi_runner::{
    ACCEPTED_FILE, AcceptError, AcceptOutcome, AcceptRequest, Store, Which, accept,
};
use miette::{Report, Result, miette};

use super::{REGRESS_STATE, ROOT, STATE, report, state_with, unknown_mutant, with_results};
use crate::exit::Exit;
use crate::output::{self, count, inert};
use crate::reporting::formats::wording;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
pub(crate) struct Accept {
    /// The ids of missed mutants
    #[arg(value_name = "ID", group = "what", requires = "reason")]
    ids: Vec<String>,
    /// Accept the whole gap of each of these mutants, in all its places
    #[arg(long, requires = "ids")]
    gap: bool,
    /// Accept every missed mutant that is not accepted yet
    #[arg(long, group = "what", requires = "reason", conflicts_with = "ids")]
    all: bool,
    /// Why no test needs to catch them
    #[arg(long, value_name = "TEXT", value_parser = reason)]
    reason: Option<String>,
    /// Remove the entries whose mutant is now killed or gone, and bring the others up to date
    #[arg(long, group = "what")]
    prune: bool,
}

fn reason(text: &str) -> Result<String, &'static str> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty()).ok_or("expected a few words")
}

impl Accept {
    pub(super) fn run(self) -> Result<Exit> {
        let state = if self.all { with_results(STATE)? } else { state_with(self.ids.first())? };
        let which = match (self.all, self.gap) {
            (true, _) => Which::AllNew,
            (_, true) => Which::GapsOf(&self.ids),
            _ => Which::Ids(&self.ids),
        };
        let request = AcceptRequest {
            which,
            reason: self.reason.as_deref().unwrap_or(""),
            prune: self.prune,
        };
        let mut outcome = accept(ROOT.as_ref(), state, &request).map_err(explain)?;
        if self.prune && state != Path::new(REGRESS_STATE) {
            prune_undoings(&mut outcome)?;
        }
        if self.all || !self.ids.is_empty() {
            let added = count(outcome.added, "mutant");
            output::note(format_args!("Accepted {added} in {ACCEPTED_FILE}."));
        }
        if self.prune {
            let removed = count(outcome.removed, "mutant");
            output::note(format_args!("Removed {removed} from {ACCEPTED_FILE}."));
        }
        if outcome.followed > 0 {
            let followed = count(outcome.followed, "mutant");
            output::note(format_args!(
                "Rewrote the entries of {followed} whose code was renamed or moved."
            ));
        }
        if !outcome.unmatched.is_empty() {
            output::note(format_args!(
                "Kept {} that the last run did not list, since other rules or paths may.",
                count(outcome.unmatched.len(), "mutant")
            ));
        }
        if self.all && !outcome.is_whole {
            output::note("Some mutants have no current verdict, so `mbhmpi run` may find more.");
        }
        Ok(Exit::Done)
    }
}

/// Prunes by the results of `regress` as well, if they can tell.
fn prune_undoings(outcome: &mut AcceptOutcome) -> Result<()> {
    let state = Path::new(REGRESS_STATE);
    if !Store::path_in(state).exists() {
        return Ok(());
    }
    match accept(
        ROOT.as_ref(),
        state,
        &AcceptRequest { which: Which::Ids(&[]), reason: "", prune: true },
    ) {
        Ok(further) => {
            outcome.removed += further.removed;
            outcome.followed += further.followed;
            outcome.unmatched.retain(|id| further.unmatched.contains(id));
            Ok(())
        }
        Err(AcceptError::CannotPrune(_)) => Ok(()),
        Err(error) => Err(explain(error)),
    }
}

pub(super) fn explain(error: AcceptError) -> Report {
    match error {
        AcceptError::Run(error) => report(error),
        AcceptError::Write(error) => output::report(error),
        AcceptError::UnknownMutant(id) => unknown_mutant(&id),
        AcceptError::NotMissed { ref id, status } => {
            miette!("{error}, and {} is {}", inert(id), wording::status(status))
        }
        AcceptError::CannotPrune(ref doubts) => {
            miette!(help = "`mbhmpi run` first", "{error}. {}", inert(&wording::shortfalls(doubts)))
        }
    }
}
