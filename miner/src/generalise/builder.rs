//! Finds the code that an edit reuses, and gives out the holes of its rewrite.
//!
//! From `getter = table[key]` … `return getter()` to `return table[key]()`, the new code needs
//! `table[key]`. So the pattern is opened down to that, and says `$target = $value` …
//! `return $target()`. What nothing needs is spelled only as far as the level asks.

use mbhmpi_python::term::{self, Term, can_be_hole};
use mbhmpi_python::{Kind, Node};
use rustc_hash::FxHashMap;

use super::region::Region;
use super::rewrite::{Rewrite, Sides};
use super::vocabulary::Vocabulary;
use crate::diff::Edit;
use crate::names::is_attribute_name;
use crate::placeholder::is_placeholder_term;

/// How much of the code a pattern spells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    /// The syntax, and only those names that are themselves the mistake.
    Shape,
    /// All that the edit takes away, and nothing that it keeps. The new code is copied as it is, with
    /// its variables and strings, so this is for use at once and never goes into a pack.
    Removed,
    /// The calls, fields and constants at the top of the code that changes.
    Names,
    /// Also the top of the code that stays.
    Context,
    /// One level more of the code that changes, and the whole statement.
    Statement,
    /// Also a neighbouring statement.
    Neighbour,
}

impl Level {
    /// The levels of a specific operator, the plainest first.
    pub(crate) const SPECIFIC: [Self; 4] =
        [Self::Names, Self::Context, Self::Statement, Self::Neighbour];

    /// How many levels of the code that changes are spelled.
    pub(super) fn changed_depth(self) -> usize {
        match self {
            Self::Shape | Self::Names | Self::Context => 1,
            Self::Statement | Self::Neighbour => 2,
            Self::Removed => usize::MAX,
        }
    }

    /// The same for code that both versions have.
    pub(super) fn kept_depth(self) -> usize {
        usize::from(self >= Self::Context) + usize::from(self >= Self::Neighbour)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Pattern,
    Replacement,
}

/// What a hole stands for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Key {
    /// Any code with this hash, so that a pattern keeps the flow of values.
    Code(u64),
    /// The node with this id.
    Node(usize),
    /// Some items of the list with this id, from a slot on.
    Items(usize, usize),
}

/// Matched code that a replacement has too: one node, or some neighbours.
pub(super) struct Reused<'t> {
    pub(super) nodes: Vec<Node<'t>>,
    pub(super) is_run: bool,
}

pub(super) struct Builder<'s, 't> {
    pub(super) words: &'s Vocabulary<'s, 't>,
    pub(super) edits: Vec<&'s Edit<'t>>,
    pub(super) level: Level,
    holes: Vec<(Key, Vec<Node<'t>>)>,
    pub(super) reused: Vec<Reused<'t>>,
    /// Whether the replacements have no code of their own, but for frames such as a block.
    pub(super) is_omission: bool,
    /// How the patterns so far spell some code, by its hash.
    pub(super) spelled: FxHashMap<u64, Term>,
    /// The same for runs, by the hashes of their items.
    pub(super) runs: Vec<(Vec<u64>, Term)>,
    /// The names that only a replacement mentions, each with its hole.
    pub(super) wanted: Vec<(Node<'t>, usize)>,
}

/// As in [`super::Generalised`].
#[derive(Clone)]
pub(super) struct Built<'t> {
    pub(super) rewrite: Rewrite,
    pub(super) bindings: Vec<Vec<Node<'t>>>,
    pub(super) is_complete: bool,
}

impl Built<'_> {
    /// Whether the pattern at a place is a lone hole or word, which would match in any role.
    pub(super) fn is_bare(&self, place: usize, level: Level) -> bool {
        let Sides { pattern, replacement } = &self.rewrite.places[place];
        match &pattern[..] {
            [Term::Hole(_)] if level == Level::Shape => {
                self.rewrite.variables.is_empty() && !matches!(replacement[..], [Term::Step(..)])
            }
            [Term::Hole(hole)] => !self.bindings[*hole][0].kind().is_statement(),
            [only] => level > Level::Removed && only.kind().is_some_and(Kind::is_leaf),
            _ => false,
        }
    }

    /// Whether the pattern at a place says as much as its level asks.
    pub(super) fn names_something(&self, place: usize, level: Level) -> bool {
        let is_name = |part: &Term| part.kind() == Some(Kind::Name) && part.is_telling();
        !self.is_bare(place, level)
            && (level < Level::Names
                || term::parts(&self.rewrite.places[place].pattern).any(is_name))
    }
}

impl<'s, 't> Builder<'s, 't> {
    pub(super) fn new(words: &'s Vocabulary<'s, 't>, level: Level) -> Self {
        let (edits, holes, reused, spelled, runs, wanted) = Default::default();
        Self { words, edits, level, holes, reused, is_omission: true, spelled, runs, wanted }
    }

    /// `None` if the language has no pattern for the regions.
    pub(super) fn build(
        regions: &[Region<'s, 't>],
        words: &'s Vocabulary<'s, 't>,
        level: Level,
    ) -> Option<Built<'t>> {
        let mut builder = Self::new(words, level);
        builder.edits = regions.iter().flat_map(|region| region.edits.iter().copied()).collect();
        builder.find_reused(regions);
        let is_unmasked = |side: &Vec<Term>| !term::parts(side).any(is_placeholder_term);
        let (mut places, mut is_complete) = (Vec::new(), true);
        for region in regions {
            let pattern = builder.region(region, Side::Pattern).filter(is_unmasked)?;
            let replacement = builder.region(region, Side::Replacement).filter(is_unmasked);
            is_complete &= replacement.is_some();
            places.push(Sides { pattern, replacement: replacement.unwrap_or_default() });
        }
        let variables = is_complete.then(|| builder.variables()).flatten();
        if variables.is_none() {
            places.iter_mut().for_each(|place| place.replacement.clear());
        }
        let is_complete = variables.is_some();
        let rewrite = Rewrite { places, variables: variables.unwrap_or_default() };
        let order = rewrite.holes();
        let bindings = order.iter().map(|&hole| builder.holes[hole].1.clone()).collect();
        Some(Built { rewrite: rewrite.renumbered(&order), bindings, is_complete })
    }

    pub(super) fn number(&mut self, key: Key, nodes: &[Node<'t>]) -> usize {
        self.holes.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
            self.holes.push((key, nodes.to_vec()));
            self.holes.len() - 1
        })
    }

    pub(super) fn hole(&mut self, node: Node<'t>) -> Term {
        let key = match self.level {
            Level::Shape => Key::Node(node.id().index()),
            _ => Key::Code(node.unwrapped().hash()),
        };
        Term::Hole(self.number(key, &[node]))
    }

    /// A run for `items`, which are the children of `list` from `slot` on.
    pub(super) fn run(&mut self, list: Node<'t>, slot: usize, items: &[Node<'t>]) -> Term {
        Term::Run(self.number(Key::Items(list.id().index(), slot), items))
    }

    /// A run that a replacement may use.
    pub(super) fn run_of(&mut self, items: &[Node<'t>]) -> Term {
        let list = items[0].parent().expect("an item is in a list");
        let run = self.run(list, items[0].slot(), items);
        self.runs.push((hashes(items), run.clone()));
        run
    }

    /// Whether a pattern must go below this node to reach code that is reused.
    pub(super) fn holds_reused(&self, node: Node<'t>) -> bool {
        self.reused.iter().any(|reused| reused.nodes[0] != node && node.contains(reused.nodes[0]))
    }

    pub(super) fn is_reused(&self, node: Node<'t>) -> bool {
        self.reused.iter().any(|reused| reused.nodes.contains(&node))
    }

    /// The longest run from `item` on that is reused as a whole.
    pub(super) fn reused_run(&self, item: Node<'t>) -> Option<Vec<Node<'t>>> {
        let runs = self.reused.iter().filter(|reused| reused.is_run && reused.nodes[0] == item);
        let run = &runs.max_by_key(|reused| reused.nodes.len())?.nodes;
        (!run.iter().any(|&member| self.holds_reused(member))).then(|| run.clone())
    }

    /// Finds the largest pieces of the new code in the edits, or else in the lines that hold them.
    fn find_reused(&mut self, regions: &[Region<'_, 't>]) {
        let edited = self.edits.iter().flat_map(|edit| edit.fixed()).flat_map(Node::descendants);
        let mut offered: Vec<_> = edited.collect();
        offered.sort_by_cached_key(|node| node.ancestors().count());
        // A search by likeness must not depend on the form of the code around an edit.
        for region in regions.iter().filter(|_| self.level != Level::Removed) {
            let is_near = |node: &Node<'t>| {
                self.edits.iter().any(|edit| {
                    let is_gap = edit.slots.is_empty() && edit.parent.kind().holds_statements();
                    let is_anchor = |line: Node<'t>| {
                        line.parent() == Some(edit.parent)
                            && (line.slot() + 1).abs_diff(edit.slots.start) <= 1
                    };
                    is_gap && is_anchor(node.line())
                        || self.level != Level::Shape && node.line() == edit.parent.line()
                })
            };
            let is_apart =
                |node: &Node<'t>| self.edits.iter().all(|edit| !node.contains(edit.parent));
            let around = region.site.nodes().flat_map(Node::descendants);
            let around = around.filter(|node| node.is_value() || self.level == Level::Shape);
            offered.extend(around.filter(is_near).filter(is_apart));
        }
        // `$x` alone would not say that an expression is a statement.
        let is_whole_line = |node: Node<'t>| {
            let line = node.parent().filter(|line| line.kind() == Kind::Expression);
            line.is_some_and(|line| regions[0].site.nodes().any(|root| root == line))
        };
        offered.retain(|&node| {
            !node.is_frozen()
                && self.is_worth_a_hole(node)
                && !(self.level == Level::Shape && is_whole_line(node))
        });
        for edit in self.edits.clone() {
            self.find_in_list(&edit.buggy, &offered, false);
        }
    }

    fn is_worth_a_hole(&self, node: Node<'t>) -> bool {
        match node.kind() {
            kind if self.level == Level::Shape => can_be_hole(kind),
            Kind::None | Kind::Bool | Kind::Ellipsis => false,
            Kind::Name => {
                self.words.is_variable(node) || node.is_value() && !self.words.is_global(node)
            }
            Kind::Keyword | Kind::Starred | Kind::DoubleStarred => true,
            kind => can_be_hole(kind),
        }
    }

    /// `is_whole` says that `new` is a whole list of the new code.
    fn find_in_list(&mut self, all: &[Node<'t>], offered: &[Node<'t>], is_whole: bool) {
        let (mut new, is_shape) = (all, self.level == Level::Shape);
        while let [first, ..] = *new {
            let is_same = |own: &&Node<'t>| {
                // As in `getattr(a, "b", None)` and `a.b`.
                let spells_it = is_shape && own.kind() == Kind::Str && is_attribute_name(first);
                spells_it && own.label() == first.label()
                    || own.hash() == first.hash()
                        && (first.kind() != Kind::Name || self.is_worth_a_hole(first))
            };
            let list = first.parent().map(Node::kind);
            let run_from = |&own: &Node<'t>| {
                let may_run = matches!(list, Some(Kind::Block | Kind::Arguments))
                    && list == own.parent().map(Node::kind);
                let later = std::iter::successors(own.next_sibling(), |node| node.next_sibling());
                let equal = later.zip(&new[1..]).take_while(|(own, other)| {
                    may_run && own.hash() == other.hash() && (is_shape || offered.contains(own))
                });
                std::iter::once(own).chain(equal.map(|(own, _)| own)).collect::<Vec<_>>()
            };
            let rank = |run: &Vec<Node<'t>>| {
                let is_other_role = run[0].is_value() != first.is_value();
                let is_nested = |other: &Node<'t>| {
                    *other != run[0] && (other.contains(run[0]) || run[0].contains(*other))
                };
                let overlaps =
                    is_shape && self.reused.iter().flat_map(|own| &own.nodes).any(is_nested);
                (
                    overlaps,
                    std::cmp::Reverse(run.len()),
                    is_other_role,
                    is_shape && self.is_reused(run[0]),
                )
            };
            let Some(nodes) = offered.iter().filter(is_same).map(run_from).min_by_key(rank) else {
                let kind = first.kind();
                self.is_omission &= matches!(kind, Kind::Absent | Kind::Marker)
                    || kind.is_list()
                    || kind.is_clause()
                    || kind.is_compound();
                self.find_in_list(&first.children().collect::<Vec<_>>(), offered, true);
                new = &new[1..];
                continue;
            };
            self.is_omission &= nodes[0].kind() == first.kind();
            let own_list = nodes[0].parent().filter(|own| Some(own.kind()) == list);
            let fills_own = own_list.is_some_and(|own| own.child_ids().len() == nodes.len());
            let fills_new = is_shape && is_whole && own_list.is_some() && all.len() == nodes.len();
            let is_run = match list {
                Some(Kind::Block) => fills_own || fills_new,
                Some(Kind::Arguments) => fills_own && fills_new,
                _ => false,
            };
            new = &new[nodes.len()..];
            self.reused.push(Reused { is_run: is_run || nodes.len() > 1, nodes });
        }
    }
}

pub(super) fn hashes(nodes: &[Node<'_>]) -> Vec<u64> {
    nodes.iter().map(|node| node.hash()).collect()
}
