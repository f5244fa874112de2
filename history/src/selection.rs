//! Makes changes of a history's commits, and reads what their messages say of them.
//!
//! A merged pull request counts as a whole. Each commit inside it counts too, before it and under
//! its number, because the smaller diff shows a mistake more clearly.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;

use crate::git::{CommitIndex, Graph};
use crate::grade::Claim;
use crate::pull_request::{Landings, PullRequests};
use crate::wording::{Mention, Wording};
use crate::{Options, Reference, Skip};

/// A change that may be a fix. Its files are not read yet.
pub(crate) struct Candidate<'a> {
    pub(crate) reference: Reference,
    pub(crate) title: &'a str,
    pub(crate) date: Timestamp,
    /// The commits before and after the change, or why it cannot count.
    pub(crate) span: Result<(CommitIndex, CommitIndex), Skip>,
    pub(crate) claim: Option<Claim>,
    /// Its own number and those of the issues that it closes, by which a changelog may cite it.
    pub(crate) numbers: Vec<u64>,
    pub(crate) role: Role<'a>,
}

/// What a change is to a pull request, which is named as in [`PullRequests`].
#[derive(Clone, Copy)]
pub(crate) enum Role<'a> {
    Alone,
    Whole(&'a Reference),
    /// One of several commits. `base` is the commit at which the pull request began.
    Part {
        of: &'a Reference,
        base: CommitIndex,
    },
}

/// A commit, a pull request, or both at once when the one is all of the other.
struct Change<'a> {
    commit: Option<CommitIndex>,
    /// The pull request that it is, or is part of.
    pull: Option<&'a Reference>,
    is_whole: bool,
    wordings: Vec<&'a Wording>,
    date: Timestamp,
}

/// Every change, oldest first.
pub(crate) fn candidates<'a>(
    graph: &'a Graph,
    pulls: &'a PullRequests,
    options: &'a Options,
) -> Vec<Candidate<'a>> {
    let changes = changes(graph, pulls);
    let judge = Judge::new(graph, pulls, options, &changes);
    changes.iter().map(|change| judge.candidate(change)).collect()
}

fn changes<'a>(graph: &'a Graph, pulls: &'a PullRequests) -> Vec<Change<'a>> {
    let landings = Landings::of(pulls);
    let mut absorbed = HashMap::new();
    let mut changes = Vec::new();
    for index in graph.history().filter(|&index| !graph[index].is_merge()) {
        let commit = &graph[index];
        let squashed = landings.landed_by(index);
        let name = squashed.or_else(|| landings.around(graph, index));
        let pull = name.map(|name| &pulls[name]);
        let is_only_commit = pull.is_some_and(|pull| {
            pull.head == Some(index) && pull.span(graph) == commit.parent(0).zip(Some(index))
        });
        match name {
            Some(name) if squashed.is_some() || is_only_commit => {
                absorbed.insert(name, index);
            }
            _ => changes.push(Change {
                commit: Some(index),
                pull: name,
                is_whole: false,
                wordings: vec![&commit.wording],
                date: pull.map_or(commit.date, |pull| pull.merged),
            }),
        }
    }
    changes.extend(pulls.iter().map(|(name, pull)| {
        let commit = absorbed.get(name).copied();
        let message = commit.map(|commit| &graph[commit].wording);
        let wordings = [&pull.wording].into_iter().chain(message).collect();
        Change { commit, pull: Some(name), is_whole: true, wordings, date: pull.merged }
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
    reverted_pulls: HashSet<Reference>,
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
                    Mention::PullRequest(number) => {
                        judge.reverted_pulls.insert(Reference::PullRequest(number));
                    }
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
        let landing = change.pull.and_then(|name| self.pulls[name].landing);
        let merge = change.commit.and_then(|commit| self.graph[commit].merged_by);
        let mut commits = [change.commit, landing, merge].into_iter().flatten();
        commits.any(|commit| self.reverted_commits.contains(&commit))
            || change.pull.is_some_and(|name| self.reverted_pulls.contains(name))
    }

    /// A backport whose original is not in this history is the only copy, and stays.
    fn is_backport(&self, change: &Change) -> bool {
        let is_other = |name| change.pull != Some(&name) && self.pulls.contains_key(&name);
        change.wordings.iter().any(|wording| {
            wording.backported_title().is_some_and(|title| self.titles.contains(title))
                || wording.originals().any(|original| match original {
                    Mention::Commit(id) => self.commit(id).is_some(),
                    Mention::PullRequest(number) => is_other(Reference::PullRequest(number)),
                })
        })
    }

    fn span(&self, change: &Change) -> Result<(CommitIndex, CommitIndex), Skip> {
        if !self.options.covers(change.date) {
            return Err(Skip::OutsideDates);
        }
        if change.wordings.iter().any(|wording| wording.is_revert()) {
            return Err(Skip::Revert);
        }
        if self.is_reverted(change) {
            return Err(Skip::Reverted);
        }
        if self.is_backport(change) {
            return Err(Skip::Backport);
        }
        let span = match (change.pull, change.commit) {
            (Some(name), _) if change.is_whole => self.pulls[name].span(self.graph),
            (_, Some(commit)) if self.graph[commit].is_root() => return Err(Skip::NoProductCode),
            (_, commit) => commit.and_then(|commit| Some((self.graph[commit].parent(0)?, commit))),
        };
        span.ok_or(Skip::MissingObject)
    }

    fn role(&self, change: &Change<'a>) -> Role<'a> {
        let Some(name) = change.pull else { return Role::Alone };
        let pull = &self.pulls[name];
        match () {
            () if change.is_whole => Role::Whole(name),
            () if pull.wording.is_branch_merge() => Role::Alone,
            () => (pull.span(self.graph))
                .map_or(Role::Alone, |(base, _)| Role::Part { of: name, base }),
        }
    }

    fn candidate(&self, change: &Change<'a>) -> Candidate<'a> {
        let wordings = || change.wordings.iter();
        let reference = match (change.pull, change.commit) {
            (Some(name @ Reference::PullRequest(_)), _) | (Some(name), None) => name.clone(),
            (_, Some(commit)) => Reference::Commit(self.graph[commit].id.to_string()),
            (None, None) => unreachable!("a change is a commit or a pull request"),
        };
        let mut numbers: Vec<_> = wordings().flat_map(|wording| wording.closed_issues()).collect();
        if let (Reference::PullRequest(number), true) = (&reference, change.is_whole) {
            numbers.insert(0, *number);
        }
        Candidate {
            reference,
            title: &change.wordings[0].title,
            date: change.date,
            span: self.span(change),
            claim: wordings().filter_map(|wording| wording.claim(self.options)).max(),
            numbers,
            role: self.role(change),
        }
    }
}
