//! Weighs each family, cluster and context by its hits against its matches in healthy code.
//!
//! A mutant's score is the product of its family's weight, the boost of its best cluster, and a
//! factor for each `context` that holds. The `survey` finds the matches, and the `model` fits the
//! `factors` of every family to them. With enough projects it also makes up contexts of its own,
//! from `words` and from `pairs` of others. `weighting` makes the result fit for a rule file.

mod context;
mod factors;
mod hits;
mod model;
mod pairs;
mod survey;
mod weighting;
mod words;

pub(crate) use context::contexts;
pub(crate) use factors::Factors;
pub(crate) use model::{COVERAGE, fit};
pub(crate) use survey::{SurveyResults, survey};
