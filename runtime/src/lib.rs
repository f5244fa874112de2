//! Runs a compiled pack over Python source and lists its mutants.
//!
//! The `vm` finds where patterns match. `targets` and `places` keep the matches at which a rule
//! applies, and `conditions` those whose `where` holds. `mutants` turns them into edits.

mod conditions;
mod examine;
mod file;
mod ids;
mod loaded;
mod matcher;
mod mutants;
mod places;
mod targets;
mod vm;

pub use matcher::{Match, Matcher, Origin};
pub use mutants::{Listing, Mutant};
