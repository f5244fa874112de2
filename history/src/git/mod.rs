//! Reading a repository through the `git` program.

mod address;
mod graph;
mod id;
mod objects;
mod program;
mod tree;

pub(crate) use address::{Address, is_repository_name};
pub(crate) use graph::{Commit, CommitIndex, Graph};
pub(crate) use id::ObjectId;
pub(crate) use objects::{Content, Difference, Objects};
pub(crate) use program::Git;
pub(crate) use tree::{blob_at, files};
