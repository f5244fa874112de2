//! Argument lists whose keywords match in any order.
//!
//! Each keyword of the pattern takes a keyword argument of its own. The arguments that were taken
//! cut the call into stretches, which match the pattern's other items in order. If the pattern has
//! a run, a stretch that has none beside a keyword gets a gap there, for the other keywords:
//!
//! ```text
//! pattern     f($$rest, width=$w, height=$h)
//! call        f(box, height=2, fill=red, width=5)
//! stretches   $$rest = [box]   gap = [fill=red]   gap = []
//! ```

use super::Fragment;
use crate::{Kind, Node};

/// A member of a list in a pattern.
#[derive(Clone, Copy, Debug)]
pub enum Item<'p> {
    /// A node, or a hole for one.
    Node(Node<'p>),
    /// Any number of members, bound to this name.
    Run(&'p str),
    /// A run that is empty or begins with a keyword, so that it takes no positional argument.
    KeywordRun(&'p str),
}

/// An argument list of a pattern, split at its keywords.
#[derive(Debug)]
pub struct Unordered<'p> {
    /// Each keyword, and the name of an empty run that is bound where its argument stands.
    pub keywords: Vec<(Node<'p>, &'p str)>,
    /// What stands before the first keyword argument that was taken, and after each.
    pub stretches: Vec<Vec<Item<'p>>>,
}

/// The names of the holes that an unordered list adds to its pattern.
#[derive(Clone, Debug)]
pub(super) struct ListHoles {
    /// Where each keyword's argument stands.
    pub(super) places: Vec<String>,
    /// The gap of each stretch, if it has one.
    pub(super) gaps: Vec<Option<String>>,
}

impl ListHoles {
    /// `None` for a list that means the same when it is matched in order.
    pub(super) fn of(list: Node<'_>, code: &Fragment) -> Option<Self> {
        let is_run = |item: Node<'_>| code.run(item).is_some();
        let (has_run, keywords) = (list.children().any(is_run), keywords_of(list));
        let beside = std::iter::once(keywords.first()?.previous_sibling())
            .chain(keywords.iter().map(|keyword| keyword.next_sibling()));
        let name = |noun: &str, index: usize| format!("#{noun}{}.{index}", list.id().index());
        let gaps: Vec<_> = (beside.enumerate())
            .map(|(index, item)| (has_run && !item.is_some_and(is_run)).then(|| name("gap", index)))
            .collect();
        let places = (0..keywords.len()).map(|index| name("keyword", index)).collect();
        (keywords.len() > 1 || gaps.iter().any(Option::is_some)).then_some(Self { places, gaps })
    }

    pub(super) fn unordered<'p>(&'p self, list: Node<'p>, code: &'p Fragment) -> Unordered<'p> {
        let stretch = |(index, (nodes, gap)): (usize, (Vec<Node<'p>>, &'p Option<String>))| {
            let (items, gap) = (nodes.into_iter().map(|node| code.item(node)), gap.as_deref());
            match index {
                0 => items.chain(gap.map(Item::KeywordRun)).collect(),
                _ => gap.map(Item::Run).into_iter().chain(items).collect(),
            }
        };
        let places = self.places.iter().map(String::as_str);
        let stretches = stretches_of(list).into_iter().zip(&self.gaps);
        Unordered {
            keywords: keywords_of(list).into_iter().zip(places).collect(),
            stretches: stretches.enumerate().map(stretch).collect(),
        }
    }
}

pub(super) fn keywords_of(list: Node<'_>) -> Vec<Node<'_>> {
    list.children().filter(|item| item.kind() == Kind::Keyword).collect()
}

/// The items before the first keyword of `list`, and after each.
pub(super) fn stretches_of(list: Node<'_>) -> Vec<Vec<Node<'_>>> {
    let items: Vec<_> = list.children().collect();
    items.split(|item| item.kind() == Kind::Keyword).map(<[_]>::to_vec).collect()
}
