//! The compiled pack (.mbc): its format, verifier and disassembler.
//!
//! A [`Pack`] says what the rules mean, with every name resolved. A [`Program`] adds the
//! [`Instruction`]s that match all of its patterns at once.

mod condition;
mod dump;
mod file;
mod instruction;
mod nested;
mod old_formats;
mod pack;
mod reporting;
mod rewrite;
mod verify;
mod vocabulary;

pub use condition::{Condition, Subject, Test};
pub use file::{LoadError, MAX_PROGRAM_BYTES};
pub use instruction::{Address, At, Capture, Instruction, Probe, Program, Reach, Register};
pub use nested::MAX_NESTING;
pub use pack::{Application, Child, Example, Operator, Pack, Place, Rule, Template};
pub use reporting::{Paths, Reporting, message_pieces};
pub use rewrite::{Also, Limit, Purpose, Rewrite, Scale, Sides};
pub use vocabulary::{
    Class, Comparison, Enclosure, Measure, Pool, Relation, Severity, Surrounding, Trail,
};
