//! Runs a test suite against mutants and stores the verdicts.
//!
//! A [`Listing`] holds a file's mutants, with those that [`Settings`] or a pragma skip, and `scope`
//! chooses among them. A [`Run`] finds which of those have no verdict that still stands, and hands
//! them to workers: Python processes, from the package in `worker/`, that each test a copy of the
//! project. The [`Store`] keeps each verdict with the `inputs` that it rests on, and `last_run`
//! reads them back together with the mutants that a team has `accepted`.

mod accepted;
mod django;
mod environment;
mod error;
mod findings;
mod gaps;
mod hook;
mod ignored;
mod inputs;
mod interpreter;
mod last_run;
mod listing;
mod mutmut;
mod pool;
mod pragmas;
mod progress;
mod protocol;
mod queue;
mod results;
mod run;
mod schedule;
mod scope;
mod settings;
mod skipping;
mod sources;
mod store;
mod text_file;
mod type_check;
mod worker;

pub use error::{Refusal, RunError};
pub use listing::Listing;
pub use results::{Judged, JudgedFile, OperatorNote, Results, Status};
pub use run::Run;
pub use scope::Selection;
pub use settings::Settings;
pub use store::Store;
pub use {
    accepted::{ACCEPTED_FILE, Accepted},
    findings::{Filter, Findings, Notes, StaleEntry, Totals},
    gaps::{Gap, gaps},
    last_run::LastRun,
    listing::Pack,
    progress::Event,
    run::Plan,
    scope::{Chosen, Scope, Shard},
};
