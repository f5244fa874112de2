//! Merged pull requests, as GitHub lists them or as commit messages remember them.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::git::{Commit, CommitIndex, Graph};
use crate::wording::Wording;

pub(crate) struct PullRequest {
    pub(crate) wording: Wording,
    pub(crate) merged: Timestamp,
    /// The last commit of its branch.
    pub(crate) head: Option<CommitIndex>,
    /// The merge or squash commit that put it on the base branch.
    pub(crate) landing: Option<CommitIndex>,
    /// Some commit of the base branch. Good for finding a merge base, never to diff against.
    pub(crate) base: Option<CommitIndex>,
}

pub(crate) type PullRequests = BTreeMap<u64, PullRequest>;

impl PullRequest {
    /// The commits before and after its change, if the clone has them.
    ///
    /// The change starts at the merge base of its head with the base branch as it was before the
    /// merge. Today's base branch holds the head, and would give an empty diff.
    pub(crate) fn span(&self, graph: &Graph) -> Option<(CommitIndex, CommitIndex)> {
        let before_landing = self.landing.and_then(|landing| graph[landing].parent(0));
        let from_branch = self.head.and_then(|head| {
            // After a fast-forward, the landing's parent is a commit of the branch itself.
            let bases = if self.landing == self.head {
                [self.base, before_landing]
            } else {
                [before_landing, self.base]
            };
            let mut starts = bases.into_iter().filter_map(|base| graph.merge_base(base?, head));
            Some((starts.find(|&start| start != head)?, head))
        });
        from_branch.or(before_landing.zip(self.landing))
    }
}

/// The pull requests that GitHub's merge and squash messages name.
pub(crate) fn in_messages(graph: &Graph) -> PullRequests {
    let mut pulls = PullRequests::new();
    for index in graph.history() {
        let commit = &graph[index];
        if let Some((number, wording)) = landed_by(commit) {
            let (merged, head) = (commit.date, commit.parent(1));
            let pull = PullRequest { wording, merged, head, landing: Some(index), base: None };
            // A squash message may cite a number too, so a merge is the better witness.
            if pulls.get(&number).is_none_or(|known| known.head.is_none() && head.is_some()) {
                pulls.insert(number, pull);
            }
        }
    }
    pulls
}

fn landed_by(commit: &Commit) -> Option<(u64, Wording)> {
    let Wording { title, body, .. } = &commit.wording;
    if let Some(rest) = title.strip_prefix("Merge pull request #") {
        let (number, branch) = rest.split_once(' ').unwrap_or((rest, ""));
        let message = if body.trim().is_empty() { branch } else { body };
        return Some((number.parse().ok()?, Wording::of_message(message)));
    }
    let (title, number) = title.strip_suffix(')')?.rsplit_once(" (#")?;
    Some((number.parse().ok()?, Wording { title: title.to_owned(), ..commit.wording.clone() }))
}
