//! Merged pull requests, as GitHub lists them or as commit messages remember them.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;

use crate::git::{Commit, CommitIndex, Graph};
use crate::wording::Wording;

const MERGE_PREFIX: &str = "Merge pull request #";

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

/// Which commit landed which pull request.
pub(crate) struct Landings(HashMap<CommitIndex, u64>);

impl Landings {
    pub(crate) fn of(pulls: &PullRequests) -> Self {
        Self(pulls.iter().filter_map(|(&number, pull)| Some((pull.landing?, number))).collect())
    }

    pub(crate) fn landed_by(&self, commit: CommitIndex) -> Option<u64> {
        self.0.get(&commit).copied()
    }

    /// The pull request that brought `commit` in, also through pull requests of a fork.
    pub(crate) fn around(&self, graph: &Graph, commit: CommitIndex) -> Option<u64> {
        let merges =
            std::iter::successors(graph[commit].merged_by, |&merge| graph[merge].merged_by);
        let mut merges = merges.map(|merge| (self.landed_by(merge), &graph[merge].wording.title));
        merges.find(|(number, title)| number.is_some() || !title.starts_with(MERGE_PREFIX))?.0
    }
}

/// The pull requests of `repository` that GitHub's merge and squash messages name.
pub(crate) fn in_messages(graph: &Graph, repository: &str) -> PullRequests {
    let mut pulls = PullRequests::new();
    for index in graph.history() {
        let commit = &graph[index];
        if let Some((number, wording)) = landed_by(commit)
            && !is_of_fork(graph, index, number, repository)
        {
            let (merged, head) = (commit.date, commit.parent(1));
            let pull = PullRequest { wording, merged, head, landing: Some(index), base: None };
            // A squash message may cite a number too, so a merge is the better evidence.
            if pulls.get(&number).is_none_or(|known| known.head.is_none() && head.is_some()) {
                pulls.insert(number, pull);
            }
        }
    }
    pulls
}

/// Whether pull request `number`, which `landing` names, was one of a fork, with its own numbers.
///
/// Such a pull request arrives inside a pull request of the project. So do those of a maintenance branch,
/// but their numbers are near the outer one's, and they do not all come from the same fork.
fn is_of_fork(graph: &Graph, landing: CommitIndex, number: u64, repository: &str) -> bool {
    let mut merges =
        std::iter::successors(graph[landing].merged_by, |&merge| graph[merge].merged_by);
    let project_owner = repository.split_once('/').map(|(owner, _)| owner);
    let fork = head_owner(&graph[landing])
        .filter(|owner| project_owner.is_some_and(|project| !owner.eq_ignore_ascii_case(project)));
    merges.any(|merge| {
        landed_by(&graph[merge]).is_some_and(|(outer, _)| {
            number < outer.div_ceil(2) || fork.is_some() && fork == head_owner(&graph[merge])
        })
    })
}

/// The `OWNER` of "Merge pull request #1 from OWNER/BRANCH".
fn head_owner(merge: &Commit) -> Option<&str> {
    let (_, branch) = merge.wording.title.strip_prefix(MERGE_PREFIX)?.split_once(" from ")?;
    Some(branch.split_once('/')?.0)
}

fn landed_by(commit: &Commit) -> Option<(u64, Wording)> {
    let Wording { title, body, .. } = &commit.wording;
    if let Some(rest) = title.strip_prefix(MERGE_PREFIX) {
        let (number, branch) = rest.split_once(' ').unwrap_or((rest, ""));
        let message = if body.trim().is_empty() { branch } else { body };
        return Some((number.parse().ok()?, Wording::of_message(message)));
    }
    let (title, number) = title.strip_suffix(')')?.rsplit_once(" (#")?;
    Some((number.parse().ok()?, Wording { title: title.to_owned(), ..commit.wording.clone() }))
}
