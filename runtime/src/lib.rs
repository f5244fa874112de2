//! Runs a compiled pack over Python source and lists its mutants.
//!
//! The `vm` finds where patterns match. `targets` and `places` keep the matches at which a rule
//! applies, and `conditions` those whose `where` holds. `mutants` turns them into edits. The
//! `interpreter` finds the same matches plainly, for `explain` and as the tests' oracle.

mod candidates;
mod comments;
mod conditions;
mod examine;
mod explain;
mod file;
mod further;
mod ids;
mod interpreter;
mod loaded;
mod matcher;
mod mutants;
mod mutation;
mod occurrences;
mod parsed;
mod places;
pub mod program;
mod ranking;
pub mod scan;
mod targets;
mod vm;

pub use candidates::Origin;
pub use explain::{ApplicationStory, Explanation, NestLine, RuleStory, Step};
pub use matcher::{Match, Matcher};
pub use mutants::{Listing, Mutant};
pub use mutation::Mutation;
