//! Finds why the tests miss a mutant, and writes a test that kills it.

mod imports;
mod study;
mod suggestion;

pub use self::study::{Study, Why};
pub use self::suggestion::{CAVEAT, Suggestion};
