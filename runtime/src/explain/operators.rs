//! Follows an operator through its steps: keyword, pattern, place, condition, replacement.

use std::ops::ControlFlow;

use crate::program::{Condition, Operator, Purpose};
use mbhmpi_python::{Bindings, Keyword, Kind, Node, Pattern, Rewriter, Site};

use super::{Explainer, Step, covers, line_of};
use crate::candidates::Origin;
use crate::conditions::Context;
use crate::further::Missing;
use crate::interpreter::pattern::{Attempt, Miss};
use crate::interpreter::{PlainSearcher, nests_for};
use crate::matcher::solve;
use crate::parsed::ParsedRewrite;

/// The first line of some code, cut short if it is long.
fn excerpt(code: &str) -> String {
    let line = code.trim().lines().next().unwrap_or_default();
    let shown = &line[..line.floor_char_boundary(40)];
    if shown.is_empty() {
        "nothing".into()
    } else {
        format!("`{shown}{}`", if shown.len() < code.trim().len() { " …" } else { "" })
    }
}

fn describe(miss: Miss<'_>, pattern: &Pattern) -> String {
    let is_hole = pattern.hole(miss.wanted).is_some();
    let (found, wanted) = (excerpt(miss.found.text()), excerpt(pattern.text_of(miss.wanted)));
    format!(
        "line {} has {found}, {} {wanted}",
        line_of(miss.found),
        if is_hole { "which cannot be" } else { "not" }
    )
}

impl<'a> Explainer<'_, 'a> {
    pub(super) fn operator(&self, index: usize, targets: &[usize]) -> (String, Step) {
        let operator = &self.loaded.program.pack.operators[index];
        let has_keyword = |&nest: &usize| {
            operator
                .keyword
                .is_none_or(|wanted| wanted == self.file.nesting().nests()[nest].keyword)
        };
        if !targets.iter().any(has_keyword) {
            return (operator.name.clone(), Step::Keyword);
        }
        let (mut steps, mut nearest) = (Vec::new(), (0, None));
        for (rewrite, parsed) in (0..operator.rewrites.len())
            .filter_map(|rewrite| Some((rewrite, self.loaded.parsed(index, rewrite)?)))
        {
            for node in self
                .file
                .tree
                .root()
                .descendants()
                .filter(|&node| self.loaded.is_anchor(node) && self.is_asked_about(node))
            {
                let attempt = Attempt::new(&parsed.pattern);
                let _ = attempt.at(node, &mut Bindings::default(), &mut |site, bindings| {
                    let is_placed = nests_for(self.loaded, self.file, index, parsed, site)
                        .iter()
                        .any(|(nest, _)| targets.contains(nest));
                    if !is_placed {
                        let place = operator
                            .place
                            .map_or("header or body".into(), |place| place.to_string());
                        steps.push(Step::Place(format!(
                            "{} is not in the {place} of a target",
                            self.at(site)
                        )));
                    } else if parsed.counts_at(site) {
                        self.follow(operator, rewrite, parsed, site, bindings, &mut steps);
                    }
                    ControlFlow::Continue(())
                });
                if let Some(miss) = attempt.miss.get().filter(|miss| miss.progress > nearest.0) {
                    nearest = (miss.progress, Some(describe(miss, &parsed.pattern)));
                }
            }
        }
        (operator.name.clone(), furthest(steps).unwrap_or(Step::Pattern(nearest.1)))
    }

    /// A compound statement counts on the lines of its first header only.
    fn is_asked_about(&self, node: Node<'a>) -> bool {
        let is_body = |part: &Node<'a>| matches!(part.kind(), Kind::Block | Kind::Cases);
        let body = || {
            node.descendants()
                .find(is_body)
                .filter(|_| node.kind().is_compound() || node.kind().is_clause())
        };
        self.line.is_none_or(|line| {
            covers(node, Some(line)) && body().is_none_or(|body| line <= line_of(body))
        })
    }

    fn at(&self, site: &Site<'a>) -> String {
        let node = if site.is_link() { site.parent } else { site.first() };
        format!("{} at line {}", excerpt(node.text()), line_of(node))
    }

    /// Adds the step that each way on from a match reaches.
    fn follow(
        &self,
        operator: &'a Operator,
        rewrite: usize,
        parsed: &'a ParsedRewrite,
        site: &Site<'a>,
        bindings: &mut Bindings<'a>,
        steps: &mut Vec<Step>,
    ) {
        let (plain, count) = (PlainSearcher { loaded: self.loaded }, steps.len());
        let context = Context::new(self.file, site, &plain);
        let source = (Origin { rewrite, ..Origin::default() }, Keyword::Module);
        let missing = solve(&context, operator, parsed, source, bindings, |found| {
            if parsed.purpose == Purpose::Find {
                return steps.push(Step::Fired(vec![line_of(site.first())]));
            }
            let edit =
                found.change().map(|change| found.edit(&change, &Rewriter::new(self.file.tree)));
            let owner = edit
                .iter()
                .flatten()
                .find_map(|edit| self.mutants.iter().find(|mutant| mutant.result == edit.result));
            steps.push(match (edit, owner) {
                (_, Some(mutant)) if mutant.mutation.operator == operator.name => {
                    Step::Fired(vec![mutant.mutation.line])
                }
                (_, Some(mutant)) => Step::Duplicate(format!(
                    "{} gives the same mutant at line {}",
                    mutant.mutation.operator, mutant.mutation.line
                )),
                (Some(Some(_)), None) if let Some(limit) = parsed.limit => {
                    Step::Condition(format!(
                        "`limit {}` keeps other mutants than that of {}",
                        limit.count,
                        self.at(site)
                    ))
                }
                (Some(_), None) => {
                    Step::Replacement(format!("the mutant of {} would not compile", self.at(site)))
                }
                (None, None) => Step::Replacement(format!(
                    "it changes nothing in {}, or cannot stand there",
                    self.at(site)
                )),
            });
        });
        steps.extend(missing.map(|missing| {
            Step::Replacement(match missing {
                Missing::Place(pattern) => {
                    format!("{} has no other place for `also` {}", self.at(site), excerpt(pattern))
                }
                Missing::Name(name) => {
                    format!(
                        "{} needs an import, but `{name}` means something else there",
                        self.at(site)
                    )
                }
            })
        }));
        if let Some(condition) =
            operator.rewrites[rewrite].condition.as_ref().filter(|_| steps.len() == count)
        {
            steps.push(Step::Condition(format!(
                "`{}` does not hold for {}",
                first_unmet(&context, &condition.conjuncts(), bindings).1,
                self.at(site)
            )));
        }
    }
}

/// How many of the parts can hold together, and the part after those.
fn first_unmet<'a>(
    context: &Context<'_, 'a>,
    parts: &[&'a Condition],
    bindings: &mut Bindings<'a>,
) -> (usize, String) {
    let Some((&part, rest)) = parts.split_first() else { return (0, String::new()) };
    let mut furthest = (0, part.to_string());
    let _ = context.solve(part, bindings, &mut |bindings| {
        let (met, unmet) = first_unmet(context, rest, bindings);
        if met + 1 > furthest.0 {
            furthest = (met + 1, unmet);
        }
        ControlFlow::Continue(())
    });
    furthest
}

/// The first step of the furthest kind, or all mutants' lines.
fn furthest(steps: Vec<Step>) -> Option<Step> {
    let mut lines: Vec<_> = steps
        .iter()
        .flat_map(|step| if let Step::Fired(lines) = step { lines.as_slice() } else { &[] })
        .copied()
        .collect();
    lines.sort_unstable();
    let kind = std::mem::discriminant(steps.iter().max()?);
    if lines.is_empty() {
        steps.into_iter().find(|step| std::mem::discriminant(step) == kind)
    } else {
        Some(Step::Fired(lines))
    }
}
