//! Writes a rewrite of version 2 of the rule language as the rewrites of version 1 that it stands for.
//!
//! `f($$a, x=$x, y=$y)` has one variant for each order of its keywords, with a new run wherever
//! other keywords may stand: `f($$a, y=$y, $$_1_1, x=$x, $$_1_2)`. `except E:` has a second variant
//! with an `as`. The replacement follows suit, so that the mutant keeps the order and the names.

use std::ops::Range;

use super::holes::hole_at;
use super::respelling::{Piece, Respelling, Respellings, spell};
use super::{Form, Fragment, HoleShape};
use crate::{Kind, Node};

/// How many variants a pattern may have. Five keywords in one call are within it.
pub const MAX_VARIANTS: usize = 256;

/// The ranges of each `$$run` that stands in the literal text of an f-string.
pub fn runs_in_text(code: &str) -> Vec<Range<usize>> {
    let may_have_one = code.contains("$$") && code.contains(['"', '\'']);
    let Some(parsed) = may_have_one.then(|| parse(code)).flatten() else { return Vec::new() };
    let texts = parsed.tree.root().descendants().filter(|node| node.kind() == Kind::Text);
    let runs = texts.flat_map(|text| {
        let (start, spelling) = (parsed.offset_of(text), &parsed.spelling[text.range()]);
        spelling.match_indices("$$").filter_map(move |(at, _)| {
            let (length, hole) = hole_at(&spelling[at..])?;
            (!hole.name.is_empty()).then_some(start + at..start + at + length)
        })
    });
    runs.filter(|run| code.get(run.clone()).is_some_and(|it| it.starts_with("$$"))).collect()
}

/// The pattern and the replacement of each variant, the one in the written order first. The new
/// holes are named after `seed`. `None` if a side does not parse, or there are too many.
pub fn variants(pattern: &str, replacement: &str, seed: usize) -> Option<Vec<(String, String)>> {
    if !pattern.contains('=') && !pattern.contains("except") {
        return Some(vec![(pattern.to_owned(), replacement.to_owned())]);
    }
    let (before, after) = (parse(pattern)?, parse(replacement)?);
    let mut expansion = Expansion { pattern: &before, replacement: &after, seed, holes: 0 };
    let mut all = vec![Variant::default()];
    for node in before.roots().flat_map(Node::descendants) {
        let choices = match node.kind() {
            Kind::Arguments => expansion.orders(node)?,
            Kind::ExceptClause => expansion.handler_names(node),
            _ => continue,
        };
        (all.len() * choices.len() <= MAX_VARIANTS).then_some(())?;
        all = all.iter().flat_map(|earlier| choices.iter().map(|it| earlier.and(it))).collect();
    }
    let spell = |it: &Variant| (spell(&before, &it.pattern), spell(&after, &it.replacement));
    Some(all.iter().map(spell).collect())
}

fn parse(code: &str) -> Option<Fragment> {
    Fragment::parse_either_way(code, &|_| false).ok()
}

#[derive(Clone, Default)]
struct Variant {
    pattern: Respellings,
    replacement: Respellings,
}

impl Variant {
    fn and(&self, other: &Self) -> Self {
        let mut both = self.clone();
        both.pattern.extend(other.pattern.clone());
        both.replacement.extend(other.replacement.clone());
        both
    }
}

struct Expansion<'f> {
    pattern: &'f Fragment,
    replacement: &'f Fragment,
    seed: usize,
    holes: usize,
}

impl<'f> Expansion<'f> {
    fn new_hole(&mut self, sigil: &str) -> String {
        self.holes += 1;
        format!("{sigil}_{}_{}", self.seed, self.holes)
    }

    fn in_replacement(&self, kind: Kind) -> impl Iterator<Item = Node<'f>> + use<'f> {
        self.replacement.roots().flat_map(Node::descendants).filter(move |node| node.kind() == kind)
    }

    /// Whether a node of the pattern and one of the replacement mention the same hole.
    fn share_a_hole(&self, old: Node<'f>, new: Node<'f>) -> bool {
        let names = |code: &'f Fragment, top: Node<'f>| {
            top.descendants().filter_map(|node| code.hole(node)).filter(|hole| hole.is_named())
        };
        names(self.pattern, old).any(|hole| names(self.replacement, new).any(|it| it == hole))
    }

    /// A handler as it is, and with a name unless the replacement would lose that.
    fn handler_names(&mut self, handler: Node<'f>) -> Vec<Variant> {
        let Some(caught) = unnamed_type(handler) else { return vec![Variant::default()] };
        let body = handler.body();
        let is_line = self.pattern.form == Form::Header && self.pattern.is_made_up_body(body);
        let keeps_body = |new: Node<'f>| is_line || self.share_a_hole(body, new);
        let heirs: Vec<_> =
            self.in_replacement(Kind::ExceptClause).filter(|&it| keeps_body(it)).collect();
        let types: Vec<_> = heirs.into_iter().filter_map(unnamed_type).collect();
        if types.is_empty() && self.replacement.roots().any(keeps_body) {
            return vec![Variant::default()];
        }
        let hole = if types.is_empty() { "$_".to_owned() } else { self.new_hole("$") };
        let named = |node: Node<'_>| (node.id(), Respelling::Suffixed(format!(" as {hole}")));
        let replacement = types.into_iter().map(named).collect();
        vec![Variant::default(), Variant { pattern: [named(caught)].into(), replacement }]
    }

    /// Each order of the keywords of an argument list. `None` if there are too many.
    fn orders(&mut self, list: Node<'f>) -> Option<Vec<Variant>> {
        let items: Vec<_> = list.children().collect();
        let is_run =
            |item: &Node<'_>| self.pattern.hole(*item).is_some_and(|it| it.shape == HoleShape::Run);
        let slots: Vec<_> =
            (0..items.len()).filter(|&it| items[it].kind() == Kind::Keyword).collect();
        let (Some(&first), Some(&last)) = (slots.first(), slots.last()) else {
            return Some(vec![Variant::default()]);
        };
        let runs: Vec<_> = items.iter().copied().filter(is_run).collect();
        let lacks_run_at = |slot: Option<usize>| {
            !runs.is_empty() && !slot.and_then(|slot| items.get(slot)).is_some_and(is_run)
        };
        let has_gap_after: Vec<_> = slots.iter().map(|slot| lacks_run_at(Some(slot + 1))).collect();
        let has_gap_before = lacks_run_at(first.checked_sub(1));

        let heirs: Vec<_> =
            self.in_replacement(Kind::Arguments).filter(|&it| self.is_heir(list, it)).collect();
        let takes_gaps = |heir: Node<'f>| {
            heir.children().any(|it| runs.iter().any(|&run| self.is_same_item(run, it)))
        };
        let heirs: Vec<_> = heirs.into_iter().map(|heir| (heir, takes_gaps(heir))).collect();
        let is_kept = heirs.iter().any(|&(_, takes_gaps)| takes_gaps);
        let mut hole =
            |sigil: &str| if is_kept { self.new_hole(sigil) } else { format!("{sigil}_") };
        let gaps: Vec<_> = has_gap_after.iter().map(|has| has.then(|| hole("$$"))).collect();
        // The arguments before the first keyword begin with a keyword, so that none is positional.
        let lead = has_gap_before.then(|| format!("{}={}, {}", hole("$"), hole("$"), hole("$$")));

        let mut variants = Vec::new();
        for order in permutations(&slots)? {
            for lead in std::iter::once(None).chain(lead.iter().map(Some)) {
                let mut middle = Vec::from_iter(lead.cloned().map(Piece::New));
                for slot in first..=last {
                    let index = slots.binary_search(&slot).ok();
                    middle.push(Piece::Node(items[index.map_or(slot, |it| order[it])].id()));
                    middle.extend(index.and_then(|it| gaps[it].clone()).map(Piece::New));
                }
                let rearranged = |&(heir, takes_gaps): &(Node<'f>, bool)| {
                    (heir.id(), self.rearranged(heir, &middle, &items[last + 1..], takes_gaps))
                };
                let replacement = heirs.iter().map(rearranged).collect();
                let pieces = [pieces(&items[..first]), middle, pieces(&items[last + 1..])].concat();
                let pattern = [(list.id(), Respelling::Arguments(pieces))].into();
                variants.push(Variant { pattern, replacement });
            }
        }
        Some(variants)
    }

    /// Whether a list of the replacement has a run or a keyword of the pattern's `list`.
    fn is_heir(&self, list: Node<'f>, new: Node<'f>) -> bool {
        let is_telling = |item: &Node<'f>| {
            item.kind() == Kind::Keyword
                || self.pattern.hole(*item).is_some_and(|it| it.shape == HoleShape::Run)
        };
        list.children()
            .filter(is_telling)
            .any(|old| new.children().any(|it| self.is_same_item(old, it)))
    }

    /// Whether two arguments have the same keyword, or are spelled the same.
    fn is_same_item(&self, old: Node<'f>, new: Node<'f>) -> bool {
        let key = |code: &'f Fragment, item: Node<'f>| {
            let key = if item.kind() == Kind::Keyword { item.name() } else { item };
            (item.kind(), &code.spelling[key.range()])
        };
        key(self.pattern, old) == key(self.replacement, new)
    }

    /// A list of the replacement, with what it keeps of the pattern's `middle` in that order.
    fn rearranged(
        &self,
        heir: Node<'f>,
        middle: &[Piece],
        suffix: &[Node<'f>],
        takes_gaps: bool,
    ) -> Respelling {
        let mut rest: Vec<_> = heir.children().collect();
        let old_item = |piece: &Piece| {
            if let Piece::Node(id) = piece { Some(self.pattern.tree.node(*id)) } else { None }
        };
        let is_renamed = |old: Node<'f>, new: Node<'f>| {
            let is_new_keyword =
                || !middle.iter().filter_map(old_item).any(|it| self.is_same_item(it, new));
            (old.kind(), new.kind()) == (Kind::Keyword, Kind::Keyword)
                && self.share_a_hole(old, new)
                && is_new_keyword()
        };
        let comes_from =
            |old: Node<'f>, new: Node<'f>| self.is_same_item(old, new) || is_renamed(old, new);
        let is_late = |new: &Node<'f>| {
            middle
                .iter()
                .filter_map(old_item)
                .chain(suffix.iter().copied())
                .any(|it| comes_from(it, *new))
        };
        let mut result = pieces(&Vec::from_iter(
            rest.drain(..rest.iter().position(is_late).unwrap_or(rest.len())),
        ));
        for piece in middle {
            match old_item(piece) {
                Some(old) => result.extend(
                    rest.extract_if(.., |new| comes_from(old, *new)).map(|it| Piece::Node(it.id())),
                ),
                None if takes_gaps => result.push(piece.clone()),
                None => {}
            }
        }
        Respelling::Arguments([result, pieces(&rest)].concat())
    }
}

fn pieces(nodes: &[Node<'_>]) -> Vec<Piece> {
    nodes.iter().map(|node| Piece::Node(node.id())).collect()
}

/// What a handler catches, if it gives that no name.
fn unnamed_type(handler: Node<'_>) -> Option<Node<'_>> {
    Some(handler.exception()).filter(|caught| handler.name().is_absent() && !caught.is_absent())
}

/// Every order of the items, their own first. `None` if there are too many.
fn permutations(items: &[usize]) -> Option<Vec<Vec<usize>>> {
    let mut orders = vec![Vec::new()];
    for (count, &item) in items.iter().enumerate() {
        (orders.len() * (count + 1) <= MAX_VARIANTS).then_some(())?;
        let inserted = |order: &Vec<usize>| {
            (0..=count)
                .rev()
                .map(|at| [&order[..at], &[item], &order[at..]].concat())
                .collect::<Vec<_>>()
        };
        orders = orders.iter().flat_map(inserted).collect();
    }
    Some(orders)
}
