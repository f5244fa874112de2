//! Names the part of a template that the nesting tree lacks.

use crate::program::{Application, Template};

use super::{Explainer, line_of_nest};
use crate::interpreter::template::{candidates, children_fit, fits, labelled};

impl Explainer<'_, '_> {
    pub(super) fn why_no_target(&self, template: &Template, application: &Application) -> String {
        let nesting = self.file.nesting();
        let labelled = labelled(nesting, template, &application.label);
        let roots = self
            .nests
            .iter()
            .copied()
            .filter(|&nest| template.allows(nesting.nests()[nest].keyword));
        let (fitting, missing): (Vec<_>, Vec<_>) =
            roots.partition(|&root| fits(nesting, template, root));
        // Of equal misses, the outermost says most.
        let nearest = missing
            .into_iter()
            .rev()
            .map(|root| self.miss(template, root))
            .max_by_key(|miss| miss.0);
        match (fitting.first(), nearest) {
            (Some(&root), _) => {
                let taken = labelled
                    .iter()
                    .find(|&&nest| nest >= root)
                    .map_or(String::new(), |&nest| format!(" is {}, which", self.name(nest)));
                format!(
                    "it matches {}, but `{}`{taken} does not hold this line",
                    self.name(root),
                    application.label
                )
            }
            (None, Some((_, reason))) => reason,
            (None, None) => {
                let head = Template { label: None, children: Vec::new(), ..template.clone() };
                format!(
                    "there is no `{head}` {}",
                    if self.line.is_some() { "around this line" } else { "in the file" }
                )
            }
        }
    }

    fn name(&self, nest: usize) -> String {
        format!(
            "the `{}` at line {}",
            self.file.nesting().nests()[nest].keyword,
            line_of_nest(self.file, nest)
        )
    }

    /// How many of the template's nodes were placed before it failed at `nest`, and why it did.
    fn miss(&self, template: &Template, nest: usize) -> (usize, String) {
        let nesting = self.file.nesting();
        let children = &template.children;
        let failed = (0..children.len())
            .find(|&last| !children_fit(nesting, &children[..=last], nest, nest + 1, None))
            .unwrap_or_default();
        let (child, own) = (&children[failed], self.name(nest));
        let alike: Vec<_> = candidates(nesting, nest, child)
            .filter(|&below| child.template.allows(nesting.nests()[below].keyword))
            .collect();
        let reason = match alike.iter().find(|&&below| fits(nesting, &child.template, below)) {
            Some(&below) if child.negated => {
                format!("{own} holds {}, which `{child}` forbids", self.name(below))
            }
            Some(_) => format!(
                "{own} has no further `{}` after its `{}`",
                child.template,
                children[failed.saturating_sub(1)].template
            ),
            None => match alike
                .into_iter()
                .map(|below| self.miss(&child.template, below))
                .max_by_key(|miss| miss.0)
            {
                Some((progress, reason)) => return (failed + 1 + progress, reason),
                None if child.any_depth => {
                    format!("{own} has no `{}` at any depth", child.template)
                }
                None => format!("{own} has no direct child `{}`", child.template),
            },
        };
        (failed + 1, reason)
    }
}
