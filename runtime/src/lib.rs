//! Runs a compiled pack over Python source and lists its mutants.
//!
//! [`program`] is the compiled pack. The `vm` finds where its patterns match. `targets` and `places`
//! keep the matches at which a rule applies, and `conditions` those whose `where` holds. `mutants`
//! turns them into edits, and [`scan`] into findings. The `interpreter` finds the same matches
//! plainly, for `explain` and `also`, and as the tests' oracle.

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
mod placed;
mod places;
pub mod program;
mod ranking;
pub mod scan;
mod targets;
mod vm;

pub use candidates::Origin;
pub use conditions::roles::cites;
pub use explain::{ApplicationTrace, Explanation, NestLine, RuleTrace, Step};
pub use matcher::{Match, Matcher};
pub use mutants::{Listing, Mutant};
pub use mutation::Mutation;
pub use placed::rewrite_at;
