//! Matches one pattern at one node.

use std::cell::Cell;
use std::ops::ControlFlow;

use mbhmpi_python::{Binding, Bindings, HoleShape, Item, Kind, Node, Pattern, Site, Unordered};

use crate::vm::is_link;

/// How many ways to split runs and to assign keywords are tried at one node.
const SPLIT_BUDGET: usize = 50_000;

type Flow = ControlFlow<()>;
const NO: Flow = ControlFlow::Continue(());

/// Goes on from the slot after what has been matched.
type Then<'k, 'a> = &'k mut dyn FnMut(usize, &mut Bindings<'a>) -> Flow;

/// Where a match went wrong.
#[derive(Clone, Copy)]
pub(crate) struct Miss<'a> {
    /// How many of the pattern's nodes had been passed.
    pub(crate) progress: usize,
    pub(crate) wanted: Node<'a>,
    pub(crate) found: Node<'a>,
}

pub(crate) struct Attempt<'a> {
    pattern: &'a Pattern,
    splits: Cell<usize>,
    /// The miss that came furthest.
    pub(crate) miss: Cell<Option<Miss<'a>>>,
}

impl<'a> Attempt<'a> {
    pub(crate) fn new(pattern: &'a Pattern) -> Self {
        Self { pattern, splits: Cell::new(0), miss: Cell::new(None) }
    }

    /// Calls `on_match` for each way in which the pattern matches from `node` on.
    pub(crate) fn at(
        &self,
        node: Node<'a>,
        bindings: &mut Bindings<'a>,
        on_match: &mut dyn FnMut(&Site<'a>, &mut Bindings<'a>) -> Flow,
    ) -> Flow {
        let Some(parent) = node.parent() else { return NO };
        let start = node.slot();
        if is_link(node) {
            let comparison =
                self.pattern.roots().take(1).filter(|_| self.pattern.kind() == Some(Kind::Compare));
            let parts = self.pattern.items(comparison.flat_map(Node::children));
            let link = Site { parent, slots: start - 1..start + 2 };
            return if parts.is_empty() {
                NO
            } else {
                self.siblings(&parts, parent, start - 1, bindings, &mut |_, bindings| {
                    on_match(&link, bindings)
                })
            };
        }
        // A run at either end reaches that end of the block.
        let roots = self.pattern.items(self.pattern.roots());
        let [reaches_start, reaches_end] =
            [roots.first(), roots.last()].map(|root| matches!(root, Some(Item::Run(_))));
        if reaches_start && start > 0 {
            return NO;
        }
        self.siblings(&roots, parent, start, bindings, &mut |end, bindings| {
            let is_whole = !reaches_end || end == parent.child_ids().len();
            let is_site = end == start + 1 || end > start && parent.kind().holds_lines();
            if is_whole && is_site {
                on_match(&Site { parent, slots: start..end }, bindings)
            } else {
                NO
            }
        })
    }

    fn fail(&self, wanted: Node<'a>, found: Node<'a>) -> Flow {
        let progress =
            wanted.id().index() - self.pattern.roots().next().map_or(0, |root| root.id().index());
        if self.miss.get().is_none_or(|miss| miss.progress < progress) {
            self.miss.set(Some(Miss { progress, wanted, found }));
        }
        NO
    }

    /// Matches `wanted` against the children of `parent` from `slot` on.
    fn siblings(
        &self,
        wanted: &[Item<'a>],
        parent: Node<'a>,
        slot: usize,
        bindings: &mut Bindings<'a>,
        then: Then<'_, 'a>,
    ) -> Flow {
        let Some((&first, rest)) = wanted.split_first() else { return then(slot, bindings) };
        let (name, last_end) = match first {
            Item::Node(first) => {
                let Some(found) = parent.try_child(slot) else {
                    let list = first.parent().filter(|list| list.id() > self.first_root());
                    return self.fail(list.unwrap_or(first), parent);
                };
                return self.node(first, found, bindings, &mut |_, bindings| {
                    self.siblings(rest, parent, slot + 1, bindings, then)
                });
            }
            Item::KeywordRun(name) if !parent.try_child(slot).is_some_and(is_keyword) => {
                (name, slot)
            }
            Item::Run(name) | Item::KeywordRun(name) => (name, parent.child_ids().len()),
        };
        for end in (slot..=last_end).take_while(|_| self.may_split()) {
            with(bindings, name, Binding::Run(parent, slot..end), |bindings| {
                self.siblings(rest, parent, end, bindings, then)
            })
            .unwrap_or(NO)?;
        }
        NO
    }

    /// Spends one split, if any is left.
    fn may_split(&self) -> bool {
        self.splits.replace(self.splits.get() + 1) <= SPLIT_BUDGET
    }

    /// Gives the next keyword of `wanted` each keyword argument of `list` that is not yet `taken`.
    fn keywords(
        &self,
        wanted: &Unordered<'a>,
        list: Node<'a>,
        taken: &[usize],
        bindings: &mut Bindings<'a>,
        then: Then<'_, 'a>,
    ) -> Flow {
        let Some(&(keyword, place)) = wanted.keywords.get(taken.len()) else {
            let mut ends = [taken, &[list.child_ids().len()]].concat();
            ends.sort_unstable();
            return self.stretches(&wanted.stretches, list, 0, &ends, bindings, then);
        };
        for found in list.children().filter(|found| !taken.contains(&found.slot())) {
            let slot = found.slot();
            self.node(keyword, found, bindings, &mut |_, bindings| {
                let rest = |bindings: &mut _| {
                    self.keywords(wanted, list, &[taken, &[slot]].concat(), bindings, then)
                };
                let bind = || with(bindings, place, Binding::Run(list, slot..slot), rest);
                self.may_split().then(bind).flatten().unwrap_or(NO)
            })?;
        }
        NO
    }

    /// Matches each stretch up to its end. The next begins after the keyword that stands there.
    fn stretches(
        &self,
        wanted: &[Vec<Item<'a>>],
        list: Node<'a>,
        start: usize,
        ends: &[usize],
        bindings: &mut Bindings<'a>,
        then: Then<'_, 'a>,
    ) -> Flow {
        let Some((stretch, rest)) = wanted.split_first() else { return then(0, bindings) };
        self.siblings(stretch, list, start, bindings, &mut |end, bindings| {
            if end == ends[0] {
                self.stretches(rest, list, end + 1, &ends[1..], bindings, then)
            } else {
                NO
            }
        })
    }

    fn first_root(&self) -> mbhmpi_python::NodeId {
        self.pattern.roots().next().map(Node::id).unwrap_or_default()
    }

    fn node(
        &self,
        wanted: Node<'a>,
        found: Node<'a>,
        bindings: &mut Bindings<'a>,
        then: Then<'_, 'a>,
    ) -> Flow {
        if let Some(hole) = self.pattern.hole(wanted) {
            let fits = hole.shape == HoleShape::Carried || found.kind().fills_hole();
            let flow = fits
                .then(|| {
                    with(bindings, &hole.name, Binding::Node(found), |bindings| then(0, bindings))
                })
                .flatten();
            return flow.unwrap_or_else(|| self.fail(wanted, found));
        }
        if (wanted.kind(), wanted.label()) != (found.kind(), found.label()) {
            return self.fail(wanted, found);
        }
        if let Some(unordered) = self.pattern.unordered(wanted) {
            self.keywords(&unordered, found, &[], bindings, then)?;
            return self.fail(wanted, found);
        }
        self.siblings(
            &self.pattern.items(wanted.children()),
            found,
            0,
            bindings,
            &mut |end, bindings| {
                if end == found.child_ids().len() {
                    then(0, bindings)
                } else {
                    self.fail(wanted, found)
                }
            },
        )
    }
}

fn is_keyword(argument: Node<'_>) -> bool {
    argument.kind() == Kind::Keyword
}

/// Runs `then` with a hole bound. `None` if the hole is already bound to other code.
fn with<'a>(
    bindings: &mut Bindings<'a>,
    name: &'a str,
    binding: Binding<'a>,
    then: impl FnOnce(&mut Bindings<'a>) -> Flow,
) -> Option<Flow> {
    let mark = bindings.mark();
    let flow = bindings.bind(name, binding).then(|| then(bindings));
    bindings.undo_to(mark);
    flow
}
