//! Lets a caller put conditions of its own to each match, as the miner does to learn contexts.

use crate::program::Condition;
use mbhmpi_python::Tree;

use crate::file::FileAnalysis;
use crate::{Match, Matcher};

impl Matcher {
    /// Like [`Matcher::matches`], and also passes a test of whether a condition holds for the
    /// match. A regex or a pattern in that condition must occur in the match's program.
    pub fn examine<'a>(
        &'a self,
        tree: &'a Tree,
        mut on_match: impl FnMut(&Match<'a>, &mut dyn FnMut(&'a Condition) -> bool),
    ) {
        self.matches_in(&FileAnalysis::new(tree), &mut |found, context| {
            let mut bindings = found.bindings.clone();
            on_match(&found, &mut |condition| context.holds(condition, &mut bindings));
        });
    }
}
