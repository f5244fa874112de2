//! Puts a replacement's arguments in the order in which the call had them, with its other keywords.

use super::keywords::{ListHoles, keywords_of, stretches_of};
use super::{Binding, Bindings, Fragment, Pattern};
use crate::{Kind, Node};

/// How an argument list of a replacement follows an unordered list of the pattern. Its numbers are
/// slots of the replacement's list.
#[derive(Clone, Debug)]
pub(super) struct ArgumentOrder {
    /// The holes of the pattern's list. They lack its gaps, unless this list keeps one of its runs.
    holes: ListHoles,
    /// How many items stand before any that comes from a keyword or from what follows one.
    leading: usize,
    /// The items that come from each keyword of the pattern.
    from_keywords: Vec<Vec<usize>>,
    /// The items that come from each stretch between two keywords.
    from_stretches: Vec<Vec<usize>>,
}

pub(crate) enum Argument<'a> {
    /// An item of the replacement.
    Written(Node<'a>),
    /// An argument of the call that a gap took.
    Kept(Node<'a>),
}

impl ArgumentOrder {
    /// `None` unless `new` has a run or a keyword of one of the pattern's unordered lists.
    pub(super) fn of(new: Node<'_>, replacement: &Fragment, pattern: &Pattern) -> Option<Self> {
        let code = &pattern.code;
        let is_same = |old: Node<'_>, item: Node<'_>| key(code, old) == key(replacement, item);
        let is_kept = |old: Node<'_>| new.children().any(|item| is_same(old, item));
        let keeps_run =
            |list: Node<'_>| list.children().any(|old| code.run(old).is_some() && is_kept(old));
        let (list, holes) = (pattern.unordered.iter())
            .map(|(&list, holes)| (code.tree.node(list), holes))
            .filter(|&(list, _)| keeps_run(list) || keywords_of(list).into_iter().any(is_kept))
            .max_by_key(|&(list, _)| (keeps_run(list), code.shares_hole(list, replacement, new)))?;

        let (keywords, stretches) = (keywords_of(list), stretches_of(list));
        let is_renamed = |old: Node<'_>, item: Node<'_>| {
            (old.kind(), item.kind()) == (Kind::Keyword, Kind::Keyword)
                && code.shares_hole(old, replacement, item)
                && !keywords.iter().any(|&keyword| is_same(keyword, item))
        };
        let slots_from = |&old: &Node<'_>| -> Vec<usize> {
            let items = new.children().filter(|&item| is_same(old, item) || is_renamed(old, item));
            items.map(Node::slot).collect()
        };
        let later = keywords.iter().chain(stretches[1..].iter().flatten());
        let mut holes = holes.clone();
        if !keeps_run(list) {
            holes.gaps.fill(None);
        }
        Some(Self {
            holes,
            leading: later.flat_map(slots_from).min().unwrap_or(new.child_ids().len()),
            from_keywords: keywords.iter().map(slots_from).collect(),
            from_stretches: (stretches[1..keywords.len()].iter())
                .map(|stretch| stretch.iter().flat_map(slots_from).collect())
                .collect(),
        })
    }

    /// The arguments of `new` for one match. `None` if the call is just as the pattern spells it,
    /// and then the replacement stands as it is written too.
    pub(super) fn arguments<'a>(
        &self,
        new: Node<'a>,
        bindings: &Bindings<'a>,
    ) -> Option<Vec<Argument<'a>>> {
        let gap = |stretch: usize| {
            let bound = self.holes.gaps[stretch].as_ref().and_then(|name| bindings.get(name));
            bound.into_iter().flat_map(Binding::nodes).map(Argument::Kept)
        };
        let mut order: Vec<_> = (0..self.from_keywords.len()).collect();
        order.sort_by_cached_key(|&keyword| match bindings.get(&self.holes.places[keyword]) {
            Some(Binding::Run(_, slots)) => slots.start,
            _ => 0,
        });
        if order.is_sorted() && (0..=order.len()).flat_map(gap).next().is_none() {
            return None;
        }
        let mut unused: Vec<_> = new.children().map(Some).collect();
        let mut arguments = Vec::new();
        let mut take = |slot: usize| unused[slot].take().map(Argument::Written);
        arguments.extend((0..self.leading).filter_map(&mut take).chain(gap(0)));
        for (index, keyword) in order.into_iter().enumerate() {
            arguments.extend(self.from_keywords[keyword].iter().copied().filter_map(&mut take));
            arguments.extend(gap(index + 1));
            let stretch = self.from_stretches.get(index).into_iter().flatten();
            arguments.extend(stretch.copied().filter_map(&mut take));
        }
        arguments.extend(unused.into_iter().flatten().map(Argument::Written));
        Some(arguments)
    }
}

/// What two arguments share if they have the same keyword, or are spelled the same.
fn key<'f>(code: &'f Fragment, item: Node<'_>) -> (Kind, &'f str) {
    let key = if item.kind() == Kind::Keyword { item.name() } else { item };
    (item.kind(), &code.spelling[key.range()])
}
