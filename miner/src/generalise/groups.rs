//! Groups the edits of one function into mistakes.
//!
//! Edits are one mistake if putting back only some would leave nonsense: one gives a value to a
//! variable that another reads, code leaves one place and turns up at another, or both work on
//! the same field.

use mbhmpi_python::{Kind, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use super::vocabulary::Vocabulary;
use crate::diff::Edit;
use crate::names::is_callee;

/// Smaller code, such as `self.x`, turns up in two edits by chance.
const MIN_MOVED_NODES: usize = 4;

pub(crate) fn group_edits<'e, 't>(
    edits: &[&'e Edit<'t>],
    words: &Vocabulary<'_, 't>,
) -> Vec<Vec<&'e Edit<'t>>> {
    let traces: Vec<_> = edits.iter().map(|edit| Trace::of(edit, words)).collect();
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (index, trace) in traces.iter().enumerate() {
        let is_tied = |group: &mut Vec<usize>| {
            group
                .iter()
                .any(|&other| trace.leads_to(&traces[other]) || traces[other].leads_to(trace))
        };
        let mut group: Vec<_> = groups.extract_if(.., is_tied).flatten().chain([index]).collect();
        group.sort_unstable();
        groups.push(group);
    }
    groups.into_iter().map(|group| group.into_iter().map(|index| edits[index]).collect()).collect()
}

/// What one edit changes that another could depend on.
struct Trace<'t> {
    /// The variables that only one of its versions assigns.
    assigned: FxHashSet<&'t str>,
    /// The variables that it mentions more often in one version than in the other.
    mentioned: FxHashSet<&'t str>,
    /// The hashes of the code that only the fixed version has, and only the buggy one.
    added: FxHashSet<u64>,
    removed: FxHashSet<u64>,
    /// The fields of other objects that its fixed code reaches for, as in `self.state.waiters`.
    fields: FxHashSet<u64>,
    /// The kinds of its code, which are the same where one mistake was made twice.
    outline: Vec<Kind>,
}

impl<'t> Trace<'t> {
    fn of(edit: &Edit<'t>, words: &Vocabulary<'_, 't>) -> Self {
        let below = |roots: &[Node<'t>]| {
            roots.iter().flat_map(|root| root.descendants()).collect::<Vec<_>>()
        };
        let (fixed, buggy) = (below(&edit.fixed()), below(&edit.buggy));
        let unbalanced = |is_wanted: &dyn Fn(Node<'t>) -> bool| {
            let is_counted = |node: &&Node<'t>| words.is_variable(**node) && is_wanted(**node);
            let mut balance = FxHashMap::<_, isize>::default();
            for (nodes, sign) in [(&fixed, 1), (&buggy, -1)] {
                for name in nodes.iter().filter(is_counted) {
                    *balance.entry(name.label()).or_default() += sign;
                }
            }
            balance.into_iter().filter_map(|(label, sum)| (sum != 0).then_some(label)).collect()
        };
        let code = |nodes: &[Node<'t>]| {
            let is_code =
                |node: &&Node<'_>| node.kind().is_statement() || node.kind().is_expression();
            let is_mere_name =
                |node: &Node<'_>| node.kind() == Kind::Attribute && node.dotted().is_some();
            let large = nodes.iter().filter(is_code).filter(|node| node.size() >= MIN_MOVED_NODES);
            large
                .filter(|node| !is_mere_name(node))
                .map(|node| node.hash())
                .collect::<FxHashSet<_>>()
        };
        let (in_fixed, in_buggy) = (code(&fixed), code(&buggy));
        Self {
            assigned: unbalanced(&|name| name.is_target()),
            mentioned: unbalanced(&|_| true),
            added: &in_fixed - &in_buggy,
            removed: &in_buggy - &in_fixed,
            fields: fixed
                .iter()
                .filter(|node| is_far_field(**node))
                .map(|node| node.hash())
                .collect(),
            outline: edit.fixed().iter().chain(&edit.buggy).map(|node| node.kind()).collect(),
        }
    }

    fn leads_to(&self, other: &Self) -> bool {
        !self.assigned.is_disjoint(&other.mentioned)
            || !self.added.is_disjoint(&other.removed)
            || !self.fields.is_disjoint(&other.fields) && self.outline != other.outline
    }
}

fn is_far_field(node: Node<'_>) -> bool {
    node.kind() == Kind::Attribute && node.receiver().kind() == Kind::Attribute && !is_callee(node)
}
