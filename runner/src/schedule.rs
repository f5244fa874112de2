//! The order in which a run with a time limit tests its mutants.
//!
//! Functions take turns, and in its turn each gives the mutant that is likeliest to show a gap, on
//! a line that has had the fewest. Mutants that earlier runs settled count as turns taken, so the
//! next run goes on with the functions that this one did not reach.

use mbhmpi_python::NodeId;
use rustc_hash::FxHashMap;

use crate::listing::Pending;
use crate::store::Known;
use crate::{Accepted, Listing};

/// An operator starts as if the tests had missed one of this many of its mutants.
const PRIOR_MUTANTS: f64 = 4.0;

pub(crate) struct History<'a> {
    pub(crate) known: &'a FxHashMap<String, Known>,
    pub(crate) accepted: &'a Accepted,
    /// For each operator, how many of its mutants the tests missed, and out of how many.
    pub(crate) misses: FxHashMap<String, (f64, f64)>,
}

impl History<'_> {
    fn chance_of_gap(&self, due: &Pending<'_>) -> f64 {
        let mutant = &due.candidate.mutant;
        if self.known.get(&mutant.id).is_some_and(|known| known.status.is_missed()) {
            return 1.0;
        }
        let (missed, tested) = self.misses.get(&mutant.operator).copied().unwrap_or_default();
        (missed + 1.0) / (tested + PRIOR_MUTANTS)
    }

    pub(crate) fn likeliest_first<'l>(
        &self,
        mut due: Vec<Pending<'l>>,
        all: &[Listing],
    ) -> Vec<Pending<'l>> {
        let is_mined =
            |one: &Pending<'_>| one.listing.operators[&one.candidate.mutant.operator].is_mined;
        due.sort_by(|a, b| {
            (self.chance_of_gap(b).total_cmp(&self.chance_of_gap(a)))
                .then(is_mined(b).cmp(&is_mined(a)))
                .then(b.candidate.mutant.weight.total_cmp(&a.candidate.mutant.weight))
        });
        // An accepted mutant is a gap that the team knows of, so it comes last and takes no turn.
        let (accepted, due): (Vec<_>, Vec<_>) = due
            .into_iter()
            .partition(|one| self.accepted.reason(&one.candidate.mutant.id).is_some());

        let mut by_line = FxHashMap::<(&str, usize), usize>::default();
        let mut by_function = FxHashMap::<(&str, Option<NodeId>), usize>::default();
        for candidate in all.iter().flat_map(|listing| &listing.candidates) {
            let mutant = &candidate.mutant;
            if self.known.get(&mutant.id).is_some_and(|known| known.is_current) {
                *by_line.entry((&mutant.file, mutant.line)).or_default() += 1;
                *by_function.entry((&mutant.file, candidate.function)).or_default() += 1;
            }
        }
        let due = in_turns(due, by_line, |one| (&one.listing.name, one.candidate.mutant.line));
        let due = in_turns(due, by_function, |one| (&one.listing.name, one.candidate.function));
        [due, accepted].concat()
    }
}

/// The first item of each group, then the second of each, and so on. `turns` has how many each
/// group has had already.
fn in_turns<T, G: Eq + std::hash::Hash>(
    items: Vec<T>,
    mut turns: FxHashMap<G, usize>,
    group_of: impl Fn(&T) -> G,
) -> Vec<T> {
    let with_turn = |item| {
        let turn = turns.entry(group_of(&item)).or_default();
        *turn += 1;
        (*turn, item)
    };
    let mut items: Vec<_> = items.into_iter().map(with_turn).collect();
    items.sort_by_key(|(turn, _)| *turn);
    items.into_iter().map(|(_, item)| item).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_take_turns_and_one_that_had_some_waits() {
        let (items, letter) =
            (vec!["a1", "a2", "a3", "b1", "c1", "b2"], |s: &&str| s.as_bytes()[0]);
        let fresh = in_turns(items.clone(), FxHashMap::default(), letter);
        assert_eq!(fresh, ["a1", "b1", "c1", "a2", "b2", "a3"]);
        let resumed = in_turns(items, FxHashMap::from_iter([(b'a', 2)]), letter);
        assert_eq!(resumed, ["b1", "c1", "b2", "a1", "a2", "a3"]);
    }
}
