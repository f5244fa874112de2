//! Evaluates `where` and `when` for one match. This file searches through the connectives and the
//! names that a hole may take, and `predicates` puts each single test.

mod classes;
mod flow;
mod measures;
mod predicates;
mod relations;
pub(crate) mod roles;
mod variables;

use std::cell::Cell;
use std::ops::ControlFlow;

use crate::program::{Condition, Subject, Test};
use mbhmpi_python::{Bindings, Modules, Node, Site};

use crate::file::FileAnalysis;

/// How many names the conditions of one match may try. Each further pool multiplies them.
const CHOICE_BUDGET: usize = 10_000;

/// Searches for what a condition spells out. The VM and the interpreter each have their way.
pub(crate) trait Searcher<'a> {
    fn modules(&self) -> &Modules;

    fn regex_matches(&self, regex: &str, text: &str) -> bool;

    /// Whether `pattern` matches at one of `nodes`, in agreement with `bindings`.
    fn pattern_matches(
        &self,
        pattern: &str,
        nodes: &mut dyn Iterator<Item = Node<'a>>,
        bindings: &mut Bindings<'a>,
    ) -> bool;
}

/// A match, as conditions see it.
pub(crate) struct Context<'s, 'a> {
    pub(crate) file: &'s FileAnalysis<'a>,
    pub(crate) site: &'s Site<'a>,
    searcher: &'s dyn Searcher<'a>,
    choices: Cell<usize>,
}

type OnSolution<'k, 'a> = &'k mut dyn FnMut(&mut Bindings<'a>) -> ControlFlow<()>;

impl<'s, 'a> Context<'s, 'a> {
    pub(crate) fn new(
        file: &'s FileAnalysis<'a>,
        site: &'s Site<'a>,
        searcher: &'s dyn Searcher<'a>,
    ) -> Self {
        Self { file, site, searcher, choices: Cell::new(0) }
    }

    /// The context of other code in the same file.
    pub(crate) fn at<'o>(&'o self, site: &'o Site<'a>) -> Context<'o, 'a> {
        Context::new(self.file, site, self.searcher)
    }

    /// Notes that some ways to match went untried.
    pub(crate) fn give_up(&self) {
        self.choices.set(self.choices.get() + CHOICE_BUDGET + 1);
    }

    /// Whether some names went untried.
    pub(crate) fn gave_up(&self) -> bool {
        self.choices.get() > CHOICE_BUDGET
    }

    /// How many names have been tried.
    pub(crate) fn choices_made(&self) -> usize {
        self.choices.get()
    }

    pub(crate) fn holds(&self, condition: &'a Condition, bindings: &mut Bindings<'a>) -> bool {
        self.solve(condition, bindings, &mut |_| ControlFlow::Break(())).is_break()
    }

    /// Solves a `where` that may be absent.
    pub(crate) fn solve_where(
        &self,
        condition: Option<&'a Condition>,
        bindings: &mut Bindings<'a>,
        then: OnSolution<'_, 'a>,
    ) -> ControlFlow<()> {
        match condition {
            Some(condition) => self.solve(condition, bindings, then),
            None => then(bindings),
        }
    }

    /// Calls `then` for each way to bind the condition's open holes so that it holds.
    pub(crate) fn solve(
        &self,
        condition: &'a Condition,
        bindings: &mut Bindings<'a>,
        then: OnSolution<'_, 'a>,
    ) -> ControlFlow<()> {
        if let Some(hole) = open_hole(condition, bindings) {
            let names = self.choices_for(condition).into_iter();
            return names.map_while(|name| self.choose().map(|()| name)).try_for_each(|name| {
                let mark = bindings.mark();
                let flow = if bindings.bind(hole, name) {
                    then(bindings)
                } else {
                    ControlFlow::Continue(())
                };
                bindings.undo_to(mark);
                flow
            });
        }
        let holds = match condition {
            Condition::All(parts) => return self.solve_all(parts, bindings, then),
            Condition::Any(parts) if parts.iter().any(|part| has_open_hole(part, bindings)) => {
                return parts.iter().try_for_each(|part| {
                    self.choose()
                        .map_or(ControlFlow::Continue(()), |()| self.solve(part, bindings, then))
                });
            }
            Condition::Any(parts) => parts.iter().any(|part| self.holds(part, bindings)),
            Condition::Not(part) => !self.holds(part, bindings),
            Condition::Imported(name) => self.file.model().has_import(name, self.site.first()),
            Condition::Defined(name) => self.file.model().is_defined(name, self.site.first()),
            Condition::Inside(subject, around) => {
                self.any_of(subject, bindings, |code, bindings| {
                    let first = code.nodes().next();
                    first.is_some_and(|node| self.holds_around(node, around, bindings))
                })
            }
            Condition::Traced(subject, trail, source) => {
                self.any_of(subject, bindings, |code, bindings| {
                    self.holds_at_any(self.traced(&code, *trail), source, bindings)
                })
            }
            Condition::Call { arguments, body, .. } => {
                self.holds_given(arguments, body, bindings, &mut Bindings::default())
            }
            Condition::Sealed(body) => self.holds(body, &mut Bindings::default()),
            Condition::Test(subject, test @ (Test::Has(pattern) | Test::Matches(pattern)))
                if let Some(pieces) = self.stretch(subject) =>
            {
                self.is_in_stretch(&pieces, test, pattern, bindings)
            }
            Condition::Test(subject, test) => {
                self.any_of(subject, bindings, |code, bindings| self.passes(&code, test, bindings))
            }
        };
        if holds { then(bindings) } else { ControlFlow::Continue(()) }
    }

    fn solve_all(
        &self,
        parts: &'a [Condition],
        bindings: &mut Bindings<'a>,
        then: OnSolution<'_, 'a>,
    ) -> ControlFlow<()> {
        for (index, part) in parts.iter().enumerate() {
            if has_open_hole(part, bindings) {
                return self.solve(part, bindings, &mut |bindings| {
                    self.solve_all(&parts[index + 1..], bindings, then)
                });
            }
            if !self.holds(part, bindings) {
                return ControlFlow::Continue(());
            }
        }
        then(bindings)
    }

    /// Whether a named condition's `body` holds, once its `own` holes are bound to the `arguments`.
    fn holds_given(
        &self,
        arguments: &'a [(String, Subject)],
        body: &'a Condition,
        bindings: &mut Bindings<'a>,
        own: &mut Bindings<'a>,
    ) -> bool {
        let Some(((hole, value), rest)) = arguments.split_first() else {
            return self.holds(body, own);
        };
        self.any_of(value, bindings, |code, bindings| {
            let mark = own.mark();
            let holds = own.bind(hole, code) && self.holds_given(rest, body, bindings, own);
            own.undo_to(mark);
            holds
        })
    }

    /// Whether the condition holds with some code around `node` as the match.
    fn holds_around(
        &self,
        node: Node<'a>,
        condition: &'a Condition,
        bindings: &mut Bindings<'a>,
    ) -> bool {
        // An expression is the same as the statement made of it.
        let is_around = |outer: &Node<'a>| !outer.kind().is_list() && outer.unwrapped() != node;
        self.holds_at_any(node.ancestors().skip(1).filter(is_around), condition, bindings)
    }

    /// Whether the condition holds with one of `nodes` as the match.
    fn holds_at_any(
        &self,
        nodes: impl IntoIterator<Item = Node<'a>>,
        condition: &'a Condition,
        bindings: &mut Bindings<'a>,
    ) -> bool {
        nodes.into_iter().filter_map(Site::of).any(|site| {
            let context = self.at(&site);
            // All contexts of one match draw on one budget.
            context.choices.set(self.choices.get());
            let holds = context.holds(condition, bindings);
            self.choices.set(context.choices.get());
            holds
        })
    }

    /// Spends one choice, if any is left.
    fn choose(&self) -> Option<()> {
        self.choices.set(self.choices.get() + 1);
        (!self.gave_up()).then_some(())
    }
}

/// The hole that a test binds, if it is not bound yet.
fn open_hole<'c>(test: &'c Condition, bindings: &Bindings<'_>) -> Option<&'c str> {
    match test {
        Condition::Test(Subject::Hole(hole), Test::In(_) | Test::Names(_)) => {
            bindings.get(hole).is_none().then_some(hole)
        }
        _ => None,
    }
}

fn has_open_hole(condition: &Condition, bindings: &Bindings<'_>) -> bool {
    match condition {
        Condition::All(parts) | Condition::Any(parts) => {
            parts.iter().any(|part| has_open_hole(part, bindings))
        }
        _ => open_hole(condition, bindings).is_some(),
    }
}
