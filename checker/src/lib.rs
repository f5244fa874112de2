//! Lints rule packs and runs their examples.

mod check;
mod defined;
mod examples;
mod firing;
mod reach;
mod subsumption;
mod term;

pub use check::{Findings, check};
