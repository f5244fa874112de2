//! Merged pull requests, as GitHub lists them or as commit messages remember them.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;

use crate::Reference;
use crate::forge::{Forge, Landing};
use crate::git::{CommitIndex, Graph};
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

/// One that has no number in today's project goes by the commit that landed it.
pub(crate) type PullRequests = BTreeMap<Reference, PullRequest>;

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
pub(crate) struct Landings<'a>(HashMap<CommitIndex, &'a Reference>);

impl<'a> Landings<'a> {
    pub(crate) fn of(pulls: &'a PullRequests) -> Self {
        Self(pulls.iter().filter_map(|(name, pull)| Some((pull.landing?, name))).collect())
    }

    pub(crate) fn landed_by(&self, commit: CommitIndex) -> Option<&'a Reference> {
        self.0.get(&commit).copied()
    }

    /// The pull request that brought `commit` in, also through pull requests of a fork.
    pub(crate) fn around(&self, graph: &Graph, commit: CommitIndex) -> Option<&'a Reference> {
        let is_plain = |merge: CommitIndex| Landing::of(&graph[merge].wording).is_none();
        let mut merges = merges_around(graph, commit);
        self.landed_by(merges.find(|&merge| self.0.contains_key(&merge) || is_plain(merge))?)
    }
}

/// The pull requests of `repository` that merge and squash messages name. Those of a forge that the
/// project has left lose their numbers, which now mean other things.
pub(crate) fn in_messages(graph: &Graph, repository: &str, forge: Forge) -> PullRequests {
    let mut pulls = PullRequests::new();
    for index in graph.history() {
        let commit = &graph[index];
        let Some(landing) = Landing::of(&commit.wording) else { continue };
        let name = match landing.number_on(forge) {
            Some(_) if is_of_fork(graph, index, &landing, repository) => continue,
            Some(number) => Reference::PullRequest(number),
            None => Reference::Commit(commit.id.to_string()),
        };
        let (wording, merged, head) = (landing.wording, commit.date, commit.parent(1));
        // A squash message may cite a number too, so a merge is the better evidence.
        if pulls.get(&name).is_none_or(|known| known.head.is_none() && head.is_some()) {
            let landing = Some(index);
            pulls.insert(name, PullRequest { wording, merged, head, landing, base: None });
        }
    }
    pulls
}

/// Whether the pull request that `commit` landed was one of a fork, with its own numbers.
///
/// Such a pull request arrives inside a pull request of the project. So do those of a maintenance branch,
/// but their numbers are near the outer one's, and they do not all come from the same fork.
fn is_of_fork(graph: &Graph, commit: CommitIndex, inner: &Landing, repository: &str) -> bool {
    let project_owner = repository.split_once('/').map(|(owner, _)| owner);
    let fork = (inner.head_owner)
        .filter(|owner| project_owner.is_some_and(|project| !owner.eq_ignore_ascii_case(project)));
    let outers = merges_around(graph, commit).map(|merge| Landing::of(&graph[merge].wording));
    outers.flatten().any(|outer| {
        inner.number < outer.number.map(|number| number.div_ceil(2))
            || fork.is_some() && fork == outer.head_owner
    })
}

/// The merges that brought `commit` in, innermost first.
fn merges_around(graph: &Graph, commit: CommitIndex) -> impl Iterator<Item = CommitIndex> {
    std::iter::successors(graph[commit].merged_by, |&merge| graph[merge].merged_by)
}
