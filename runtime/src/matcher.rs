//! Finds every place in a file where a rule applies a rewrite.

use std::ops::ControlFlow;

use crate::program::{Limit, Operator, Program, Purpose, Scale};
use mbhmpi_python::{Bindings, Change, Edit, Keyword, NodeId, Replacement, Rewriter, Site, Tree};

use crate::candidates::{self, Candidate, Origin};
use crate::conditions::Context;
use crate::file::FileAnalysis;
use crate::further::{Further, Missing, complete};
use crate::loaded::LoadedProgram;
use crate::parsed::ParsedRewrite;

/// Programs ready to run over any number of files, from any number of threads.
pub struct Matcher {
    pub(crate) programs: Vec<LoadedProgram>,
}

/// A pattern that matches at a rule's target, with its `where` holding.
#[derive(Clone, Debug)]
pub struct Match<'a> {
    pub origin: Origin,
    /// The target's keyword.
    pub keyword: Keyword,
    pub site: Site<'a>,
    pub bindings: Bindings<'a>,
    /// The operator's weight, times each scale that holds.
    pub weight: f64,
    /// `None` for a `find`.
    pub(crate) replacement: Option<&'a Replacement>,
    /// `None` for a mutation of one place, as nearly all are.
    pub(crate) further: Option<Box<Further<'a>>>,
}

impl<'a> Match<'a> {
    /// The new code at the match, without what an `also` or a `needs` adds, and not yet known to
    /// compile. `None` if the code is no different, or does not fit.
    pub fn change(&self) -> Option<Change<'a>> {
        Change::new(self.site.clone(), self.replacement?, &self.bindings)
    }

    /// Whether [`Match::change`] is the whole mutation.
    pub(crate) fn is_single(&self) -> bool {
        self.further.is_none()
    }

    /// The whole mutation as an edit that compiles, given the match's own `change`.
    pub fn edit(&self, change: &Change<'_>, rewriter: &Rewriter<'_>) -> Option<Edit> {
        let first = rewriter.edit(change)?;
        match &self.further {
            Some(further) => further.joined_to(first, &self.site, rewriter),
            None => Some(first),
        }
    }

    /// The structural hash of the file after the whole mutation.
    pub fn result(&self) -> Option<u64> {
        let change = self.change()?;
        if self.is_single() {
            return Some(change.result());
        }
        self.edit(&change, &Rewriter::new(self.site.parent.tree())).map(|edit| edit.result)
    }
}

impl Matcher {
    pub fn new(programs: Vec<Program>) -> Self {
        Self { programs: programs.into_iter().map(LoadedProgram::new).collect() }
    }

    /// A matcher of the operators' `fix`es and `find`s. Its matches are code that has a mistake, and
    /// its mutants are the fixes.
    pub fn for_fixes(programs: Vec<Program>) -> Self {
        Self { programs: programs.into_iter().map(LoadedProgram::for_fixes).collect() }
    }

    /// The `limit` of the `apply` that a match or a mutant comes from.
    pub(crate) fn limit_of(&self, origin: Origin) -> Option<Limit> {
        self.programs[origin.program].parsed(origin.operator, origin.rewrite)?.limit
    }

    pub fn programs(&self) -> impl Iterator<Item = &Program> {
        self.programs.iter().map(|loaded| &loaded.program)
    }

    pub(crate) fn operator_of(&self, origin: Origin) -> &Operator {
        &self.programs[origin.program].program.pack.operators[origin.operator]
    }

    /// Calls `on_match` with each match, program by program in order of position. Gives the nodes
    /// at which a pattern had more ways to match than were tried.
    pub fn matches<'a>(
        &'a self,
        tree: &'a Tree,
        mut on_match: impl FnMut(Match<'a>),
    ) -> Vec<NodeId> {
        self.matches_in(&FileAnalysis::new(tree), &mut |found, _| on_match(found))
    }

    pub(crate) fn matches_in<'a>(
        &'a self,
        file: &FileAnalysis<'a>,
        on_match: OnMatch<'_, 'a>,
    ) -> Vec<NodeId> {
        let mut cut_short = Vec::new();
        let mut crowded = candidates::find(&self.programs, file, |candidate, bindings| {
            let context = candidate.context(file);
            self.solve(&context, &candidate, bindings, |found| on_match(found, &context));
            cut_short.extend(context.gave_up().then(|| candidate.site.first().id()));
        });
        crowded.append(&mut cut_short);
        crowded.sort_unstable();
        crowded.dedup();
        crowded
    }

    /// Calls `then` with each match that a candidate gives.
    pub(crate) fn solve<'a>(
        &'a self,
        context: &Context<'_, 'a>,
        candidate: &Candidate<'a>,
        bindings: &mut Bindings<'a>,
        then: impl FnMut(Match<'a>),
    ) {
        let Candidate { origin, keyword, parsed, .. } = *candidate;
        solve(context, self.operator_of(origin), parsed, (origin, keyword), bindings, then);
    }
}

/// Gets each match, and the context in which more conditions can be put to it.
pub(crate) type OnMatch<'k, 'a> = &'k mut dyn FnMut(Match<'a>, &Context<'_, 'a>);

/// Calls `then` with a match for each way in which a rewrite's `where` holds and its further edits
/// can be made. Gives what was missing for those, if something was.
pub(crate) fn solve<'a>(
    context: &Context<'_, 'a>,
    operator: &'a Operator,
    parsed: &'a ParsedRewrite,
    (origin, keyword): (Origin, Keyword),
    bindings: &mut Bindings<'a>,
    mut then: impl FnMut(Match<'a>),
) -> Option<Missing<'a>> {
    let (rewrite, mut missing) = (&operator.rewrites[origin.rewrite], None);
    let mut weigh = |bindings: &mut Bindings<'a>| {
        let scales = rewrite.scales.iter().filter(|scale| context.holds(&scale.when, bindings));
        let weight = scaled(operator.weight, scales);
        let completed = complete(context, rewrite, parsed, bindings, &mut |further| {
            let (site, bindings) = (context.site.clone(), bindings.clone());
            let further = (!further.is_empty()).then(|| further.clone().into());
            then(Match {
                origin,
                keyword,
                site,
                bindings,
                weight,
                replacement: (parsed.purpose != Purpose::Find).then_some(&parsed.replacement),
                further,
            });
        });
        missing = completed.err();
        ControlFlow::Continue(())
    };
    let _ = context.solve_where(rewrite.condition.as_ref(), bindings, &mut weigh);
    missing
}

pub(crate) fn scaled<'s>(weight: f64, scales: impl Iterator<Item = &'s Scale>) -> f64 {
    scales.fold(weight, |weight, scale| (weight * scale.factor).min(f64::MAX))
}
