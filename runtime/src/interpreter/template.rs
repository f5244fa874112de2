//! Matches a template by trying every way to place its children.

use crate::program::{Application, Child, Template};
use mbhmpi_python::Nesting;

/// A label, and the nest that it must take.
type Pin<'t> = Option<(&'t str, usize)>;

pub(crate) fn targets(
    nesting: &Nesting,
    template: &Template,
    application: &Application,
) -> Vec<usize> {
    let all = labelled(nesting, template, &application.label);
    let is_outermost =
        |&nest: &usize| !nesting.ancestors(nest).skip(1).any(|outer| all.contains(&outer));
    all.iter().copied().filter(|nest| !application.outermost || is_outermost(nest)).collect()
}

/// The nests that `label` takes in some match.
pub(crate) fn labelled(nesting: &Nesting, template: &Template, label: &str) -> Vec<usize> {
    let takes = |&nest: &usize| {
        nesting
            .ancestors(nest)
            .any(|root| fits_pinned(nesting, template, root, Some((label, nest))))
    };
    (0..nesting.nests().len()).filter(takes).collect()
}

pub(crate) fn fits(nesting: &Nesting, template: &Template, nest: usize) -> bool {
    fits_pinned(nesting, template, nest, None)
}

/// The nests below `nest` that lie where `child` may.
pub(crate) fn candidates(
    nesting: &Nesting,
    nest: usize,
    child: &Child,
) -> impl Iterator<Item = usize> {
    nesting.nests()[nest]
        .descendants
        .clone()
        .filter(move |&below| child.any_depth || nesting.nests()[below].parent == Some(nest))
}

fn fits_pinned(nesting: &Nesting, template: &Template, nest: usize, pin: Pin<'_>) -> bool {
    let pin = pin.filter(|&(label, _)| template.holds_label(label));
    let is_pinned_away =
        pin.is_some_and(|(label, pinned)| match template.label.as_deref() == Some(label) {
            true => pinned != nest,
            false => !nesting.nests()[nest].descendants.contains(&pinned),
        });
    !is_pinned_away
        && template.allows(nesting.nests()[nest].keyword)
        && children_fit(nesting, &template.children, nest, nest + 1, pin)
}

/// Whether `children` can be placed below `nest`, none before the index `from`.
pub(crate) fn children_fit(
    nesting: &Nesting,
    children: &[Child],
    nest: usize,
    from: usize,
    pin: Pin<'_>,
) -> bool {
    let Some((child, rest)) = children.split_first() else { return true };
    let mut candidates = candidates(nesting, nest, child);
    if child.negated {
        return !candidates.any(|below| fits(nesting, &child.template, below))
            && children_fit(nesting, rest, nest, from, pin);
    }
    // A later place is worth trying only if it ends sooner than one that has failed.
    let mut soonest_failure = usize::MAX;
    candidates.filter(|&below| below >= from).any(|below| {
        let end = nesting.nests()[below].descendants.end;
        end < soonest_failure && fits_pinned(nesting, &child.template, below, pin) && {
            soonest_failure = end;
            children_fit(nesting, rest, nest, end, pin)
        }
    })
}
