//! Learns ranked mutation operators from bug fixes.
//!
//! A fix passes through these stages, one module each:
//!
//! 1. `revision` parses what it touched, and `diff` splits that into edits, fixed to buggy.
//!    `extract` stores that much of it, and `intake` keeps a sample of bounded size.
//! 2. `shape` finds the most general rewrite that makes each edit, and `corpus` keeps it.
//! 3. `cluster` refines each shape into a hierarchy by anti-unification.
//! 4. `ranking` runs the shapes over the fixed functions, and weighs hits against matches.
//! 5. `selection` picks the clusters that become general operators.
//! 6. `specific` spells the very mistake of each small fix, and keeps those that are rare in the
//!    `present` tree.
//! 7. `writing` puts each operator into words, and `publish` makes a library of them.
//!
//! [`Miner`] drives them. [`Evaluator`] measures any pack against real bugs.

mod cluster;
mod corpus;
mod diff;
mod evaluation;
mod evidence;
mod extract;
mod intake;
mod known;
mod library;
mod mask;
mod measure;
mod miner;
mod names;
mod operator;
mod placeholder;
mod present;
mod publish;
mod ranking;
mod recipe;
mod record;
mod revision;
mod sample;
mod selection;
mod shape;
mod sources;
mod specific;
mod standard_library;
mod tally;
pub mod twins;
pub mod update;
mod writing;

use mbhmpi_python::term;

pub use evaluation::{Evaluation, Evaluator, LargerBugs, OperatorRecall, Recall};
pub use evidence::Evidence;
pub use extract::{ExtractError, is_extract};
pub use library::plain_rewrite;
pub use library::{Library, MinedOperator, MinedRule, MinedSource};
pub use mask::Strings;
pub use measure::Measured;
pub use miner::{Miner, Options};
pub use publish::faulty_operators;
pub use record::Record;
pub use sources::{Batch, Event, Extraction, Observer, SourceError, Sources};
pub use tally::Tally;
