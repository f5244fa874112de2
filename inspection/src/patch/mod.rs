//! The author's own fixes, without any planted fault.
//!
//! It starts from the repaired file and puts clean code back, as narrowly as will do, until scoring
//! finds every mutation restored and no new code looks like a copy of a mutated place. Each step is
//! scored again, so a wrong guess costs one of the author's edits and never lets a fault through.

mod copies;
mod layout;
mod reverts;
mod traces;

pub use layout::unified_diff;
use mbhmpi_python::{Source, Tree, check};
use rustc_hash::FxHashSet;

use crate::hotspots::qualified_name;
use crate::outline::Part;
use crate::scoring::{OwnWork, Repair, Sites};
use crate::{Key, OwnEdit, Status};

/// Past this many functions with copies in them, no edit is offered at all.
const MOST_COPIES: usize = 50;

pub struct OwnFixes {
    /// The clean file with the fixes.
    pub source: Source,
    /// The edits that might carry a planted fault, and are missing in whole or in part.
    pub left_out: Vec<OwnEdit>,
    /// The functions that were written anew over a planted fault, and are taken as they are.
    pub rewritten: Vec<String>,
}

pub fn own_fixes(key: &Key, fixed: &Source) -> OwnFixes {
    let sites = Sites::of(key);
    let repair = Repair::of(&sites, fixed.tree());
    let is_gone: Vec<_> =
        sites.all.iter().map(|site| copies::is_written_over(&repair, site)).collect();
    let safe = without_faults(&sites, &is_gone, fixed.tree().clone());
    let source = safe.and_then(|tree| Source::from_text(layout::as_in_clean(key, &tree)).ok());
    let source = source.unwrap_or_else(|| key.clean().clone());
    let patched = Repair::of(&sites, source.tree());
    let (mut left_out, kept) = (OwnWork::of(&repair).edits, OwnWork::of(&patched).edits);
    let kept: FxHashSet<_> = kept
        .iter()
        .flat_map(|edit| rows(&edit.after, true).chain(rows(&edit.before, false)))
        .collect();
    left_out.retain(|edit| {
        let adds = !edit.after.is_empty();
        rows(if adds { &edit.after } else { &edit.before }, adds).any(|row| !kept.contains(&row))
    });
    let unrestored =
        sites.all.iter().filter(|site| patched.statuses[site.index] != Status::Restored);
    let homes = unrestored.filter_map(|site| patched.image(sites.host(site).function()?));
    let mut rewritten: Vec<_> = homes.map(|function| qualified_name(function.syntax())).collect();
    rewritten.dedup();
    OwnFixes { source, left_out, rewritten }
}

fn rows(text: &str, is_added: bool) -> impl Iterator<Item = (&str, bool)> {
    text.lines().map(move |row| (row.trim(), is_added))
}

/// `is_gone` tells for each site whether the author wrote over it.
fn without_faults(sites: &Sites, is_gone: &[bool], mut tree: Tree) -> Option<Tree> {
    // Names that the author gave to functions that have since been taken out.
    let mut lost_names = FxHashSet::default();
    for _ in 0..sites.all.len() + MOST_COPIES {
        let repair = Repair::of(sites, &tree);
        let is_open = |&site: &usize| match repair.statuses[site] {
            Status::Restored => false,
            Status::Missed => true,
            Status::Changed => !is_gone[site],
        };
        let next = if let Some(site) = (0..sites.all.len()).find(is_open) {
            let mut attempts = reverts::of_site(&repair, &sites.all[site]).into_iter();
            attempts
                .find_map(|edit| edit.applied(&tree).filter(|next| restores(&repair, next, site)))?
        } else if let Some(line) = copies::suspect_line(&repair, &lost_names) {
            reverts::of_piece(&repair, line).applied(&tree)?
        } else {
            return Some(tree.clone());
        };
        lost_names.extend(defined_names(&tree).difference(&defined_names(&next)));
        tree = next;
    }
    None
}

fn defined_names(tree: &Tree) -> FxHashSet<u64> {
    let is_defined = |name: &mbhmpi_python::Node| name.is_target() && name.function().is_none();
    let outside_functions = tree.root().walk(|node| node.kind() != mbhmpi_python::Kind::Parameters);
    outside_functions.filter(is_defined).map(|name| name.hash()).collect()
}

/// Whether `next` has the clean code at the site, and nothing is the worse for it.
fn restores(before: &Repair, next: &Tree, site: usize) -> bool {
    if check(next).is_err() {
        return false;
    }
    let after = Repair::of(before.sites, next);
    let mut statuses = before.statuses.iter().zip(&after.statuses);
    // What a revert leaves behind of the fault, or puts in twice, would pass for the author's work.
    let adds_work = || OwnWork::of(&after).distance > OwnWork::of(before).distance;
    after.statuses[site] == Status::Restored
        && statuses.all(|(&was, &is)| was != Status::Restored || is == Status::Restored)
        && (before.statuses[site] == Status::Missed || !strands_a_name(before, &after, site))
        && !adds_work()
}

/// Whether clean code and the author's now disagree on a variable, and one reads what none binds.
fn strands_a_name(before: &Repair, after: &Repair, site: usize) -> bool {
    let Some(clean) = before.sites.host(&before.sites.all[site]).function() else { return false };
    let names = |function: Option<Part>, is_local: bool| -> FxHashSet<u64> {
        let parts = function.into_iter().flat_map(Part::descendants);
        parts
            .filter(|it| it.variable().is_some() && it.is_local() == is_local)
            .map(Part::symbol)
            .collect()
    };
    let (was, is) = (before.image(clean), after.image(clean));
    let once_local = &names(Some(clean), true) | &names(was, true);
    let already_free = &names(Some(clean), false) | &names(was, false);
    names(is, false).iter().any(|name| once_local.contains(name) && !already_free.contains(name))
}
