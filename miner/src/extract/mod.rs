//! The .mbx format: all that mining and evaluation need from one source, in one file.
//!
//! A `record` is one fix, cut down to the code that it touched. Every fix becomes one before
//! anything is learned from it, so a source and its extract cannot give different results. The
//! `reader` and the `writer` keep records as gzipped JSON lines, after a `header`.

mod header;
mod reader;
mod record;
mod writer;

pub use header::{Finding, Header};
pub use reader::{ExtractError, ExtractReader};
pub use record::Record;
pub use writer::Extraction;
