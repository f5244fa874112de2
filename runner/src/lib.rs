//! Runs a test suite against mutants and stores the verdicts.
//!
//! A [`Listing`] holds a project's mutants, with those that [`Settings`] or a pragma skip. A
//! [`Run`] finds which of them have no verdict that still stands, and hands those to workers:
//! Python processes, from the package in `worker/`, that each test a copy of the project. The
//! [`Store`] keeps each verdict with the inputs that it rests on.

mod error;
mod gaps;
mod hook;
mod inputs;
mod interpreter;
mod listing;
mod mutmut;
mod pool;
mod pragmas;
mod protocol;
mod results;
mod run;
mod settings;
mod sources;
mod store;
mod worker;

pub use error::{Refusal, RunError};
#[doc(hidden)]
pub use gaps::{Gap, gaps};
pub use listing::Listing;
pub use results::{Judged, JudgedFile, Listed, OperatorNote, Results, Status};
pub use run::{Progress, Run, Selection};
pub use settings::Settings;
pub use store::Store;
