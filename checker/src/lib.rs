//! Lints rule packs and runs their examples.

mod check;
mod defined;
mod examples;
mod firing;
mod instance;
mod reach;
mod subsumption;

pub use check::{Findings, check};
