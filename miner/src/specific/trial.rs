//! Runs rewrites over code, to see where each fires.

use mbhmpi_compiler::{Analysis, Document, emit};
use mbhmpi_python::{Kind, Node};
use mbhmpi_runtime::Matcher;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::current_tree::CurrentTree;
use crate::location::Location;
use crate::revision::Snippet;
use crate::rewrite::SpecificRewrite;
use crate::writing::{Spelling, place};

/// Some rewrites, compiled together.
pub(super) struct Trial<'r> {
    matcher: Matcher,
    operators: FxHashMap<&'r SpecificRewrite, usize>,
    /// For each operator, where it fires today.
    places: Vec<Vec<Place>>,
}

/// Where a rewrite fires in today's tree.
pub(super) struct Place {
    pub(super) file: usize,
    pub(super) location: Location,
    /// The hash of the name of the outermost function around it.
    pub(super) function: Option<u64>,
}

/// What a rewrite does in the function that it was learned from.
#[derive(Clone, Default)]
pub(super) struct OwnMatches {
    /// The hashes of all its mutants.
    pub(super) mutants: FxHashSet<u64>,
    /// The first of those at the place of the fix, and where that is.
    pub(super) bug: Option<(u64, Location)>,
    /// As in a [`Place`].
    pub(super) function: Option<u64>,
}

impl<'r> Trial<'r> {
    /// Rewrites that the language cannot say are left out. One that finds a buggy form comes with the
    /// rewrite that makes it.
    pub(super) fn of(
        rewrites: impl Iterator<Item = (&'r SpecificRewrite, Option<&'r SpecificRewrite>)>,
        current: &CurrentTree,
    ) -> Self {
        let mut seen = FxHashSet::default();
        let rewrites = Vec::from_iter(rewrites.filter(|(rewrite, _)| seen.insert(*rewrite)));
        let mut written: Vec<_> = rewrites
            .into_par_iter()
            .filter_map(|(rewrite, right)| {
                let text = Spelling::plain(rewrite).text(right)?;
                let place = place(&rewrite.places[0].pattern, &Location::default());
                Some((rewrite, place.map_or(text.clone(), |place| format!("in {place} {text}"))))
            })
            .collect();
        let pack = loop {
            let definitions = written
                .iter()
                .enumerate()
                .map(|(n, (_, text))| format!("operator any.n{n} {{ {text} }}\n"));
            let rule =
                if written.is_empty() { "" } else { "rule all { match k: _ apply any.* at k }" };
            let analysis =
                Analysis::of(Document::new("trial.mbr", String::from_iter(definitions) + rule));
            let starts = Vec::from_iter(analysis.errors().iter().map(|it| it.location.span.start));
            let spans = analysis.operators().map(|(_, operator)| operator.span.clone());
            let mut is_faulty =
                Vec::from_iter(spans.map(|span| starts.iter().any(|it| span.contains(it))))
                    .into_iter();
            match analysis.into_pack() {
                Ok(pack) => break pack,
                Err(_) => assert!(
                    written.extract_if(.., |_| is_faulty.next() == Some(true)).count() > 0,
                    "every mined word is quoted"
                ),
            }
        };
        let operators =
            written.iter().enumerate().map(|(index, (rewrite, _))| (*rewrite, index)).collect();
        let matcher = Matcher::new(vec![emit(pack)]);
        let places = current.places(&matcher, |found| {
            (Location::of(found.site.first()), function_of(found.site.first()))
        });
        let place = |(file, (location, function))| Place { file, location, function };
        let places = places.into_iter().map(|all| all.into_iter().map(place).collect());
        Self { places: places.collect(), matcher, operators }
    }

    /// `None` for a rewrite that was left out.
    pub(super) fn places(&self, rewrite: &SpecificRewrite) -> Option<&[Place]> {
        Some(&self.places[*self.operators.get(rewrite)?])
    }

    /// What each of `rewrites` does in a function, given the node that it should begin at.
    pub(super) fn in_own_function(
        &self,
        function: &Snippet,
        is_module: bool,
        rewrites: &[(&SpecificRewrite, usize)],
    ) -> Vec<OwnMatches> {
        let mut homes = vec![OwnMatches::default(); rewrites.len()];
        let operators = Vec::from_iter(
            rewrites.iter().map(|(rewrite, _)| self.operators.get(rewrite).copied()),
        );
        let Some(source) =
            operators.iter().any(Option::is_some).then(|| function.parse()).flatten()
        else {
            return homes;
        };
        let root = source.tree().root();
        let unit = root
            .descendants()
            .find(|it| it.kind() == Kind::Def)
            .filter(|_| !is_module)
            .unwrap_or(root);
        self.matcher.matches(source.tree(), |found| {
            let own = (0..rewrites.len())
                .filter(|&index| operators[index] == Some(found.origin.operator));
            for index in own {
                let Some(result) = found.result() else { return };
                homes[index].mutants.insert(result);
                let first: Node<'_> = found.site.first();
                if first.unwrapped().id().index().wrapping_sub(unit.id().index())
                    == rewrites[index].1
                {
                    homes[index].bug.get_or_insert((result, Location::of(first)));
                    homes[index].function = function_of(first);
                }
            }
        });
        homes
    }
}

fn function_of(node: Node<'_>) -> Option<u64> {
    Some(node.outermost_function()?.name().hash())
}
