//! Finds the locals that the author renamed consistently.
//!
//! Each mapped name votes for "this variable became that one". Names at a mutation's site have no
//! say where any other has, so that a renaming can neither hide nor fake the repair of a wrong name.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::sites::Sites;
use crate::mapping::Images;
use crate::outline::{Part, Variable};

/// A local with a new name. It is no change to the code.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Renamed {
    /// The local's first line in the repaired file.
    pub line: usize,
    pub before: String,
    pub after: String,
}

/// The renamings, and for each renamed part of the repaired file the symbol that it had.
pub(super) fn find(sites: &Sites, images: Images) -> (Vec<Renamed>, Vec<(usize, u64)>) {
    let at_a_site: FxHashSet<_> =
        sites.all.iter().flat_map(|site| &site.clean).map(|changed| changed.index).collect();
    let names = images.from.root().descendants().filter_map(|old| {
        let new = images.of(old)?;
        Some(Vote { old: old.variable()?, new: new.variable()?, parts: (old, new) })
    });
    let unchanged: Vec<_> = names.clone().filter(|vote| vote.old.name == vote.new.name).collect();
    let (votes_at_sites, mut votes): (Vec<_>, Vec<_>) =
        names.partition(|vote| at_a_site.contains(&vote.parts.0.index()));
    let (old_heard, new_heard): (FxHashSet<_>, FxHashSet<_>) =
        votes.iter().map(|vote| (vote.old, vote.new)).unzip();
    let in_mutant = |vote: &Vote| {
        let planted = sites.clean_to_mutant().of(vote.parts.0);
        planted.is_some_and(|part| part.symbol() == vote.new.name)
    };
    votes.extend(votes_at_sites.into_iter().filter(|vote| {
        !old_heard.contains(&vote.old)
            && !new_heard.contains(&vote.new)
            && vote.parts.1.is_local()
            && !in_mutant(vote)
    }));

    // A mutation may have removed the only binding of a name, which is then local no more.
    let is_binding = |part: &Part| part.syntax().is_target();
    let unbound: FxHashSet<_> = at_a_site
        .iter()
        .map(|&index| images.from.part(index))
        .filter(is_binding)
        .filter_map(Part::variable)
        .collect();
    let became = majorities(&votes, |vote| (vote.old, vote.new));
    let mut accepted = majorities(&votes, |vote| (vote.new, vote.old.name));
    accepted.retain(|new, vote| {
        new.name != vote.old.name
            && vote.parts.0.is_local()
            && (vote.parts.1.is_local() || unbound.contains(&vote.old))
            && became.get(&vote.old).is_some_and(|most| most.new == *new)
    });
    for vote in became.values() {
        // Two variables that became one were merged, not renamed.
        if accepted.get(&vote.new).is_some_and(|other| other.old.name != vote.old.name) {
            accepted.remove(&vote.new);
        }
    }
    // Where the old name is still in use, the renaming was only partial.
    let present: FxHashSet<_> = images.to.root().descendants().filter_map(Part::variable).collect();
    loop {
        // Without its binding, the name of a comprehension's variable falls to a scope outside.
        let left_behind: FxHashSet<_> = unchanged
            .iter()
            .filter(|vote| !accepted.contains_key(&vote.new))
            .map(|vote| vote.old)
            .collect();
        let lingers = |(new, vote): (&Variable, &&Vote)| {
            let old = Variable { scope: new.scope, name: vote.old.name };
            let is_left = present.contains(&old) && !accepted.contains_key(&old);
            (is_left || left_behind.contains(&vote.old)).then_some(*new)
        };
        let partial: Vec<_> = accepted.iter().filter_map(lingers).collect();
        if partial.is_empty() {
            break;
        }
        accepted.retain(|new, _| !partial.contains(new));
    }

    let mut renamed: Vec<_> = accepted.values().map(|vote| vote.renamed()).collect();
    renamed.sort();
    let old_name = |part: Part| Some((part.index(), accepted.get(&part.variable()?)?.old.name));
    (renamed, images.to.root().descendants().filter_map(old_name).collect())
}

struct Vote<'o> {
    old: Variable,
    new: Variable,
    parts: (Part<'o>, Part<'o>),
}

impl Vote<'_> {
    fn renamed(&self) -> Renamed {
        let (old, new) = self.parts;
        Renamed {
            line: new.line_number(),
            before: old.syntax().label().into(),
            after: new.syntax().label().into(),
        }
    }
}

/// For each variable, the first vote for the choice that more than half of its votes make.
fn majorities<'v, 'o, Outcome: Eq + std::hash::Hash>(
    votes: &'v [Vote<'o>],
    ballot: impl Fn(&Vote) -> (Variable, Outcome),
) -> BTreeMap<Variable, &'v Vote<'o>> {
    let (mut totals, mut tallies) = (FxHashMap::<_, usize>::default(), FxHashMap::default());
    for vote in votes {
        *totals.entry(ballot(vote).0).or_default() += 1;
        tallies.entry(ballot(vote)).or_insert((0, vote)).0 += 1;
    }
    let winners =
        tallies.into_iter().filter(|((variable, _), (count, _))| 2 * count > totals[variable]);
    winners.map(|((variable, _), (_, vote))| (variable, vote)).collect()
}
