//! The commits of a history, in memory.

use std::collections::{BTreeMap, HashMap};
use std::ops::{Index, Range};

use jiff::Timestamp;

use crate::HistoryError;
use crate::git::{ObjectId, Objects};
use crate::wording::Wording;

const MAX_COMMIT_BYTES: usize = 16 << 20;

/// A commit's place in its graph. Parents come before their children.
pub(crate) type CommitIndex = usize;

pub(crate) struct Commit {
    pub(crate) id: ObjectId,
    pub(crate) tree: ObjectId,
    /// `None` is a parent that the clone lacks.
    parents: Vec<Option<CommitIndex>>,
    pub(crate) date: Timestamp,
    pub(crate) wording: Wording,
    /// The innermost merge that brought it in from a side branch.
    pub(crate) merged_by: Option<CommitIndex>,
}

impl Commit {
    pub(crate) fn parent(&self, nth: usize) -> Option<CommitIndex> {
        *self.parents.get(nth)?
    }

    pub(crate) fn is_merge(&self) -> bool {
        self.parents.len() > 1
    }

    pub(crate) fn is_root(&self) -> bool {
        self.parents.is_empty()
    }

    /// The commit with no parents linked yet, and their ids.
    fn parse(id: ObjectId, object: &[u8]) -> Option<(Self, Vec<ObjectId>)> {
        let text = String::from_utf8_lossy(object);
        let (header, message) = text.split_once("\n\n").unwrap_or((&text, ""));
        let field = |name| header.lines().filter_map(move |line| line.strip_prefix(name));
        let seconds = field("committer ").next().and_then(|who| who.rsplit(' ').nth(1));
        let date = seconds.and_then(|seconds| Timestamp::from_second(seconds.parse().ok()?).ok());
        let commit = Self {
            id,
            tree: ObjectId::from_hex(field("tree ").next()?)?,
            parents: Vec::new(),
            date: date.unwrap_or_default(),
            wording: Wording::of_message(message),
            merged_by: None,
        };
        Some((commit, field("parent ").filter_map(ObjectId::from_hex).collect()))
    }
}

#[derive(Default)]
pub(crate) struct Graph {
    commits: Vec<Commit>,
    indices: HashMap<ObjectId, CommitIndex>,
    history_length: usize,
    /// Commits that the walk has yet to reach, with their parents.
    read_ahead: HashMap<ObjectId, (Commit, Vec<ObjectId>)>,
}

impl Graph {
    /// The history that ends at `tip`.
    pub(crate) fn read(objects: &mut Objects, tip: ObjectId) -> Result<Self, HistoryError> {
        let mut graph = Self::default();
        let keep = |id, object: &[u8]| {
            graph.read_ahead.extend(Commit::parse(id, object).map(|parsed| (id, parsed)));
        };
        objects.stream_commits(tip, MAX_COMMIT_BYTES, keep).map_err(HistoryError::NoGit)?;
        graph.add(objects, tip)?;
        graph.read_ahead.shrink_to_fit();
        graph.history_length = graph.commits.len();
        Ok(graph)
    }

    /// The commits that lead to the tip, without those that were added later.
    pub(crate) fn history(&self) -> Range<CommitIndex> {
        0..self.history_length
    }

    /// The last commit on the main line that is not later than `until`.
    pub(crate) fn last_by(&self, until: Option<Timestamp>) -> Option<&Commit> {
        let line = std::iter::successors(self.history().last(), |&commit| self[commit].parent(0));
        line.map(|index| &self[index]).find(|commit| until.is_none_or(|until| commit.date <= until))
    }

    /// A commit of the history.
    pub(crate) fn find(&self, id: ObjectId) -> Option<CommitIndex> {
        self.indices.get(&id).copied().filter(|index| self.history().contains(index))
    }

    /// Adds a commit and its ancestors, if the clone has it.
    ///
    /// The walk is depth first, first parent first. So the commits that are added between a merge's
    /// first parent and the merge itself are exactly those that it brought in.
    pub(crate) fn add(
        &mut self,
        objects: &mut Objects,
        id: ObjectId,
    ) -> Result<Option<CommitIndex>, HistoryError> {
        struct Visit {
            commit: Commit,
            parent_ids: Vec<ObjectId>,
            /// The length of `unclaimed` once the first parent was done.
            side_branch: usize,
        }
        let mut path: Vec<Visit> = Vec::new();
        let mut unclaimed: Vec<CommitIndex> = Vec::new();
        let mut next = id;
        loop {
            let mut finished = self.indices.get(&next).copied();
            if finished.is_none() {
                match self.load(objects, next)? {
                    Some((commit, parent_ids)) if parent_ids.is_empty() => {
                        finished = Some(self.push(commit, &mut unclaimed));
                    }
                    Some((commit, parent_ids)) => {
                        next = parent_ids[0];
                        path.push(Visit { commit, parent_ids, side_branch: 0 });
                        continue;
                    }
                    None => {}
                }
            }
            next = loop {
                let Some(mut visit) = path.pop() else { return Ok(finished) };
                if visit.commit.parents.is_empty() {
                    visit.side_branch = unclaimed.len();
                }
                visit.commit.parents.push(finished);
                if let Some(&parent) = visit.parent_ids.get(visit.commit.parents.len()) {
                    path.push(visit);
                    break parent;
                }
                let merge = self.commits.len();
                for brought in unclaimed.drain(visit.side_branch..) {
                    self.commits[brought].merged_by = Some(merge);
                }
                finished = Some(self.push(visit.commit, &mut unclaimed));
            };
        }
    }

    fn load(
        &mut self,
        objects: &mut Objects,
        id: ObjectId,
    ) -> Result<Option<(Commit, Vec<ObjectId>)>, HistoryError> {
        if let Some(parsed) = self.read_ahead.remove(&id) {
            return Ok(Some(parsed));
        }
        let [object] = objects.read([id], MAX_COMMIT_BYTES)?;
        Ok(object.ok().and_then(|object| Commit::parse(id, &object)))
    }

    fn push(&mut self, commit: Commit, unclaimed: &mut Vec<CommitIndex>) -> CommitIndex {
        let index = self.commits.len();
        self.indices.insert(commit.id, index);
        self.commits.push(commit);
        unclaimed.push(index);
        index
    }

    /// A common ancestor that is no ancestor of another.
    pub(crate) fn merge_base(&self, one: CommitIndex, other: CommitIndex) -> Option<CommitIndex> {
        const BOTH: u8 = 0b11;
        let mut reached_from = BTreeMap::from([(one, 0b01)]);
        *reached_from.entry(other).or_default() |= 0b10;
        // Children leave before their parents, so each commit's marks are complete when it does.
        while let Some((index, sides)) = reached_from.pop_last() {
            if sides == BOTH {
                return Some(index);
            }
            for &parent in self[index].parents.iter().flatten() {
                *reached_from.entry(parent).or_default() |= sides;
            }
        }
        None
    }
}

impl Index<CommitIndex> for Graph {
    type Output = Commit;

    fn index(&self, index: CommitIndex) -> &Commit {
        &self.commits[index]
    }
}
