//! The .mbx format: all that mining and evaluation need from one source, in one file.
//!
//! Every fix becomes a [`crate::Record`] before anything is learned from it, so a source and its
//! extract cannot give different results. The `reader` and the `writer` keep records as gzipped
//! JSON lines, after a `header`.

mod header;
mod reader;
mod writer;

pub(crate) use header::{Criteria, Header, WRITER};
pub(crate) use reader::Reader;
pub use reader::{ExtractError, is_extract};
pub(crate) use writer::encode;
