//! What the last run was asked to do, and whether it got to the end. Gates and reports go by this.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::Shard;

/// Stored as JSON, so its fields are part of the format of results.sqlite.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct RunRecord {
    /// `None` if the run was about the whole project.
    pub(crate) selection: Option<Selection>,
    pub(crate) sharding: Option<Sharding>,
    pub(crate) has_type_check: bool,
    /// Set from a run's start until it ends with no error. Running out of time is no error.
    pub(crate) is_unfinished: bool,
    pub(crate) merge: Option<Merge>,
}

/// A part of the project.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Selection {
    pub(crate) ids: BTreeSet<String>,
    /// The files that hold the mutants.
    pub(crate) files: BTreeSet<String>,
    /// The files that might have held more, but could not be read.
    pub(crate) unreadable: BTreeSet<String>,
    /// Whether the mutants are those of a change, such as a pull request.
    #[serde(default)]
    pub(crate) is_change: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Sharding {
    pub(crate) shard: Shard,
    /// A digest of the ids that were dealt out to the shards. `None` for the whole project's.
    pub(crate) choice: Option<String>,
}

/// How the runs that were merged fit together.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Merge {
    pub(crate) missing_shards: Vec<Shard>,
    pub(crate) has_different_choices: bool,
    /// The digests of the runs' Python files.
    pub(crate) python_files: BTreeSet<String>,
}

impl RunRecord {
    /// The record of several runs together. The shards of one run have that run's choice. Any other
    /// runs must cover the whole project, since nothing tells what was meant to be left out.
    pub(crate) fn merged(runs: Vec<Self>, python_files: BTreeSet<String>) -> Self {
        let whole_of = |run: &Self| {
            run.sharding.as_ref().map(|sharding| (sharding.shard.count, sharding.choice.clone()))
        };
        let wholes: BTreeSet<_> = runs.iter().map(whole_of).collect();
        let has_different_choices = wholes.len() > 1;
        let whole = wholes.into_iter().next().flatten().filter(|_| !has_different_choices);
        let (count, choice) = whole.unwrap_or_default();
        let shardings = runs.iter().filter_map(|run| run.sharding.as_ref());
        let present: BTreeSet<_> = shardings.map(|sharding| sharding.shard.number).collect();
        let missing = (1..=count).filter(|number| !present.contains(number));
        let missing_shards = missing.map(|number| Shard { number, count }).collect();
        Self {
            sharding: None,
            has_type_check: runs.iter().any(|run| run.has_type_check),
            is_unfinished: runs.iter().any(|run| run.is_unfinished),
            merge: Some(Merge { missing_shards, has_different_choices, python_files }),
            selection: choice.map(|_| {
                let parts = runs.into_iter().filter_map(|run| run.selection);
                parts.fold(Selection::default(), Selection::with)
            }),
        }
    }
}

impl Selection {
    fn with(mut self, other: Self) -> Self {
        self.is_change |= other.is_change;
        self.ids.extend(other.ids);
        self.files.extend(other.files);
        self.unreadable.extend(other.unreadable);
        self
    }
}
