//! Reading a repository through the `git` program.

mod address;
mod diff;
mod graph;
mod id;
mod objects;
mod program;

pub(crate) use address::{Address, is_repository_name};
pub(crate) use diff::{Modification, blob_at, modifications, product_files};
pub(crate) use graph::{Commit, CommitIndex, Graph};
pub(crate) use id::ObjectId;
pub(crate) use objects::Objects;
pub(crate) use program::Git;
