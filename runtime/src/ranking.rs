//! Gives a file's matches from the heaviest down, and does no more work than the limits need.
//!
//! The search is best-first. A candidate waits in a queue under the highest weight that it could
//! have, and its conditions are asked only when it reaches the front. So once a function has its
//! share of mutants, its other candidates are dropped unexamined. The order is the same as if all
//! matches had been made and sorted.

use std::cmp::Ordering;
use std::collections::{BTreeSet, BinaryHeap};

use crate::program::{Condition, Scale, Subject, Test};
use mbhmpi_python::{Bindings, Node, NodeId, Site};
use rustc_hash::FxHashMap;

use crate::candidates::{self, Candidate, Origin};
use crate::file::FileAnalysis;
use crate::matcher::{Match, Matcher, scaled};

/// How many names one function may try from pools before it has its share. Weighing each of
/// thousands of variables at each of thousands of places would take minutes.
const CHOICE_BUDGET: usize = 100_000;
/// What each mutant that is kept adds to that, so that a high limit is still met.
const CHOICES_PER_MUTANT: usize = 1_000;

pub(crate) struct Ranking<'r, 'a> {
    matcher: &'a Matcher,
    file: &'r FileAnalysis<'a>,
    limit: Option<usize>,
    queue: BinaryHeap<Queued<'a>>,
    /// How many mutants each limit has let through.
    counts: FxHashMap<Quota, usize>,
    /// How much of [`CHOICE_BUDGET`] each function has spent.
    choices: FxHashMap<Function, usize>,
    crowded: BTreeSet<NodeId>,
}

/// An outermost function. `None` is all the code outside functions.
type Function = Option<NodeId>;

/// A function, with the program and the `apply` whose limit it is. `None` is the caller's limit.
type Quota = (Function, Option<(usize, u32)>);

struct Queued<'a> {
    /// The weight of a match, and the most that any match of a candidate could weigh.
    weight: f64,
    rank: Rank<'a>,
    state: Box<State<'a>>,
}

/// What settles ties of weight, in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank<'a> {
    operator: &'a str,
    node: NodeId,
    origin: Origin,
    /// The candidate's place in the order of discovery, and the match's among the candidate's.
    candidate: usize,
    solution: usize,
}

enum State<'a> {
    /// No scale has been asked.
    Found(Candidate<'a>, Bindings<'a>),
    /// The scales have been asked, but for those that depend on a name that is yet to be chosen.
    Estimated(Candidate<'a>, Bindings<'a>),
    Matched(Match<'a>),
}

impl<'r, 'a> Ranking<'r, 'a> {
    pub(crate) fn new(
        matcher: &'a Matcher,
        file: &'r FileAnalysis<'a>,
        limit: Option<usize>,
    ) -> Self {
        let mut ranking = Self {
            matcher,
            file,
            limit,
            queue: BinaryHeap::new(),
            counts: FxHashMap::default(),
            choices: FxHashMap::default(),
            crowded: BTreeSet::new(),
        };
        let mut discovered = 0;
        let crowded = candidates::find(&matcher.programs, file, |candidate, bindings| {
            discovered += 1;
            let (origin, operator) = (candidate.origin, matcher.operator_of(candidate.origin));
            let node = candidate.site.first().id();
            let rank =
                Rank { operator: &operator.name, node, origin, candidate: discovered, solution: 0 };
            if limit.is_none() && candidate.parsed.limit.is_none() {
                ranking.solve(&candidate, bindings, rank);
            } else {
                let scales = operator.rewrites[origin.rewrite].scales.iter();
                let weight = scaled(operator.weight, scales.filter(|scale| scale.factor > 1.0));
                let state = State::Found(candidate, bindings.clone()).into();
                ranking.queue.push(Queued { weight, rank, state });
            }
        });
        ranking.crowded.extend(crowded);
        ranking
    }

    /// The heaviest match that is left and that the limits still have room for.
    pub(crate) fn next(&mut self) -> Option<Match<'a>> {
        loop {
            let Queued { rank, state, .. } = self.queue.pop()?;
            let (site, origin) = match &*state {
                State::Found(candidate, _) | State::Estimated(candidate, _) => {
                    (&candidate.site, candidate.origin)
                }
                State::Matched(found) => (&found.site, found.origin),
            };
            let is_full = |(quota, most)| self.counts.get(&quota).copied().unwrap_or(0) >= most;
            if self.quotas(site, origin).any(is_full) {
                continue;
            }
            match *state {
                State::Found(candidate, bindings) => self.estimate(candidate, bindings, rank),
                State::Estimated(candidate, bindings) => self.choose(&candidate, bindings, rank),
                State::Matched(found) => return Some(found),
            }
        }
    }

    /// Notes that a match has become a mutant.
    pub(crate) fn count(&mut self, found: &Match<'a>) {
        for (quota @ (function, _), _) in self.quotas(&found.site, found.origin) {
            *self.counts.entry(quota).or_default() += 1;
            let spent = self.choices.entry(function).or_default();
            *spent = spent.saturating_sub(CHOICES_PER_MUTANT);
        }
    }

    /// The nodes at which a pattern had more ways to match than were tried, in order.
    pub(crate) fn crowded(self) -> impl Iterator<Item = NodeId> {
        self.crowded.into_iter()
    }

    /// The limits that bear on a match, each with how many mutants it allows.
    fn quotas(
        &self,
        site: &Site<'a>,
        origin: Origin,
    ) -> impl Iterator<Item = (Quota, usize)> + use<> {
        let own = self.matcher.limit_of(origin);
        let own = own.map(|limit| (Some((origin.program, limit.group)), limit.count as usize));
        let limits = [self.limit.map(|most| (None, most)), own];
        let function = limits.iter().flatten().next().and_then(|_| function_of(site));
        limits.into_iter().flatten().map(move |(apply, most)| ((function, apply), most))
    }

    /// Asks a candidate's scales. One that chooses no names gives its matches at once.
    fn estimate(&mut self, candidate: Candidate<'a>, mut bindings: Bindings<'a>, rank: Rank<'a>) {
        let operator = self.matcher.operator_of(candidate.origin);
        let rewrite = &operator.rewrites[candidate.origin.rewrite];
        let open = rewrite
            .condition
            .as_ref()
            .map_or_else(Vec::new, |condition| open_holes(condition, &bindings));
        if open.is_empty() {
            self.solve(&candidate, &mut bindings, rank);
            return;
        }
        let context = candidate.context(self.file);
        let may_apply = |scale: &&'a Scale| {
            if open.iter().any(|hole| mentions(&scale.when, hole)) {
                scale.factor > 1.0
            } else {
                context.holds(&scale.when, &mut bindings)
            }
        };
        let weight = scaled(operator.weight, rewrite.scales.iter().filter(may_apply));
        self.queue.push(Queued {
            weight,
            rank,
            state: State::Estimated(candidate, bindings).into(),
        });
    }

    /// Tries each choice of names for a candidate, unless its function has tried too many.
    fn choose(&mut self, candidate: &Candidate<'a>, mut bindings: Bindings<'a>, rank: Rank<'a>) {
        let function = function_of(&candidate.site);
        if self.choices.get(&function).is_some_and(|&spent| spent > CHOICE_BUDGET) {
            self.crowded.insert(candidate.site.first().id());
        } else {
            let made = self.solve(candidate, &mut bindings, rank);
            *self.choices.entry(function).or_default() += made;
        }
    }

    /// Queues a candidate's matches, and gives the number of names that were tried for it.
    fn solve(
        &mut self,
        candidate: &Candidate<'a>,
        bindings: &mut Bindings<'a>,
        mut rank: Rank<'a>,
    ) -> usize {
        let context = candidate.context(self.file);
        self.matcher.solve(&context, candidate, bindings, |found| {
            rank.solution += 1;
            self.queue.push(Queued {
                weight: found.weight,
                rank,
                state: State::Matched(found).into(),
            });
        });
        self.crowded.extend(context.gave_up().then(|| candidate.site.first().id()));
        context.choices_made()
    }
}

fn function_of(site: &Site<'_>) -> Function {
    site.first().outermost_function().map(Node::id)
}

/// The holes that `condition` chooses names for.
fn open_holes<'c>(condition: &'c Condition, bindings: &Bindings<'_>) -> Vec<&'c str> {
    condition.chosen_holes().filter(|hole| bindings.get(hole).is_none()).collect()
}

/// Whether `condition` may depend on `hole`. It errs toward yes, which only costs time.
fn mentions(condition: &Condition, hole: &str) -> bool {
    let is_hole = |subject: &Subject| matches!(subject, Subject::Hole(name) if name == hole);
    condition.parts().into_iter().any(|part| match part {
        Condition::Test(subject, Test::Equals(other) | Test::Related(_, other)) => {
            is_hole(subject) || is_hole(other)
        }
        Condition::Test(subject, Test::Has(pattern) | Test::Matches(pattern)) => {
            is_hole(subject) || pattern.contains(hole)
        }
        Condition::Test(subject, _)
        | Condition::Inside(subject, _)
        | Condition::Traced(subject, ..) => is_hole(subject),
        Condition::Call { arguments, .. } => arguments.iter().any(|(_, value)| is_hole(value)),
        _ => false,
    })
}

/// The queue gives its greatest entry first: the heaviest, and of equals the first in rank.
impl Ord for Queued<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.weight.total_cmp(&other.weight).then_with(|| other.rank.cmp(&self.rank))
    }
}

impl PartialOrd for Queued<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Queued<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Queued<'_> {}
