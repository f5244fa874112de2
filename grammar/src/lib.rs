//! Rule text (.mbr) to a syntax tree and back. `mbr.pest` defines the language.
//!
//! Nothing here knows Python or what a word means: the compiler resolves both.

mod build;
mod concrete;
mod error;
mod expected;
mod format;
mod fragment;
mod parser;
pub mod quote;
mod scan;
pub mod syntax;

pub use build::parse;
pub use concrete::{MAX_BYTES, MAX_NESTING};
pub use error::{SyntaxError, did_you_mean};
pub use format::format;
pub use scan::tokens;

/// A range of bytes in a rule file.
pub type Span = std::ops::Range<usize>;
