//! What an edit of a fix touches, which says what goes with it when it cannot be undone.
//!
//! Half of an old piece of code is seldom the old bug, and more often a new one. Tests would catch
//! that, and the fix would seem guarded.

use mbhmpi_python::{Field, Kind, Node};

use super::hunks::Changed;
use super::unit::{is_variable, names, nodes_of};
use super::versions::Versions;
use crate::diff::Edit;

/// Up to this many nodes may be lost, as a word or two, whatever is left.
const FEW_NODES: usize = 8;

pub(super) struct Footprint<'t> {
    unit: Node<'t>,
    /// The simple statement that holds the edit, or the compound one whose headers do.
    statement: Option<Node<'t>>,
    /// Whether it makes its function `async`, or no longer so.
    changes_async: bool,
    /// The hashes of the statements that only the fixed side has, and only the buggy side.
    statements: [Vec<u64>; 2],
    /// The variables that the edit's lines set, and all that they mention.
    sets: Vec<&'t str>,
    mentions: Vec<&'t str>,
    /// The other names that its lines have.
    words: Vec<&'t str>,
    versions: &'t Versions<'t>,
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
        let nodes: Vec<_> = nodes.chain(own.iter().flatten().copied()).collect();
        let words = nodes.iter().filter(|node| node.kind() == Kind::Name && !is_local(node));
        let mut words: Vec<_> = words.map(|name| name.label()).collect();
        words.sort_unstable();
        words.dedup();
        let variables: Vec<_> = nodes
            .into_iter()
            .filter(|_| changed.fixed.kind() == Kind::Def)
            .filter(is_local)
            .collect();
        let is_set = |name: &&Node<'_>| {
            name.is_target()
                && name.line() != changed.fixed
                && (!edit.buggy.is_empty() || has_it(changed.buggy, name))
        };
        Self {
            unit: changed.fixed,
            statement: statement.filter(|_| changed.fixed.kind() == Kind::Def),
            changes_async: edit.parent == changed.fixed && edit.site().is(Field::Async),
            statements,
            words,
            versions: changed.versions,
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

    /// Whether one edit calls the other's function, or both have a name that the fix brought or removed.
    fn works_with(&self, other: &Self) -> bool {
        let calls = |from: &Self, to: &Self| {
            let mut names = to.unit.ancestors().filter_map(Node::defined_name);
            names.find(|&name| name != "__init__").is_some_and(|name| from.words.contains(&name))
        };
        let is_new =
            |word: &str| self.versions.buggy_mentions(word) != self.versions.fixed_mentions(word);
        calls(self, other)
            || calls(other, self)
            || self.words.iter().any(|word| other.words.contains(word) && is_new(word))
    }

    /// Whether either edit, made without the other, would give code that never was.
    fn is_bound_to(&self, other: &Self) -> bool {
        let feeds =
            |from: &Self, to: &Self| from.sets.iter().any(|name| to.mentions.contains(name));
        self.is_other_end(other)
            || self.shares_statement(other)
            || self.unit == other.unit
                && (self.changes_async || feeds(self, other) || feeds(other, self))
    }
}

/// The index of an edit among those `left` that must go with the `lost` ones. It is bound to one of
/// them, or too little is left of the fix in its function, or it only serves a fix of which most is lost.
pub(super) fn next_to_go<'f>(
    left: impl Iterator<Item = &'f Footprint<'f>> + Clone,
    lost: &'f [Footprint<'f>],
) -> Option<usize> {
    let sizes = |is_counted: &dyn Fn(&Footprint<'f>) -> bool| -> (usize, usize) {
        let size = |edit: &Footprint<'f>| if is_counted(edit) { edit.size } else { 0 };
        (left.clone().map(size).sum(), lost.iter().map(size).sum())
    };
    let (all_left, all_lost) = sizes(&|_| true);
    let is_remnant = all_lost > 2 * FEW_NODES && all_left < all_lost;
    let must_go = |edit: &Footprint<'f>| {
        let (own_left, own_lost) = sizes(&|other| other.unit == edit.unit);
        let serves = |other: &Footprint<'f>| other.unit == edit.unit || other.works_with(edit);
        own_lost > FEW_NODES && own_left < 2 * own_lost
            || lost.iter().any(|other| other.is_bound_to(edit) || is_remnant && serves(other))
    };
    left.clone().take_while(|_| !lost.is_empty()).position(must_go)
}
