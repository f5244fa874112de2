//! Undoes a past fix on today's code, so that its bug is back and all else stays.
//!
//! 1. `hunks` splits the fix into edits, by `unit`: a function, a class's body or a module's.
//! 2. `follow` finds what each unit has become, and `mapping` what each of its nodes has.
//! 3. `merge` carries each edit over, and `needs` finds the names that the old code reads.
//! 4. An edit that cannot be carried over takes those along that share its `footprint`.
//! 5. `groups` ties the edits that only work together, and `writing` runs them as exact rules.

mod expressions;
mod follow;
mod footprint;
mod groups;
mod hunks;
mod loss;
mod mapping;
mod merge;
mod needs;
mod own_tests;
mod sequences;
mod shapes;
#[cfg(test)]
mod tests;
mod today;
mod unit;
mod versions;
mod writing;

use std::cell::LazyCell;

use mbhmpi_history::FilePair;

use self::follow::Successor;
use self::footprint::Footprint;
use self::groups::{Obstacle, Step};
use self::hunks::{Changed, Hunks};
pub use self::loss::Loss;
use self::merge::Merged;
use self::needs::Needs;
pub use self::own_tests::changed_tests;
pub use self::today::Today;
use self::unit::qualified_name;
use self::versions::{Parsed, Versions};
pub use self::writing::FileEdit;

/// What is left of a fix, as edits of today's files.
#[derive(Clone, Debug, Default)]
pub struct Undoing {
    /// The edits that undo all of it, in order. They do not overlap, and each file still compiles.
    pub whole: Vec<FileEdit>,
    /// The edits of each piece that can be undone by itself.
    pub parts: Vec<Vec<FileEdit>>,
    /// Why other pieces cannot be undone, without repeats.
    pub losses: Vec<Loss>,
}

impl Today<'_> {
    /// Undoes the fix that changed `files`.
    pub fn undo(&self, files: &[FilePair]) -> Undoing {
        let mut undoing = Undoing::default();
        let parse = |pair| Parsed::of(pair).ok_or_else(|| Loss::Unparsable(pair.path.clone()));
        let parsed: Vec<_> =
            files.iter().filter_map(|pair| undoing.unless_lost(parse(pair))).collect();
        let versions: Vec<_> = parsed.iter().map(Versions::new).collect();
        undoing.add(self, &Hunks::of(&versions));
        if undoing.whole.is_empty() && undoing.losses.is_empty() {
            undoing.losses.push(Loss::NoEdit);
        }
        undoing
    }
}

impl Undoing {
    fn add<'t>(&mut self, today: &Today<'t>, hunks: &'t Hunks<'t>) {
        let (mut steps, mut lost) = (Vec::new(), Vec::new());
        for changed in &hunks.units {
            let namesake = follow::namesake(today, changed);
            let own = namesake.as_ref().map(|namesake| namesake.unit);
            let heirs = LazyCell::new(|| follow::heirs(today, changed, own));
            for edit in &changed.edits {
                let merge = |successor| Some((successor, Merged::of(edit, successor)?));
                let found =
                    namesake.iter().find_map(merge).or_else(|| heirs.iter().find_map(merge));
                let merged = match found {
                    Some((Successor { mapping, .. }, merged)) => {
                        let (versions, additions) = (changed.versions, Vec::new());
                        let needs = Needs { today, hunks, changed, versions, mapping, additions };
                        needs.meet(merged).map_err(|name| Loss::Name(name.into()))
                    }
                    None if own.is_none() && heirs.is_empty() => {
                        Err(Loss::Removed(name_of(changed)))
                    }
                    None => Err(Loss::Rewritten(name_of(changed))),
                };
                let footprint = Footprint::of(edit, changed);
                match self.unless_lost(merged) {
                    // Two old copies of some code may have become one.
                    Some((merged, _))
                        if steps.iter().any(|step: &Step<'t>| step.merged.is_like(&merged)) => {}
                    Some((merged, additions)) => {
                        steps.push(Step { changed, merged, additions, footprint })
                    }
                    None => lost.push(footprint),
                }
            }
        }
        // Each step that proves impossible may take others along, so the rest is looked at anew.
        loop {
            while let Some(index) =
                footprint::next_to_go(steps.iter().map(|step| &step.footprint), &lost)
            {
                lost.push(steps.remove(index).footprint);
            }
            let Err(obstacle) = self.write(today, &steps) else { return };
            let removed = obstacle.steps.iter().rev().map(|&index| steps.remove(index).footprint);
            let removed: Vec<_> = removed.collect();
            if let Some(loss) = obstacle.loss {
                self.lose(loss);
                lost.extend(removed);
            }
        }
    }

    /// Sets the whole and the parts, if all `steps` can be made.
    fn write<'t>(&mut self, today: &Today<'t>, steps: &[Step<'t>]) -> Result<(), Obstacle> {
        let mut groups = groups::groups(today, steps)?;
        let edits = |groups: &[Vec<usize>]| {
            let chosen: Vec<_> = groups.iter().flatten().map(|&index| &steps[index]).collect();
            writing::edits(today, &chosen).ok_or_else(|| {
                let last = groups[groups.len() - 1].clone();
                Obstacle {
                    loss: Some(Loss::Rewritten(name_of(steps[last[0]].changed))),
                    steps: last,
                }
            })
        };
        let mut parts = Vec::new();
        while let Some(group) = groups.get(parts.len()..=parts.len()) {
            // Edits of one statement may only compile together, as those of an `elif` and its `else`.
            let is_partner = |other: &Vec<usize>| {
                let shares = |&one: &usize| {
                    other.iter().any(|&index| {
                        steps[index].footprint.shares_statement(&steps[one].footprint)
                    })
                };
                *other != group[0] && group[0].iter().any(shares)
            };
            match (edits(group), groups.iter().position(is_partner)) {
                (Ok(part), _) => parts.push(part),
                (Err(obstacle), None) => return Err(obstacle),
                (Err(_), Some(partner)) => {
                    let (first, second) = (partner.min(parts.len()), partner.max(parts.len()));
                    let joined = groups.remove(second);
                    groups[first].extend(joined);
                    groups[first].sort_unstable();
                    parts.truncate(first);
                }
            }
        }
        self.whole = match &parts[..] {
            [] => Vec::new(),
            [only] => only.clone(),
            // Where two parts have come to overlap, the later one goes.
            _ => edits(&groups).map_err(|of_all| {
                (2..groups.len()).find_map(|count| edits(&groups[..count]).err()).unwrap_or(of_all)
            })?,
        };
        self.parts = parts;
        Ok(())
    }

    fn unless_lost<T>(&mut self, outcome: Result<T, Loss>) -> Option<T> {
        outcome.map_err(|loss| self.lose(loss)).ok()
    }

    fn lose(&mut self, loss: Loss) {
        if !self.losses.contains(&loss) {
            self.losses.push(loss);
        }
    }
}

fn name_of(changed: &Changed<'_>) -> String {
    Some(qualified_name(changed.fixed))
        .filter(|name| !name.is_empty())
        .unwrap_or(changed.versions.path.into())
}
