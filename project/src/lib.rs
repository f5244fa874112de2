//! The user's project: its files, and a safe way to write them.
//!
//! [`Sources`] says which of a project's Python files are the product, and a [`Search`] finds those
//! at the paths that a user gives. Where there are no files to look at, as in a history, [`names`]
//! guesses.

pub mod config;
pub mod names;
mod repository;
mod root;
pub mod sandbox;
mod search;
mod sources;
mod walk;
mod write;

pub use repository::repository_top;
pub use root::{enclosing_workspaces, is_root as is_project_root};
pub use search::{Listed, Search, SearchError};
pub use sources::{Overrides, Reason, Sources, Summary, is_generated};
pub use walk::{Unreadable, is_filled_by_tool, is_python_script};
pub use write::{WriteError, state_directory, write_whole};
