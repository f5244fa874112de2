//! Runs the `fix` rewrites of a pack over a file.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::{Matcher, Mutant};
use rustc_hash::FxHashSet;

use crate::scan::finding::{File, Finding};
use crate::scan::ignore::Ignores;

/// The findings of `finder`, which [`Matcher::for_fixes`] made. Where several fixes change the same
/// code, only the heaviest is kept, as they are one mistake to the reader.
pub fn findings_of_pack(finder: &Matcher, file: File) -> Vec<Finding> {
    let file = Arc::new(file);
    let (tree, mut taken) = (file.source.tree(), FxHashSet::default());
    let mut fixes = finder.mutants(&file.name, &file.source, None).mutants;
    // The bits of a float that is not negative sort as the float does.
    fixes.sort_by_key(|fix| Reverse(fix.mutation.weight.to_bits()));
    let ignores = Ignores::of(tree);
    fixes.retain(|fix| {
        fix.mutation.weight > 0.0
            && taken.insert(fix.changed.clone())
            && !ignores.cover(tree.node(fix.node), &fix.mutation.operator)
    });
    let finding = |fix: Mutant| {
        let (operator, node) = (finder.operator(&fix), tree.node(fix.node));
        let line_of = |offset| tree.position(offset).line;
        // An import or a second edit may lie far above the mistake.
        let starts_above = fix.mutation.line < line_of(node.line().range().start);
        let place = if starts_above { node.range() } else { fix.mutation.range.clone() };
        Finding {
            doc: operator.doc.clone(),
            ask: operator.ask.clone(),
            ..Finding::new(&file, fix.mutation, place)
        }
    };
    fixes.into_iter().map(finding).collect()
}
