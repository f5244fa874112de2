//! Learns ranked mutation operators from bug fixes.
//!
//! A fix passes through these stages, one file each:
//!
//! 1. `revision` parses what it touched, and `diff` splits that into edits, fixed to buggy.
//! 2. `shape` finds the most general rewrite that makes each edit, and `corpus` keeps it.
//! 3. `cluster` refines each shape into a hierarchy by anti-unification (`sketch`).
//! 4. `survey` runs the shapes over the fixed functions, and `ranking` weighs hits against matches.
//! 5. `selection` picks the clusters that become operators, and `publish` writes them out.
//!
//! [`Miner`] drives them. [`Evaluator`] measures any pack against real bugs.

mod cluster;
mod context;
mod corpus;
mod diff;
mod draft;
mod evaluation;
mod example;
mod excerpt;
mod hole_names;
mod known;
mod library;
mod location;
mod miner;
mod names;
mod print;
mod publish;
mod ranking;
mod revision;
mod selection;
mod shape;
mod sketch;
mod survey;
mod term;
mod wording;

pub use evaluation::{Evaluation, Evaluator, OperatorRecall, Recall};
pub use library::{Evidence, Library, MinedOperator, MinedRule, MinedSource};
pub use miner::Miner;
pub use revision::Tally;

#[doc(hidden)]
pub static KNOBS: std::sync::RwLock<Vec<(String, f32)>> = std::sync::RwLock::new(Vec::new());
fn knob(name: &str, default: f32) -> f32 {
    KNOBS.read().unwrap().iter().find(|(key, _)| key == name).map_or(default, |knob| knob.1)
}
