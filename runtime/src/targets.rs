//! Matches a template against the nesting tree: bottom-up for where each of its nodes fits, then
//! top-down for where a label can lie.

use std::ops::Range;

use crate::program::{Child, Template};
use mbhmpi_python::Nesting;

/// One flag for each nest.
pub(crate) type NestSet = Vec<bool>;

/// The nests that `label` takes in some match of `template`.
pub(crate) fn targets(
    nesting: &Nesting,
    template: &Template,
    label: &str,
    outermost: bool,
) -> NestSet {
    let fit = Fit::of(nesting, template);
    let mut targets = vec![false; nesting.nests().len()];
    fit.mark(nesting, &fit.nests, label, &mut targets);
    if outermost {
        for nest in 0..targets.len() {
            if targets[nest] {
                targets[nesting.nests()[nest].descendants.clone()].fill(false);
            }
        }
    }
    targets
}

/// Where a template fits, and where each of its children does.
struct Fit<'t> {
    template: &'t Template,
    nests: NestSet,
    /// The children that must be there, in order.
    wanted: Vec<(&'t Child, Fit<'t>)>,
}

impl<'t> Fit<'t> {
    fn of(nesting: &Nesting, template: &'t Template) -> Self {
        let children =
            template.children.iter().map(|child| (child, Self::of(nesting, &child.template)));
        let (unwanted, wanted): (Vec<_>, Vec<_>) = children.partition(|(child, _)| child.negated);
        let mut fit = Self { template, nests: Vec::new(), wanted };
        let fits = |nest: usize| {
            let everywhere = nesting.nests()[nest].descendants.clone();
            template.allows(nesting.nests()[nest].keyword)
                && unwanted.iter().all(|(child, fit)| {
                    fit.candidates(nesting, nest, child, everywhere.clone()).next().is_none()
                })
                && fit.earliest_end(nesting, nest, fit.wanted.len()).is_some()
        };
        fit.nests = (0..nesting.nests().len()).map(fits).collect();
        fit
    }

    /// The nests below `parent` that fit as `child` and lie wholly `within` some indices.
    fn candidates(
        &self,
        nesting: &Nesting,
        parent: usize,
        child: &Child,
        within: Range<usize>,
    ) -> impl DoubleEndedIterator<Item = usize> {
        within.clone().filter(move |&index| {
            let nest = &nesting.nests()[index];
            self.nests[index]
                && nest.descendants.end <= within.end
                && (child.any_depth || nest.parent == Some(parent))
        })
    }

    /// The lowest index of a nest that can follow the first `count` wanted children below `nest`.
    fn earliest_end(&self, nesting: &Nesting, nest: usize, count: usize) -> Option<usize> {
        let Range { start, end } = nesting.nests()[nest].descendants;
        self.wanted[..count].iter().try_fold(start, |from, (child, fit)| {
            let first = fit.candidates(nesting, nest, child, from..end).next()?;
            let inside =
                fit.candidates(nesting, nest, child, first..nesting.nests()[first].descendants.end);
            inside.map(|index| nesting.nests()[index].descendants.end).min()
        })
    }

    /// The highest index at which the wanted children from `first` on can begin below `nest`.
    fn latest_start(&self, nesting: &Nesting, nest: usize, first: usize) -> Option<usize> {
        let Range { start, end } = nesting.nests()[nest].descendants;
        self.wanted[first..].iter().try_rfold(end, |until, (child, fit)| {
            fit.candidates(nesting, nest, child, start..until).next_back()
        })
    }

    /// Adds to `targets` the nests that `label` takes within this template. `taken` are the nests
    /// that the template itself takes in some match of the whole.
    fn mark(&self, nesting: &Nesting, taken: &NestSet, label: &str, targets: &mut NestSet) {
        if self.template.label.as_deref() == Some(label) {
            targets.iter_mut().zip(taken).for_each(|(target, is_taken)| *target |= is_taken);
        }
        for (index, (child, fit)) in self
            .wanted
            .iter()
            .enumerate()
            .filter(|(_, (child, _))| child.template.holds_label(label))
        {
            let mut below = vec![false; taken.len()];
            for nest in (0..taken.len()).filter(|&nest| taken[nest]) {
                let room = self.earliest_end(nesting, nest, index).zip(self.latest_start(
                    nesting,
                    nest,
                    index + 1,
                ));
                for found in room
                    .into_iter()
                    .flat_map(|(from, until)| fit.candidates(nesting, nest, child, from..until))
                {
                    below[found] = true;
                }
            }
            fit.mark(nesting, &below, label, targets);
        }
    }
}
