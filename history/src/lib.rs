//! Finds the bug fixes in a git history, on GitHub or in a file of pairs.
//!
//! An [`Origin`] becomes a stream of [`Fix`]es, the same on every run, and a [`Tally`] of what was
//! left out. In a history, `git::graph` reads the commits, `selection` makes changes of them, and
//! `reading` takes each through the evidence: what its `wording` and the `changelog` claim, and the
//! `effect` of its `code`. `grade` weighs those. GitHub only adds better knowledge of the pull
//! requests, and a cached clone to read from. `changes` compares two states of one repository, for
//! the commands that work on a diff.

mod changelog;
mod changes;
mod citation;
mod clone;
mod code;
mod effect;
mod error;
mod excerpt;
mod fix;
mod forge;
mod git;
mod github;
mod grade;
mod local;
mod named;
mod options;
mod origin;
mod pairs;
mod patterns;
mod product;
mod project;
mod pull_request;
mod python2;
mod reading;
mod selection;
mod snapshot;
mod stream;
mod tally;
mod touched;
mod wording;
mod work_tree;

pub use changes::{
    ChangedFile, Changes, Patch, changed_files, changed_lines, export_tree, file_at, range_end,
    tracked_files,
};
pub use error::HistoryError;
pub use excerpt::{Excerpts, Unparsable};
pub use fix::{Certainty, FilePair, Fix, Reference};
pub use options::{Globs, Options, Progress};
pub use origin::Origin;
pub use product::is_product;
pub use snapshot::Snapshot;
pub use tally::{LeftOut, Skip, Tally};
pub use work_tree::WorkTree;
