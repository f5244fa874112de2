//! The changes that the user names with `--commit` and `--pull`. Each is a sure fix.

use crate::git::{CommitIndex, Git, Graph, Objects};
use crate::pull_request::{Landings, PullRequests};
use crate::selection::Candidate;
use crate::{Certainty, HistoryError, Options, Reference};

/// The candidates, oldest first.
pub(crate) fn candidates(
    git: &Git,
    objects: &mut Objects,
    graph: &mut Graph,
    pulls: &PullRequests,
    options: &Options,
) -> Result<Vec<Candidate>, HistoryError> {
    let (landings, mut candidates) = (Landings::of(pulls), Vec::new());
    for revision in &options.commits {
        let lacks = || HistoryError::NoParent(revision.clone());
        let index = graph.add(objects, git.commit(revision)?)?.ok_or_else(lacks)?;
        let commit = &graph[index];
        let own = Reference::Commit(commit.id.to_string());
        let number = landings.landed_by(index).or_else(|| landings.around(graph, index));
        let merged = number.filter(|_| commit.is_merge()).map(|number| &pulls[&number].wording);
        candidates.push(Candidate {
            title: merged.unwrap_or(&commit.wording).title.clone(),
            date: commit.date,
            ..sure(
                number.map_or(own, Reference::PullRequest),
                graph,
                (commit.parent(0).ok_or_else(lacks)?, index),
            )
        });
    }
    for &number in &options.pulls {
        let pull = pulls.get(&number).ok_or(HistoryError::UnknownPullRequest(number))?;
        let span = pull.span(graph).ok_or_else(|| HistoryError::NoParent(format!("#{number}")))?;
        candidates.push(Candidate {
            title: pull.wording.title.clone(),
            date: pull.merged,
            ..sure(Reference::PullRequest(number), graph, span)
        });
    }
    candidates.sort_by_key(|candidate| (candidate.date, candidate.commit));
    Ok(candidates)
}

fn sure(
    reference: Reference,
    graph: &Graph,
    (before, after): (CommitIndex, CommitIndex),
) -> Candidate {
    Candidate {
        reference,
        base: graph[before].id,
        commit: graph[after].id,
        title: String::new(),
        date: graph[after].date,
        certainty: Certainty::Sure,
        trees: (graph[before].tree, graph[after].tree),
        feature_base: None,
    }
}
