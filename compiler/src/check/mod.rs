//! Lints rule packs and runs their examples.

mod defined;
mod examples;
mod findings;
mod firing;
mod idle;
mod instance;
mod reach;
mod subsumption;

pub use findings::{Findings, check};
