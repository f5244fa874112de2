//! The way in: histories, files of pairs and extracts become masked records.
//!
//! `list` opens the sources that a command names, and `source` reads one of them, which is the
//! only way to get a [`crate::Record`]. `extraction` saves what one source gives as an extract.

mod error;
mod extraction;
mod list;
mod source;
mod stored;

pub use error::SourceError;
pub use extraction::Extraction;
pub use list::Sources;
pub use source::{Batch, Event, Observer};
