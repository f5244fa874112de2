//! Chooses mutations worth hunting, and plants them together.

mod cancelling;
mod choice;
mod focus;
mod futile;
mod giveaways;
mod lints;
mod narrowing;
mod sharing;

use std::ops::Range;
use std::sync::OnceLock;

pub use focus::{Focus, Lines};
use lints::Lints;
use mbhmpi_python::{Node, Source, Tree};
use mbhmpi_runtime::{Matcher, Mutant};
use rustc_hash::FxHashSet;
pub use sharing::plant_across;

use crate::key::splice;
use crate::scoring::Sites;
use crate::{Hotspot, Key, Mutation, hotspots};

/// After this many clashes, a mutation that spoils others is dropped and not replaced.
const MOST_RETRIES: usize = 64;

/// The mutations that could be planted in one file.
pub struct Planter<'s> {
    file: &'s str,
    source: &'s Source,
    /// In order of their footprints' ends.
    candidates: Vec<Candidate>,
    /// The complexity of each function, and last that of the code outside any.
    risks: Vec<u32>,
    lints: OnceLock<Lints>,
}

struct Candidate {
    mutation: Mutation,
    /// The text that no other mutation may touch.
    footprint: Range<usize>,
    /// The start of the statement or clause that it changes.
    statement: usize,
    /// An index into [`Planter::risks`].
    function: usize,
    /// The line of the code that it changes.
    line: usize,
    is_preferred: bool,
    /// Whether it shows in the layout.
    is_conspicuous: bool,
    adds_lint: OnceLock<bool>,
}

impl<'s> Planter<'s> {
    pub fn new(file: &'s str, source: &'s Source, matcher: &Matcher, focus: &Focus) -> Self {
        let (tree, mut functions) = (source.tree(), hotspots(source.tree()));
        functions.sort_by_key(|function| function.range.start);
        let (futile, focus) = (futile::Regions::of(tree), focus.ranges(tree));
        let (layout, statements) = (giveaways::Layout::of(tree), statement_starts(tree));
        let candidate = |mutant: Mutant| {
            let (parent, slots) = (tree.node(mutant.changed.0), mutant.changed.1.clone());
            let changed: Vec<_> = slots.filter_map(|slot| parent.try_child(slot)).collect();
            let place = changed.first().copied().unwrap_or(tree.node(mutant.node));
            let at = place.range().start;
            if futile.holds(at) || !focus.iter().any(|range| range.contains(&at)) {
                return None;
            }
            let mutation = layout.tidied(mutation(matcher, mutant), source);
            let ranges = changed.iter().filter(|&&node| !is_line(node)).map(|node| node.range());
            let Range { start, end } =
                ranges.fold(mutation.range(), |a, b| a.start.min(b.start)..a.end.max(b.end));
            let function = functions.partition_point(|function| function.range.end <= at);
            let is_inside = functions.get(function).is_some_and(|it| it.range.start <= at);
            Some(Candidate {
                is_conspicuous: layout.gives_away(&mutation),
                adds_lint: OnceLock::new(),
                line: tree.position(at).line,
                is_preferred: true,
                mutation,
                footprint: start..end.max(start + 1),
                statement: statements[place.id().index()],
                function: if is_inside { function } else { functions.len() },
            })
        };
        let mutants = matcher.mutants(file, source, None).mutants;
        let mut candidates: Vec<_> = mutants.into_iter().filter_map(candidate).collect();
        candidates.sort_by_key(|candidate| candidate.footprint.end);
        let risks = functions.iter().map(|function| function.complexity + 1).chain([0]).collect();
        Self { file, source, candidates, risks, lints: OnceLock::new() }
    }

    /// Plants elsewhere only when these lines have no room left.
    pub(crate) fn preferring(mut self, lines: &Lines) -> Self {
        for it in &mut self.candidates {
            it.is_preferred = lines.hold(it.line) && lines.hold(it.mutation.line);
        }
        self
    }

    /// Never plants outside the preferred lines.
    #[doc(hidden)]
    pub fn only_where_preferred(mut self) -> Self {
        self.candidates.retain(|candidate| candidate.is_preferred);
        self
    }

    #[doc(hidden)]
    pub fn has_places(&self) -> bool {
        !self.candidates.is_empty()
    }

    fn adds_lint(&self, candidate: &Candidate) -> bool {
        *candidate.adds_lint.get_or_init(|| {
            let lints = self.lints.get_or_init(|| Lints::of(self.source.tree()));
            let mutant = Tree::parse(&splice(self.source.text(), [&candidate.mutation]));
            mutant.is_ok_and(|mutant| lints.grow_in(&mutant))
        })
    }

    /// The key of a mutant without any mutation.
    fn untouched(&self, seed: u64) -> Key {
        Key::new(self.file, seed, self.source.clone(), Vec::new())
            .expect("the clean source compiles")
    }

    /// What to ask oneself about a function: the `ask` of each operator that fits in it, from the
    /// highest weight down.
    pub fn checklist(&self, function: &Hotspot) -> Vec<&str> {
        let first = self.candidates.partition_point(|it| it.footprint.end <= function.range.start);
        let near = self.candidates[first..]
            .iter()
            .take_while(|it| it.footprint.start < function.range.end);
        let mut mutations: Vec<_> = near
            .filter(|it| function.range.contains(&it.statement))
            .map(|it| &it.mutation)
            .collect();
        mutations.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let mut asked = FxHashSet::default();
        mutations
            .iter()
            .filter_map(|it| it.ask.as_deref())
            .filter(|&ask| asked.insert(ask))
            .collect()
    }

    /// Plants `count` mutations, or as many as fit. `None` if there is none to plant.
    pub fn plant(&self, count: usize, seed: u64) -> Option<Key> {
        let (mut banned, mut chosen) = (Vec::new(), Vec::new());
        loop {
            if banned.len() < MOST_RETRIES {
                chosen = choice::choose(self, &banned, count, seed);
                chosen.sort_unstable();
            }
            if chosen.is_empty() {
                return None;
            }
            if let Some(key) = self.together(&chosen, seed) {
                return Some(key);
            }
            // Ban the last that spoils those after it: a fault hides only what follows it.
            let starts: Vec<_> = (1..chosen.len()).collect();
            let spoiler =
                starts.partition_point(|&it| self.together(&chosen[it..], seed).is_none());
            banned.push(chosen.remove(spoiler));
        }
    }

    /// The key, if the mutations compile together and each is still a fault of its own.
    fn together(&self, chosen: &[usize], seed: u64) -> Option<Key> {
        let mutations = chosen.iter().map(|&index| self.candidates[index].mutation.clone());
        let key = Key::new(self.file, seed, self.source.clone(), mutations.collect()).ok()?;
        let sites = Sites::of(&key);
        let is_sound =
            sites.all.iter().all(|site| !site.clean.is_empty() || !site.planted.is_empty())
                && !futile::one_hides_another(&key)
                && !cancelling::any(&sites);
        is_sound.then_some(key)
    }
}

fn is_line(node: Node) -> bool {
    node.kind().is_statement() || node.kind().is_clause()
}

/// For each node, the start of the statement or clause that is or holds it.
fn statement_starts(tree: &Tree) -> Vec<usize> {
    let mut starts = vec![0; tree.root().size()];
    for node in tree.root().descendants() {
        starts[node.id().index()] = match node.parent() {
            Some(parent) if !is_line(node) => starts[parent.id().index()],
            _ => node.range().start,
        };
    }
    starts
}

fn mutation(matcher: &Matcher, mutant: Mutant) -> Mutation {
    let operator = matcher.operator(&mutant);
    let text_start = (mutant.range.start != mutant.start).then_some(mutant.range.start);
    Mutation::of(mutant, operator.doc.clone(), operator.ask.clone(), text_start)
}
