//! The stretch of code that one pattern covers: some edits, and enough around them to stand alone.

use mbhmpi_python::{Field, Kind, Node, Site};

use super::builder::Level;
use crate::diff::Edit;
use crate::names::is_callee;

/// Edits with more statements between them are written as separate places.
const MAX_GAP: usize = 1;

#[derive(Clone)]
pub(super) struct Region<'e, 't> {
    pub(super) site: Site<'t>,
    pub(super) edits: Vec<&'e Edit<'t>>,
}

impl<'e, 't> Region<'e, 't> {
    /// The smallest region around all of `edits`. A function that is called is none by itself, unless
    /// it `may_be_callee`.
    pub(super) fn around(edits: &[&'e Edit<'t>], may_be_callee: bool) -> Option<Self> {
        let sites =
            edits.iter().map(|edit| Site { parent: edit.parent, slots: edit.slots.clone() });
        let mut region = Self { site: sites.reduce(|a, b| joined(&a, &b))?, edits: edits.to_vec() };
        region.take_in_anchors();
        while !region.stands_alone(may_be_callee) {
            region.site = Site::of(region.site.parent)?;
        }
        Some(region)
    }

    /// One region for each cluster of neighbouring edits.
    pub(super) fn apart(edits: &[&'e Edit<'t>]) -> Option<Vec<Self>> {
        let mut regions: Vec<Self> = Vec::new();
        for &edit in edits {
            let mut region = Self::around(&[edit], false)?;
            while let Some(index) = regions.iter().position(|other| other.touches(&region)) {
                region =
                    Self::around(&[regions.remove(index).edits, region.edits].concat(), false)?;
            }
            regions.push(region);
        }
        Some(regions)
    }

    fn touches(&self, other: &Self) -> bool {
        let (own, others) = (&self.site, &other.site);
        let holds = |outer: &Self, inner: Node<'t>| {
            outer.site.nodes().any(|node| {
                let body = node.get(Field::Body).filter(|_| outer.is_header());
                node.contains(inner) && !body.is_some_and(|body| body.contains(inner))
            })
        };
        own.parent == others.parent
            && own.parent.kind().holds_statements()
            && own.slots.start <= others.slots.end + MAX_GAP
            && others.slots.start <= own.slots.end + MAX_GAP
            || holds(self, others.first())
            || holds(other, own.first())
    }

    /// Takes in as much of the code around the edits as `level` asks for.
    pub(super) fn widen_for(&mut self, level: Level) {
        while let Some(wider) = self.widened().filter(|_| level >= Level::Statement) {
            *self = wider;
        }
        if let Some(wider) = self.with_neighbour().filter(|_| level == Level::Neighbour) {
            *self = wider;
        }
    }

    /// Sorts a function's own line first, and then the regions that write the least.
    pub(super) fn turn(&self) -> (bool, usize) {
        let written = self.edits.iter().flat_map(|edit| &edit.buggy).map(|node| node.size());
        (self.site.first().kind() != Kind::Def, written.sum())
    }

    /// The next larger region in the same statement.
    pub(super) fn widened(&self) -> Option<Self> {
        let mut region = self.clone();
        loop {
            let parent = region.site.parent;
            // A pattern cannot leave the text of an f-string open.
            if parent.kind().holds_lines() || parent.kind() == Kind::Interpolation {
                return None;
            }
            region.site = Site::of(parent)?;
            if region.stands_alone(false) && parent.kind() != Kind::Expression {
                return Some(region);
            }
        }
    }

    /// The same with the statement before it, or else the one after it, or else its lone `if`.
    fn with_neighbour(&self) -> Option<Self> {
        let first = self.site.first();
        let statement = first.statement().filter(|line| line.defined_name().is_none())?;
        let mut site = if first == statement { self.site.clone() } else { Site::of(statement)? };
        if statement.previous_sibling().is_some_and(can_anchor) {
            site.slots.start -= 1;
        } else if site.parent.child_ids().len() == site.slots.len() {
            let outer = site.parent.parent()?.parent()?;
            site = Site::of(outer)
                .filter(|_| outer.kind() == Kind::If && outer.child_ids().len() == 1)?;
        } else {
            site.parent.try_child(site.slots.end).filter(|&next| can_anchor(next))?;
            site.slots.end += 1;
        }
        Some(Self { site, edits: self.edits.clone() })
    }

    /// Whether it is one clause line, without the block below.
    pub(super) fn is_header(&self) -> bool {
        let body = self.site.first().get(Field::Body).filter(|body| body.kind() == Kind::Block);
        self.site.slots.len() == 1
            && body.is_some_and(|body| {
                let is_above = |edit: &&Edit<'t>| {
                    self.site.first().contains(edit.parent) && !body.contains(edit.parent)
                };
                self.edits.iter().all(is_above)
            })
    }

    /// A statement too many is told by the one that it follows, or else by the one after it.
    fn take_in_anchors(&mut self) {
        let Site { parent, slots } = &mut self.site;
        if !parent.kind().holds_statements() {
            return;
        }
        let is_insertion_at = |slot| {
            self.edits.iter().any(|edit| edit.parent == *parent && edit.slots == (slot..slot))
        };
        let follows = slots.start.checked_sub(1).is_some_and(|slot| can_anchor(parent.child(slot)));
        // A new statement belongs with the neighbour that has more of its names.
        let new =
            self.edits.iter().flat_map(|edit| &edit.buggy).flat_map(|root| root.descendants());
        let names: Vec<_> = new.filter(|node| node.kind() == Kind::Name).map(Node::hash).collect();
        let is_related = |slot: usize| {
            let line = parent.try_child(slot).filter(|line| !line.kind().is_compound());
            line.is_some_and(|line| line.descendants().any(|node| names.contains(&node.hash())))
        };
        let leads = slots.start == slots.end && is_related(slots.end);
        if is_insertion_at(slots.start) && follows && (!leads || is_related(slots.start - 1)) {
            slots.start -= 1;
        } else if slots.start == slots.end && parent.try_child(slots.end).is_some_and(can_anchor) {
            slots.end += 1;
        }
    }

    fn stands_alone(&self, may_be_callee: bool) -> bool {
        let (Site { parent, slots }, first) = (&self.site, self.site.first());
        // What takes the place of the first node, if that is itself edited.
        let swapped =
            self.edits.iter().find(|edit| edit.parent == *parent).map(|edit| &edit.buggy[..]);
        match first.kind() {
            _ if slots.is_empty() => false,
            _ if parent.kind().holds_statements() => true,
            _ if slots.len() > 1 => false,
            kind if kind.is_clause() => match swapped {
                _ if kind == Kind::Case => false,
                None => self.is_header() || first.slot() > 0 && kind != Kind::IfClause,
                Some([]) => first.slot() > 0,
                Some(new) => first.slot() > 0 && new.len() == 1 && new[0].kind() != Kind::IfClause,
            },
            _ => {
                let stays_value = |buggy: &[Node<'_>]| matches!(buggy, [only] if only.is_value());
                first.is_value()
                    && first.kind().is_expression()
                    && (may_be_callee || !is_callee(first))
                    && swapped.is_none_or(stays_value)
            }
        }
    }
}

fn can_anchor(statement: Node<'_>) -> bool {
    // An excerpt has `...` in place of a definition.
    !statement.is_frozen()
        && statement.unwrapped().kind() != Kind::Ellipsis
        && statement.defined_name().is_none()
        && !matches!(statement.kind(), Kind::Pass | Kind::Import | Kind::ImportFrom | Kind::Match)
}

/// The neighbours below the lowest node that holds both sites.
fn joined<'t>(one: &Site<'t>, other: &Site<'t>) -> Site<'t> {
    let mut holders = one.parent.ancestors();
    let parent =
        holders.find(|holder| holder.contains(other.parent)).expect("the module holds all");
    let [one, other] = [one, other].map(|site| {
        let below = site.parent.ancestors().take_while(|&holder| holder != parent).last();
        below.map_or(site.slots.clone(), |child| child.slot()..child.slot() + 1)
    });
    Site { parent, slots: one.start.min(other.start)..one.end.max(other.end) }
}
