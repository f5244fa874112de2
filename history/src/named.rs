//! The changes that the user names with `--commit` and `--pull`. Each is a sure fix.

use crate::git::{CommitIndex, Git, Graph, Objects};
use crate::grade::Claim;
use crate::pull_request::{Landings, PullRequests};
use crate::selection::{Candidate, Role};
use crate::{HistoryError, Options, Reference};

/// The candidates, oldest first.
pub(crate) fn candidates<'a>(
    graph: &'a Graph,
    commits: &[CommitIndex],
    pulls: &'a PullRequests,
    options: &Options,
) -> Result<Vec<Candidate<'a>>, HistoryError> {
    let (landings, mut candidates) = (Landings::of(pulls), Vec::new());
    let mut add = |reference, title, date, span| {
        let (claim, numbers, role) = (Some(Claim::Named), Vec::new(), Role::Alone);
        candidates.push(Candidate { reference, title, date, span: Ok(span), claim, numbers, role });
    };
    for (&index, revision) in commits.iter().zip(&options.commits) {
        let commit = &graph[index];
        let parent = commit.parent(0).ok_or_else(|| HistoryError::NoParent(revision.clone()))?;
        let name = landings.landed_by(index).or_else(|| landings.around(graph, index));
        let merged = name.filter(|_| commit.is_merge()).map(|name| &pulls[name].wording);
        let reference = match name {
            Some(number @ Reference::PullRequest(_)) => number.clone(),
            _ => Reference::Commit(commit.id.to_string()),
        };
        add(
            reference,
            merged.unwrap_or(&commit.wording).title.as_str(),
            commit.date,
            (parent, index),
        );
    }
    for &number in &options.pulls {
        let reference = Reference::PullRequest(number);
        let pull = pulls.get(&reference).ok_or(HistoryError::UnknownPullRequest(number))?;
        let span = pull.span(graph).ok_or_else(|| HistoryError::NoParent(format!("#{number}")))?;
        add(reference, &pull.wording.title, pull.merged, span);
    }
    candidates.sort_by_key(|named| (named.date, named.span.map(|(_, after)| graph[after].id)));
    Ok(candidates)
}

/// Adds the commits of `--commit` to the graph, as they need not be in the history.
pub(crate) fn commits(
    git: &Git,
    objects: &mut Objects,
    graph: &mut Graph,
    options: &Options,
) -> Result<Vec<CommitIndex>, HistoryError> {
    let add = |revision: &String| {
        let index = graph.add(objects, git.commit(revision)?)?;
        index.ok_or_else(|| HistoryError::NoParent(revision.clone()))
    };
    options.commits.iter().map(add).collect()
}
