//! Which missed mutants of a file ask for the same test.
//!
//! The mutants of one statement or clause line do. So do all those of a block in which the tests
//! catch nothing, or which can be removed unnoticed, with the line that opens it: a test that enters
//! the block and checks its effect is likely to kill them together.

use std::collections::{BTreeMap, BTreeSet};

use mbhmpi_python::{Field, Kind, Node, NodeId, Tree};
use rustc_hash::FxHashMap;

use crate::places::line_of;
use crate::{Judged, JudgedFile, Status};

pub(super) struct Group<'r> {
    /// The statement or clause that needs the test.
    pub(super) region: Node<'r>,
    /// Never empty. The mutants of a helper that only the region calls lie outside it.
    pub(super) members: Vec<Member<'r>>,
}

pub(super) struct Member<'r> {
    pub(super) judged: &'r Judged,
    /// The statement or clause in which the change begins.
    pub(super) line: Node<'r>,
    /// Whether a test is known to enter the block that this line opens.
    pub(super) is_entered: bool,
}

impl Member<'_> {
    pub(super) fn is_uncovered(&self) -> bool {
        self.judged.status == Status::NoCoverage
    }

    /// The range of a change may take in the line end before it.
    pub(super) fn line_number(&self) -> usize {
        let start = self.judged.mutant.range.start.max(self.line.range().start);
        self.line.tree().position(start).line
    }

    /// Whether the mutant removes its statement or clause whole.
    pub(super) fn is_removal(&self) -> bool {
        let (mutant, line) = (&self.judged.mutant, self.line.range());
        matches!(mutant.replacement.trim(), "" | "pass")
            && mutant.range.start <= line.start
            && line.end <= mutant.range.end
    }
}

impl Group<'_> {
    pub(super) fn is_uncovered(&self) -> bool {
        self.members.iter().all(Member::is_uncovered)
    }

    /// Whether no test enters the region's block. Not every line has a mutant, so this shows only
    /// on the lines before the block's first branch.
    pub(super) fn is_never_entered(&self) -> bool {
        let Some(body) = self.region.children().find(|child| child.kind() == Kind::Block) else {
            return false;
        };
        let first_branch = body.children().position(|statement| statement.kind().is_compound());
        self.members.iter().any(|member| {
            let opens_statement = !member.line.kind().is_clause() || member.line.slot() == 0;
            let always_runs = member.line.statement().is_some_and(|statement| {
                statement.parent() == Some(body)
                    && first_branch.is_none_or(|branch| statement.slot() <= branch)
            });
            member.is_uncovered() && opens_statement && always_runs
        })
    }

    fn uncalled_function(&self) -> Option<&str> {
        let is_uncalled = self.region.kind() == Kind::Def && self.is_never_entered();
        self.region.defined_name().filter(|_| is_uncalled)
    }
}

/// The groups of a file's missed mutants that are not accepted, in order of position.
pub(super) fn groups(file: &JudgedFile) -> Vec<Group<'_>> {
    let tree = file.source.tree();
    let caught = file.mutants.iter().filter(|judged| judged.status.is_caught());
    // A mutant with no verdict may be caught too, so it is no sign of a block that nothing checks.
    let caught = caught.map(|judged| &judged.mutant).chain(&file.untested);
    let caught: BTreeSet<_> = caught.map(|mutant| line_of(tree, mutant).id()).collect();
    let missed = file.mutants.iter().filter(|judged| judged.is_new());
    let run = file
        .mutants
        .iter()
        .filter(|judged| !matches!(judged.status, Status::NoCoverage | Status::Skipped));
    let run: BTreeSet<_> = run.map(|judged| line_of(tree, &judged.mutant).id()).collect();
    let missed = missed.map(|judged| {
        let line = line_of(tree, &judged.mutant);
        let is_entered = line.get(Field::Body).is_some_and(|block| holds_any(block, &run));
        Member { judged, line, is_entered }
    });
    let missed: Vec<_> = missed.collect();
    let removals = missed.iter().filter(|member| member.is_removal());
    let removable: BTreeSet<_> = removals.map(|member| member.line.id()).collect();

    let mut groups = BTreeMap::new();
    for member in missed {
        let around = member.line.ancestors().take_while(|outer| outer.defined_name().is_none());
        let removed = around.filter(|outer| removable.contains(&outer.id())).last();
        let mut region = removed.unwrap_or(member.line);
        for block in region.ancestors().filter(|node| node.kind() == Kind::Block) {
            let Some(owner) = block.parent() else { break };
            if region.kind() == Kind::Def
                || owner.kind() == Kind::Class
                || holds_any(block, &caught)
            {
                break;
            }
            region = owner;
        }
        let group = groups.entry(region.id()).or_insert(Group { region, members: Vec::new() });
        group.members.push(member);
    }
    for (joining, host) in [untaken_clauses(&groups), uncalled_functions(tree, &groups)].concat() {
        if groups.contains_key(&host)
            && let Some(Group { members, .. }) = groups.remove(&joining)
        {
            groups.entry(host).and_modify(|group| group.members.extend(members));
        }
    }
    groups.into_values().collect()
}

fn holds_any(block: Node<'_>, lines: &BTreeSet<NodeId>) -> bool {
    lines.range(block.id()..).next().is_some_and(|&line| block.contains(block.tree().node(line)))
}

/// Each sole `except` or `else` that no test enters, with the group of its `try` or `if`.
fn untaken_clauses(groups: &BTreeMap<NodeId, Group<'_>>) -> Vec<(NodeId, NodeId)> {
    let with_first_clause = |group: &Group<'_>| {
        let clause = group.region;
        let is_sole =
            clause.kind().is_clause() && clause.slot() == 1 && clause.next_sibling().is_none();
        let first = clause.previous_sibling().filter(|_| is_sole && group.is_never_entered())?;
        Some((clause.id(), first.id()))
    };
    groups.values().filter_map(with_first_clause).collect()
}

/// Each function that no test calls, with another group whose test would call it: a property's
/// setter goes with its getter, `__exit__` with `__enter__`, and a private helper with the only code
/// that mentions it.
fn uncalled_functions(tree: &Tree, groups: &BTreeMap<NodeId, Group<'_>>) -> Vec<(NodeId, NodeId)> {
    let mut mentions = FxHashMap::<_, Vec<_>>::default();
    for name in tree.root().descendants().filter(|node| node.kind() == Kind::Name) {
        if is_private(name.label()) {
            mentions.entry(name.label()).or_default().push(name);
        }
    }
    let group_around = |node: Node<'_>| {
        let group = node.ancestors().find_map(|outer| groups.get(&outer.id()))?;
        group.is_never_entered().then(|| group.region.id())
    };
    let (mut pairs, mut first_by_name) = (Vec::new(), BTreeMap::new());
    for (&id, group) in groups {
        let Some(name) = group.uncalled_function() else { continue };
        let pair = (group.region.parent().map(Node::id), name.replace("exit__", "enter__"));
        let first = *first_by_name.entry(pair).or_insert(id);
        let outside = mentions.get(name).into_iter().flatten();
        let outside = outside.filter(|&&mention| !group.region.contains(mention));
        let callers: BTreeSet<_> = outside.map(|&mention| group_around(mention)).collect();
        match callers.first() {
            _ if first != id => pairs.push((id, first)),
            Some(&Some(caller)) if callers.len() == 1 => pairs.push((id, caller)),
            _ => {}
        }
    }
    pairs
}

pub(super) fn is_private(name: &str) -> bool {
    name.starts_with('_') && !name.ends_with("__")
}
