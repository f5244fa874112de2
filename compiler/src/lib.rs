//! Rule text to a compiled pack.
//!
//! A [`Document`] and the files that it uses are loaded, and resolved into an [`Analysis`], which
//! holds a pack and every error. [`emit`] then adds the matcher code. [`compile`] does all of it.

mod analysis;
pub mod check;
mod compile;
mod diagnostic;
mod dialects;
mod document;
mod emit;
mod load;
mod reading;
mod resolve;

pub use analysis::Analysis;
pub use compile::{compile, compile_files};
pub use diagnostic::{Diagnostic, Errors, Location, Severity};
pub use dialects::ellipsis_advice;
pub use document::Document;
pub use emit::emit;
pub use load::Unit;
pub use resolve::Mentions;
