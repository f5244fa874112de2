//! What an edit of a fix touches, which says what goes with it when it cannot be undone.
//!
//! Half of an old piece of code is seldom the old bug, and more often a new one. Tests would catch
//! that, and the fix would seem guarded.

use mbhmpi_python::{Kind, Node};

use super::hunks::Changed;
use super::unit::{is_variable, names, nodes_of};
use crate::diff::Edit;

/// Up to this many nodes may be lost, as a word or two, whatever is left.
const FEW_NODES: usize = 8;

pub(super) struct Footprint<'t> {
    unit: Node<'t>,
    /// The simple statement that holds the edit, or the compound one whose headers do.
    statement: Option<Node<'t>>,
    /// The hashes of the statements that only the fixed side has, and only the buggy side.
    statements: [Vec<u64>; 2],
    /// The variables that the edit's lines set, and all that they mention.
    sets: Vec<&'t str>,
    mentions: Vec<&'t str>,
    /// How many nodes only one side has.
    size: usize,
}

impl<'t> Footprint<'t> {
    pub(super) fn of(edit: &Edit<'t>, changed: &Changed<'t>) -> Self {
        let is_inside = !edit.parent.kind().holds_statements();
        let statement = edit.parent.statement().filter(|_| is_inside);
        let sides = [edit.fixed(), edit.buggy.clone()].map(|roots| {
            roots
                .into_iter()
                .flat_map(Node::descendants)
                .filter(|node| !node.is_frozen())
                .collect::<Vec<_>>()
        });
        let own = [0, 1].map(|side| {
            let mut others: Vec<_> = sides[1 - side].iter().map(|node| node.hash()).collect();
            others.sort_unstable();
            let is_own = |node: &Node<'_>| others.binary_search(&node.hash()).is_err();
            sides[side].iter().copied().filter(is_own).collect::<Vec<_>>()
        });
        let statements = own.each_ref().map(|nodes| {
            let is_telling = |node: &&Node<'_>| node.kind().is_statement() && node.size() > 2;
            nodes.iter().filter(is_telling).map(|node| node.hash()).collect()
        });
        let lines = own.iter().flatten().copied().filter(|&node| node.line() == node);
        let around = Some(edit.parent.line()).filter(|_| is_inside);
        let nodes =
            lines.chain(around).filter(|line| !line.kind().holds_lines()).flat_map(nodes_of);
        // A variable that the fix only added can stay, whatever else goes.
        let has_it = |unit, name: &Node<'_>| {
            names(unit).any(|old| old.is_target() && old.label() == name.label())
        };
        let is_local = |name: &Node<'_>| {
            is_variable(*name)
                && !matches!(name.label(), "self" | "cls")
                && (has_it(changed.buggy, name) || has_it(changed.fixed, name))
        };
        let nodes = nodes.chain(own.iter().flatten().copied());
        let variables: Vec<_> =
            nodes.filter(|_| changed.fixed.kind() == Kind::Def).filter(is_local).collect();
        let is_set = |name: &&Node<'_>| {
            name.is_target()
                && name.line() != changed.fixed
                && (!edit.buggy.is_empty() || has_it(changed.buggy, name))
        };
        Self {
            unit: changed.fixed,
            statement: statement.filter(|_| changed.fixed.kind() == Kind::Def),
            statements,
            sets: variables.iter().filter(is_set).map(|name| name.label()).collect(),
            mentions: variables.iter().map(|name| name.label()).collect(),
            size: own
                .iter()
                .flatten()
                .filter(|node| !node.is_absent() && !node.kind().is_list())
                .count(),
        }
    }

    /// Whether one edit takes a statement away that the other puts down.
    pub(super) fn is_other_end(&self, other: &Self) -> bool {
        let has_moved = |from: &Self, to: &Self| {
            from.statements[0].iter().any(|hash| to.statements[1].contains(hash))
        };
        has_moved(self, other) || has_moved(other, self)
    }

    pub(super) fn shares_statement(&self, other: &Self) -> bool {
        self.statement.is_some() && self.statement == other.statement
    }

    /// Whether either edit, made without the other, would give code that never was.
    fn is_bound_to(&self, other: &Self) -> bool {
        let feeds =
            |from: &Self, to: &Self| from.sets.iter().any(|name| to.mentions.contains(name));
        self.is_other_end(other)
            || self.shares_statement(other)
            || self.unit == other.unit && (feeds(self, other) || feeds(other, self))
    }
}

/// The index of an edit among those `left` that must go with the `lost` ones. It is bound to one of
/// them, or too little is left of the fix in its function, or in all.
pub(super) fn next_to_go<'f>(
    left: impl Iterator<Item = &'f Footprint<'f>> + Clone,
    lost: &'f [Footprint<'f>],
) -> Option<usize> {
    let sizes = |is_counted: &dyn Fn(&Footprint<'f>) -> bool| -> (usize, usize) {
        let size = |edit: &Footprint<'f>| if is_counted(edit) { edit.size } else { 0 };
        (left.clone().map(size).sum(), lost.iter().map(size).sum())
    };
    let (all_left, all_lost) = sizes(&|_| true);
    let is_trace = all_lost > 2 * FEW_NODES && all_left < all_lost;
    let must_go = |edit: &Footprint<'f>| {
        let (own_left, own_lost) = sizes(&|other| other.unit == edit.unit);
        is_trace
            || own_lost > FEW_NODES && own_left < 2 * own_lost
            || lost.iter().any(|other| other.is_bound_to(edit))
    };
    left.clone().take_while(|_| !lost.is_empty()).position(must_go)
}
