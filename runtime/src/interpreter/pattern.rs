//! Matches one pattern at one node.

use std::cell::Cell;
use std::ops::ControlFlow;

use mbhmpi_python::{Binding, Bindings, HoleShape, Kind, Node, Pattern, Site};

use crate::vm::is_link;

/// How many ways to split runs are tried at one node.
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
        let (roots, Some(parent), start) =
            (self.pattern.roots().collect::<Vec<_>>(), node.parent(), node.slot())
        else {
            return NO;
        };
        if is_link(node) {
            let parts: Vec<_> = roots[0]
                .children()
                .filter(|_| self.pattern.kind() == Some(Kind::Compare))
                .collect();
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
        let (reaches_start, reaches_end) =
            (self.is_run(roots[0]), self.is_run(roots[roots.len() - 1]));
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

    fn is_run(&self, node: Node<'a>) -> bool {
        self.pattern.hole(node).is_some_and(|hole| hole.shape == HoleShape::Run)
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
        wanted: &[Node<'a>],
        parent: Node<'a>,
        slot: usize,
        bindings: &mut Bindings<'a>,
        then: Then<'_, 'a>,
    ) -> Flow {
        let Some((&first, rest)) = wanted.split_first() else { return then(slot, bindings) };
        let Some(run) = self.pattern.hole(first).filter(|_| self.is_run(first)) else {
            let Some(found) = parent.try_child(slot) else {
                return self.fail(
                    first.parent().filter(|list| list.id() > self.first_root()).unwrap_or(first),
                    parent,
                );
            };
            return self.node(first, found, bindings, &mut |_, bindings| {
                self.siblings(rest, parent, slot + 1, bindings, then)
            });
        };
        for end in slot..=parent.child_ids().len() {
            if self.splits.replace(self.splits.get() + 1) > SPLIT_BUDGET {
                break;
            }
            with(bindings, &run.name, Binding::Run(parent, slot..end), |bindings| {
                self.siblings(rest, parent, end, bindings, then)
            })
            .unwrap_or(NO)?;
        }
        NO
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
        self.siblings(
            &wanted.children().collect::<Vec<_>>(),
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
