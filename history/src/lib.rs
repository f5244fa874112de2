//! Finds the bug fixes in a git history, on GitHub or in a file of pairs.
//!
//! An [`Origin`] becomes a stream of [`Fix`]es, the same on every run, and a [`Tally`] of what was
//! left out. A history goes through three stages: `git::graph` reads its commits, `selection` picks
//! the changes that `wording` takes for fixes, and `contents` reads their files. GitHub only adds
//! better knowledge of the pull requests, and a cached clone to read from. `changes` compares
//! two states of one repository, for the commands that work on a diff.

mod changes;
mod citation;
mod clone;
mod contents;
mod error;
mod fix;
mod git;
mod github;
mod local;
mod named;
mod options;
mod origin;
mod pairs;
mod product;
mod pull_request;
mod selection;
mod snapshot;
mod stream;
mod tally;
mod wording;

pub use changes::{
    ChangedFile, Changes, Patch, changed_files, changed_lines, export_tree, file_at, range_end,
    tracked_files,
};
pub use error::HistoryError;
pub use fix::{Certainty, FilePair, Fix, Reference};
pub use options::{Globs, Options, Progress};
pub use origin::Origin;
pub use product::is_product;
pub use snapshot::Snapshot;
pub use tally::{Skip, Tally};
