//! Carries one edit of a fix over to today's code: a three-way merge of trees.
//!
//! The edit turns fixed code into buggy code. What the two have in common is taken from today's
//! code, with all that has happened to it since. What only the fixed code has must still be there,
//! and goes. What only the buggy code has is written.
//!
//! | buggy | fixed | today | undone |
//! |---|---|---|---|
//! | `a - b` | `max(a - b, 0)` | `max(due - b - tax, 0)` | `due - b - tax` |

use std::ops::Range;

use mbhmpi_python::{Field, Kind, Node, Site};

use super::follow::Successor;
use super::mapping::{MIN_TELLING_SIZE, Mapping};
use super::unit::{is_variable, plain_kind};
use crate::diff::{Edit, items};

/// New code for a site of today's tree.
#[derive(Clone)]
pub(super) struct Merged<'t> {
    pub(super) file: usize,
    pub(super) site: Site<'t>,
    /// Nodes of a buggy tree, or of today's.
    pub(super) new: Vec<Node<'t>>,
    /// What stands today for some of the buggy nodes.
    pub(super) kept: Vec<(Node<'t>, Vec<Node<'t>>)>,
    /// The names in `new` that are spelled otherwise today.
    pub(super) renamed: Vec<(Node<'t>, String)>,
}

impl<'t> Merged<'t> {
    /// `None` if today's code no longer has the fix.
    pub(super) fn of(edit: &Edit<'t>, successor: &Successor<'t>) -> Option<Self> {
        let (mapping, file, fixed) = (&successor.mapping, successor.unit.file, edit.fixed());
        let site = match fixed.is_empty() {
            true => gap(edit, mapping)?,
            false => site_of(&fixed, mapping)?,
        };
        let new = edit.buggy.clone();
        let mut merged = Self { file, site, new, kept: Vec::new(), renamed: Vec::new() };
        let mut shared = Vec::new();
        for &node in &edit.buggy {
            merged.keep(node, &fixed, &mut shared, mapping);
        }
        // Of code that the two versions share, something must be left.
        if !merged.kept.is_empty() && merged.kept.iter().all(|(_, today)| today.is_empty()) {
            return None;
        }
        merged.spare_later_code(&fixed, mapping);
        merged.spare_later_items(&fixed, mapping);
        let is_merged = merged.has_the_fix(&fixed, &shared, mapping) && is_anchored(edit, mapping);
        is_merged.then_some(merged)
    }

    /// Notes today's code for the largest pieces of `node` that the `fixed` code has too, and adds
    /// those pieces of the fixed code to `shared`.
    fn keep(
        &mut self,
        node: Node<'t>,
        fixed: &[Node<'t>],
        shared: &mut Vec<Node<'t>>,
        mapping: &Mapping<'t>,
    ) {
        let is_piece = node.kind().is_statement() && node.kind() != Kind::Pass
            || node.kind() == Kind::Parameter
                && fixed.iter().any(|root| root.kind() == Kind::Parameter)
            || node.is_value() && (!node.kind().is_leaf() || is_variable(node));
        let pieces = fixed.iter().flat_map(|root| root.descendants()).filter(|_| is_piece);
        let equal = pieces
            .filter(|piece| piece.hash() == node.hash() && piece.is_value() == node.is_value());
        let piece = equal.min_by_key(|piece| shared.iter().any(|taken| taken.contains(*piece)));
        // Amid old code, a variable that is no longer in its place is itself, and not what is there.
        let piece = piece.filter(|&piece| {
            !piece.kind().is_leaf() || self.new.contains(&node) || mapping.get(piece).is_some()
        });
        let today =
            piece.filter(|_| !node.is_frozen()).and_then(|piece| match fixed.contains(&piece) {
                _ if piece.is_value() => {
                    mapping.successor(piece).filter(|node| node.is_value()).map(|node| vec![node])
                }
                true => Some(mapping.trace_in(piece, self.site.parent).into_iter().collect()),
                false => run_for(piece, mapping),
            });
        match piece.zip(today) {
            Some((piece, today)) => {
                shared.push(piece);
                self.kept.push((node, today));
            }
            None => node.children().for_each(|child| self.keep(child, fixed, shared, mapping)),
        }
    }

    /// Keeps the statements, arguments or clauses that have since come between those of the fix.
    fn spare_later_code(&mut self, fixed: &[Node<'t>], mapping: &Mapping<'t>) {
        let parent = self.site.parent;
        let own: Vec<_> = fixed.iter().filter_map(|&node| mapping.trace_in(node, parent)).collect();
        let later =
            self.site.nodes().filter(|node| !own.contains(node) && self.site.slots.len() > 1);
        let before_last = self.new.len().saturating_sub(1);
        self.new.splice(before_last..before_last, later);

        // An `if` that the fix added may have gained other branches.
        let ([statement], [], today) = (fixed, &self.new[..], self.site.first()) else { return };
        if statement.kind() == Kind::If && today.kind() == Kind::If {
            let clauses: Vec<_> = statement.children().collect();
            let Some(own) = site_of(&clauses, mapping).filter(|site| site.parent == today) else {
                return;
            };
            let others: Vec<_> =
                today.children().filter(|clause| !own.slots.contains(&clause.slot())).collect();
            match others[..] {
                [] => {}
                [only] if only.kind() == Kind::ElseClause => {
                    self.new = only.body().children().collect()
                }
                _ => self.site = own,
            }
        }
    }

    /// Where the fix made a tuple of one item, as in `except (A, B)`, and more have joined it since, only
    /// the fix's own go.
    fn spare_later_items(&mut self, fixed: &[Node<'t>], mapping: &Mapping<'t>) {
        let ([tuple], [old], [(kept, own)]) = (fixed, &self.new[..], &self.kept[..]) else {
            return;
        };
        let today = self.site.first();
        let is_later = |item: &Node<'t>| {
            tuple.children().all(|old| mapping.trace_in(old, today) != Some(*item))
        };
        let is_grown = today.kind() == Kind::Tuple && today.children().any(|item| is_later(&item));
        if tuple.kind() == Kind::Tuple && old == kept && is_grown {
            self.new =
                today.children().filter(|item| is_later(item) || own.contains(item)).collect();
            self.site = Site { parent: today, slots: 0..today.child_ids().len() };
        }
    }

    /// Whether the code that the edit discards is much the same today as right after the fix.
    fn has_the_fix(&self, fixed: &[Node<'t>], shared: &[Node<'t>], mapping: &Mapping<'t>) -> bool {
        let then = outside(fixed.iter().copied(), shared);
        let now = self.discarded();
        let is_there = |node: &&Node<'t>| {
            mapping
                .get(**node)
                .is_some_and(|image| self.site.nodes().any(|root| root.contains(image)))
        };
        let is_leaf = |node: &&Node<'t>| node.kind().is_leaf();
        let (left, leaves) = (then.iter().filter(is_there), then.iter().filter(is_leaf).count());
        let (left, leaves_left) = (left.clone().count(), left.filter(is_leaf).count());
        let has_headers =
            then.iter().filter(|node| node.kind().is_clause() && node.slot() == 0).all(|clause| {
                is_there(&clause) || !clause.parent().is_some_and(|own| fixed.contains(&own))
            });
        has_headers
            && 2 * left >= then.len()
            && 2 * leaves_left >= leaves
            && 2 * now.len() <= 3 * left + MIN_TELLING_SIZE
    }

    /// The nodes of today's code that go.
    pub(super) fn discarded(&self) -> Vec<Node<'t>> {
        let kept = self.kept.iter().flat_map(|(_, today)| today).chain(&self.new);
        outside(self.site.nodes(), &kept.copied().collect::<Vec<_>>())
    }

    /// The nodes of the buggy code that are written.
    pub(super) fn written(&self) -> Vec<Node<'t>> {
        let is_old = |node: &Node<'t>| !std::ptr::eq(node.tree(), self.site.parent.tree());
        let kept: Vec<_> = self.kept.iter().map(|(old, _)| *old).collect();
        outside(self.new.iter().copied().filter(is_old), &kept)
    }

    /// Whether the two put equal code in one place.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        self.site == other.site
            && self.new.iter().map(|node| node.hash()).eq(other.new.iter().map(|node| node.hash()))
    }

    /// How a written name is spelled.
    pub(super) fn spelling(&self, name: Node<'t>) -> &str {
        let renamed = self.renamed.iter().rfind(|(old, _)| *old == name);
        renamed.map_or(name.label(), |(_, spelling)| spelling)
    }

    /// A node of today's tree in the scope where the new code runs.
    pub(super) fn place(&self) -> Node<'t> {
        self.site.first()
    }
}

/// The code in and below `roots` that is no part of `excluded`.
fn outside<'t>(roots: impl Iterator<Item = Node<'t>>, excluded: &[Node<'t>]) -> Vec<Node<'t>> {
    let is_own = |node: Node<'t>| {
        !excluded.contains(&node)
            && !node.is_frozen()
            && !matches!(node.kind(), Kind::Absent | Kind::Annotation)
            && node.holder_as(Field::Marker).is_none_or(|clause| clause.kind() != Kind::IfClause)
    };
    let nodes = roots.filter(|&root| is_own(root)).flat_map(|root| root.walk(is_own));
    nodes.filter(|&node| is_own(node) && !node.kind().is_list()).collect()
}

/// Where the `fixed` nodes are today, if they are still together.
fn site_of<'t>(fixed: &[Node<'t>], mapping: &Mapping<'t>) -> Option<Site<'t>> {
    let images: Vec<_> =
        fixed.iter().filter_map(|&node| Some((node, mapping.get(node)?))).collect();
    let parent = images.first()?.1.parent()?;
    let fits = |(old, new): &(Node<'t>, Node<'t>)| {
        plain_kind(*old) == plain_kind(*new) && old.is_value() == new.is_value()
    };
    if images.len() == 1 && !fits(&images[0])
        || images.iter().any(|(_, new)| !parent.contains(*new))
    {
        return None;
    }
    // A variable that is now a field of another, as `sock` may be `server.socket`, goes as a whole.
    if let [(old, new)] = images[..]
        && is_variable(old)
        && let Some(field) = new.holder_as(Field::Receiver)
        && field.kind() == Kind::Attribute
        && !mapping.is_image(field)
        && mapping.successor(old) == Some(field)
    {
        return Site::of(field);
    }
    let slots = images.iter().filter_map(|&(old, _)| mapping.trace_in(old, parent)).map(Node::slot);
    Some(Site { parent, slots: slots.clone().min()?..slots.max()? + 1 })
}

/// Where the code that the fix removed would stand today.
fn gap<'t>(edit: &Edit<'t>, mapping: &Mapping<'t>) -> Option<Site<'t>> {
    let (before, after): (Vec<_>, Vec<_>) =
        items(edit.parent).into_iter().partition(|item| item.slot() < edit.slots.start);
    let own_list = mapping.get(edit.parent).filter(|list| list.kind() == edit.parent.kind());
    let beside = |neighbour: Option<&Node<'t>>, list: Option<Node<'t>>, offset: usize| {
        let image = mapping.trace_in(*neighbour?, list?)?;
        Some((list?, image.slot() + offset))
    };
    let list_of = |neighbour: Option<&Node<'t>>| {
        let image = mapping.get(*neighbour?)?;
        image.parent().filter(|_| image.kind().is_statement())
    };
    let (previous, next) = (before.last(), after.first());
    let at_end = |list: Node<'t>| (list, list.child_ids().len());
    let has_order = edit.parent.kind().holds_lines();
    let (parent, slot) = if edit.parent.kind().holds_statements()
        && edit.parent.function().is_none()
    {
        // Definitions are no lines, and the code may need those that came before it.
        after.iter().find_map(|next| beside(Some(next), own_list, 0)).or(own_list.map(at_end))?
    } else {
        let (in_own, ends) = (
            beside(previous, own_list, 1).or_else(|| beside(next, own_list, 0)),
            own_list.and_then(|list| match (previous, next) {
                (None, _) => Some((list, 0)),
                (_, None) => Some(at_end(list)),
                _ => None,
            }),
        );
        let nested =
            || beside(previous, list_of(previous), 1).or_else(|| beside(next, list_of(next), 0));
        in_own.or_else(nested).or(ends.filter(|_| {
            !has_order || before.len() + after.len() == 0 || has_trace(edit.parent, mapping)
        }))?
    };
    // Positional arguments come before keywords.
    let is_keyword = |node: Node<'_>| matches!(node.kind(), Kind::Keyword | Kind::DoubleStarred);
    let positional = parent.children().take_while(|&argument| !is_keyword(argument)).count();
    let slot = match parent.kind() {
        Kind::Arguments if edit.buggy.iter().any(|&argument| is_keyword(argument)) => {
            slot.max(positional)
        }
        Kind::Arguments => slot.min(positional),
        _ => slot,
    };
    let is_back = |old: &Node<'t>| {
        parent.children().any(|item| item.hash() == old.hash() && !mapping.is_image(item))
    };
    (!edit.buggy.iter().all(is_back)).then_some(Site { parent, slots: slot..slot })
}

fn has_trace<'t>(list: Node<'t>, mapping: &Mapping<'t>) -> bool {
    list.children().any(|item| mapping.get(item).is_some())
}

/// The statements that stand for one in a block of the fix. Each takes along those that have since
/// come after it, and the first those before it too.
fn run_for<'t>(statement: Node<'t>, mapping: &Mapping<'t>) -> Option<Vec<Node<'t>>> {
    let old_block = statement.parent()?;
    let Some(block) = mapping.get(old_block) else {
        return Some(vec![mapping.get(statement).filter(|image| image.kind().is_statement())?]);
    };
    let (old, end) = (items(old_block), block.child_ids().len());
    let index = old.iter().position(|&item| item == statement)?;
    let mut floor = 0;
    let starts = old.iter().enumerate().map(|(index, &item)| {
        let slot = mapping.trace_in(item, block).map(Node::slot).filter(|&slot| slot >= floor);
        floor = slot.map_or(floor, |slot| slot + 1);
        if index == 0 { Some(0) } else { slot }
    });
    let starts: Vec<_> = starts.collect();
    let next = starts[index + 1..].iter().flatten().next().map_or(end, |&next| next);
    let slots: Range<usize> = starts[index].unwrap_or(next)..next;
    Some(Site { parent: block, slots }.nodes().collect())
}

/// Outside a function, an assignment is known by its target and not by its likeness.
fn is_anchored<'t>(edit: &Edit<'t>, mapping: &Mapping<'t>) -> bool {
    let statement = edit.site().statement().filter(|statement| statement.function().is_none());
    let assignment = statement.filter(|statement| plain_kind(*statement) == Kind::Assign);
    assignment.is_none_or(|assignment| mapping.get(assignment.target()).is_some())
}
