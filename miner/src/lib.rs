//! Learns ranked mutation operators from bug fixes.
//!
//! A fix passes through these stages, one module each:
//!
//! 1. `sources` reads it, `record` cuts it down to the code that it touched, and `mask` hides its
//!    secrets. `extract` stores that much, and `intake` keeps a sample of bounded size.
//! 2. `revision` parses it, and `diff` splits that into edits, fixed to buggy.
//! 3. `generalise` finds the shape of each edit, its most general rewrite, and `corpus` keeps that.
//! 4. `cluster` refines each shape into a hierarchy by anti-unification.
//! 5. `ranking` runs the shapes over the fixed functions, and weighs hits against matches.
//! 6. `selection` picks the clusters that become general operators, and `specific` the mistakes
//!    that can still be made where their fixes are in the `current_tree`.
//! 7. `writing` puts each operator into words, and `publish` makes a library of them.
//!
//! [`Miner`] drives them, from the [`Batch`]es that [`Sources`] gives. [`Evaluator`] measures any
//! pack against real bugs, [`update`] keeps a pack up to date, and [`twins`] finds where one fixed
//! bug still lives.

mod cluster;
mod corpus;
mod current_tree;
mod diff;
mod evaluation;
mod evidence;
mod extract;
mod generalise;
mod intake;
mod known;
mod library;
mod location;
mod mask;
mod measure;
mod miner;
mod names;
mod operator;
mod placeholder;
mod publish;
mod ranking;
mod record;
mod revision;
mod sample;
mod selection;
mod sketch;
mod sources;
mod specific;
mod standard_library;
mod tally;
pub mod twins;
pub mod undo;
pub mod update;
mod writing;

pub use evaluation::{Evaluation, Evaluator, LargerBugs, OperatorRecall, Recall};
pub use evidence::Evidence;
pub use extract::{ExtractError, is_extract};
pub use library::{Library, MinedOperator, MinedRule, MinedSource, Suspect};
pub use mask::{KnownLiterals, Strings};
pub use miner::{Miner, Options};
pub use record::Record;
pub use sources::{Batch, Event, Extraction, Observer, SourceError, Sources};
pub use tally::Tally;
