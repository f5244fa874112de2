//! Undoes a past fix on today's code, so that its bug is back and all else stays.
//!
//! 1. `hunks` splits the fix into edits, by `unit`: a function, a class's body or a module's.
//! 2. `follow` finds what each unit has become, and `mapping` what each of its nodes has.
//! 3. `merge` carries each edit over, and `needs` finds the names that the old code reads.
//! 4. `groups` ties the edits that only work together, and `writing` runs them as exact rules.

mod expressions;
mod follow;
mod groups;
mod hunks;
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
use mbhmpi_python::Node;

use self::follow::Successor;
use self::groups::Step;
use self::hunks::{Changed, Hunks};
use self::merge::Merged;
use self::needs::Needs;
pub use self::own_tests::changed_tests;
pub use self::today::Today;
use self::unit::qualified_name;
use self::versions::{Parsed, Versions};
pub use self::writing::FileEdit;
use crate::diff::Edit;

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

/// Why a piece of a fix cannot be undone. Each names a function, a class or a file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Loss {
    #[error("{0} was not Python 3 at the time")]
    Unparsable(String),
    #[error("it changes no behaviour of code that was there before it")]
    NoEdit,
    #[error("`{0}` is gone")]
    Removed(String),
    #[error("the fix's code in `{0}` has been rewritten")]
    Rewritten(String),
    #[error("the old code and today's do not agree on `{0}`")]
    Name(String),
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
                let merged =
                    namesake.iter().find_map(merge).or_else(|| heirs.iter().find_map(merge));
                let step = match merged {
                    Some((successor, merged)) => {
                        step(today, hunks, changed, edit, successor, merged)
                    }
                    None if own.is_none() && heirs.is_empty() => {
                        Err(Loss::Removed(name_of(changed)))
                    }
                    None => Err(Loss::Rewritten(name_of(changed))),
                };
                match self.unless_lost(step) {
                    Some(step) => steps.push(step),
                    None => lost.push(statements(edit)),
                }
            }
        }
        // One end of a move, alone, is no bug that the code ever had.
        steps.retain(|step| {
            let shares =
                |ours: &[u64], theirs: &[u64]| ours.iter().any(|hash| theirs.contains(hash));
            let [added, removed] = &step.statements;
            !lost.iter().any(|other| shares(added, &other[1]) || shares(removed, &other[0]))
        });
        let (groups, missing) = groups::groups(today, &steps);
        missing.into_iter().for_each(|name| self.lose(Loss::Name(name)));
        let groups = groups.iter().map(|group| group.iter().map(|&index| &steps[index]).collect());
        self.write(today, groups.collect());
    }

    fn write<'t>(&mut self, today: &Today<'t>, groups: Vec<Vec<&Step<'t>>>) {
        let rewritten = |group: &[&Step<'t>]| Loss::Rewritten(name_of(group[0].changed));
        let mut parts = Vec::new();
        for group in groups {
            let edits = writing::edits(today, &group).ok_or_else(|| rewritten(&group));
            parts.extend(self.unless_lost(edits).map(|edits| (group, edits)));
        }
        let all: Vec<_> = parts.iter().flat_map(|(group, _)| group).copied().collect();
        if let Some(whole) = (parts.len() > 1).then(|| writing::edits(today, &all)).flatten() {
            (self.whole, self.parts) = (whole, parts.into_iter().map(|(_, edits)| edits).collect());
            return;
        }
        // Where two parts have come to overlap, the first is kept.
        let mut made: Vec<&Step<'t>> = Vec::new();
        for (group, edits) in parts {
            let with_group = [&made[..], &group].concat();
            let whole = if made.is_empty() {
                Some(edits.clone())
            } else {
                writing::edits(today, &with_group)
            };
            if let Some(whole) = self.unless_lost(whole.ok_or_else(|| rewritten(&group))) {
                (self.whole, made) = (whole, with_group);
                self.parts.push(edits);
            }
        }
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

fn step<'t>(
    today: &Today<'t>,
    hunks: &Hunks<'t>,
    changed: &'t Changed<'t>,
    edit: &Edit<'t>,
    successor: &Successor<'t>,
    mut merged: Merged<'t>,
) -> Result<Step<'t>, Loss> {
    let mut needs =
        Needs { today, hunks, changed, mapping: &successor.mapping, additions: Vec::new() };
    needs.meet(&mut merged).map_err(|name| Loss::Name(name.into()))?;
    Ok(Step { changed, merged, additions: needs.additions, statements: statements(edit) })
}

/// The hashes of the statements that only the fixed side of an edit has, and only the buggy side.
fn statements(edit: &Edit<'_>) -> [Vec<u64>; 2] {
    let hashes = |roots: &[Node<'_>]| -> Vec<_> {
        let nodes = roots.iter().flat_map(|root| root.descendants());
        let is_telling = |node: &Node<'_>| node.kind().is_statement() && node.size() > 2;
        nodes.filter(is_telling).map(Node::hash).collect()
    };
    let (fixed, buggy) = (hashes(&edit.fixed()), hashes(&edit.buggy));
    [(&fixed, &buggy), (&buggy, &fixed)]
        .map(|(own, other)| own.iter().copied().filter(|hash| !other.contains(hash)).collect())
}

fn name_of(changed: &Changed<'_>) -> String {
    Some(qualified_name(changed.fixed))
        .filter(|name| !name.is_empty())
        .unwrap_or(changed.versions.path.into())
}
