//! Runs a test suite against mutants and stores the verdicts.
//!
//! A [`Listing`] holds a file's mutants, with those that [`Settings`] or a pragma skip, and `scope`
//! chooses among them. A [`Run`] finds which of those have no verdict that still stands, and hands
//! them to workers: Python processes, from the package in `worker/`, that each test a copy of the
//! project. The [`Store`] keeps each verdict with the `inputs` that it rests on, and [`LastRun`]
//! reads them back together with the mutants that a team has `accepted`. A [`Gate`] passes only
//! results that have no [`Shortfall`].

mod accepted;
mod definitions;
mod environment;
mod error;
mod gaps;
mod gate;
mod hook;
mod inputs;
mod interpreter;
mod judging;
mod kill_matrix;
mod last_run;
mod ledger;
mod listing;
mod mutated_files;
mod mutmut;
mod part;
mod places;
mod pragmas;
mod progress;
mod protocol;
mod record;
mod recording;
mod reliance;
mod results;
mod run;
mod schedule;
mod scope;
mod settings;
mod shapes;
mod skipping;
mod sources;
mod store;
pub mod suggest;
mod tool_settings;
mod totals;
mod type_check;
mod worker;

pub use accepted::{
    ACCEPTED_FILE, AcceptError, AcceptOutcome, AcceptRequest, StaleEntry, Staleness, Which, accept,
};
pub(crate) use accepted::{Accepted, AcceptedFile};
pub use error::{Refusal, RunError};
pub use gaps::{Gap, gaps};
pub use gate::{Decision, Failure, Gate, Shortfall};
pub use kill_matrix::{KillMatrix, Killers, TestRecord};
pub use last_run::{Filter, LastRun, Summary};
pub use listing::Listing;
pub use mutated_files::MutatedFile;
pub use part::Part;
pub use progress::Event;
pub use results::{Judged, JudgedFile, OperatorNote, Results, Status, UntestedFile};
pub use run::{Plan, Run};
pub use scope::{Chosen, Scope, Shard};
pub use settings::Settings;
pub use store::{SetAside, Store};
pub use totals::Totals;
