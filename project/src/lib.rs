//! The user's project: its files, and a safe way to write them.

mod repository;
pub mod sandbox;
mod write;

pub use repository::repository_top;
pub use write::{WriteError, state_directory, write_whole};
