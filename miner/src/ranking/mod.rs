//! Weighs each family, cluster and context by its hits against its matches in healthy code.
//!
//! A mutant's score is the product of its family's weight, the boost of its best cluster, and a
//! factor for each `context` that holds. The `survey` finds the matches, the `model` fits those
//! numbers, and `weighting` makes them fit for a rule file.

mod context;
mod factors;
mod hits;
mod model;
mod survey;
mod weighting;

pub(crate) use context::{Context, contexts};
pub(crate) use model::{COVERAGE, fit};
pub(crate) use survey::{Findings, survey};
pub(crate) use weighting::Scored;
