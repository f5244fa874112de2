//! Reading a repository through the `git` program.

mod address;
mod diff;
mod graph;
mod objects;
mod program;

pub(crate) use address::Address;
pub(crate) use diff::{Modification, modifications};
pub(crate) use graph::{Commit, CommitIndex, Graph};
pub(crate) use objects::{ObjectId, Objects};
pub(crate) use program::Git;
