//! From matches to mutants: ranked, one for each result, and known to compile.

use std::ops::Range;

use crate::program::Operator;
use mbhmpi_python::{Change, Edit, NodeId, Position, Rewriter, Site, Source};
use rustc_hash::FxHashSet;

use crate::file::FileAnalysis;
use crate::ids::Ids;
use crate::ranking::Ranking;
use crate::{Match, Matcher, Mutation, Origin};

/// One mutation of a file, and where it lies in the clean file's tree.
#[derive(Clone, Debug, PartialEq)]
pub struct Mutant {
    pub mutation: Mutation,
    /// The first node that the pattern matched.
    pub node: NodeId,
    /// The node whose children differ, and which of them: none where code is only added.
    pub changed: (NodeId, Range<usize>),
    /// The structural hash of the mutated file.
    pub result: u64,
    pub origin: Origin,
}

/// A file's mutants, in order of position.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub mutants: Vec<Mutant>,
    /// Where a pattern had more ways to match than were tried.
    pub crowded: Vec<Position>,
}

/// A match that has become a mutant, and waits for its turn in order of position.
struct Kept<'a> {
    id: String,
    found: Match<'a>,
    changed: Site<'a>,
    range: Range<usize>,
    /// The new text. `None` if it is long, and will be written again.
    text: Option<String>,
    result: u64,
}

const KEPT_TEXT_BYTES: usize = 2_000;

impl Matcher {
    /// The mutants of the file `name`. A limit keeps that many of highest weight in each outermost
    /// function, and as many in all the code outside functions.
    pub fn mutants(
        &self,
        name: &str,
        source: &Source,
        limit_per_function: Option<usize>,
    ) -> Listing {
        let mut mutants = Vec::new();
        let crowded =
            self.each_mutant(name, source, limit_per_function, |mutant| mutants.push(mutant));
        Listing { mutants, crowded }
    }

    /// Like [`Matcher::mutants`], but hands them over one at a time, as thousands of edits to one
    /// long expression would not fit in memory together. Gives [`Listing::crowded`].
    pub fn each_mutant(
        &self,
        name: &str,
        source: &Source,
        limit_per_function: Option<usize>,
        mut on_mutant: impl FnMut(Mutant),
    ) -> Vec<Position> {
        let (tree, file) = (source.tree(), FileAnalysis::new(source.tree()));
        let mut ranking = Ranking::new(self, &file, limit_per_function);
        let (rewriter, mut ids) = (Rewriter::new(tree), Ids::new(name));
        let (mut kept, mut results) = (Vec::new(), FxHashSet::default());
        while let Some(found) = ranking.next() {
            let is_new =
                |change: &Change<'_>| !found.is_single() || !results.contains(&change.result());
            let Some(change) = found.change().filter(is_new) else { continue };
            let Some(edit) = found.edit(&change, &rewriter) else { continue };
            if source.encode(&edit.text).is_some() && results.insert(edit.result) {
                ranking.count(&found);
                let (id, changed) = (ids.next(&found.site, change.fingerprint()), change.changed());
                let Edit { range, text, result } = edit;
                let text = (text.len() <= KEPT_TEXT_BYTES).then_some(text);
                kept.push(Box::new(Kept { id, found, changed, range, text, result }));
            }
        }
        kept.sort_by_key(|kept| (kept.range.start, kept.range.end));
        kept.into_iter()
            .filter_map(|kept| self.mutant(*kept, &rewriter, name, source))
            .for_each(&mut on_mutant);
        ranking.crowded().map(|node| tree.position(tree.node(node).range().start)).collect()
    }

    /// The operator that made one of this matcher's mutants.
    pub fn operator(&self, mutant: &Mutant) -> &Operator {
        self.operator_of(mutant.origin)
    }

    fn mutant(
        &self,
        kept: Kept<'_>,
        rewriter: &Rewriter<'_>,
        name: &str,
        source: &Source,
    ) -> Option<Mutant> {
        let Kept { id, found, changed, range, text, result } = kept;
        let replacement = text.or_else(|| Some(found.edit(&found.change()?, rewriter)?.text))?;
        let mutation = self.mutation(&found, id, range, replacement, name, source);
        Some(Mutant {
            mutation,
            node: found.site.first().id(),
            changed: (changed.parent.id(), changed.slots),
            result,
            origin: found.origin,
        })
    }

    pub(crate) fn mutation(
        &self,
        found: &Match<'_>,
        id: String,
        range: Range<usize>,
        replacement: String,
        name: &str,
        source: &Source,
    ) -> Mutation {
        let Position { line, column } = source.tree().position(range.start);
        let rules = &self.programs[found.origin.program].program.pack.rules;
        Mutation {
            id,
            file: name.to_owned(),
            line,
            column,
            start: source.byte_offset(range.start),
            end: source.byte_offset(range.end),
            original: source.text()[range.clone()].to_owned(),
            replacement,
            operator: self.operator_of(found.origin).name.clone(),
            rule: rules[found.origin.rule].name.clone(),
            keyword: found.keyword.to_string(),
            weight: found.weight,
            range,
        }
    }
}
