//! The further edits of a match: its `also`s and its imports.

use std::ops::ControlFlow;

use crate::program::{Also, Rewrite};
use mbhmpi_python::{
    Bindings, Change, Edit, Kind, NeededImport, Node, Pattern, Replacement, Rewriter, Site,
};

use crate::conditions::Context;
use crate::interpreter::pattern::Attempt;
use crate::parsed::{NonValues, ParsedRewrite, counts_at};
use crate::vm::is_anchor;

/// How many choices of places one match may try. Each `also` multiplies them.
const PLACE_BUDGET: usize = 1_000;

#[derive(Clone, Debug, Default)]
pub(crate) struct Further<'a> {
    places: Vec<FurtherEdit<'a>>,
    /// The imports that the file lacks.
    imports: Vec<&'a NeededImport>,
}

#[derive(Clone, Debug)]
struct FurtherEdit<'a> {
    site: Site<'a>,
    bindings: Bindings<'a>,
    replacement: &'a Replacement,
    /// An `also every` passes over a place where its edit does not fit.
    is_required: bool,
}

impl Further<'_> {
    pub(crate) fn is_empty(&self) -> bool {
        self.places.is_empty() && self.imports.is_empty()
    }

    /// All the edits as one with the match's own.
    pub(crate) fn joined_to(
        &self,
        first: Edit,
        site: &Site<'_>,
        rewriter: &Rewriter<'_>,
    ) -> Option<Edit> {
        let (mut required, mut optional) = (vec![first], Vec::new());
        for FurtherEdit { site, bindings, replacement, is_required } in &self.places {
            let edit = Change::new(site.clone(), replacement, bindings)
                .and_then(|change| rewriter.edit(&change));
            if *is_required { required.push(edit?) } else { optional.extend(edit) }
        }
        for import in self.imports.iter().rev().map(|import| import.insertion(site.parent.tree())) {
            // Two insertions at one place would have no order.
            match required.iter_mut().find(|edit| edit.range.start == import.range.start) {
                Some(edit) => edit.text.insert_str(0, &import.text),
                None => required.push(import),
            }
        }
        rewriter.combine(required, optional)
    }
}

/// Calls `then` with each way to complete the match of `context`. If there is none, the error says
/// what is missing.
pub(crate) fn complete<'a>(
    context: &Context<'_, 'a>,
    rewrite: &'a Rewrite,
    parsed: &'a ParsedRewrite,
    bindings: &Bindings<'a>,
    then: &mut dyn FnMut(&Further<'a>),
) -> Result<(), Missing<'a>> {
    let mut further = Further::default();
    for import in &parsed.imports {
        if import
            .is_lacking(context.file.model(), context.site.first())
            .ok_or(Missing::Name(import.variable()))?
        {
            further.imports.push(import);
        }
    }
    if parsed.also.is_empty() {
        then(&further);
        return Ok(());
    }
    let steps: Vec<_> = rewrite.also.iter().zip(&parsed.also).collect();
    let mut search = Search { context, further, tried: 0, steps_met: 0, then };
    search.go_on(&steps, 0, bindings);
    if search.tried > PLACE_BUDGET {
        context.give_up();
    }
    let unmet = steps.get(search.steps_met).and_then(|(also, _)| also.sides.first());
    unmet.map_or(Ok(()), |sides| Err(Missing::Place(&sides.pattern)))
}

pub(crate) enum Missing<'a> {
    /// No other place matches this pattern.
    Place(&'a str),
    /// An import would bind this name, which means something else.
    Name(&'a str),
}

type ParsedAlso<'a> = (&'a Also, &'a Vec<(Pattern, Replacement)>);

struct Search<'s, 'a> {
    context: &'s Context<'s, 'a>,
    further: Further<'a>,
    tried: usize,
    /// The most steps that any choice has passed.
    steps_met: usize,
    then: &'s mut dyn FnMut(&Further<'a>),
}

impl<'a> Search<'_, 'a> {
    fn go_on(&mut self, steps: &[ParsedAlso<'a>], index: usize, bindings: &Bindings<'a>) {
        self.steps_met = self.steps_met.max(index);
        let Some(step) = steps.get(index) else { return (self.then)(&self.further) };
        let (mut places, count) = (self.places(step, bindings), self.further.places.len());
        if step.0.every {
            places.dedup_by(|later, earlier| later.site == earlier.site);
            self.further.places.append(&mut places);
            self.go_on(steps, index + 1, bindings);
        }
        for place in places {
            self.tried += 1;
            if self.tried > PLACE_BUDGET {
                break;
            }
            let bindings = place.bindings.clone();
            self.further.places.push(place);
            self.go_on(steps, index + 1, &bindings);
            self.further.places.pop();
        }
        self.further.places.truncate(count);
    }

    /// Each way in which an `also` matches at a place that is not yet taken, in order of position.
    fn places(
        &self,
        (also, sides): &ParsedAlso<'a>,
        bindings: &Bindings<'a>,
    ) -> Vec<FurtherEdit<'a>> {
        let unit = if also.in_class { Kind::Class } else { Kind::Def };
        let first = self.context.site.first();
        let unit =
            first.ancestors().find(|node| node.kind() == unit).unwrap_or(first.tree().root());
        let is_own = |node: Node<'_>| {
            unit.kind() != Kind::Module || !matches!(node.kind(), Kind::Def | Kind::Class)
        };
        let is_taken = |site: &Site<'a>| {
            site == self.context.site || self.further.places.iter().any(|place| place.site == *site)
        };
        let case_patterns = also.sides.iter().any(|sides| Pattern::is_case_pattern(&sides.pattern));
        let non_values = also
            .condition
            .iter()
            .map(NonValues::asked_in)
            .fold(NonValues { targets: true, case_patterns }, NonValues::or);
        let (mut bindings, mut places) = (bindings.named(), Vec::new());
        for node in unit.walk(is_own).filter(|&node| is_anchor(node) || non_values.includes(node)) {
            for (pattern, replacement) in *sides {
                let _ = Attempt::new(pattern).at(node, &mut bindings, &mut |site, bindings| {
                    if is_taken(site) || !counts_at(pattern, site, non_values) {
                        return ControlFlow::Continue(());
                    }
                    self.context.at(site).solve_where(
                        also.condition.as_ref(),
                        bindings,
                        &mut |bindings| {
                            let (site, bindings) = (site.clone(), bindings.clone());
                            places.push(FurtherEdit {
                                site,
                                bindings,
                                replacement,
                                is_required: !also.every,
                            });
                            ControlFlow::Continue(())
                        },
                    )
                });
            }
        }
        places
    }
}
