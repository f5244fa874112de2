//! Picks the changes of a history that are fixes.
//!
//! A merged pull request counts as a whole. Each fix commit inside it counts too, before it and
//! under its number, because the smaller diff shows the mistake more clearly. One inside a
//! feature's pull request is never sure, as it more often completes the feature than repairs a bug.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;

use crate::git::{CommitIndex, Graph, ObjectId};
use crate::pull_request::{Landings, PullRequests};
use crate::wording::{Mention, Wording};
use crate::{Certainty, Options, Reference, Skip, Tally};

/// A change that calls itself a fix. Its files are not read yet.
pub(crate) struct Candidate {
    pub(crate) reference: Reference,
    /// The commits before and after the change.
    pub(crate) base: ObjectId,
    pub(crate) commit: ObjectId,
    pub(crate) title: String,
    pub(crate) date: Timestamp,
    pub(crate) certainty: Certainty,
    /// The root trees before and after.
    pub(crate) trees: (ObjectId, ObjectId),
    /// For a commit of a pull request that is no fix: the root tree at which that began.
    pub(crate) feature_base: Option<ObjectId>,
}

/// A commit, a pull request, or both at once when the one is all of the other.
struct Change<'a> {
    commit: Option<CommitIndex>,
    /// The pull request that it is, or is part of.
    number: Option<u64>,
    is_whole: bool,
    wordings: Vec<&'a Wording>,
    date: Timestamp,
}

/// The candidates, oldest first.
pub(crate) fn select(
    graph: &Graph,
    pulls: &PullRequests,
    options: &Options,
    tally: &mut Tally,
) -> Vec<Candidate> {
    let changes = changes(graph, pulls);
    let judge = Judge::new(graph, pulls, options, &changes);
    let judged = changes.iter().map(|change| judge.candidate(change));
    judged.filter_map(|verdict| verdict.map_err(|reason| tally.skip(reason)).ok()).collect()
}

fn changes<'a>(graph: &'a Graph, pulls: &'a PullRequests) -> Vec<Change<'a>> {
    let landings = Landings::of(pulls);
    let mut absorbed = HashMap::new();
    let mut changes = Vec::new();
    for index in graph.history().filter(|&index| !graph[index].is_merge()) {
        let commit = &graph[index];
        let squashed = landings.landed_by(index);
        let number = squashed.or_else(|| landings.around(graph, index));
        let pull = number.map(|number| &pulls[&number]);
        let is_only_commit = pull.is_some_and(|pull| {
            pull.head == Some(index) && pull.span(graph) == commit.parent(0).zip(Some(index))
        });
        match number {
            Some(number) if squashed.is_some() || is_only_commit => {
                absorbed.insert(number, index);
            }
            _ => changes.push(Change {
                commit: Some(index),
                number,
                is_whole: false,
                wordings: vec![&commit.wording],
                date: pull.map_or(commit.date, |pull| pull.merged),
            }),
        }
    }
    changes.extend(pulls.iter().map(|(&number, pull)| {
        let commit = absorbed.get(&number).copied();
        let message = commit.map(|commit| &graph[commit].wording);
        let wordings = [&pull.wording].into_iter().chain(message).collect();
        Change { commit, number: Some(number), is_whole: true, wordings, date: pull.merged }
    }));
    changes.sort_by_key(|change| change.date);
    changes
}

struct Judge<'a> {
    graph: &'a Graph,
    pulls: &'a PullRequests,
    options: &'a Options,
    /// The commits of the history by id, sorted so that a shortened id can be looked up.
    ids: BTreeMap<String, CommitIndex>,
    titles: HashSet<&'a str>,
    reverted_commits: HashSet<CommitIndex>,
    reverted_pulls: HashSet<u64>,
}

impl<'a> Judge<'a> {
    fn new(
        graph: &'a Graph,
        pulls: &'a PullRequests,
        options: &'a Options,
        changes: &[Change<'a>],
    ) -> Self {
        let wordings = changes.iter().flat_map(|change| &change.wordings);
        let mut judge = Self {
            graph,
            pulls,
            options,
            ids: graph.history().map(|index| (graph[index].id.to_string(), index)).collect(),
            titles: wordings.map(|wording| wording.title.as_str()).collect(),
            reverted_commits: HashSet::new(),
            reverted_pulls: HashSet::new(),
        };
        // Newest first, because a revert that was itself reverted takes nothing back.
        for change in changes.iter().rev() {
            if judge.is_reverted(change) {
                continue;
            }
            for mention in change.wordings.iter().flat_map(|wording| wording.reverted()) {
                match mention {
                    Mention::Commit(id) => judge.reverted_commits.extend(judge.commit(id)),
                    Mention::PullRequest(number) => judge.reverted_pulls.extend([number]),
                }
            }
        }
        judge
    }

    fn commit(&self, prefix: &str) -> Option<CommitIndex> {
        let (id, &index) = self.ids.range(prefix.to_owned()..).next()?;
        id.starts_with(prefix).then_some(index)
    }

    fn is_reverted(&self, change: &Change) -> bool {
        let landing = change.number.and_then(|number| self.pulls[&number].landing);
        let merge = change.commit.and_then(|commit| self.graph[commit].merged_by);
        let mut commits = [change.commit, landing, merge].into_iter().flatten();
        commits.any(|commit| self.reverted_commits.contains(&commit))
            || change.number.is_some_and(|number| self.reverted_pulls.contains(&number))
    }

    /// A backport whose original is not in this history is the only copy, and stays.
    fn is_backport(&self, change: &Change) -> bool {
        let is_other = |number| change.number != Some(number) && self.pulls.contains_key(&number);
        change.wordings.iter().any(|wording| {
            wording.backported_title().is_some_and(|title| self.titles.contains(title))
                || wording.originals().any(|original| match original {
                    Mention::Commit(id) => self.commit(id).is_some(),
                    Mention::PullRequest(number) => is_other(number),
                })
        })
    }

    fn candidate(&self, change: &Change) -> Result<Candidate, Skip> {
        if !self.options.covers(change.date) {
            return Err(Skip::OutsideDates);
        }
        let pull = change.number.map(|number| &self.pulls[&number]);
        if change.wordings.iter().any(|wording| wording.is_revert()) {
            return Err(Skip::Revert);
        }
        let grades = change.wordings.iter().map(|wording| wording.certainty(self.options));
        let certainty = grades.max().flatten().ok_or(Skip::NotAFix)?;
        if self.is_reverted(change) {
            return Err(Skip::Reverted);
        }
        if self.is_backport(change) {
            return Err(Skip::Backport);
        }
        let span = match pull {
            Some(pull) if change.is_whole => pull.span(self.graph),
            _ => match change.commit {
                Some(commit) if self.graph[commit].is_root() => return Err(Skip::NoProductCode),
                commit => commit.and_then(|commit| Some((self.graph[commit].parent(0)?, commit))),
            },
        };
        let (before, after) = span.ok_or(Skip::MissingObject)?;
        let feature =
            pull.filter(|pull| !change.is_whole && pull.wording.is_new_work(self.options));
        let feature_base = feature.and_then(|pull| pull.span(self.graph));
        Ok(Candidate {
            base: self.graph[before].id,
            commit: self.graph[after].id,
            feature_base: feature_base.map(|(base, _)| self.graph[base].tree),
            reference: change.number.map_or_else(
                || Reference::Commit(self.graph[after].id.to_string()),
                Reference::PullRequest,
            ),
            title: change.wordings[0].title.clone(),
            date: change.date,
            certainty: if feature.is_some() { certainty.min(Certainty::Likely) } else { certainty },
            trees: (self.graph[before].tree, self.graph[after].tree),
        })
    }
}
