//! From an edit to a rewrite.

mod exact;
mod probe;

#[allow(unused_imports)]
pub(crate) use exact::{Exact, Part};
pub(crate) use probe::{matcher, probe};
