//! Writes the regions of one mistake as a rewrite, at one level of detail.
//!
//! Equal code gets the same hole, so a pattern keeps the flow of values and none of the variables.
//! From `getter = table[key]` … `return getter()` to `return table[key]()`, the buggy code needs
//! `table[key]`. So the pattern is opened down to that, and says `$target = $value` …
//! `return $target()`. What nothing needs is spelled only as far as the level asks.
//!
//! `skeleton` walks the code around the edits, which is the same on both sides. In the edits,
//! `pattern` writes the code that is matched and `replacement` the code that takes its place.

mod pattern;
mod replacement;
mod skeleton;
mod variables;

use mbhmpi_python::term::{Term, can_be_hole};
use mbhmpi_python::{Kind, Node};
use rustc_hash::FxHashMap;

use super::region::Region;
use super::vocabulary::Vocabulary;
use crate::diff::Edit;
use crate::placeholder::is_placeholder_term;
use crate::rewrite::{Sides, SpecificRewrite};

/// How much of the code a pattern spells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    /// The functions, methods, keywords and classes at the top of what the fix changed.
    Calls,
    /// Also its fields and short constants.
    Fields,
    /// Also the top of the code that the fix kept.
    Context,
    /// One level more of both, and the whole statement.
    Statement,
    /// Also a neighbouring statement.
    Neighbour,
}

impl Detail {
    pub(super) const ALL: [Self; 5] =
        [Self::Calls, Self::Fields, Self::Context, Self::Statement, Self::Neighbour];

    pub(super) const PLAIN: [Self; 3] = [Self::Calls, Self::Fields, Self::Context];

    /// How many levels of changed code are spelled.
    fn changed_depth(self) -> usize {
        if self >= Self::Statement { 2 } else { 1 }
    }

    /// The same for code that both versions have.
    fn kept_depth(self) -> usize {
        usize::from(self >= Self::Context) + usize::from(self >= Self::Neighbour)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Pattern,
    Replacement,
}

/// What a hole stands for.
#[derive(Clone, Copy, PartialEq)]
enum Key {
    /// Any code with this hash.
    Code(u64),
    /// Some items of the list with this id, from a slot on.
    Items(usize, usize),
}

pub(super) struct Speller<'s, 't> {
    words: &'s Vocabulary<'s, 't>,
    edits: Vec<&'s Edit<'t>>,
    detail: Detail,
    holes: Vec<Key>,
    /// The matched code that a replacement reuses: single nodes, and runs of neighbours.
    reused: Vec<Vec<Node<'t>>>,
    /// How the patterns so far spell some code, by its hash.
    spelled: FxHashMap<u64, Term>,
    /// The same for runs, by the hashes of their items.
    runs: Vec<(Vec<u64>, Term)>,
    /// The variables that only a replacement mentions, each with its hole.
    wanted: Vec<(&'t str, usize)>,
}

/// `None` if the buggy code cannot be made from the fixed code, or the language cannot say it.
pub(super) fn rewrite<'t>(
    regions: &[Region<'_, 't>],
    words: &Vocabulary<'_, 't>,
    detail: Detail,
) -> Option<SpecificRewrite> {
    let mut speller = Speller::new(words, detail);
    speller.edits = regions.iter().flat_map(|region| region.edits.iter().copied()).collect();
    speller.find_reused(regions);
    let mut places = Vec::new();
    for region in regions {
        let pattern = speller.region(region, Side::Pattern)?;
        places.push(Sides { pattern, replacement: speller.region(region, Side::Replacement)? });
    }
    let variables = speller.describe_wanted()?;
    let rewrite = SpecificRewrite { places, variables };
    let has_placeholder = rewrite.parts().any(is_placeholder_term);
    (!has_placeholder).then(|| rewrite.renumbered())
}

impl<'s, 't> Speller<'s, 't> {
    fn new(words: &'s Vocabulary<'s, 't>, detail: Detail) -> Self {
        let (edits, holes, reused, runs, wanted) = Default::default();
        Self { words, edits, detail, holes, reused, spelled: FxHashMap::default(), runs, wanted }
    }

    fn number(&mut self, key: Key) -> usize {
        self.holes.iter().position(|&known| known == key).unwrap_or_else(|| {
            self.holes.push(key);
            self.holes.len() - 1
        })
    }

    fn hole(&mut self, node: Node<'t>) -> Term {
        Term::Hole(self.number(Key::Code(node.unwrapped().hash())))
    }

    /// A run for the children of `list` from `slot` on.
    fn run(&mut self, list: Node<'t>, slot: usize) -> Term {
        Term::Run(self.number(Key::Items(list.id().index(), slot)))
    }

    /// Whether a pattern must go below this node to reach code that is reused.
    fn holds_reused(&self, node: Node<'t>) -> bool {
        self.reused.iter().any(|run| run[0] != node && node.contains(run[0]))
    }

    fn is_reused(&self, node: Node<'t>) -> bool {
        self.reused.iter().any(|run| run[..] == [node])
    }

    /// Finds the largest pieces of the buggy code in the edits, or else in the lines that hold them.
    fn find_reused(&mut self, regions: &[Region<'_, 't>]) {
        let edited = self.edits.iter().flat_map(|edit| edit.fixed()).flat_map(Node::descendants);
        let mut offered = Vec::from_iter(edited);
        offered.sort_by_cached_key(|node| node.ancestors().count());
        for region in regions {
            let is_near = |node: &Node<'t>| {
                self.edits.iter().any(|edit| {
                    let anchor = edit.statement_before_excess();
                    node.line() == edit.parent.line() || anchor == Some(node.line())
                })
            };
            let is_apart = |node: &Node<'t>| self.edits.iter().all(|it| !node.contains(it.parent));
            let around = region.site.nodes().flat_map(Node::descendants);
            offered.extend(around.filter(is_near).filter(is_apart).filter(|it| it.is_value()));
        }
        offered.retain(|&node| !node.is_frozen() && self.is_worth_a_hole(node));
        for edit in self.edits.clone() {
            self.find_in_list(&edit.buggy, &offered);
        }
    }

    fn is_worth_a_hole(&self, node: Node<'t>) -> bool {
        match node.kind() {
            Kind::None | Kind::Bool | Kind::Ellipsis => false,
            Kind::Name => {
                self.words.is_variable(node) || node.is_value() && !self.words.is_global(node)
            }
            Kind::Keyword | Kind::Starred | Kind::DoubleStarred => true,
            kind => can_be_hole(kind),
        }
    }

    fn find_in_list(&mut self, mut buggy: &[Node<'t>], offered: &[Node<'t>]) {
        while let [first, ..] = *buggy {
            let is_same = |own: &&Node<'t>| {
                own.hash() == first.hash()
                    && (first.kind() != Kind::Name || self.is_worth_a_hole(first))
            };
            let run_from = |&own: &Node<'t>| {
                let list = own.parent().map(Node::kind);
                let may_run = matches!(list, Some(Kind::Block | Kind::Arguments))
                    && list == first.parent().map(Node::kind);
                let neighbours = std::iter::successors(Some(own), |it| it.next_sibling());
                let equal = neighbours
                    .zip(buggy)
                    .take_while(|(own, other)| own.hash() == other.hash() && offered.contains(own));
                Vec::from_iter(equal.map(|(own, _)| own).take(if may_run { usize::MAX } else { 1 }))
            };
            let runs = offered.iter().filter(is_same).map(run_from);
            match runs.min_by_key(|run| std::cmp::Reverse(run.len())) {
                Some(run) => {
                    buggy = &buggy[run.len()..];
                    self.reused.push(run);
                }
                None => {
                    buggy = &buggy[1..];
                    self.find_in_list(&Vec::from_iter(first.children()), offered);
                }
            }
        }
    }
}
